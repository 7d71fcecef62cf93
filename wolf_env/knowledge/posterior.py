"""The exact posterior over who holds which two cards, from an observation alone.

Given who is crying wolf, what is known of one seat says nothing of another but through the deck.
So there is one story for each seat that could be a lying shepherd and one with no liar, and in
each the deals are summed seat by seat over the counts of the cards that are left.
Seats here are relative, as in the observation: the observer is seat 0.
"""

import numpy as np

from crywolf_core.engine.world import among, only
from crywolf_core.jit.bits import as_number, count_bits, filled_places, lowest_bit
from crywolf_core.jit.compiler import allocating_kernel, inlined_kernel, kernel, uncompiled
from crywolf_core.jit.reals import positive_places
from crywolf_core.jit.records import Bools, Bytes, Floats, Ints, Seat
from wolf_env.cards import (
    APPEARANCE,
    CARDS,
    CHARACTER_OF,
    DECKS,
    MAX_SEATS,
    QUESTIONS,
    TOKENS,
    Character,
    Token,
    answer,
)
from wolf_env.observation import marks_part, seat_part, table_part
from wolf_env.options import MAX_LAPS

# A hand is an unordered pair of cards.
HAND_CARDS = np.array([(low, high) for high in range(CARDS) for low in range(high + 1)])
HANDS = len(HAND_CARDS)
HAND_IDENTITY = CHARACTER_OF[HAND_CARDS].max(axis=1)

# The share of a hand's cards that has each appearance: [advanced, hand, token].
HAND_LOOKS = (APPEARANCE[:, HAND_CARDS, None] == np.arange(TOKENS)).mean(axis=2).copy()


def _set_of(chosen: Bools) -> Ints:
    """A set of hands, which are the last axis, has a bit for each."""
    sets: Ints = chosen @ (1 << np.arange(HANDS))
    return sets


_COPIES = (HAND_CARDS[None] == np.arange(CARDS)[:, None, None]).sum(axis=2)  # [card, hand]
_WITH_CARD = _set_of(_COPIES > 0)  # [card]
_WITHIN = _set_of(_COPIES[:, None] <= np.arange(16)[:, None])  # [card, the copies to be had]
_SHEPHERDS = int(_set_of(HAND_IDENTITY == Character.SHEPHERD))
_ANSWERS = np.vectorize(uncompiled(answer))(np.arange(QUESTIONS)[:, None], *HAND_CARDS.T)
_SAYING_YES = _set_of(_ANSWERS)  # [question]

# The looks at a seat are counted in integers, a byte for each card that the observer saw or for
# each honest token. The shepherd's cries of wolf have the byte after the tokens.
_BYTE, _CRIES = 0xFF, TOKENS
_SHARES = np.dstack([HAND_LOOKS, 1 - HAND_LOOKS[..., Token.UNKNOWN]])  # [advanced, hand, byte]
_WITH_LOOK = _set_of(_SHARES.swapaxes(1, 2) > 0)  # [advanced, byte]
# A look halves a hand's weight if just one of its two cards explains it. These pick such bytes.
_HALVING_CARDS = (_COPIES.T == 1) @ (0x7F << 8 * np.arange(CARDS))  # [hand]
_HALVING_TOKENS = (_SHARES == 0.5) @ (_BYTE << 8 * np.arange(_CRIES + 1))  # [advanced, hand]
_HALVED = 0.5 ** np.arange(_BYTE + 1)  # [times]
_ORDERS = 3.0 - _COPIES.max(axis=0)  # in which a hand can be dealt
assert MAX_SEATS * MAX_LAPS <= _BYTE

# A pile of cards is one integer: four bits for the count of each card, and above them a dense
# number, under which the pile's sums are kept. So a hand is dealt from it by a subtraction.
_NUMBER_SHIFT = 4 * CARDS
_STRIDES = (DECKS + 1).cumprod(axis=2) // (DECKS + 1)
_CARD_PILES = _STRIDES << _NUMBER_SHIFT | 1 << 4 * np.arange(CARDS)  # [advanced, seats, card]
_DECK_PILES = (DECKS * _CARD_PILES).sum(axis=2)  # [advanced, seats]
_HAND_PILES = _CARD_PILES[..., HAND_CARDS].sum(axis=3).copy()  # [advanced, seats, hand]
_LISTS = 6


