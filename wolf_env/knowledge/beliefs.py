"""Each seat's identity: the truth, and the posterior that a seat can work out."""

import numpy as np

from crywolf_core.engine.chance import mix
from crywolf_core.engine.world import seat_after
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.primitives import wrapping_multiply
from crywolf_core.jit.records import Bytes, Floats, Ints, Seat
from wolf_env.cards import CARDS, QUESTIONS, TOKENS
from wolf_env.knowledge.posterior import HAND_IDENTITY, HANDS, likelihoods, weigh_deals
from wolf_env.observation import encode, observation_size
from wolf_env.state import WolfBoard, WolfMind, WolfWorld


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
        belief[:] = 0
        for hand in range(HANDS):
            belief[HAND_IDENTITY[hand]] += totals[places, hand]
        for character in range(len(belief)):
            total += belief[character]
        for character in range(len(belief)):
            belief[character] /= total


@kernel
def _fold(digest: int, counts: Ints, size: int) -> int:
    packed = 0
    for index in range(size):
        packed = packed << 5 | int(counts[index])
    return wrapping_multiply(digest ^ digest >> 29 ^ packed, 0x1E3779B97F4A7C15)


@kernel
def evidence_digest(board: WolfBoard, mind: WolfMind) -> int:
    digest = _fold(mix(board.is_over, 0), mind.cards, 2)
    for seat in range(board.num_seats):
        digest = _fold(digest, mind.seen[seat], CARDS)
        digest = _fold(digest, board.shown_cards[seat], 2)
        digest = _fold(digest, board.players[seat].said_yes, QUESTIONS)
        digest = _fold(digest, board.players[seat].said_no, QUESTIONS)
        for target in range(board.num_seats):
            digest = _fold(digest, board.marks[seat, target].tokens, TOKENS)
    return digest
