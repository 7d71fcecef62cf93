"""What a Conspiracy does to a list of hypotheses: each branches on the cards that could pass."""

import numpy as np

from crywolf_core.engine.chance import fraction, mix
from crywolf_core.engine.world import among, only
from crywolf_core.jit.bits import count_bits
from crywolf_core.jit.compiler import allocating_kernel, inlined_kernel, kernel
from crywolf_core.jit.primitives import wrapping_multiply
from crywolf_core.jit.records import Floats, Ints, Seat
from salem_env.cards import MAX_WITCH_CARDS, TRYALS, Tryal
from salem_env.knowledge.hypotheses import (
    BEFORE,
    HAPPENED,
    HYPOTHESIS,
    NOT_TRACING,
    STORY,
    WITCHES,
    held,
    next_holder,
    one_card,
)
from salem_env.rules.seats import left_of, right_of
from salem_env.state import SalemBoard

# The columns of what is known of each seat's pass. `MAY_GIVE` has a bit for each kind of card.
_FACE_DOWN, _TAKER, _MAY_GIVE = range(3)
_ANY_CARD = (1 << TRYALS) - 1
# The columns of a list of branches.
_OUTCOME, _PASSES = range(2)
_MOST_BRANCHES = 2 << MAX_WITCH_CARDS  # each Witch card and the Constable card passes or stays
_EMPTY = np.iinfo(np.int32).max


@allocating_kernel
def describe_passes(
    board: SalemBoard, face_down: Ints, living: int, viewer: Seat, own_pass: int
) -> Ints:
    """What `viewer` knows of each seat's pass. If it lived, it lost and got `own_pass`."""
    players = int(board.num_players)
    givers = np.empty((players, 3), np.int64)
    for seat in range(players):
        givers[seat, _FACE_DOWN], givers[seat, _MAY_GIVE] = face_down[seat], _ANY_CARD
        givers[seat, _TAKER] = right_of(seat, living, players)
    if among(viewer, living):
        givers[viewer, _MAY_GIVE] = 1 << own_pass // TRYALS
        givers[left_of(viewer, living, players), _MAY_GIVE] = 1 << own_pass % TRYALS
    return givers


@allocating_kernel
def pass_cards(
    board: SalemBoard, listed: Ints, weights: Floats, stories: Ints, givers: Ints, key: int
) -> tuple[Ints, Floats, Ints]:
    """The hypotheses after a Conspiracy, their weights, and `stories` with theirs added."""
    most = (len(weights) << int(board.first_tryals[Tryal.WITCH]) + 1) + 1
    slots = 64
    while slots < most:
        slots *= 2
    merged, totals = np.empty((most, 2), np.int64), np.empty(most)
    told = np.empty((0 if key == NOT_TRACING else len(stories) + most, 2), np.int64)
    scratch = np.empty((_MOST_BRANCHES, 2), np.int64), np.empty(_MOST_BRANCHES)
    index_at = np.empty(slots, np.int32)
    found = _merge(listed, weights, givers, key, scratch, index_at, merged, totals, told)
    total = 0.0
    for index in range(found):
        total += totals[index]
    for index in range(found):
        totals[index] /= total
        merged[index, STORY] = index
    if key != NOT_TRACING:
        _put_after(stories, told, found)
    return merged[:found], totals[:found], told[: found + len(stories)]


@kernel
def _put_after(stories: Ints, told: Ints, found: int) -> None:
    """Put the earlier `stories` after the `found` new ones, and renumber what points at them."""
    for index in range(found):
        told[index, BEFORE] += found
    for index in range(len(stories)):
        told[found + index, HAPPENED] = stories[index, HAPPENED]
        told[found + index, BEFORE] = stories[index, BEFORE] + found


@kernel
def _merge(
    listed: Ints,
    weights: Floats,
    givers: Ints,
    key: int,
    scratch: tuple[Ints, Floats],
    index_at: Ints,
    merged: Ints,
    totals: Floats,
    told: Ints,
) -> int:
    """Add up the branches by outcome, through the hash table `index_at`, and return how many."""
    branches, chances = scratch
    for slot in range(len(index_at)):
        index_at[slot] = _EMPTY
    found = certain = 0
    for seat in range(len(givers)):
        if not among(Tryal.NOT_A_WITCH, givers[seat, _MAY_GIVE]):
            certain |= one_card(seat, Tryal.WITCH)
    for index in range(len(weights)):
        for branch in range(_branch(listed[index, HYPOTHESIS], certain, givers, branches, chances)):
            # Entered as new each time and kept only if it is, which is quicker than asking first.
            merged[found, HYPOTHESIS], totals[found] = branches[branch, _OUTCOME], 0.0
            place = _first_alike(found, index_at, merged)
            found += place == found
            weight = weights[index] * chances[branch]
            totals[place] += weight
            if key != NOT_TRACING:
                draw = fraction(mix(key, index * _MOST_BRANCHES + branch))
                if draw * totals[place] <= weight:
                    told[place, HAPPENED] = branches[branch, _PASSES]
                    told[place, BEFORE] = listed[index, STORY]
    return found


@inlined_kernel
def _first_alike(latest: int, index_at: Ints, merged: Ints) -> int:
    """Where the hypothesis at `latest` first stands in `merged`. It is entered if it is new."""
    hypothesis, last = int(merged[latest, HYPOTHESIS]), len(index_at) - 1
    slot = wrapping_multiply(hypothesis ^ hypothesis >> 23, 0x1E3779B97F4A7C15) >> 36 & last
    while True:
        place = min(int(index_at[slot]), latest)
        if merged[place, HYPOTHESIS] == hypothesis:
            index_at[slot] = place
            return place
        slot = slot + 1 & last


@inlined_kernel
def _branch(hypothesis: int, certain: int, givers: Ints, branches: Ints, chances: Floats) -> int:
    """List each outcome of a Conspiracy, with its passes and its chance, and return how many.

    Most seats can only give a Not-a-Witch card. `certain` has a card at those known not to have.
    """
    branches[0, _OUTCOME], branches[0, _PASSES], chances[0] = hypothesis, 0, 1.0
    count, cards = 1, (int(hypothesis) | certain) & ~WITCHES
    while cards:
        seat, cards = next_holder(cards)
        face_down, choices = givers[seat, _FACE_DOWN], 0
        for tryal in range(TRYALS):
            choices |= int(held(hypothesis, seat, tryal, face_down) > 0) << tryal
        choices &= givers[seat, _MAY_GIVE]
        # The later choices copy the branches so far, and then the first rewrites them.
        start = end = count * count_bits(choices)
        for tryal in range(TRYALS - 1, -1, -1):
            if among(tryal, choices):
                start -= count
                chance = held(hypothesis, seat, tryal, face_down) / face_down
                _give(branches, chances, count, start, seat, givers[seat, _TAKER], tryal, chance)
        count = end
    return count


@inlined_kernel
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
        branches[start + branch, _OUTCOME] = (branches[branch, _OUTCOME] + moved) | convert
        branches[start + branch, _PASSES] = branches[branch, _PASSES] | tryal << 2 * giver
        chances[start + branch] = chances[branch] * chance
