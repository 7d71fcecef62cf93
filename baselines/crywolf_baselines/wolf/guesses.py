"""The exact chance of a whole guess, and the best guess open to an observer.

Two names are not independent, so the second is weighed among the deals where the first is right.
"""

import numpy as np
from numpy.typing import ArrayLike

from crywolf_baselines.wolf.lookups import NO_ONE, own_identity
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
    seen, size = np.ascontiguousarray(observations), observation_size(seats)
    if seen.dtype != np.uint8 or seen.ndim != 2 or seen.shape[1] < size:
        raise ValueError(
            f"observations must be uint8 of shape (views, {size}), not {seen.dtype} {seen.shape}"
        )
    chances = np.empty(len(seen))
    _write_best_chances(seen if seen.flags.writeable else seen.copy(), seats, chances)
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
    best, most = NO_ONE, 0.0
    for _ in range(len(bounds)):
        seat = _largest(bounds)
        if bounds[seat] <= most:
            break
        if second != NO_TARGET:
            weight = best_name(observation, given(weights, seat, first), second, most)[1]
        elif seat == NO_ONE:
            weight = total_of(weigh_deals(observation, given(weights, seat, first)))
        else:
            weight = bounds[seat]
        if weight > most:
            best, most = seat, weight
        bounds[seat] = 0
    return best, most / total_of(deals)


@allocating_kernel
def best_name(observation: Bytes, weights: Floats, target: int, floor: float) -> tuple[int, float]:
    """The likeliest name for `target` and its weight, exact if that is above `floor`."""
    bounds = name_bounds(weigh_deals(observation, weights), target)
    nobody_at_most, bounds[NO_ONE] = bounds[NO_ONE], 0
    seat = _largest(bounds)
    if nobody_at_most > max(bounds[seat], floor):
        nobody = total_of(weigh_deals(observation, given(weights, NO_ONE, target)))
        if nobody > bounds[seat]:
            return NO_ONE, nobody
    return seat, float(bounds[seat])


@allocating_kernel
def name_bounds(deals: Floats, target: int) -> Floats:
    """The weight of each seat's being `target`, and at `NO_ONE` a bound on that of nobody."""
    bounds = np.zeros(len(deals))
    for seat in range(1, len(deals)):
        for hand in range(HANDS):
            if HAND_IDENTITY[hand] == target:
                bounds[seat] += deals[seat, hand]
    if target != Character.WOLF:  # there always is one
        bounds[NO_ONE] = total_of(deals) - bounds[_largest(bounds)]
    return bounds


@allocating_kernel
def given(weights: Floats, named: int, target: int) -> Floats:
    """The likelihoods without the deals in which a name for `target` is wrong."""
    kept = weights.copy()
    stories, seats, _ = weights.shape
    for hand in range(HANDS):
        is_target = HAND_IDENTITY[hand] == target
        for story in range(stories):
            if named == NO_ONE and is_target:
                for seat in range(seats):
                    kept[story, seat, hand] = 0
            elif named != NO_ONE and not is_target:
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
