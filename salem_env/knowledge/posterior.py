"""The posterior over Tryal cards: weighted hypotheses, carried along the board's trail of clues.

Each hypothesis can also keep one way in which it came about, drawn by weight, for samples.
"""

import numpy as np

from crywolf_core.engine.chance import fraction, mix
from crywolf_core.engine.world import MAX_PLAYERS, NOBODY, among, only
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.primitives import wrapping_multiply
from crywolf_core.jit.records import Floats, Ints, Seat
from salem_env.cards import MAX_WITCH_CARDS, TRYALS, Tryal
from salem_env.happenings import Allegiance
from salem_env.knowledge.hypotheses import WITCHES, has_special_card, held, one_card
from salem_env.rules.seats import left_of, right_of
from salem_env.state import Clue, Phase, SalemBoard, SalemMind

MAX_HYPOTHESES = 20_000
NOT_TRACING = -1
# The columns of a list of hypotheses. `STORY` is an entry of `stories`: the first hypothesis or a
# Conspiracy's passes (two bits a seat), and the entry before it.
HYPOTHESIS, STORY = range(2)
HAPPENED, BEFORE = range(2)
_SPECIAL_CARDS = MAX_WITCH_CARDS + 1
_ANY_CARD = -1


@allocating_kernel
def weigh_hypotheses(
    board: SalemBoard, mind: SalemMind, viewer: Seat, key: int
) -> tuple[Ints, Floats, Ints]:
    """The hypotheses, their weights and, unless `key` is NOT_TRACING, their stories."""
    cap, lenient = MAX_HYPOTHESES, False
    while True:
        listed, weights, stories, thinned = _follow_trail(board, mind, viewer, key, cap, lenient)
        if len(weights):
            return listed, weights, stories
        if thinned:
            cap *= 8
        elif lenient:
            raise AssertionError("no hypothesis fits what the seat has seen")
        else:
            lenient = True  # a position had witches who held no card, and one has come to light


@allocating_kernel
def _follow_trail(
    board: SalemBoard, mind: SalemMind, viewer: Seat, key: int, cap: int, lenient: bool
) -> tuple[Ints, Floats, Ints, bool]:
    players, face_down = int(board.num_players), board.first_face_down.astype(np.int64)
    listed, weights = _first_hypotheses(board, mind, viewer)
    stories = np.full((len(weights), 2), NOBODY, np.int64)
    stories[:, HAPPENED] = listed[:, HYPOTHESIS]
    living = conspiracies = meetings = 0
    for seat in range(players):
        living |= only(seat) if face_down[seat] else 0
    count, thinned = len(weights), False
    for number in range(board.trail_length):
        clue, seat = int(board.trail[number].clue), int(board.trail[number].seat)
        detail = int(board.trail[number].detail)
        if clue == Clue.DRAWN or clue == Clue.SHOWN:
            _weigh_reveal(listed, weights, count, seat, clue, detail, face_down[seat])
            face_down[seat] -= 1
        elif clue == Clue.DIED:
            living &= ~only(seat)
            if detail != Allegiance.NOT_SHOWN:
                witch = only(seat) if detail == Allegiance.WITCH else 0
                _require_witches(listed, weights, count, only(seat), witch, lenient)
        elif clue == Clue.CONSPIRACY:
            own_pass = int(mind.passes[conspiracies]) if among(viewer, living) else _ANY_CARD
            step_key = key if key == NOT_TRACING else mix(key, number)
            listed, weights, stories = _pass_cards(
                listed,
                weights,
                count,
                stories,
                face_down,
                living,
                players,
                viewer,
                own_pass,
                step_key,
            )
            count = len(weights)
            conspiracies += 1
            if count > cap:
                _thin(weights, cap, mix(cap, number))
                thinned = True
        elif clue == Clue.MEETING:
            meetings += 1
            if among(viewer, living) and 0 < mind.first_met[viewer] <= meetings:
                _require_witches(
                    listed, weights, count, living, met_by(mind, meetings) & living, lenient
                )
            if seat != NOBODY:
                _rule_out_constable(listed, weights, count, seat)
        else:
            raise AssertionError("a clue has no weight")
        went_on = number + 1 < board.trail_length or board.winning_side == NOBODY
        count = _drop_impossible(listed, weights, count, living if went_on else 0)
    if board.winning_side != NOBODY:
        witches = 0
        for seat in range(players):
            witches |= only(seat) if board.players[seat].shown_witch else 0
        _require_witches(listed, weights, count, WITCHES, witches, lenient)
        count = _drop_impossible(listed, weights, count, 0)
    return listed[:count], weights[:count], stories, thinned


