"""PettingZoo's own checks, and what they leave out."""

import functools

import pytest
from pettingzoo.test import api_test, render_test, seed_test

import salem_env
import wolf_env

every_package = pytest.mark.parametrize("package", [wolf_env, salem_env], ids=["wolf", "salem"])
# PettingZoo advises against what its own card games do: dictionary observations with a mask.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


@every_package
@pytest.mark.parametrize(
    "options", [{}, {"num_players": 4}, {"observe_beliefs": True, "observe_history": 4}], ids=str
)
def test_api(package, options):
    env = package.env(**options)
    for seat, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seat)
    api_test(env, num_cycles=100)


@every_package
def test_seed(package):
    seed_test(package.env, num_cycles=100)


@every_package
def test_render(package):
    render_test(functools.partial(package.env))


@every_package
def test_state_is_in_its_space(package):
    env = package.env()
    env.reset(seed=0)
    while not env.game_state.is_over:
        assert env.state_space.contains(env.state())
        env.step(env.game_state.legal_actions()[0])


@every_package
def test_human_rendering_prints_each_public_line_once(package, capsys):
    env = package.env(render_mode="human")
    env.reset(seed=0)
    while not env.game_state.is_over:
        env.step(env.game_state.legal_actions()[0])
    assert capsys.readouterr().out.split() == env.game_state.text(secrets=False).split()


@every_package
def test_an_illegal_action_raises_or_is_replaced(package):
    env = package.env()
    env.reset(seed=0, options={"unknown": 1})
    agent, illegal = env.agent_selection, int(env.last()[0]["action_mask"].argmin())
    with pytest.raises(ValueError, match="is illegal"):
        env.step(illegal)
    assert (env.agent_selection, env.game_state.moves) == (agent, [])
    env = package.env(on_illegal="replace")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="was replaced"):
        env.step(illegal)
    assert env.infos[agent] == {"illegal_action": True}
    assert len(env.game_state.moves) == 1


def test_the_dead_stay_in_agents_and_are_paid_with_everyone():
    tryals = [["not_a_witch"], ["not_a_witch"], ["not_a_witch"], ["witch"]]
    position = {"tryals": tryals, "hands": [["witness", "accusation"], [], [], []]}
    position["fronts"] = [[], [], [], ["evidence", "evidence"]]
    env = salem_env.env(num_players=4, characters=False, talk=False)
    env.reset(seed=0, options={"position": position})
    env.step("play witness 1")
    assert env.agents == env.possible_agents
    assert not any(env.terminations.values())
    env.step("play accusation 3")
    assert list(env.rewards.values()) == [1, 1, 1, -1]
    assert all(env.terminations.values())
    assert not any(env.truncations.values())
