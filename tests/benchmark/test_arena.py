import json
import random
import re
from collections import defaultdict

import numpy as np
import pytest

import salem_env
import wolf_env
from benchmark.known_bots import Choosy
from crywolf_baselines.arena.evaluation import evaluate
from crywolf_baselines.arena.referee import CHUNK
from crywolf_core import Policy, load_policy
from crywolf_core.lineup import PolicyError
from crywolf_core.replay import Replay
from crywolf_core.seeds import game_seeds

WOLF, SALEM = wolf_env.Game(), salem_env.Game(num_players=6)


def by_sum(view):
    legal = view.legal_actions()
    return legal[int(view.observation.sum()) % len(legal)]


def by_count(view):
    legal = view.legal_actions()
    return legal[len(view.history()) % len(legal)]


def played_alone(game, seed, holder_of):
    state = game.new_state(int(seed))
    while not state.is_over:
        state.apply(holder_of(state.current_player)(state.view(state.current_player)))
    return state


def test_one_seat_scores_its_share_of_the_win_as_it_rotates():
    def share(number, seed, policy):
        own = number % 5
        state = played_alone(WOLF, seed, lambda seat: policy if seat == own else by_count)
        winners = state.position()["winners"]
        return (own in winners) / len(winners)

    deals = list(enumerate(game_seeds(7, 20)))
    result = evaluate(by_sum, WOLF, by_count, games=20, seed=7)
    assert result.score == pytest.approx(np.mean([share(*deal, by_sum) for deal in deals]))
    assert result.par == pytest.approx(np.mean([share(*deal, by_count) for deal in deals]))
    assert result.gain == pytest.approx(result.score - result.par)
    assert result.gain != 0


@pytest.mark.parametrize("converts", ["switch", "stay"])
def test_a_side_holds_the_seats_that_it_should_and_scores_when_that_side_wins(converts):
    def won(seed, side, policy):
        state = SALEM.new_state(int(seed))
        start = state.truth()
        while not state.is_over:
            seat = state.current_player
            sides = SALEM.sides_in(state.truth() if converts == "switch" else start)
            holder = policy if SALEM.sides[sides[seat]] == side else by_count
            state.apply(holder(state.view(seat)))
        return ("The town wins" if side == "town" else "The witches win") in state.text()

    seeds, results = game_seeds(3, 8), {}
    for side in SALEM.sides:
        results[side] = result = evaluate(by_sum, SALEM, by_count, side, 8, 3, converts=converts)
        assert result.score == np.mean([won(seed, side, by_sum) for seed in seeds])
        assert result.par == np.mean([won(seed, side, by_count) for seed in seeds])
    both = evaluate(by_sum, SALEM, by_count, "sides", 8, 3, converts=converts)
    assert both.score == np.mean([result.score for result in results.values()])
    assert both.par == 0.5


@pytest.mark.parametrize(
    ("seats", "arguments", "plays_converts"),
    [("town", {}, False), ("town", {"converts": "stay"}, True), ("one", {}, True)],
)
def test_a_convert_changes_hands_by_default_but_one_seat_never_does(
    seats, arguments, plays_converts
):
    was_town, converts = set(), set()

    class Recorder(Choosy):
        def liking(self, views, pieces):
            was_town.update(views.rows[pieces["is_witch"] == 0])
            converts.update(was_town & set(views.rows[pieces["is_witch"] == 1]))
            return 0

    evaluate(Recorder, SALEM, "random", seats, games=40, **arguments)
    assert bool(converts) == plays_converts


def test_a_replay_names_both_holders_of_a_converted_seat(tmp_path):
    evaluate("random", SALEM, "heuristic", "town", games=10, save_replays=tmp_path)
    changed = 0
    for replay in map(Replay.load, tmp_path.iterdir()):
        first = SALEM.sides_in(SALEM.new_state(replay.seed).truth())
        last = SALEM.sides_in(replay.to_state().truth())
        for name, began, ended in zip(replay.players, first, last, strict=True):
            if name == "random, then heuristic":
                assert (began, ended) == (0, 1)
                changed += 1
            else:
                assert name == ("random", "heuristic")[began]
    assert changed


@pytest.mark.parametrize("seats", ["one", "sides"])
def test_a_truncated_game_is_a_win_for_nobody(seats):
    class Draws(Choosy):
        def liking(self, views, pieces):
            return self.named("draw")

    result = evaluate(Draws, salem_env.Game(max_turns=1), Draws, seats, games=20)
    assert result.score == result.par == 0


def test_a_policy_has_no_gain_over_itself_and_heuristic_has_one_over_random():
    # Two objects, since the arena plays no games for a policy that equals its opponent.
    one, twin = (load_policy("heuristic", WOLF) for _ in range(2))
    assert one != twin
    assert evaluate(one, WOLF, twin, games=50).gain == 0
    assert evaluate("heuristic", WOLF, "random", games=300).gain_ci95[0] > 0


def test_rows_do_not_tell_a_side_who_is_on_it():
    class Recorder(Choosy):
        def reset(self, rows):
            self.seats_by_row, self.forgotten = defaultdict(set), set(rows.tolist())

        def act_batch(self, views):
            for row, seat in zip(views.rows.tolist(), views.seats.tolist(), strict=True):
                self.seats_by_row[row].add(seat)
            return super().act_batch(views)

    recorder = Recorder(SALEM)
    result = evaluate(recorder, SALEM, "random", "town", games=30)
    town = (SALEM.batch(result.games, seed=0).starting_sides() == 0).sum()
    assert len(recorder.seats_by_row) == town
    assert all(len(seats) == 1 for seats in recorder.seats_by_row.values())
    assert set(recorder.seats_by_row) <= recorder.forgotten


