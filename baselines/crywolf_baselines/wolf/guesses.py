"""The exact chance of a whole guess, and the best guess open to an observer.

Two names are not independent, so the second is weighed among the deals where the first is right.
"""

import numpy as np
from numpy.typing import ArrayLike

from crywolf_baselines.wolf.table import NOBODY_ROW, own_identity
from crywolf_core.inputs.checks import whole_number
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.records import Bytes, Floats
from wolf_env.cards import DECKS, MAX_SEATS, NO_TARGET, TARGETS, Character
from wolf_env.knowledge.posterior import HAND_IDENTITY, HANDS, likelihoods, weigh_deals
from wolf_env.observation import observation_size

FEWEST_SEATS = int(np.flatnonzero(DECKS[0].any(axis=1))[0])


def best_guess_chances(observations: ArrayLike, num_seats: int) -> Floats:
    """For each observation, the chance that the best whole guess open to its observer is right."""
    seats = whole_number("num_seats", num_seats, FEWEST_SEATS, MAX_SEATS)
    rows, size = np.ascontiguousarray(observations), observation_size(seats)
    if rows.dtype != np.uint8 or rows.ndim != 2 or rows.shape[1] < size:
        raise ValueError(
            f"observations must be uint8 of shape (views, {size}), not {rows.dtype} {rows.shape}"
        )
    chances = np.empty(len(rows))
    _write_best_chances(rows if rows.flags.writeable else rows.copy(), seats, chances)
    return chances


@allocating_kernel
def _write_best_chances(observations: Bytes, seats: int, chances: Floats) -> None:
    for index in range(len(chances)):
        observation = observations[index]
        weights = likelihoods(observation, seats)
        chances[index] = best_guess(observation, weights, weigh_deals(observation, weights))[1]


@allocating_kernel
def best_guess(observation: Bytes, weights: Floats, deals: Floats) -> tuple[int, float]:
    """The first name of the likeliest whole guess, and that guess's chance.

    `weights` is from `likelihoods`, and `deals` from `weigh_deals`.
    """
    identity = own_identity(observation)
    first, second = TARGETS[identity, 0], TARGETS[identity, 1]
    bounds = name_bounds(deals, first)
    best, most = NOBODY_ROW, 0.0
    for _ in range(len(bounds)):
        row = _largest(bounds)
        if bounds[row] <= most:
            break
        if second != NO_TARGET:
            weight = best_name(observation, given(weights, row, first), second, most)[1]
        elif row == NOBODY_ROW:
            weight = total_of(weigh_deals(observation, given(weights, row, first)))
        else:
            weight = bounds[row]
        if weight > most:
            best, most = row, weight
        bounds[row] = 0
    return best, most / total_of(deals)


@allocating_kernel
def best_name(observation: Bytes, weights: Floats, target: int, floor: float) -> tuple[int, float]:
    """The likeliest name for `target` and its weight, exact if that is above `floor`."""
    bounds = name_bounds(weigh_deals(observation, weights), target)
    nobody_at_most, bounds[NOBODY_ROW] = bounds[NOBODY_ROW], 0
    row = _largest(bounds)
    if nobody_at_most > max(bounds[row], floor):
        nobody = total_of(weigh_deals(observation, given(weights, NOBODY_ROW, target)))
        if nobody > bounds[row]:
            return NOBODY_ROW, nobody
    return row, float(bounds[row])


@allocating_kernel
def name_bounds(deals: Floats, target: int) -> Floats:
    """The weight of each row's being `target`, and at `NOBODY_ROW` a bound on that of nobody."""
    bounds = np.zeros(len(deals))
    for row in range(1, len(deals)):
        for hand in range(HANDS):
            if HAND_IDENTITY[hand] == target:
                bounds[row] += deals[row, hand]
    if target != Character.WOLF:  # there always is one
        bounds[NOBODY_ROW] = total_of(deals) - bounds[_largest(bounds)]
    return bounds


@allocating_kernel
def given(weights: Floats, named: int, target: int) -> Floats:
    """The likelihoods without the deals in which a name for `target` is wrong."""
    kept = weights.copy()
    stories, seats, _ = weights.shape
    for hand in range(HANDS):
        is_target = HAND_IDENTITY[hand] == target
        for story in range(stories):
            if named == NOBODY_ROW and is_target:
                for row in range(seats):
                    kept[story, row, hand] = 0
            elif named != NOBODY_ROW and not is_target:
                kept[story, named, hand] = 0
    return kept


@kernel
def total_of(deals: Floats) -> float:
    total = 0.0
    for hand in range(HANDS):
        total += deals[0, hand]
    return total


@kernel
def _largest(numbers: Floats) -> int:
    best = 0
    for place in range(1, len(numbers)):
        if numbers[place] > numbers[best]:
            best = place
    return best
