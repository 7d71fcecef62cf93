"""Who is a witch, holds a Witch card and is the Constable: the truth, and a seat's posterior."""

import numpy as np

from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.compiler import Code, allocating_kernel, kernel
from crywolf_core.jit.reals import sum_by_bit
from crywolf_core.jit.records import Bytes, Floats, Ints, Seat
from salem_env.cards import Side, Tryal
from salem_env.knowledge.hypotheses import (
    HYPOTHESIS,
    HYPOTHESIS_BITS,
    NOT_TRACING,
    card_bit,
    with_holders,
)
from salem_env.knowledge.notes import digest_of_clues, fold
from salem_env.knowledge.posterior import weigh_hypotheses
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
def write_beliefs(
    board: SalemBoard, mind: SalemMind, viewer: Seat, beliefs: Floats, notes: Bytes
) -> None:
    listed, weights, _ = weigh_hypotheses(board, mind, viewer, NOT_TRACING, notes)
    facts, sums, total = np.empty(len(weights), np.int64), np.empty(HYPOTHESIS_BITS), 0.0
    for index in range(len(weights)):
        facts[index] = with_holders(listed[index, HYPOTHESIS])
        total += weights[index]
    sum_by_bit(facts, weights, sums, HYPOTHESIS_BITS)
    for seat in range(board.num_players):
        beliefs[seat, Belief.IS_WITCH] = sums[seat] / total
        beliefs[seat, Belief.HOLDS_WITCH_CARD] = sums[card_bit(seat, Tryal.WITCH)] / total
        beliefs[seat, Belief.IS_CONSTABLE] = sums[card_bit(seat, Tryal.CONSTABLE)] / total


@kernel
def evidence_digest(board: SalemBoard, mind: SalemMind) -> int:
    digest = fold(digest_of_clues(board, mind, board.trail_length), board.winning_side)
    if board.winning_side != NOBODY:
        for seat in range(board.num_players):
            digest = fold(digest, board.players[seat].shown_witch)
    return digest
