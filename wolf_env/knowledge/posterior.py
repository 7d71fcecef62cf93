"""The exact posterior over who holds which two cards, from an observation alone.

Given who is crying wolf, what is known of one seat says nothing of another but through the deck.
So there is one story for each seat that could be a lying shepherd and one with no liar, and in
each the deals are summed seat by seat over the counts of the cards that are left.
Seats here are relative, as in the observation: the observer is seat 0.
"""

import numpy as np

from crywolf_core.jit.bits import lowest_bit
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.records import Bytes, Floats, Ints
from wolf_env.cards import (
    APPEARANCE,
    CARDS,
    CHARACTER_OF,
    DECKS,
    QUESTIONS,
    TOKENS,
    Character,
    Token,
    answer,
)
from wolf_env.observation import marks_part, seat_part, table_part

# A hand is an unordered pair of cards.
HAND_CARDS = np.array([(low, high) for high in range(CARDS) for low in range(high + 1)])
HANDS = len(HAND_CARDS)
HAND_IDENTITY = CHARACTER_OF[HAND_CARDS].max(axis=1)

# The share of a hand's cards that has each appearance: [advanced, hand, token].
HAND_LOOKS = (APPEARANCE[:, HAND_CARDS, None] == np.arange(TOKENS)).mean(axis=2).copy()

# Factors for every hand, which is the last axis of each.
_COPIES = (HAND_CARDS[None] == np.arange(CARDS)[:, None, None]).sum(axis=2)  # [card]
_ORDERS = 3.0 - _COPIES.max(axis=0)  # in which it can be dealt
_CARD_SHARE = _COPIES / 2  # [card]
_AT_MOST = 1.0 * (_COPIES[:, None] <= np.arange(3)[:, None])  # [card, copies]
_TOKEN_SHARE = HAND_LOOKS.swapaxes(1, 2).copy()  # [advanced, token]
_UNMASKED_SHARE = 1 - _TOKEN_SHARE[:, Token.UNKNOWN]  # [advanced]
_IS_SHEPHERD = 1.0 * (np.arange(2)[:, None] == (HAND_IDENTITY == Character.SHEPHERD))  # [no or yes]

# The cards left are packed four bits a kind, and a set of hands has a bit for each.
_PACKED_HAND = (1 << 4 * HAND_CARDS).sum(axis=1)
_HANDS_WITHIN = (_COPIES[:, None] <= np.arange(16)[:, None]) @ (
    1 << np.arange(HANDS)
)  # [card, left]


@allocating_kernel
def likelihoods(observation: Bytes, seats: int) -> Floats:
    """`[story, seat, hand]`: the weight of that seat's having that hand, given what was seen."""
    # Story 0 has no liar: it names seat 0, the observer, whose own tokens are never read.
    liars = np.zeros(seats, np.int64)
    stories = 1
    must_be_honest = np.zeros(seats, np.bool_)
    for seat in range(1, seats):
        cried_wolf = told_otherwise = False
        for target in range(seats):
            tokens = marks_part(observation, seats, seat, target).tokens
            cried_wolf |= tokens[Token.WOLF] > 0
            told_otherwise |= (tokens[Token.SHEEP] | tokens[Token.DOG] | tokens[Token.HUNTER]) > 0
        must_be_honest[seat] = cried_wolf or told_otherwise
        if cried_wolf and not told_otherwise:
            liars[stories] = seat
            stories += 1
    weights = np.zeros((stories, seats, HANDS))
    tokens = np.zeros(TOKENS, np.int64)
    for seat in range(seats):
        _weigh_certain_facts(observation, seats, seat, weights[0, seat])
        for story in range(stories - 1, -1, -1):
            _weigh_tokens(
                observation,
                seats,
                seat,
                liars[story],
                tokens,
                weights[0, seat],
                weights[story, seat],
            )
            if story > 0 and seat == liars[story]:
                _scale(weights[story, seat], _IS_SHEPHERD[1])
            elif must_be_honest[seat]:
                _scale(weights[story, seat], _IS_SHEPHERD[0])
    return weights


@kernel
def _weigh_certain_facts(observation: Bytes, seats: int, seat: int, weights: Floats) -> None:
    """Weigh hands by the cards that the observer saw and the answers that everyone heard."""
    part, own = seat_part(observation, seat), seat_part(observation, 0).cards
    deck = DECKS[table_part(observation).summary.advanced, seats]
    shown = 0
    for card in range(CARDS):
        shown += int(part.cards[card])
    for hand in range(HANDS):
        weights[hand] = _ORDERS[hand]
    for card in range(CARDS):
        _scale(
            weights, _AT_MOST[card, part.cards[card] if shown else min(deck[card] - own[card], 2)]
        )
        for _ in range(part.seen[card]):
            _scale(weights, _CARD_SHARE[card])
    for question in range(QUESTIONS):
        said_yes = part.player.said_yes[question] == 1
        if said_yes or part.player.said_no[question]:
            for hand in range(HANDS):
                weights[hand] *= (
                    answer(question, HAND_CARDS[hand, 0], HAND_CARDS[hand, 1]) == said_yes
                )


