"""Salem's posterior under the rules, revised by how each seat has behaved."""

import math

import numpy as np

from crywolf_baselines.salem.day import NO_ACTION
from crywolf_baselines.salem.lookups import done, player_at
from crywolf_baselines.salem.tactics import by_beliefs, by_routine
from crywolf_baselines.salem.traits import Reading, traits_at
from crywolf_core.compiled_bots import NEEDS_BELIEFS
from crywolf_core.engine.world import only
from crywolf_core.jit.bits import as_number, lowest_bit
from crywolf_core.jit.compiler import Code, inlined_kernel, kernel
from crywolf_core.jit.records import Bytes, Floats, Mask
from salem_env.observation import pair_part, table_part
from salem_env.state import Deed


class Tell(Code):
    """What is counted of a seat. Deeds "at witches" are weighted by how suspect the other is."""

    HAND = 0
    DRAWS = 1
    ACCUSING = 2
    ACCUSING_WITCHES = 3
    ACCUSED_BY_WITCHES = 4
    HELPING_WITCHES = 5
    HELPED_BY_WITCHES = 6
    HARMING_WITCHES = 7
    HARMED_BY_WITCHES = 8
    SUSPECTING_WITCHES = 9
    TRUSTING_WITCHES = 10
    VICTIM = 11
    CAT_AT_DAWN = 12
    CONFESSIONS = 13


# The log-odds of being a witch that one unit of each tell adds.
TELL_WEIGHTS = {
    Tell.HAND: 0.4,
    Tell.DRAWS: 0.8,
    Tell.ACCUSING: -0.1,
    Tell.ACCUSING_WITCHES: -1.0,
    Tell.ACCUSED_BY_WITCHES: -0.1,
    Tell.HELPING_WITCHES: 3.5,
    Tell.HELPED_BY_WITCHES: 2.2,
    Tell.HARMING_WITCHES: -1.0,
    Tell.HARMED_BY_WITCHES: -0.6,
    Tell.SUSPECTING_WITCHES: -0.9,
    Tell.TRUSTING_WITCHES: 0.2,
    Tell.VICTIM: -2.5,
    Tell.CAT_AT_DAWN: -0.5,
    Tell.CONFESSIONS: -1.0,
}
_WEIGHTS = np.array([TELL_WEIGHTS[tell] for tell in Tell])

TELLS = len(Tell)
TELL_COLUMNS = TELLS + 2  # a seat's tells, its prior and its odds
PASSES = 2  # the second sees who spared whom in the light of the first
CONTAGION = 0.15  # the share of a seat's guilt that each Conspiracy passes to the right
MAX_LOG_ODDS = 4.0  # no behaviour is proof


@kernel
def decide(
    observation: Bytes, mask: Mask, key: int, own: Bytes, beliefs: Floats, scratch: Floats
) -> int:
    traits, reading, tells = traits_at(own, 0), scratch[0], scratch[1]
    action = by_routine(observation, mask, key, traits)
    if action != NO_ACTION:
        return action
    if not len(beliefs):
        return NEEDS_BELIEFS
    for seat in range(len(reading)):
        for column in range(Reading.ENEMY):
            reading[seat, column] = beliefs[seat, column]
    revise(observation, traits.reading, reading, tells)
    return by_beliefs(observation, mask, key, traits, reading)


@kernel
def revise_each(observations: Bytes, weight: float, beliefs: Floats, tells: Floats) -> None:
    for index in range(len(beliefs)):
        revise(observations[index], weight, beliefs[index], tells)


@kernel
def revise(observation: Bytes, weight: float, reading: Floats, tells: Floats) -> None:
    """Revise rules-only beliefs in place. `tells` is room for `[seat, TELL_COLUMNS]` numbers."""
    if table_part(observation).is_witch:  # she has met the others
        return
    prior, odds = tells[:, TELLS], tells[:, TELLS + 1]
    witch, holder = reading[:, Reading.WITCH], reading[:, Reading.HOLDER]
    for seat in range(len(reading)):
        prior[seat] = witch[seat]
    for _ in range(PASSES):
        count_tells(observation, witch, tells)
        for seat in range(len(reading)):
            log_odds = 0.0
            for tell in range(TELLS):
                log_odds += _WEIGHTS[tell] * weight * tells[seat, tell]
            odds[seat] = math.exp(min(max(log_odds, -MAX_LOG_ODDS), MAX_LOG_ODDS))
            witch[seat] = prior[seat]
        _reweigh(witch, odds)
    _reweigh(holder, odds)
    for seat in range(len(reading)):
        witch[seat] = max(witch[seat], holder[seat])


