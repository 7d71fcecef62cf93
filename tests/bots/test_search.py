import copy

import numpy as np
import pytest

import salem_env
import wolf_env
from crywolf_baselines import load
from crywolf_baselines.arena.evaluation import evaluate
from crywolf_baselines.salem.cutoff import HORIZON, AFewMoves
from crywolf_baselines.search import Cutoff, Root, Search
from crywolf_baselines.search.believed_worlds import believed_worlds
from crywolf_baselines.wolf.cutoff import NextRound
from crywolf_core import Policy
from crywolf_training.config import load_config
from crywolf_training.ranks import Ranks
from crywolf_training.runs.run_state import RunState
from wolf_env.knowledge.samples import guess_again
from wolf_env.state import NOT_NAMED

WOLF = wolf_env.Game(rounds=1)


def views_after(game, steps, size):
    batch, bot = game.batch(size, seed=8, keep_events=True), load("heuristic", game)
    for _ in range(steps):
        batch.step(bot.act_batch(batch.views()))
    return batch.views()


class Counter(Policy):
    """Plays the heuristic's moves, and counts the games that it is told of."""

    needs_events = False

    def __init__(self, game, seed=0):
        super().__init__(game, seed)
        self.bot, self.games = load("heuristic", game), 0

    def act_batch(self, views):
        return self.bot.act_batch(views)

    def reset(self, rows):
        self.games += len(rows)


@pytest.mark.parametrize("game", [WOLF, salem_env.Game()], ids=["wolf", "salem"])
@pytest.mark.parametrize("steps", [0, 8, 45])
def test_its_move_is_legal_and_depends_only_on_the_view_and_key(game, steps):
    views, search = views_after(game, steps, 3), Search(game, 1, "heuristic", 64, margin=0)
    actions = search.act_batch(views)
    assert views.action_masks[np.arange(len(views)), actions].all()
    alone = [search.act_batch(v.as_views(k))[0] for v, k in zip(views, views.keys, strict=True)]
    assert alone == actions.tolist()


def test_it_leaves_the_base_only_on_a_margin():
    views = views_after(WOLF, 7, 20)
    usual = load("random", WOLF).act_batch(views)
    assert (Search(WOLF, base="random", rollouts=128, margin=0).act_batch(views) != usual).any()
    assert (Search(WOLF, base="random", rollouts=128, margin=1e9).act_batch(views) == usual).all()


@pytest.mark.parametrize("rollouts", [16, 50, 300])
def test_it_keeps_to_its_budget_and_out_of_the_bases_memory(rollouts):
    search = Search(WOLF, base=Counter, rollouts=rollouts, margin=0)
    search.act(WOLF.new_state(0).view(WOLF.new_state(0).current_player))
    assert 0 < search.cutoff.policy.games <= rollouts
    assert search.base.games == 1  # the real one


def test_a_rollout_stops_in_the_next_round_with_the_critics_value(monkeypatch):
    game = wolf_env.Game()
    policy, state, asked = load("trained-v1", game), game.new_state(0), []
    view = state.view(state.current_player)

    def values(views, truth):
        asked.append((views.seats, game.layout.split(views.observations)["round_number"]))
        return np.full(len(views), 7.0)

    monkeypatch.setattr(policy, "values", values)
    moves, root = np.array(view.legal_actions()[:2]), Root(policy, view.as_views(0))
    assert (Search(game, base=policy)._roll_out(root, moves, 10, seed=1) == 7).all()
    [(seats, rounds)] = asked
    assert (seats == view.seat).all()
    assert (rounds == 2).all()


@pytest.mark.parametrize(
    ("settings", "trusted"),
    [({"shaping": 0}, True), ({}, False), ({"shaping": 0, "options.reward": "points"}, False)],
)
def test_a_critic_is_trusted_only_if_it_learned_the_games_own_return(tmp_path, settings, trusted):
    state = RunState(load_config("wolf", settings), Ranks(), {})
    state.checkpoint().save(tmp_path / "p.safetensors")
    assert load(tmp_path / "p.safetensors", WOLF).predicts_return == trusted


def test_sealed_guesses_are_made_again_by_the_policy_and_the_view_stays():
    class LastLegal(Policy):
        def act(self, view):
            return view.legal_actions()[-1]

    state = wolf_env.Game().new_state(1, {"start": 0})
    for action in ("look 2", "look 2", "look 1", "look 2", "look 2", "declare"):
        state.apply(action)
    while state.current_player == 0:
        state.apply("name nobody")
    view = state.view(1)
    samples = view.sample_batch(50, seed=0)
    guess_again(samples, 1, LastLegal(state.game).act_batch)
    samples.refresh()
    guesses = samples.store.column("minds", "guess")
    is_wolf = samples.truth()[:, 0, state.game.belief_names.index("wolf")] == 1
    assert 0 < is_wolf.sum() < 50
    assert (guesses[:, 0, 0] == 4).all()
    assert (guesses[:, 0, 1] == np.where(is_wolf, NOT_NAMED, 3)).all()
    assert (guesses[:, 1:5] == NOT_NAMED).all()
    assert (samples.observations == view.observation).all()


