"""The native vector env returns exactly what Gymnasium's loop over single envs does."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from crywolf_core.adapters.gym_vector import SeatVectorEnv
from crywolf_core.registry import load_policy, make_game

WOLF, SALEM = "wolf_env:Wolf-v0", "salem_env:Salem-v0"
pytestmark = pytest.mark.filterwarnings("ignore:the illegal action")


def pair(env_id, mode, count=5, **arguments):
    native = gymnasium.make_vec(env_id, count, autoreset_mode=mode, **arguments)
    sync = gymnasium.make_vec(env_id, count, "sync", {"autoreset_mode": mode}, **arguments)
    return native, sync


def same(first, second):
    assert data_equivalence(first, second, exact=True), (first, second)
    return first


def choose(masks, rng):
    """Mostly legal actions."""
    legal = (rng.random(masks.shape) * masks).argmax(axis=1)
    return np.where(rng.random(len(masks)) < 0.1, rng.integers(masks.shape[1]), legal)


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        (WOLF, {}),
        (WOLF, {"opponents": {"random": 1, "heuristic": 2}, "reward": "points", "seat": 2}),
        (SALEM, {"opponents": ["random", "heuristic"], "num_players": 5}),
        # So short that games are truncated, and often over before the learner moves.
        (SALEM, {"max_turns": 2, "characters": False, "observe_history": 3}),
        (WOLF, {"max_episode_steps": 7}),
    ],
)
def test_native_equals_sync(env_id, arguments, mode):
    native, sync = pair(env_id, mode, **arguments)
    assert isinstance(native, SeatVectorEnv)
    assert native.metadata["autoreset_mode"] == mode
    assert native.observation_space == sync.observation_space
    assert native.action_space == sync.action_space
    same(native.reset(seed=7), sync.reset(seed=7))
    rng, episodes = np.random.default_rng(0), 0
    for _ in range(70):
        actions = choose(same(native.action_masks(), np.stack(sync.call("action_masks"))), rng)
        _, _, terminated, truncated, _ = same(native.step(actions), sync.step(actions))
        ended = terminated | truncated
        episodes += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            same(*(envs.reset(options={"reset_mask": ended}) for envs in (native, sync)))
    assert episodes >= 5
    seeds = [3, None, 2**70, None, 3]
    same(native.reset(seed=seeds), sync.reset(seed=seeds))


@pytest.mark.parametrize("env_id", [WOLF, SALEM])
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"opponents": "grudge", "num_players": 4, "observe_beliefs": True},
        {"opponents": ["bayes", "heuristic", "random", "timid"], "observe_history": 4},
    ],
)
def test_compiled_opponents_play_as_they_do_through_python(env_id, arguments, monkeypatch):
    compiled, asked = (gymnasium.make_vec(env_id, 8, **arguments) for _ in range(2))
    monkeypatch.setattr(compiled.games.lineup, "ask", lambda *_: pytest.fail("in Python"))
    for policy in asked.games.lineup.policies:
        policy.as_kernel = lambda: None
    same(compiled.reset(seed=3), asked.reset(seed=3))
    rng = np.random.default_rng(0)
    for _ in range(60):
        actions = choose(compiled.action_masks(), rng)
        same(compiled.step(actions), asked.step(actions))


@pytest.mark.parametrize("name", ["wolf", "salem"])
def test_a_bot_whose_choice_is_overridden_is_asked(name):
    game, asked = make_game(name), []

    class Watched(type(load_policy("heuristic", game))):
        def act_batch(self, views):
            asked.append(len(views))
            return super().act_batch(views)

    SeatVectorEnv(game, 8, Watched(game)).reset(seed=0)
    assert asked


def test_bots_do_not_regroup_the_decisions_of_a_policy_with_a_generator_of_its_own():
    def first_observations(compiled):
        rng, bot = np.random.default_rng(0), load_policy("heuristic", make_game("wolf"))
        if not compiled:
            bot.as_kernel = lambda: None
        mix = [bot, lambda view: rng.choice(view.legal_actions())]
        return gymnasium.make_vec(WOLF, 32, opponents=mix).reset(seed=0)

    same(first_observations(compiled=True), first_observations(compiled=False))


def test_a_limit_on_steps_truncates_and_is_checked():
    envs = gymnasium.make_vec(SALEM, 4, max_episode_steps=2, keep_states=True)
    envs.reset(seed=0)
    cuts = [envs.step(envs.action_masks().argmax(axis=1))[3].tolist() for _ in range(5)]
    assert cuts == [[cut] * 4 for cut in (False, True, False, False, True)]
    assert not envs.game_state(0).is_over
    with pytest.raises(ValueError, match="max_episode_steps must be from 1"):
        gymnasium.make_vec(WOLF, 2, max_episode_steps=0)


def test_threads_change_nothing():
    one, two = (gymnasium.make_vec(SALEM, 128, threads=threads) for threads in (1, 2))
    same(one.reset(seed=0), two.reset(seed=0))
    for _ in range(10):
        actions = one.action_masks().argmax(axis=1)
        same(one.step(actions), two.step(actions))


def test_unseeded_envs_differ():
    first, second = (gymnasium.make_vec(WOLF, 32).reset()[0] for _ in range(2))
    assert not np.array_equal(first, second)


def test_gymnasiums_statistics_see_each_games_return():
    envs = RecordEpisodeStatistics(gymnasium.make_vec(WOLF, 4, keep_states=True, reward="points"))
    _, info = envs.reset(seed=0)
    checked = 0
    for _ in range(60):
        *_, info = envs.step(info["action_mask"].argmax(axis=1))
        for index in np.flatnonzero(info.get("_episode", [])):
            returns = envs.unwrapped.game_state(index).returns()
            assert info["episode"]["r"][index] == pytest.approx(returns[info["seat"][index]])
            checked += 1
    assert checked >= 4


def test_it_renders_each_game():
    native, sync = pair(WOLF, AutoresetMode.NEXT_STEP, 2, render_mode="ansi")
    same(native.reset(seed=0), sync.reset(seed=0))
    assert native.render() == sync.render()


def test_a_refused_step_changes_no_game():
    envs, twin = (gymnasium.make_vec(WOLF, 3, on_illegal="raise") for _ in range(2))
    same(envs.reset(seed=0), twin.reset(seed=0))
    legal = envs.action_masks().argmax(axis=1)
    for actions, message in [
        ([*legal[:2], envs.action_masks()[2].argmin()], "illegal"),
        ([*legal[:2], 999], "from 0 to"),
        (legal[:2], "shape"),
        (legal * 1.0, "whole numbers"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            envs.step(actions)
    same(envs.step(legal), twin.step(legal))


def test_misuse_is_named():
    with pytest.raises(ValueError, match="autoreset_mode"):
        gymnasium.make_vec(WOLF, 2, autoreset_mode="sometimes")
    envs = gymnasium.make_vec(WOLF, 2, autoreset_mode="disabled")
    with pytest.raises(RuntimeError, match="reset"):
        envs.step([0, 0])
    with pytest.raises(ValueError, match="2 entries"):
        envs.reset(seed=[1, 2, 3])
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="keep_states"):
        envs.game_state(0)
    with pytest.raises(RuntimeError, match="is over"):
        for _ in range(200):
            envs.step(envs.action_masks().argmax(axis=1))
