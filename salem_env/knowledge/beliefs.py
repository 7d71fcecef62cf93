"""Who is a witch, holds a Witch card and is the Constable: the truth, and a seat's posterior."""

from crywolf_core.engine.chance import mix
from crywolf_core.engine.world import among
from crywolf_core.jit.compiler import Code, allocating_kernel, kernel
from crywolf_core.jit.primitives import wrapping_multiply
from crywolf_core.jit.records import Floats, Ints, Seat
from salem_env.cards import Side, Tryal
from salem_env.knowledge.hypotheses import held
from salem_env.knowledge.posterior import HYPOTHESIS, NOT_TRACING, weigh_hypotheses
from salem_env.state import Phase, SalemBoard, SalemMind, SalemWorld


class Belief(Code):
    IS_WITCH = 0
    HOLDS_WITCH_CARD = 1
    IS_CONSTABLE = 2


@kernel
def write_truth(world: SalemWorld, truth: Ints) -> None:
    """In the draft it is the truth about the deal that is to come."""
    players = int(world.board.num_players)
    for seat in range(players):
        mind = world.minds[seat]
        truth[seat, Belief.IS_WITCH] = mind.is_witch
        truth[seat, Belief.HOLDS_WITCH_CARD] = mind.tryals[Tryal.WITCH] > 0
        truth[seat, Belief.IS_CONSTABLE] = mind.tryals[Tryal.CONSTABLE]
    if world.board.phase == Phase.DRAFT:
        for place in range(players * int(world.board.first_face_down[0])):
            if world.tryal_pile[place] == Tryal.WITCH:
                truth[place % players, Belief.IS_WITCH] = 1
                truth[place % players, Belief.HOLDS_WITCH_CARD] = 1
            elif world.tryal_pile[place] == Tryal.CONSTABLE:
                truth[place % players, Belief.IS_CONSTABLE] = 1


@kernel
def side_of(world: SalemWorld, seat: Seat) -> int:
    if world.board.phase == Phase.DRAFT:
        return int(world.starting_sides[seat])
    return Side.WITCHES if world.minds[seat].is_witch else Side.TOWN


@allocating_kernel
def write_beliefs(board: SalemBoard, mind: SalemMind, viewer: Seat, beliefs: Floats) -> None:
    listed, weights, _ = weigh_hypotheses(board, mind, viewer, NOT_TRACING)
    total = 0.0
    for weight in weights:
        total += weight
    for seat in range(board.num_players):
        witch = holder = constable = 0.0
        for index in range(len(weights)):
            hypothesis, weight = listed[index, HYPOTHESIS], weights[index]
            witch += weight * among(seat, hypothesis)
            holder += weight * min(held(hypothesis, seat, Tryal.WITCH, 0), 1)
            constable += weight * held(hypothesis, seat, Tryal.CONSTABLE, 0)
        beliefs[seat, Belief.IS_WITCH] = witch / total
        beliefs[seat, Belief.HOLDS_WITCH_CARD] = holder / total
        beliefs[seat, Belief.IS_CONSTABLE] = constable / total


@kernel
def _fold(digest: int, number: int) -> int:
    return wrapping_multiply(digest ^ digest >> 29 ^ (int(number) + 2), 0x1E3779B97F4A7C15)


@kernel
def evidence_digest(board: SalemBoard, mind: SalemMind) -> int:
    digest = _fold(mix(board.from_position, board.trail_length), board.winning_side)
    for number in range(board.trail_length):
        entry = board.trail[number]
        digest = _fold(digest, (int(entry.clue) * 4 + int(entry.detail)) * 16 + int(entry.seat))
    for seat in range(board.num_players):
        public = int(board.first_face_down[seat]) * 2 + int(board.players[seat].shown_witch)
        digest = _fold(digest, int(mind.first_met[seat]) * 16 + public)
    for tryal in (Tryal.WITCH, Tryal.CONSTABLE):
        digest = _fold(digest, int(board.first_tryals[tryal]) * 4 + int(mind.first_tryals[tryal]))
    for number in range(mind.pass_count):
        digest = _fold(digest, mind.passes[number])
    return digest