@kernel
def count_tells(observation: Bytes, witch: Floats, tells: Floats) -> None:
    """Fill in `[seat, Tell]`, each as a departure from the mean of the living."""
    seats, typical = len(witch), 0.0
    for seat in range(seats):
        typical += witch[seat] / seats
        for tell in range(TELLS):
            tells[seat, tell] = 0
    for actor in range(seats):
        targets = _targets_of(observation, seats, actor)
        while targets:
            target, targets = lowest_bit(targets), targets & targets - 1
            _count_deeds(observation, witch, typical, actor, target, tells)
    for seat in range(seats):
        player, own = player_at(observation, seat), tells[seat]
        own[Tell.HAND] = math.sqrt(player.hand_size)
        own[Tell.DRAWS] = player.draws
        own[Tell.ACCUSING] = math.sqrt(own[Tell.ACCUSING])
        own[Tell.VICTIM] = player.victimised > 0
        own[Tell.CAT_AT_DAWN] = player.cat_at_dawn
        own[Tell.CONFESSIONS] = player.confessions
    _centre_running_counts(observation, tells)
    _spread_by_conspiracies(observation, tells)


@kernel
def _targets_of(observation: Bytes, seats: int, actor: int) -> int:
    """The other seats to which `actor` has done anything, as bits."""
    targets = 0
    for target in range(seats):
        deeds = pair_part(observation, seats, actor, target).deeds
        targets |= int(as_number(deeds.lately) | as_number(deeds.earlier) != 0) << target
    return targets & ~only(actor)


@inlined_kernel
def _count_deeds(
    observation: Bytes, witch: Floats, typical: float, actor: int, target: int, tells: Floats
) -> None:
    seats, doer, bearer = len(witch), tells[actor], tells[target]
    at_witch, by_witch = witch[target] - typical, witch[actor] - typical
    points = done(observation, seats, actor, target, Deed.ACCUSED)
    helped = done(observation, seats, actor, target, Deed.HELPED)
    harmed = done(observation, seats, actor, target, Deed.HARMED)
    accused = math.sqrt(points)
    doer[Tell.ACCUSING] += points
    doer[Tell.ACCUSING_WITCHES] += accused * at_witch
    doer[Tell.HELPING_WITCHES] += helped * at_witch
    doer[Tell.HARMING_WITCHES] += harmed * at_witch
    bearer[Tell.ACCUSED_BY_WITCHES] += accused * by_witch
    bearer[Tell.HELPED_BY_WITCHES] += helped * by_witch
    bearer[Tell.HARMED_BY_WITCHES] += harmed * by_witch
    if done(observation, seats, actor, target, Deed.SUSPECTED):
        doer[Tell.SUSPECTING_WITCHES] += at_witch
    if done(observation, seats, actor, target, Deed.TRUSTED):
        doer[Tell.TRUSTING_WITCHES] += at_witch


@kernel
def _centre_running_counts(observation: Bytes, tells: Floats) -> None:
    """These grow as the game goes on, so those of the dead are not comparable, and count 0."""
    for tell in (Tell.HAND, Tell.DRAWS, Tell.ACCUSING, Tell.CONFESSIONS):
        total, living = 0.0, 0
        for seat in range(len(tells)):
            if player_at(observation, seat).alive:
                total, living = total + tells[seat, tell], living + 1
        for seat in range(len(tells)):
            alive = player_at(observation, seat).alive
            tells[seat, tell] = tells[seat, tell] - total / living if alive else 0.0


@kernel
def _spread_by_conspiracies(observation: Bytes, tells: Floats) -> None:
    """A seat may have taken a Witch card from its left neighbour. The observer is known."""
    share = CONTAGION * min(int(table_part(observation).summary.conspiracies), 3)
    right = 0
    for seat in range(1, len(tells)):
        if player_at(observation, seat).alive:
            for tell in range(TELLS):
                tells[right, tell] += share * (tells[seat, tell] - tells[right, tell])
            right = seat


@kernel
def _reweigh(chances: Floats, odds: Floats) -> None:
    """Multiply each chance's odds, and then all by one factor, so that their sum stays."""
    wanted, scale = 0.0, 1.0
    for chance in chances:
        wanted += chance
    for _ in range(4):  # Newton's method, on the factor's logarithm
        total = slope = 0.0
        for seat in range(len(chances)):
            revised = _with_odds(chances[seat], scale * odds[seat])
            total, slope = total + revised, slope + revised * (1 - revised)
        scale *= math.exp(min(max((wanted - total) / max(slope, 1e-9), -1.5), 1.5))
    for seat in range(len(chances)):
        chances[seat] = _with_odds(chances[seat], scale * odds[seat])


@kernel
def _with_odds(chance: float, odds: float) -> float:
    return chance * odds / (chance * odds + max(1 - chance, 0.0))