@kernel
def met_by(mind: SalemMind, meeting: int) -> int:
    """The witches that a seat had seen by the end of a meeting."""
    witches = 0
    for seat in range(MAX_PLAYERS):
        if 0 < mind.first_met[seat] <= meeting:
            witches |= only(seat)
    return witches


@allocating_kernel
def _first_hypotheses(board: SalemBoard, mind: SalemMind, viewer: Seat) -> tuple[Ints, Floats]:
    """Every deal that fits the viewer's own first cards, weighted by the ways to make it."""
    players, face_down = int(board.num_players), board.first_face_down
    witch_cards = int(board.first_tryals[Tryal.WITCH])
    constables = board.first_tryals[Tryal.CONSTABLE]
    known = met_by(mind, 1) if board.from_position else 0
    listed = np.empty((players ** (witch_cards + 1), 2), np.int64)
    weights = np.empty(len(listed))
    count = 0
    for placing in range(players**witch_cards):
        deal, ways, digits, previous = 0, 1.0, placing, 0
        for _ in range(witch_cards):
            digits, seat = divmod(digits, players)
            free = held(deal, seat, Tryal.NOT_A_WITCH, face_down[seat])
            alike = held(deal, seat, Tryal.WITCH, 0)
            ways *= max(free, 0) / (alike + 1) if seat >= previous else 0.0
            deal, previous = (deal + one_card(seat, Tryal.WITCH)) | only(seat), seat
        if ways == 0 or (known and deal & WITCHES & ~known):
            continue
        for seat in range(players if constables else 1):
            hypothesis, weight = deal | known, ways
            if constables:
                hypothesis += one_card(seat, Tryal.CONSTABLE)
                weight *= held(deal, seat, Tryal.NOT_A_WITCH, face_down[seat])
            for tryal in (Tryal.WITCH, Tryal.CONSTABLE):
                if board.phase != Phase.DRAFT:
                    weight *= held(hypothesis, viewer, tryal, 0) == mind.first_tryals[tryal]
            if weight > 0:
                listed[count, HYPOTHESIS], listed[count, STORY] = hypothesis, count
                weights[count] = weight
                count += 1
    return listed[:count], weights[:count]


@kernel
def _weigh_reveal(
    listed: Ints, weights: Floats, count: int, seat: Seat, clue: int, tryal: int, face_down: int
) -> None:
    for index in range(count):
        copies = held(listed[index, HYPOTHESIS], seat, tryal, face_down)
        weights[index] *= copies / face_down if clue == Clue.DRAWN else min(copies, 1)
        listed[index, HYPOTHESIS] -= one_card(seat, tryal)


@kernel
def _require_witches(
    listed: Ints, weights: Floats, count: int, seats: int, witches: int, lenient: bool
) -> None:
    """Keep the hypotheses in which, among `seats`, just `witches` are witches."""
    for index in range(count):
        if lenient:
            listed[index, HYPOTHESIS] |= witches
        if listed[index, HYPOTHESIS] & seats != witches:
            weights[index] = 0


@kernel
def _rule_out_constable(listed: Ints, weights: Floats, count: int, seat: Seat) -> None:
    for index in range(count):
        if held(listed[index, HYPOTHESIS], seat, Tryal.CONSTABLE, 0):
            weights[index] = 0


@kernel
def _drop_impossible(listed: Ints, weights: Floats, count: int, living: int) -> int:
    """Drop those of no weight, and those in which `living` are all witches, and so have won."""
    kept = 0
    for index in range(count):
        if weights[index] > 0 and (living == 0 or living & ~listed[index, HYPOTHESIS]):
            listed[kept, HYPOTHESIS] = listed[index, HYPOTHESIS]
            listed[kept, STORY] = listed[index, STORY]
            weights[kept] = weights[index]
            kept += 1
    return kept


@kernel
def _thin(weights: Floats, cap: int, key: int) -> None:
    """Keep at most `cap` or so: the heavy ones, and a sample of the light, without bias."""
    total = 0.0
    for weight in weights:
        total += weight
    floor = total / cap
    for index in range(len(weights)):
        if weights[index] < floor:
            weights[index] = floor if fraction(mix(key, index)) * floor < weights[index] else 0.0