@kernel
def _scale(weights: Floats, factors: Floats) -> None:
    """Weigh all hands at once, which is several times quicker than testing each."""
    for hand in range(HANDS):
        weights[hand] *= factors[hand]


@kernel
def _weigh_tokens(
    observation: Bytes,
    seats: int,
    seat: int,
    liar: int,
    tokens: Ints,
    prior: Floats,
    weights: Floats,
) -> None:
    """Weigh hands by the tokens that the others placed, of whom `liar` is the shepherd."""
    tokens[:] = 0
    cries = 0
    for looker in range(1, seats):
        placed = marks_part(observation, seats, looker, seat).tokens
        for token in range(TOKENS):
            if looker == liar and token == Token.WOLF:
                cries = int(placed[token])
            else:
                tokens[token] += placed[token]
    advanced = table_part(observation).summary.advanced
    for hand in range(HANDS):
        weights[hand] = prior[hand]
    for token in range(TOKENS):
        for _ in range(tokens[token]):
            _scale(weights, _TOKEN_SHARE[advanced, token])
    for _ in range(cries):
        _scale(weights, _UNMASKED_SHARE[advanced])


@allocating_kernel
def weigh_deals(observation: Bytes, weights: Floats) -> Floats:
    """`[seat, hand]`: the total weight of the deals in which that seat has that hand.

    Every seat sums to the same total, so dividing by it gives the posterior.
    """
    stories, seats, _ = weights.shape
    deck = DECKS[table_part(observation).summary.advanced, seats]
    # A count of cards left has a packed form, and a dense number under which its sums are kept.
    strides = np.empty(CARDS, np.int64)
    counts, full = 1, 0
    for card in range(CARDS):
        strides[card] = counts
        counts *= int(deck[card]) + 1
        full += int(deck[card]) << 4 * card
    taken = np.empty(HANDS, np.int64)
    for hand in range(HANDS):
        taken[hand] = strides[HAND_CARDS[hand, 0]] + strides[HAND_CARDS[hand, 1]]
    totals = np.zeros((seats, HANDS))
    sums = np.zeros((2, counts))
    reached = np.empty((3, counts + 1), np.int64)
    layers = np.empty(seats + 2, np.int64)
    for story in range(stories):
        reached[0, 0], reached[1, 0] = counts - 1, full
        _sum_story(weights[story], taken, sums, reached, layers, totals)
    return totals


@kernel
def _sum_story(
    weights: Floats, taken: Ints, sums: Floats, reached: Ints, layers: Ints, totals: Floats
) -> None:
    """Add one story's deals to `totals`, by a forward and a backward pass. `sums` is left zero.

    `reached` lists the counts that can be left before each seat, from `layers[seat]` on.
    """
    seats, (forward, backward) = len(weights), (sums[0], sums[1])
    numbers, packs, choices = reached[0], reached[1], reached[2]
    forward[numbers[0]] = 1.0
    layers[0], layers[1], found = 0, 1, 1
    for seat in range(seats):
        possible = 0
        for hand in range(HANDS):
            possible |= int(weights[seat, hand] > 0) << hand
        for place in range(layers[seat], layers[seat + 1]):
            number, pack = numbers[place], packs[place]
            hands = choices[place] = possible & _hands_within(pack)
            so_far = forward[number]
            while hands:
                hand, hands = lowest_bit(hands), hands & hands - 1
                left = number - taken[hand]
                # Written each time and kept only if new, which is quicker than a branch.
                numbers[found], packs[found] = left, pack - _PACKED_HAND[hand]
                found += int(forward[left] == 0)
                forward[left] += so_far * weights[seat, hand]
        layers[seat + 2] = found
    backward[0] = 1.0
    for seat in range(seats - 1, -1, -1):
        for place in range(layers[seat], layers[seat + 1]):
            number, hands = numbers[place], choices[place]
            so_far, rest = forward[number], 0.0
            while hands:
                hand, hands = lowest_bit(hands), hands & hands - 1
                onward = weights[seat, hand] * backward[number - taken[hand]]
                rest += onward
                totals[seat, hand] += so_far * onward
            backward[number] = rest
    for place in range(found):
        forward[numbers[place]] = backward[numbers[place]] = 0


@kernel
def _hands_within(pack: int) -> int:
    hands = -1
    for card in range(CARDS):
        hands &= int(_HANDS_WITHIN[card, pack >> 4 * card & 15])
    return hands
