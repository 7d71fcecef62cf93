"""Changing only what a seat cannot know changes no byte of what it is given.

A game is played, and at chosen moments a twin is split off with other secrets. The twin follows
the public moves and makes its own secret ones. Whenever the rules have let the viewer learn the
same in both, or nothing since an earlier step, the views must be equal.
"""

import itertools
import random
from collections import Counter

import pytest

import salem_env
import wolf_env
from crywolf_core.adapters.aec import GameEnv
from crywolf_core.engine.world import EVERYONE
from crywolf_core.state import State
from engine.tables import BUSY_CAST, TABLES, label, walk
from engine.twins import SECRETS, Witness, is_night, pending_decision, twin_of
from salem_env.state import Decision

STEPS_FOLLOWED = 10


class LeakError(AssertionError):
    pass


def given_to(state, seat, in_full):
    view = state.view(seat)
    observation, mask = state.observe(seat)
    given = {
        "observation": (view.observation.tobytes(), observation.tobytes()),
        "mask": (view.action_mask.tobytes(), mask.tobytes()),
        "events": view._store.log(0).tobytes(),
        "returns": state.returns().tobytes(),
    }
    # A sample keeps whose guess or pick it is, which is in no view but is secret only at night.
    turn = None if is_night(state) else state.current_player
    given["what samples are drawn from", turn] = view._store.memory.tobytes()
    if in_full:
        given |= {"text": view.text(), "beliefs": view.beliefs().tobytes()}
        given["sample", turn] = view.sample(7).record.tobytes()
    return given


def follow(origin, moves, viewer, rng, reached):
    """Compare `origin`, as it plays `moves`, with a twin."""
    real, twin = Witness(origin.clone(), viewer), Witness(twin_of(origin, viewer, rng), viewer)
    known, hints = {}, {}

    def compare(witness, in_full=False):
        if witness is twin and twin.knowledge() not in known:
            return False
        given = given_to(witness.state, viewer, in_full)
        expected = known.setdefault(witness.knowledge(), {})
        for what, value in given.items():
            if expected.setdefault(what, value) != value:
                raise LeakError(f"{what} of seat {viewer}, after it learned {witness.learned}")
        if witness is twin and twin.learned:
            state = twin.state
            reached[pending_decision(state), twin.secrets.is_alive(state.record, viewer)] += 1
        return True

    compare(real)
    compare(twin)
    for action in moves:
        if real.is_waiting():
            name = real.state.action_name(action)
            hints[name.split()[0]] = name
            real.apply(action)
        else:
            same_player = real.state.current_player == twin.state.current_player
            if not (same_player and action in twin.state.legal_actions()):
                return
            real.apply(action)
            twin.apply(action)
        compare(real)
        if real.is_waiting():
            compare(twin)
            continue
        while twin.is_waiting():
            compare(twin)
            legal = twin.state.legal_actions()
            alike = [a for a in legal if twin.state.action_name(a) in hints.values()]
            twin.apply(rng.choice(alike if alike and rng.random() < 0.8 else legal))
        if not compare(twin):
            return
        if rng.random() < 0.15:
            compare(real, in_full=True)
            compare(twin, in_full=True)


def hunt_for_leaks(starts, enough):
    """Split twins off shortly before each kind of decision, until each was compared `enough`."""
    rng, reached = random.Random(0), Counter()
    for game, seed, position in starts:
        secrets = SECRETS[game.name]
        states = [state.clone() for state in walk(game, seed, "wary", position)]
        decisions, worlds = [pending_decision(s) for s in states], [s.record for s in states]
        moves = [action for _, action in states[-1].moves]
        tried = Counter()
        chances = list(itertools.product(range(len(states)), range(game.num_players)))
        for step, viewer in rng.sample(chances, len(chances)):
            case = decisions[step], secrets.is_alive(worlds[step], viewer)
            if reached[case] < enough and tried[case] < 3:
                tried[case] += 1
                first = max(step - rng.randint(1, 5), 0)
                follow(states[first], moves[first : first + STEPS_FOLLOWED], viewer, rng, reached)
    return reached


def busy_salem(games):
    """Games from the deal, with the characters who have decisions, and with a death behind them."""
    plain = ["not_a_witch"] * 3
    late = {"tryals": [plain, plain, plain, plain, [*plain, "witch"], [*plain, "constable"], []]}
    late |= {"characters": BUSY_CAST, "fronts": [["black_cat"]] + [[]] * 6, "deck": ["conspiracy"]}
    for seed in range(games):
        rules = ("korean", "second_edition")[seed % 2]
        position = (None, {"characters": BUSY_CAST}, late)[seed % 3]
        yield salem_env.Game(rules=rules, extra_witch=True), seed, position


def wolf_games(games):
    for seed in range(games):
        yield wolf_env.Game(num_players=4 + seed % 5, advanced=seed % 2 == 1), seed, None