@allocating_kernel
def likelihoods(observation: Bytes, seats: int) -> Floats:
    """`[story, seat, hand]`: the weight of that seat's having that hand, given what was seen."""
    cried_wolf, told_otherwise = _tellers(observation, seats)
    # Story 0 has no liar: it names seat 0, the observer, whose own tokens are never read.
    liars = cried_wolf & ~told_otherwise | only(0)
    weights = np.zeros((count_bits(liars), seats, HANDS))
    _weigh_stories(observation, liars, cried_wolf | told_otherwise, weights)
    return weights


@kernel
def _tellers(observation: Bytes, seats: int) -> tuple[int, int]:
    """The other seats that have placed a wolf token, and those that have named anything else."""
    cried_wolf = told_otherwise = 0
    for seat in range(1, seats):
        placed = 0
        for target in range(seats):
            placed |= filled_places(marks_part(observation, seats, seat, target).tokens)
        cried_wolf |= int(among(Token.WOLF, placed)) << seat
        told_otherwise |= int(placed & ~only(Token.WOLF) & ~only(Token.UNKNOWN) != 0) << seat
    return cried_wolf, told_otherwise


@kernel
def _weigh_stories(observation: Bytes, liars: int, tellers: int, weights: Floats) -> None:
    """In each story one of `liars` is the shepherd, and the other `tellers` are not."""
    stories, seats, _ = weights.shape
    advanced = int(table_part(observation).summary.advanced)
    for seat in range(seats):
        certain, tokens = _fitting_certain_facts(observation, seats, seat), 0
        for looker in range(1, seats):
            tokens += as_number(marks_part(observation, seats, looker, seat).tokens)
        seen, later_liars = as_number(seat_part(observation, seat).seen), liars
        for story in range(stories):
            liar, later_liars = lowest_bit(later_liars), later_liars & later_liars - 1
            placed = marks_part(observation, seats, liar, seat).tokens
            cries = int(placed[Token.WOLF]) if story else 0
            told = tokens - (cries << 8 * Token.WOLF) + (cries << 8 * _CRIES)
            hands = certain
            for byte in range(_CRIES + 1):
                hands &= _only_if(told >> 8 * byte & _BYTE, _WITH_LOOK[advanced, byte])
            if among(seat, tellers):
                hands &= _SHEPHERDS if seat == liar else ~_SHEPHERDS
            while hands:
                hand, hands = lowest_bit(hands), hands & hands - 1
                halving = (seen & _HALVING_CARDS[hand]) + (told & _HALVING_TOKENS[advanced, hand])
                weights[story, seat, hand] = _ORDERS[hand] * _HALVED[_sum_of_bytes(halving)]


@inlined_kernel
def _fitting_certain_facts(observation: Bytes, seats: int, seat: Seat) -> int:
    """The hands that fit the cards that the observer saw and the answers that everyone heard."""
    part, own = seat_part(observation, seat), seat_part(observation, 0).cards
    deck = DECKS[table_part(observation).summary.advanced, seats]
    hands, is_shown = -1, filled_places(part.cards) != 0
    for card in range(CARDS):
        hands &= int(_WITHIN[card, part.cards[card] if is_shown else deck[card] - own[card]])
        hands &= _only_if(part.seen[card], _WITH_CARD[card])
    for question in range(QUESTIONS):
        hands &= _only_if(part.player.said_yes[question], _SAYING_YES[question])
        hands &= _only_if(part.player.said_no[question], ~_SAYING_YES[question])
    return hands


@kernel
def _only_if(times_seen: int, fitting: int) -> int:
    """The hands that fit something, if it was seen at all, and else every hand."""
    return int(fitting) if times_seen else -1


@kernel
def _sum_of_bytes(counts: int) -> int:
    halves = int(counts) + (int(counts) >> 32) & 0xFFFFFFFF
    return halves * 0x01010101 >> 24 & _BYTE