def test_a_policy_is_not_given_the_seed_of_a_deal():
    given = []

    class Recorder(Choosy):
        def reset(self, rows):
            given.append(self.seed)

    evaluate(Recorder, WOLF, "random", games=5, seed=11)
    assert given
    assert not set(given) & set(game_seeds(11, 5).tolist())


def test_a_policy_that_uses_the_global_generators_is_repeatable_and_leaves_them_alone():
    def choose(view):
        return random.choice(np.random.permutation(view.legal_actions())[:2])

    before = random.getstate()
    first = evaluate(choose, WOLF, "random", games=30)
    assert random.getstate() == before
    random.random(), np.random.random()
    assert evaluate(choose, WOLF, "random", games=30) == first


class FailsInRoundTwo(Choosy):
    def liking(self, views, pieces):
        if ((pieces["round_number"] == 2) & (views.seats == 3)).any():
            raise KeyError("lost\nits place")
        return 0


def test_a_batched_policy_that_raises_is_named_and_not_asked_again():
    class FailsOnce(FailsInRoundTwo):
        failures = 0

        def act_batch(self, views):
            self.failures += 1
            actions = super().act_batch(views)
            self.failures -= 1
            return actions

    with pytest.raises(PolicyError, match=r"'FailsOnce' raised KeyError.*games at once") as caught:
        evaluate(policy := FailsOnce(WOLF), WOLF, "random", games=20, seed=5)
    assert "\n" not in str(caught.value)
    assert policy.failures == 1


def test_a_policy_that_raises_on_one_view_is_named_with_the_game_that_it_failed_in():
    calls = []

    def choose(view):
        calls.append(view.seat == 3 and view.pieces()["round_number"] == 2)
        if calls[-1]:
            raise KeyError("lost")
        return view.legal_actions()[0]

    with pytest.raises(PolicyError, match=r"'choose' raised KeyError.*, as seat 3") as caught:
        evaluate(choose, WOLF, "random", games=20, seed=5)
    seed, deal = map(int, re.search(r"seed (\d+) \(deal (\d+) .* 5\)", str(caught.value)).groups())
    assert deal % 5 == 3
    assert game_seeds(5, 20)[deal] == seed
    assert calls.index(True) == len(calls) - 1


def test_an_illegal_move_is_named_with_its_place_in_the_game():
    first = WOLF.new_state(4).current_player
    wanted = f"'<lambda>' played the illegal move 'declare'.*seat {first} at move 1 .* seed 4 "
    with pytest.raises(PolicyError, match=wanted):
        evaluate("random", WOLF, lambda view: "declare", games=1, seed=4)


@pytest.mark.parametrize(
    "answer",
    [
        lambda views: None,
        lambda views: np.zeros(len(views)),
        lambda views: np.zeros(len(views) + 1, int),
        lambda views: np.full(len(views), -1),
        lambda views: np.full(len(views), 10**9),
    ],
)
def test_malformed_actions_stop_the_run(answer):
    class Broken(Policy):
        def act_batch(self, views):
            return answer(views)

    with pytest.raises(PolicyError, match="'Broken'"):
        evaluate(Broken, WOLF, "random", games=3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seats": "town"}, "seats"),
        ({"converts": "swap"}, "converts"),
        ({"games": 0}, "games must be"),
        ({"seed": -1}, "seed must be"),
        ({"workers": 0}, "workers must be"),
        ({"against": "heuristc"}, "did you mean 'heuristic'"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate("random", WOLF, **arguments)


def test_saved_replays_are_the_games_that_were_scored(tmp_path):
    result = evaluate("heuristic", WOLF, "random", games=10, save_replays=tmp_path)
    shares = []
    for path in tmp_path.iterdir():
        replay = Replay.load(path)
        winners = replay.to_state().position()["winners"]
        shares.append((replay.players.index("heuristic") in winners) / len(winners))
    assert len(shares) == 10
    assert np.mean(shares) == pytest.approx(result.score)


def test_eval_prints_one_object_that_is_the_same_on_any_number_of_workers(crywolf, tmp_path):
    (tmp_path / "chatty.py").write_text(
        "import numpy as np\n"
        "from crywolf_core import Policy\n"
        "class Bot(Policy):\n"
        "    def act_batch(self, views):\n"
        "        print('thinking')\n"
        "        return (np.random.random(views.action_masks.shape) + views.action_masks).argmax(1)"
    )
    command = f"eval chatty:Bot --game wolf --against random --games {CHUNK + 20} --json"
    alone, shared = (json.loads(crywolf(f"{command} --workers {count}")) for count in (1, 2))
    assert alone == shared
    assert alone["games"] == CHUNK + 20
    assert alone["gain_ci95"][0] < alone["gain"] < alone["gain_ci95"][1]


def test_eval_prints_a_summary(crywolf):
    text = crywolf(
        "eval random --game salem --players 5 --seats witches --games 9 --option talk=no"
    )
    result = evaluate("random", salem_env.Game(num_players=5, talk=False), seats="witches", games=9)
    assert re.search(f"score +{result.score:.3f}", text)
    assert re.search(f"par +{result.par:.3f}", text)