def test_no_leak_in_any_phase_of_wolf():
    reached = hunt_for_leaks(wolf_games(10), enough=150)
    assert set(reached) >= {(decision, True) for decision in SECRETS["wolf"].decisions}


def test_no_leak_in_any_phase_of_salem_to_the_living_or_the_dead():
    reached = hunt_for_leaks(busy_salem(18), enough=12)
    cases = {(decision, alive) for decision in (*Decision, None) for alive in (True, False)}
    assert cases - set(reached) == {(Decision.KEEP, False)}  # nobody dies before the draft


@pytest.mark.slow
@pytest.mark.parametrize("game", TABLES, ids=label)
def test_no_leak_at_any_table(game):
    game = game.with_options(observe_history=8)
    reached = hunt_for_leaks([(game, seed, None) for seed in range(4)], enough=25)
    assert reached.total() >= 50


def show_top_card(state):
    world = state.record
    world.board.players[0].draws = world.deck[max(world.board.summary.deck_size - 1, 0)]


def show_number_of_witches(state):
    state.record.board.players[0].gavels = int(state.record.witches).bit_count()


def show_an_identity(state):
    state.record.board.marks[0, 0].asked = state.record.minds[1].identity % 2


def announce_latest_event(state):
    state._store.log(0)[-1, -1] = EVERYONE


@pytest.mark.parametrize(
    ("games", "leak"),
    [
        (busy_salem, show_top_card),
        (busy_salem, show_number_of_witches),
        (busy_salem, announce_latest_event),
        (wolf_games, show_an_identity),
        (wolf_games, announce_latest_event),
    ],
)
def test_a_planted_leak_is_found(games, leak, monkeypatch):
    honest = State.apply

    def leaky(state, action):
        honest(state, action)
        leak(state)

    monkeypatch.setattr(State, "apply", leaky)
    with pytest.raises(LeakError):
        hunt_for_leaks(games(2), enough=12)


def night_as_seen_by_seat_0(witches, constable):
    """All that an env shows seat 0 of a night at a table of seven, without repeats."""
    tryals = [["not_a_witch"] * 3 for _ in range(7)]
    tryals[witches[0]][0], tryals[constable][1] = "witch", "constable"
    position = {"tryals": tryals, "witches": witches, "deck": ["night", "alibi"]}
    env = GameEnv(salem_env.Game(characters=False, observe_beliefs=True, observe_history=40))
    env.reset(seed=1, options={"position": position})
    moves = ["draw", *["point 3"] * len(witches), "protect 1", *["pass"] * 8]
    seen = []
    for move in moves:
        env.step(move)
        arrays = [array.tobytes() for array in env.observe("player_0").values()]
        texts = env.game_state.view(0).text(), env.game_state.text(secrets=False)
        now = arrays, texts, dict(env.infos), dict(env.rewards), list(env.agents)
        if now not in seen:
            seen.append(now)
    return seen


@pytest.mark.parametrize(
    ("witches", "constable"), [([1], 5), ([4], 4), ([6, 2], 4), ([5, 1, 2, 4, 6], 6)]
)
def test_a_night_shows_neither_how_many_witches_acted_nor_the_constable(witches, constable):
    seen = night_as_seen_by_seat_0(witches, constable)
    assert seen == night_as_seen_by_seat_0([5], 2)
    assert len(seen) == 10  # nightfall, morning, seven calls to confess, and last words


def test_a_declaration_does_not_show_how_many_names_it_had():
    def seen_by_seat_1(declarer, other, names):
        cards = [declarer, ["sheep", "sheep"], other, ["hunter", "hunter_masked"]]
        cards.append(["shepherd_masked", "dog_masked"])
        state = wolf_env.Game(observe_history=40).new_state(1, {"cards": cards, "start": 0})
        seen = []
        for move in [*["look 1", "look 3", "look 1", "look 1", "look 1"], "declare", *names]:
            state.apply(move)
            seen.append((state.view(1).observation.tobytes(), state.view(1).text()))
        return list(dict.fromkeys(seen))

    wolf, dog = ["wolf", "sheep"], ["dog", "sheep"]
    assert seen_by_seat_1(wolf, dog, ["name 1"]) == seen_by_seat_1(dog, wolf, ["name 2", "name 3"])


@pytest.mark.parametrize("package", [wolf_env, salem_env])
def test_a_view_holds_no_secret_and_rendering_shows_none(package):
    env = package.env(render_mode="ansi")
    env.reset(seed=5)
    for _ in range(30):
        env.step(env.game_state.legal_actions()[-1])
    state = env.game_state
    known = state.view(0)._store.world(0)
    assert known.seed == 0
    assert not any(known.minds[1].tobytes())
    assert "In secret" in state.text() or "dealt" in state.text()
    assert env.render() == "\n".join(state.game.narrate(state.events(secrets=False), None))
    assert {event.audience for event in state.events(secrets=False)} == {EVERYONE}
