"""Each seat's identity: the truth, and the posterior that a seat can work out."""

import numpy as np

from crywolf_core.engine.world import seat_after
from crywolf_core.jit.bits import as_number
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.primitives import wrapping_multiply
from crywolf_core.jit.records import Bytes, Floats, Ints, Seat
from wolf_env.cards import CARDS, CHARACTERS
from wolf_env.knowledge.posterior import HAND_IDENTITY, likelihoods, weigh_deals
from wolf_env.observation import encode, observation_size
from wolf_env.state import WolfBoard, WolfMind, WolfWorld

# Hands are in the order of their identities, and each character's start here.
_FIRST_HAND = np.searchsorted(HAND_IDENTITY, np.arange(CHARACTERS + 1))
_FIRST_DIGEST = 0x2545F4914F6CDD1D


@kernel
def write_truth(world: WolfWorld, truth: Ints) -> None:
    for seat in range(world.board.num_seats):
        truth[seat, world.minds[seat].identity] = 1


@allocating_kernel
def observed(board: WolfBoard, mind: WolfMind, seat: Seat) -> Bytes:
    observation = np.empty(observation_size(int(board.num_seats)), np.uint8)
    encode(board, mind, seat, observation)
    return observation


@allocating_kernel
def write_beliefs(board: WolfBoard, mind: WolfMind, seat: Seat, beliefs: Floats) -> None:
    seats, observation = int(board.num_seats), observed(board, mind, seat)
    totals = weigh_deals(observation, likelihoods(observation, seats))
    for places in range(seats):
        belief, total = beliefs[seat_after(seat, places, seats)], 0.0
        for character in range(CHARACTERS):
            weight = 0.0
            for hand in range(_FIRST_HAND[character], _FIRST_HAND[character + 1]):
                weight += totals[places, hand]
            belief[character], total = weight, total + weight
        for character in range(CHARACTERS):
            belief[character] /= total


@kernel
def _fold(digest: int, number: int) -> int:
    return wrapping_multiply(digest ^ digest >> 29 ^ int(number), 0x1E3779B97F4A7C15)


@kernel
def evidence_digest(board: WolfBoard, mind: WolfMind) -> int:
    digest = _fold(_FIRST_DIGEST, as_number(mind.cards))
    for seat in range(board.num_seats):
        player, seen = board.players[seat], 0
        for card in range(CARDS):
            seen |= int(mind.seen[seat, card]) << 5 * card
        own = _fold(_FIRST_DIGEST, seen)
        own = _fold(own, as_number(player.said_yes) * 2 + as_number(player.said_no))
        if board.is_over:
            own = _fold(
                own, int(board.shown_cards[seat, 0]) * CARDS + int(board.shown_cards[seat, 1])
            )
        for target in range(board.num_seats):
            own = _fold(own, as_number(board.marks[seat, target].tokens))
        digest = _fold(digest, own)
    return digest
