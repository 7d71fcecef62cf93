"""A Wolf decision made on the exact posterior."""

from crywolf_baselines.wolf.bayes_traits import BayesTraits
from crywolf_baselines.wolf.guesses import best_guess, best_name, given, name_bounds, total_of
from crywolf_baselines.wolf.inquiry import best_probe
from crywolf_baselines.wolf.lookups import first_named, naming, own_identity
from crywolf_baselines.wolf.race import final_guess_gain, prospects, should_declare
from crywolf_core.jit.compiler import allocating_kernel
from crywolf_core.jit.primitives import reader
from crywolf_core.jit.records import Bytes, Floats, Mask
from wolf_env.actions import Plain
from wolf_env.cards import NO_TARGET, TARGETS
from wolf_env.knowledge.posterior import likelihoods, weigh_deals
from wolf_env.observation import table_part

_traits_at = reader(BayesTraits)


@allocating_kernel
def decide(
    observation: Bytes, mask: Mask, key: int, own: Bytes, _beliefs: Floats, scratch: Floats
) -> int:
    traits, seats = _traits_at(own, 0), scratch.shape[1]
    weights, targets = likelihoods(observation, seats), TARGETS[own_identity(observation)]
    decision = table_part(observation).decision
    is_turn, is_first_name = decision[0], decision[1]
    if not is_turn and not is_first_name:
        if_first_is_right = given(weights, first_named(observation, seats), targets[0])
        return naming(best_name(observation, if_first_is_right, targets[1], 0.0)[0])
    deals = weigh_deals(observation, weights)
    if is_first_name:
        seat, chance = best_guess(observation, weights, deals)
        if mask[Plain.ABSTAIN]:
            outlook = prospects(observation, seats, traits)
            if final_guess_gain(chance + traits.final_boldness, outlook) < 0:
                return Plain.ABSTAIN
        return naming(seat)
    if mask[Plain.DECLARE] and _declares(observation, traits, weights, deals):
        return Plain.DECLARE
    return best_probe(observation, mask, key, traits, deals)


@allocating_kernel
def _declares(observation: Bytes, traits: BayesTraits, weights: Floats, deals: Floats) -> bool:
    """A whole guess's chance is dear, so it is worked out only if a bound on it would do."""
    seats, total, at_most = len(deals), total_of(deals), 1.0
    for target in TARGETS[own_identity(observation)]:
        if target != NO_TARGET:
            at_most = min(at_most, name_bounds(deals, target).max() / total)
    outlook = prospects(observation, seats, traits)
    if not should_declare(observation, seats, traits, outlook, at_most):
        return False
    chance = best_guess(observation, weights, deals)[1]
    return should_declare(observation, seats, traits, outlook, chance)
