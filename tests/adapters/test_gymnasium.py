"""The one-seat Gymnasium env."""

import copy
import pickle
import warnings
from collections import Counter

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env

from crywolf_baselines.random_bot import RandomBot
from crywolf_core import load_policy
from crywolf_core.adapters.one_seat import observation_scale

IDS = ["wolf_env:Wolf-v0", "salem_env:Salem-v0"]
each_game = pytest.mark.parametrize("env_id", IDS)


def steps(env, info, seed=0):
    """Play random legal actions to the end, yielding what each step returns."""
    rng, over = np.random.default_rng(seed), False
    while not over:
        result = env.step(rng.choice(info["action_mask"].nonzero()[0]))
        *_, terminated, truncated, info = result
        over = terminated or truncated
        yield result


def finish(env, seed):
    return list(steps(env, env.reset(seed=seed)[1], seed))


@each_game
@pytest.mark.filterwarnings("ignore:the illegal action")
def test_check_env(env_id):
    check_env(gymnasium.make(env_id))


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (IDS[0], {}),
        (IDS[0], {"reward": "points", "num_players": 4, "observe_beliefs": True}),
        (IDS[1], {}),
        (IDS[1], {"reward": "zero_sum", "num_players": 5, "observe_history": 8}),
    ],
)
def test_an_episode_is_one_seats_view_and_return(env_id, options):
    env = gymnasium.make(env_id, **options)
    scale = observation_scale(env.game)
    for seed in range(8):
        _, info = env.reset(seed=seed)
        seat, state, total = info["seat"], env.game_state, 0.0
        for observation, reward, terminated, truncated, now in steps(env, info, seed):
            view = state.view(seat)
            assert observation in env.observation_space
            assert np.array_equal(observation, view.observation / scale)
            assert now["seat"] == seat
            assert np.array_equal(now["action_mask"], env.action_masks())
            assert (terminated or truncated) == state.is_over
            assert state.is_over or np.array_equal(now["action_mask"], view.action_mask)
            total += reward
        assert total == pytest.approx(state.returns()[seat])


def test_a_dead_learner_is_paid_at_the_end():
    env = gymnasium.make(IDS[1])
    rewards_when_dead = set()
    for seed in range(30):
        *before, last = finish(env, seed)
        assert all(reward == 0 for _, reward, *_ in before)
        if not env.game.layout.split(last[0])["alive"][0]:
            rewards_when_dead.add(last[1])
    assert rewards_when_dead == {-1, 1}


def test_a_game_that_ends_before_the_first_move_takes_one_step_and_pays():
    env = gymnasium.make(IDS[1], opponents="random", num_players=4, characters=False)
    for seed in range(3000):
        _, info = env.reset(seed=seed)
        if env.game_state.is_over:
            break
    assert env.game_state.is_over
    assert info["action_mask"].nonzero()[0].tolist() == [0]
    _, reward, terminated, truncated, info = env.step(0)
    assert (abs(reward), terminated, truncated) == (1, True, False)
    assert reward == env.game_state.returns()[env.seat]
    assert "illegal_action" not in info


def test_truncation_is_not_termination():
    env = gymnasium.make(IDS[1], max_turns=2, opponents="random")
    assert finish(env, seed=1)[-1][1:4] == (0, False, True)


@each_game
def test_the_seat_is_fixed_or_even(env_id):
    envs = gymnasium.make_vec(env_id, num_envs=2000, num_players=5, opponents="random")
    assert np.bincount(envs.reset(seed=0)[1]["seat"]) == pytest.approx([400] * 5, abs=70)
    env = gymnasium.make(env_id, seat=3)
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(5)} == {3}


@each_game
def test_the_state_replays_from_its_start_and_moves(env_id):
    env = gymnasium.make(env_id)
    finish(env, seed=5)
    again = env.game.new_state(*env.game_state.start)
    for _, action in env.game_state.moves:
        again.apply(action)
    assert again.is_over
    assert again.text() == env.game_state.text()


@pytest.mark.parametrize(
    "opponents", ["heuristic", ["random", lambda view: view.legal_actions()[0]]]
)
def test_a_state_is_the_same_whenever_it_is_asked_for_and_outlasts_its_episode(opponents):
    early, late = (gymnasium.make(IDS[1], opponents=opponents) for _ in range(2))
    late.games.lineup._log.actions = np.zeros((1, 1), np.int32)  # so that it must grow often
    _, info = early.reset(seed=5)
    state = early.game_state
    list(steps(early, info, seed=5))
    early.reset()
    finish(late, seed=5)
    assert state.is_over
    assert (late.game_state.moves, late.game_state.events()) == (state.moves, state.events())
    assert state.record.tobytes() == late.games.batch.store.memory[0].tobytes()


@each_game
def test_a_position_is_the_start(env_id):
    env = gymnasium.make(env_id, opponents="random", seat=0)
    state = env.game.new_state(seed=3)
    while state.current_player != 0 or len(state.moves) < 12:
        state.apply(state.legal_actions()[-1 if len(state.moves) < 4 else 0])
    position = state.position()
    env.reset(seed=1, options={"position": position, "unknown": 1})
    assert env.game_state.start == (1, position)
    assert env.game_state.text().startswith(env.game.new_state(1, position).text())


