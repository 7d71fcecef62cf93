"""Both games under OpenSpiel."""

import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python import observation, rl_environment
from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts

import crywolf_core.openspiel  # noqa: F401
from crywolf_core import game_names

each_game = pytest.mark.parametrize("name", [f"crywolf_{name}" for name in game_names()])


def dealt(game, seed):
    state = game.new_initial_state()
    for byte in seed.to_bytes(4):
        assert state.is_chance_node()
        state.apply_action(byte)
    return state


@each_game
def test_openspiels_own_simulation_test(name):
    pyspiel.random_sim_test(pyspiel.load_game(f"{name}(num_players=4)"), 1, True, False)


@each_game
def test_it_is_the_game_of_the_same_seed(name):
    game, rng = pyspiel.load_game(name, {"num_players": 5}), np.random.default_rng(0)
    state, ours = dealt(game, 70_000), game.game.new_state(70_000)
    while not ours.is_over:
        assert state.current_player() == ours.current_player
        assert state.legal_actions() == ours.legal_actions()
        assert state.observation_tensor(1) == ours.view(1).observation.tolist()
        action = int(rng.choice(ours.legal_actions()))
        assert state.action_to_string(action) == ours.action_name(action)
        state.clone().apply_action(action)
        state.apply_action(action)
        ours.apply(action)
    assert state.is_terminal()
    assert state.returns() == ours.returns().tolist()
    assert state.information_state_string(2).startswith(ours.view(2).text())
    assert str(pickle.loads(pickle.dumps(state))) == ours.text()


@each_game
def test_a_resample_keeps_the_players_knowledge_and_redraws_the_rest(name):
    state = dealt(pyspiel.load_game(name), 5)
    for _ in range(9):
        state.apply_action(state.legal_actions()[-1])
    player, sampler = state.current_player(), pyspiel.UniformProbabilitySampler(1, 0.0, 1.0)
    worlds = [state.resample_from_infostate(player, sampler) for _ in range(20)]
    assert {w.information_state_string(player) for w in worlds} == {
        state.information_state_string()
    }
    assert len({str(world) for world in worlds}) > 10


@each_game
def test_python_ismcts_plays_a_whole_game(name):
    game, rng = pyspiel.load_game(name, {"num_players": 4}), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, 6, random_state=rng)
    # Left to itself, the bot draws its worlds with a sampler that nothing seeds.
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.random))
    state, searches = dealt(game, 1), 0
    while not state.is_terminal():
        searching = state.current_player() == 0
        state.apply_action(bot.step(state) if searching else rng.choice(state.legal_actions()))
        searches += searching
    assert searches > 2
    # Returns may all be 0, as they are when everyone ties in Wolf.
    ours = game.game.new_state(1)
    for action in state.history()[4:]:
        ours.apply(action)
    assert ours.is_over
    assert not ours.is_truncated
    assert state.returns() == ours.returns().tolist()


@each_game
def test_the_rl_environment_runs(name):
    env = rl_environment.Environment(name, num_players=4)
    env.seed(0)
    step = env.reset()
    while not step.last():
        step = env.step(step.observations["legal_actions"][step.current_player()][:1])
    assert step.rewards == env.get_state.game_state.returns().tolist()


def test_openspiel_writes_a_playthrough_and_plays_it_again():
    name = "crywolf_wolf(num_players=4,rounds=1)"
    written = generate_playthrough.playthrough(name, None, seed=1)
    actions = [int(line.split()[1]) for line in written.splitlines() if line.startswith("action:")]
    assert "IsTerminal() = True" in written
    assert generate_playthrough.playthrough(name, actions, seed=2) == written


@each_game
def test_an_observer_of_another_kind_is_none(name):
    game, whose = pyspiel.load_game(name), pyspiel.PrivateInfoType
    for public, private in [(True, whose.NONE), (True, whose.ALL_PLAYERS), (False, whose.NONE)]:
        kind = pyspiel.IIGObservationType(public, False, private)
        assert observation.make_observation(game, kind) is None


@each_game
def test_a_state_is_serialised_and_actions_are_found_by_name(name):
    game = pyspiel.load_game(name, {"num_players": 5})
    state = dealt(game, 3)
    for _ in range(6):
        action = state.legal_actions()[-1]
        assert state.string_to_action(state.action_to_string(action)) == action
        assert np.flatnonzero(state.legal_actions_mask()).tolist() == state.legal_actions()
        assert state.legal_actions((state.current_player() + 1) % 5) == []
        assert state.rewards() == state.returns() == [0] * 5
        state = state.child(action)
    _, again = pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))
    assert (again.history(), str(again)) == (state.history(), str(state))
    with pytest.raises(ValueError, match="the state is of"):
        pyspiel.load_game(name, {"num_players": 6}).new_initial_state(state.game_state)
