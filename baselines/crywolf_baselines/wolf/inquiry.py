"""Which look or question tells the most about a bot's targets."""

import numpy as np

from crywolf_baselines.traits import luck
from crywolf_baselines.wolf.bayes_traits import BayesTraits
from crywolf_baselines.wolf.guesses import total_of
from crywolf_baselines.wolf.lookups import own_identity
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.records import Bytes, Floats, Mask
from wolf_env.actions import Aimed, aimed_at
from wolf_env.cards import CARDS, CHARACTERS, QUESTIONS, TARGETS, Character, Token, answer
from wolf_env.knowledge.posterior import HAND_CARDS, HAND_IDENTITY, HAND_LOOKS, HANDS
from wolf_env.observation import marks_part, table_part


@allocating_kernel
def best_probe(observation: Bytes, mask: Mask, key: int, traits: BayesTraits, deals: Floats) -> int:
    identity, total = own_identity(observation), total_of(deals)
    outcomes = np.empty((CARDS, CHARACTERS))  # the chance of each outcome with each identity
    best, most = -1, 0.0
    for seat in range(1, len(deals)):
        for question in range(-1, QUESTIONS):
            action = aimed_at(seat, Aimed.LOOK if question < 0 else Aimed.ASK + question)
            if not mask[action]:
                continue
            count = _foresee(deals[seat], total, question, outcomes)
            worth = _information(outcomes[:count], identity, traits)
            if question >= 0:
                worth *= traits.asking
            elif identity == Character.SHEPHERD:
                worth += traits.framing * _frame_chance(observation, deals, seat) / total
            worth += traits.whim * luck(key, action)
            if best < 0 or worth > most:
                best, most = action, worth
    return best


@kernel
def _foresee(hands: Floats, total: float, question: int, outcomes: Floats) -> int:
    """Fill in the outcomes of a question, or of a look if it is negative, and count them."""
    count = CARDS if question < 0 else 2
    for outcome in range(count):
        for identity in range(CHARACTERS):
            outcomes[outcome, identity] = 0
    for hand in range(HANDS):
        if hands[hand] > 0:
            low, high, identity = HAND_CARDS[hand, 0], HAND_CARDS[hand, 1], HAND_IDENTITY[hand]
            chance = hands[hand] / total
            if question < 0:
                outcomes[low, identity] += chance / 2
                outcomes[high, identity] += chance / 2
            else:
                outcomes[int(answer(question, low, high)), identity] += chance
    return count


@kernel
def _information(outcomes: Floats, own: int, traits: BayesTraits) -> float:
    """The expected fall in the Brier score of each identity, weighted by its use to the bot."""
    worth = 0.0
    for identity in range(CHARACTERS):
        before = after = 0.0
        for outcome in outcomes:
            if outcome[identity] > 0:
                chance = 0.0
                for other in range(CHARACTERS):
                    chance += outcome[other]
                before += outcome[identity]
                after += outcome[identity] ** 2 / chance
        use = traits.curiosity
        if identity == TARGETS[own, 0]:
            use = 1 + traits.leaning * before
        elif identity == TARGETS[own, 1]:
            use = traits.second_target * (1 + traits.leaning * before)
        worth += use * (after - before**2)
    return worth


@kernel
def _frame_chance(observation: Bytes, deals: Floats, seat: int) -> float:
    """The weight of the deals in which the shepherd's look leaves a new, false wolf token."""
    if marks_part(observation, len(deals), 0, seat).tokens[Token.WOLF]:
        return 0.0
    looks, weight = HAND_LOOKS[table_part(observation).summary.advanced], 0.0
    for hand in range(HANDS):
        if HAND_IDENTITY[hand] != Character.WOLF:
            weight += deals[seat, hand] * (1 - looks[hand, Token.UNKNOWN])
    return weight