def test_a_greedy_base_keeps_its_critic_and_a_bot_has_none():
    game = wolf_env.Game()
    search = load("search:greedy:trained", game)
    assert search.base.temperature == 0
    assert (type(search.cutoff), search.margin) == (NextRound, 1)
    search = load("search:bayes", game)
    assert (type(search.cutoff), search.margin) == (Cutoff, 2)


def test_believed_worlds_follow_the_beliefs_and_fit_the_view():
    game = salem_env.Game(characters=False)
    tryals = [["not_a_witch"] * 5] + [["witch"] + ["not_a_witch"] * 4] * 2
    tryals += [["constable"] + ["not_a_witch"] * 4] + [["not_a_witch"] * 5] * 3
    view = game.new_state(0, {"tryals": tryals}).view(0)
    beliefs = view.beliefs()
    assert beliefs[1:, 0] == pytest.approx(1 / 3, abs=0.03)
    beliefs[1:, :2] = np.array([0.1, 0.1, 0.1, 0.3, 0.6, 0.8])[:, None]
    worlds = believed_worlds(view, beliefs, 400, seed=0)
    assert worlds.truth().mean(axis=0)[:, 0] == pytest.approx(beliefs[:, 0], abs=0.05)
    assert (worlds.observations == view.observation).all()


def test_a_salem_rollout_is_worth_the_critics_guess_for_the_viewers_side():
    game = salem_env.Game()
    policy, sides, endings = load("trained", game), set(), 0
    cutoff = Search(game, base=policy).cutoff
    assert type(cutoff) is AFewMoves
    for view in views_after(game, 150, 12):
        side, games = int(view.pieces()["is_witch"]), view.sample_batch(8, seed=1, keep_events=True)
        twin, outlooks = copy.deepcopy(games), np.full((HORIZON, 8), np.nan)
        for outlook in outlooks:
            over = twin.current_players < 0
            outlook[over] = np.where(twin.winning_sides()[over] == side, 1, -1)
            views, truth = twin.views(rows := np.flatnonzero(~over)), twin.truth(rows)
            is_ally = game.sides_in(truth)[np.arange(len(rows)), views.seats] == side
            values = policy.values(views, truth).clip(-1, 1) * np.where(is_ally, 1, -1)
            outlook[rows] = np.where(views.action_masks.sum(axis=1) > 1, values, np.nan)
            twin.step(policy.act_batch(views), rows)
        counts = np.isfinite(outlooks).sum(axis=0).clip(min=1)
        np.testing.assert_allclose(
            cutoff.finish(games, view), np.nansum(outlooks, 0) / counts, atol=1e-6
        )
        sides, endings = sides | {side}, endings + over.sum()
    assert sides == {0, 1} and endings


def test_imagined_games_begin_from_the_searchers_own_memory():
    game = wolf_env.Game()
    search, batch = load("search:trained-unaided", game), game.batch(1, 3, keep_events=True)
    for _ in range(30):
        batch.step(search.base.act_batch(batch.views()))
    root = Root(search.base, batch.views())
    worlds = root.view.sample_batch(4, 0, keep_events=True)
    search.cutoff.begin(worlds, root)
    imagined = search.cutoff.policy.beliefs(worlds.views())
    assert imagined == pytest.approx(np.stack([root.beliefs] * 4), abs=1e-5)
    forgetful = load("trained-unaided", game).beliefs(worlds.views())
    assert abs(forgetful - imagined).max() > 0.01


def test_search_over_a_network_that_reads_events_keeps_its_news_and_retells_no_game(monkeypatch):
    game = salem_env.Game()
    search, batch = load("search:trained-v3", game), game.batch(1, 3, keep_events=True)
    for _ in range(60):
        batch.step(search.base.act_batch(batch.views()))
    root = Root(search.base, batch.views())
    monkeypatch.setattr(salem_env.Game, "retell", None)
    worlds = search.cutoff.worlds(root, 4, 0)
    search.cutoff.begin(worlds, root)
    assert worlds.views()[3].events() == root.view.events()
    imagined = search.cutoff.policy.beliefs(worlds.views())
    assert imagined == pytest.approx(np.stack([root.beliefs] * 4), abs=1e-5)


def test_search_over_a_held_out_style_is_held_out():
    assert Search(WOLF, base="timid").held_out
    assert not Search(WOLF).held_out


@pytest.mark.parametrize(
    ("name", "value"), [("rollouts", 3), ("candidates", 1), ("margin", -1), ("margin", "wide")]
)
def test_bad_settings_are_named(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        Search(WOLF, **{name: value})


@pytest.mark.slow
def test_search_improves_on_the_heuristic():
    result = evaluate(Search(WOLF, base="heuristic"), WOLF, "heuristic", games=400)
    assert result.gain_ci95[0] > 0