@each_game
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(env_id, duplicate):
    env = gymnasium.make(env_id)
    _, info = env.reset(seed=2)
    twin = duplicate(env)
    np.testing.assert_equal(list(steps(twin, info)), list(steps(env, info)))
    np.testing.assert_equal(twin.reset(), env.reset())


@each_game
def test_what_is_returned_is_never_rewritten(env_id):
    env = gymnasium.make(env_id)
    first = env.reset(seed=0)
    kept = copy.deepcopy(first)
    list(steps(env, first[1]))
    np.testing.assert_equal(first, kept)


@each_game
def test_an_illegal_action_is_replaced_with_one_warning(env_id):
    env = gymnasium.make(env_id)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for seed in range(3):
            _, info = env.reset(seed=seed)
            played = len(env.game_state.moves)
            *_, after = env.step([info["action_mask"].argmin(), 10**30, "no such move"][seed])
            seat, action = env.game_state.moves[played]
            assert after["illegal_action"]
            assert seat == info["seat"] and info["action_mask"][action]
    assert len(caught) == 1


@each_game
def test_an_illegal_action_can_raise_and_change_nothing(env_id):
    env = gymnasium.make(env_id, on_illegal="raise")
    _, info = env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.raises(ValueError, match="illegal"):
        env.step(info["action_mask"].argmin())
    with pytest.raises(TypeError, match="whole number"):
        env.step(1.5)
    np.testing.assert_equal(list(steps(env, info)), list(steps(twin, info)))


def test_call_order_is_checked():
    env = gymnasium.make(IDS[0])
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    finish(env, seed=0)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)


@each_game
def test_a_function_plays_the_other_seats_from_their_views(env_id):
    asked = set()

    def first_legal(view):
        asked.add(view.seat)
        assert view.text().startswith(f"You are player {view.seat}")
        return view.action_name(view.legal_actions()[0])

    finish(gymnasium.make(env_id, opponents=first_legal, seat=1, num_players=5), seed=0)
    assert asked == {0, 2, 3, 4}


class Tally(RandomBot):
    def __init__(self, game):
        super().__init__(game)
        self.held, self.resets = set(), Counter()

    def act_batch(self, views):
        self.held |= set(zip(views.rows.tolist(), views.seats.tolist(), strict=True))
        return super().act_batch(views)

    def reset(self, rows):
        self.resets.update(rows.tolist())


def test_a_mix_gives_each_seat_one_policy_by_weight():
    game = gymnasium.make(IDS[0]).game
    common, rare, absent = Tally(game), Tally(game), Tally(game)
    envs = gymnasium.make_vec(IDS[0], num_envs=500, opponents={common: 3, rare: 1, absent: 0})
    _, info = envs.reset(seed=0)
    envs.step(info["action_mask"].argmax(axis=1))
    assert not common.held & rare.held
    assert (len(common.held) + len(rare.held), len(absent.held)) == (2000, 0)
    assert len(rare.held) == pytest.approx(500, abs=75)
    assert rare.resets == Counter(range(500))


@each_game
def test_the_opponents_own_policy_scores_par(env_id):
    """Rewards of the wrong seat, or games that were dropped, would move the mean."""
    options = {"reward": "zero_sum"} if "Salem" in env_id else {}
    envs = gymnasium.make_vec(env_id, num_envs=1500, **options)
    policy, batch = load_policy("heuristic", envs.game), envs.games.batch
    envs.reset(seed=0)
    returns, playing = np.zeros(1500), np.ones(1500, bool)
    while playing.any():
        actions, acting = np.zeros(1500, int), np.flatnonzero(batch.current_players >= 0)
        actions[acting] = policy.act_batch(batch.views(acting))
        _, rewards, terminated, truncated, _ = envs.step(actions)
        returns += rewards * playing
        playing &= ~(terminated | truncated)
    assert returns.std() > 0.3
    assert abs(returns.mean()) < 3.5 * returns.std() / 1500**0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seat": 5}, "seat must be from 0 to 4"),
        ({"opponents": "heuristc"}, "did you mean 'heuristic'"),
        ({"opponents": {}}, "at least one policy"),
        ({"opponents": {"random": -1}}, "not negative"),
        ({"opponents": {"random": float("nan")}}, "finite"),
        ({"opponents": {"random": "1"}}, "must be a number"),
        ({"opponents": [("random", 1, 2)]}, r"\(policy, weight\)"),
        ({"opponents": 3}, "a policy is a name"),
        ({"on_illegal": "end"}, "on_illegal"),
        ({"players": 5}, "num_players"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gymnasium.make(IDS[0], **arguments)


@each_game
def test_rendering_shows_only_what_is_public(env_id, capsys):
    env = gymnasium.make(env_id, render_mode="ansi")
    finish(env, seed=0)
    assert env.render() == env.game_state.text(secrets=False) != env.game_state.text()
    finish(gymnasium.make(env_id, render_mode="human"), seed=0)
    assert capsys.readouterr().out.split() == env.render().split()


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has a registry from 1.27")
@each_game
def test_pettingzoos_registry_makes_the_aec_env(env_id):
    name = gymnasium.make(env_id).game.name
    env = pettingzoo.make("aec", f"crywolf/{name}-v0", num_players=6)
    assert (env.game.name, len(env.possible_agents)) == (name, 6)