@allocating_kernel
def _pass_cards(
    listed: Ints,
    weights: Floats,
    count: int,
    stories: Ints,
    face_down: Ints,
    living: int,
    players: int,
    viewer: Seat,
    own_pass: int,
    key: int,
) -> tuple[Ints, Floats, Ints]:
    """Branch each hypothesis on what every seat gives, and merge the equal ones."""
    takers, must_give = np.zeros(players, np.int64), np.full(players, _ANY_CARD, np.int64)
    for seat in range(players):
        takers[seat] = right_of(seat, living, players)
    if own_pass != _ANY_CARD:
        must_give[viewer], must_give[left_of(viewer, living, players)] = divmod(own_pass, TRYALS)
    most = 1 << _SPECIAL_CARDS
    branches, chances = np.empty((most, 2), np.int64), np.empty(most)
    slots = 64
    while slots < 8 * count:
        slots *= 2
    index_at = np.full(slots, NOBODY, np.int32)
    merged, totals = np.empty((slots, 2), np.int64), np.empty(slots)
    told = np.empty((slots, 2), np.int64)
    found = 0
    for index in range(count):
        if 2 * (found + most) > slots:
            slots *= 2
            merged, told = np.concatenate((merged, merged)), np.concatenate((told, told))
            totals, index_at = np.concatenate((totals, totals)), np.full(slots, NOBODY, np.int32)
            for old in range(found):
                index_at[_slot_of(merged[old, HYPOTHESIS], index_at, merged)] = old
        hypothesis = listed[index, HYPOTHESIS]
        for branch in range(_branch(hypothesis, face_down, takers, must_give, branches, chances)):
            outcome, weight = branches[branch, 0], weights[index] * chances[branch]
            slot = _slot_of(outcome, index_at, merged)
            if index_at[slot] == NOBODY:
                index_at[slot], totals[found] = found, 0.0
                merged[found, HYPOTHESIS], merged[found, STORY] = outcome, len(stories) + found
                found += 1
            place = index_at[slot]
            totals[place] += weight
            if (
                key != NOT_TRACING
                and fraction(mix(key, index * most + branch)) * totals[place] <= weight
            ):
                told[place, HAPPENED] = branches[branch, 1]
                told[place, BEFORE] = listed[index, STORY]
    if key != NOT_TRACING:
        stories = np.concatenate((stories, told[:found]))
    return merged[:found], totals[:found] / totals[:found].sum(), stories


@kernel
def _slot_of(hypothesis: int, index_at: Ints, merged: Ints) -> int:
    last = len(index_at) - 1
    slot = wrapping_multiply(hypothesis ^ hypothesis >> 23, 0x1E3779B97F4A7C15) >> 36 & last
    while index_at[slot] != NOBODY and merged[index_at[slot], HYPOTHESIS] != hypothesis:
        slot = (slot + 1) & last
    return slot


@kernel
def _branch(
    hypothesis: int, face_down: Ints, takers: Ints, must_give: Ints, branches: Ints, chances: Floats
) -> int:
    """List each outcome of a Conspiracy, with its passes and its chance, and return how many."""
    branches[0, 0], branches[0, 1], chances[0] = hypothesis, 0, 1.0
    count = 1
    for seat in range(len(takers)):
        if not has_special_card(hypothesis, seat):
            if must_give[seat] != _ANY_CARD and must_give[seat] != Tryal.NOT_A_WITCH:
                return 0
            continue
        # The first possible card rewrites the branches so far, and the others copy them.
        first, options = _ANY_CARD, 1
        for tryal in range(TRYALS):
            chance = held(hypothesis, seat, tryal, face_down[seat]) / face_down[seat]
            if chance > 0 and (must_give[seat] == _ANY_CARD or must_give[seat] == tryal):
                if first == _ANY_CARD:
                    first = tryal
                else:
                    _give(
                        branches, chances, count, options * count, seat, takers[seat], tryal, chance
                    )
                    options += 1
        if first == _ANY_CARD:
            return 0
        chance = held(hypothesis, seat, first, face_down[seat]) / face_down[seat]
        _give(branches, chances, count, 0, seat, takers[seat], first, chance)
        count *= options
    return count


@kernel
def _give(
    branches: Ints,
    chances: Floats,
    count: int,
    start: int,
    giver: Seat,
    taker: Seat,
    tryal: int,
    chance: float,
) -> None:
    """Write the first `count` branches at `start`, with one more card passed."""
    convert = only(taker) if tryal == Tryal.WITCH else 0
    moved = one_card(taker, tryal) - one_card(giver, tryal)
    for branch in range(count):
        branches[start + branch, 0] = (branches[branch, 0] + moved) | convert
        branches[start + branch, 1] = branches[branch, 1] | tryal << 2 * giver
        chances[start + branch] = chances[branch] * chance
