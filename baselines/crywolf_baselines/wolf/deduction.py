"""A Wolf decision made on the exact posterior."""

from crywolf_baselines.wolf.bayes_traits import BayesTraits
from crywolf_baselines.wolf.guesses import (
    UNKNOWN,
    best_guess,
    best_second_name,
    largest,
    total_of,
    write_name_bounds,
)
from crywolf_baselines.wolf.inquiry import best_probe
from crywolf_baselines.wolf.lookups import first_named, naming, own_identity
from crywolf_baselines.wolf.race import final_guess_gain, prospects, should_declare
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.primitives import reader
from crywolf_core.jit.records import Bytes, Floats, Mask
from wolf_env.actions import Plain
from wolf_env.cards import CHARACTERS, MAX_SEATS, NO_TARGET, TARGETS
from wolf_env.knowledge.posterior import HANDS, likelihoods, weigh_deals
from wolf_env.observation import table_part

# A guess takes up to three decisions on the same evidence, so the last one is kept in the scratch:
# the likelihoods that it came from, a sheet for each story, and then one sheet with these numbers.
SCRATCH_SHEETS, SCRATCH_COLUMNS = MAX_SEATS + 1, HANDS
_CASE, _FIRST, _SECOND, _CHANCE = range(4)
_traits_at = reader(BayesTraits)


@allocating_kernel
def decide(
    observation: Bytes, mask: Mask, key: int, own: Bytes, _beliefs: Floats, scratch: Floats
) -> int:
    traits, seats = _traits_at(own, 0), scratch.shape[1]
    weights, decision = likelihoods(observation, seats), table_part(observation).decision
    is_turn, is_first_name, guess = decision[0], decision[1], scratch[MAX_SEATS, 0]
    if is_turn:
        deals = weigh_deals(observation, weights)
        if mask[Plain.DECLARE] and _declares(observation, traits, weights, deals, scratch):
            return Plain.DECLARE
        return best_probe(observation, mask, key, traits, deals)
    is_kept = _has_guess(observation, weights, scratch)
    if not is_first_name:
        named = first_named(observation, seats)
        if is_kept and guess[_FIRST] == named and guess[_SECOND] != UNKNOWN:
            return naming(int(guess[_SECOND]))
        return naming(best_second_name(observation, weights, named))
    if not is_kept:
        _work_out_guess(observation, weights, weigh_deals(observation, weights), scratch)
    if mask[Plain.ABSTAIN]:
        outlook = prospects(observation, seats, traits)
        if final_guess_gain(guess[_CHANCE] + traits.final_boldness, outlook) < 0:
            return Plain.ABSTAIN
    return naming(int(guess[_FIRST]))


@kernel
def _declares(
    observation: Bytes, traits: BayesTraits, weights: Floats, deals: Floats, scratch: Floats
) -> bool:
    """A whole guess's chance is dear, so it is worked out only if a bound on it would do."""
    seats, total, at_most = len(deals), total_of(deals), 1.0
    bounds = scratch[MAX_SEATS, 1, :seats]
    for target in TARGETS[own_identity(observation)]:
        if target != NO_TARGET:
            write_name_bounds(deals, target, bounds)
            at_most = min(at_most, bounds[largest(bounds)] / total)
    outlook = prospects(observation, seats, traits)
    if not should_declare(observation, seats, traits, outlook, at_most):
        return False
    _work_out_guess(observation, weights, deals, scratch)
    return should_declare(observation, seats, traits, outlook, scratch[MAX_SEATS, 0, _CHANCE])


@kernel
def _work_out_guess(observation: Bytes, weights: Floats, deals: Floats, scratch: Floats) -> None:
    guess = scratch[MAX_SEATS, 0]
    guess[_FIRST], guess[_SECOND], guess[_CHANCE] = best_guess(observation, weights, deals)
    guess[_CASE] = _case(observation, weights)
    for story in range(len(weights)):
        for seat in range(weights.shape[1]):
            for hand in range(HANDS):
                scratch[story, seat, hand] = weights[story, seat, hand]


@kernel
def _has_guess(observation: Bytes, weights: Floats, scratch: Floats) -> bool:
    """Whether the kept guess came from all that this one would come from."""
    differs = scratch[MAX_SEATS, 0, _CASE] != _case(observation, weights)
    for story in range(len(weights)):
        for seat in range(weights.shape[1]):
            for hand in range(HANDS):
                differs |= scratch[story, seat, hand] != weights[story, seat, hand]
    return not differs


@kernel
def _case(observation: Bytes, weights: Floats) -> int:
    """The rest of what a guess depends on, as a number that is never 0."""
    advanced = int(table_part(observation).summary.advanced)
    return (len(weights) * CHARACTERS + own_identity(observation)) * 2 + advanced