@allocating_kernel
def weigh_deals(observation: Bytes, weights: Floats) -> Floats:
    """`[seat, hand]`: the total weight of the deals in which that seat has that hand.

    Every seat sums to the same total, so dividing by it gives the posterior.
    """
    advanced, seats = table_part(observation).summary.advanced, weights.shape[1]
    piles = _number_of(_DECK_PILES[advanced, seats]) + 1
    # One array holds the result and all the working, since making one is a tenth of the time.
    numbers = np.empty(seats * HANDS + _LISTS * (piles + 1))
    _sum_stories(weights, advanced, piles + 1, numbers)
    return numbers[: seats * HANDS].reshape(seats, HANDS)


@kernel
def _sum_stories(weights: Floats, advanced: int, size: int, numbers: Floats) -> None:
    """`numbers` is the totals, and then `_LISTS` lists of `size`: two of sums, four of integers."""
    stories, seats, _ = weights.shape
    sums_at, integers_at = seats * HANDS, seats * HANDS + 2 * size
    for place in range(sums_at + size):
        numbers[place] = 0
    forward, backward = numbers[sums_at:], numbers[sums_at + size :]
    room = numbers[integers_at:].view(np.int64)
    lists = room, room[size:], room[2 * size :], room[3 * size :]
    deck, dealt, possible = _DECK_PILES[advanced, seats], _HAND_PILES[advanced, seats], lists[3]
    for story in range(stories):
        fewest = HANDS
        for seat in range(seats):
            possible[seat] = positive_places(weights[story, seat], HANDS)
            fewest = min(fewest, count_bits(possible[seat]))
        if fewest:
            _sum_story(weights[story], deck, dealt, forward, backward, lists, numbers)


@inlined_kernel
def _sum_story(
    weights: Floats,
    deck: int,
    dealt: Ints,
    forward: Floats,
    backward: Floats,
    lists: tuple[Ints, Ints, Ints, Ints],
    totals: Floats,
) -> None:
    """Add one story's deals to `totals`, by a forward and a backward pass. `forward` is left zero.

    `piles` lists those that can be left before each seat, from `layers[seat]` on, and `choices`
    which of its `possible` hands the seat can have from each.
    """
    (piles, choices, layers, possible), last = lists, len(weights) - 1
    piles[0], forward[_number_of(deck)] = deck, 1.0
    layers[0], layers[1], found = 0, 1, 1
    for seat in range(last):
        own = possible[seat]
        for place in range(layers[seat], layers[seat + 1]):
            pile = piles[place]
            hands = choices[place] = own & _hands_within(pile)
            so_far = forward[_number_of(pile)]
            while hands:
                hand, hands = lowest_bit(hands), hands & hands - 1
                # Written each time and kept only if new, which is quicker than a branch.
                left = piles[found] = pile - dealt[hand]
                found += int(forward[_number_of(left)] == 0)
                forward[_number_of(left)] += so_far * weights[seat, hand]
        layers[seat + 2] = found
    for place in range(layers[last], found):  # the last seat has the two cards that are left
        hand, number = lowest_bit(_hands_within(piles[place])), _number_of(piles[place])
        backward[number] = weights[last, hand]
        totals[last * HANDS + hand] += forward[number] * weights[last, hand]
    for seat in range(last - 1, -1, -1):
        for place in range(layers[seat], layers[seat + 1]):
            pile, hands = piles[place], choices[place]
            so_far, rest = forward[_number_of(pile)], 0.0
            while hands:
                hand, hands = lowest_bit(hands), hands & hands - 1
                onward = weights[seat, hand] * backward[_number_of(pile - dealt[hand])]
                rest += onward
                totals[seat * HANDS + hand] += so_far * onward
            backward[_number_of(pile)] = rest
    for place in range(found):
        forward[_number_of(piles[place])] = 0


@kernel
def _number_of(pile: int) -> int:
    return int(pile) >> _NUMBER_SHIFT & 0xFFFF  # the mask spares a test for a negative index


@kernel
def _hands_within(pile: int) -> int:
    hands = -1
    for card in range(CARDS):
        hands &= int(_WITHIN[card, pile >> 4 * card & 15])
    return hands
