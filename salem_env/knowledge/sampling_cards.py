"""Hands and a deck that fit what a seat knows of the playing cards."""

import numpy as np

from crywolf_core.engine.chance import Dice, draw_kind, roll
from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.primitives import copy_record
from crywolf_core.jit.records import Ints, Seat
from salem_env.bookkeeping.tracking import CARD_AT, black_card_range, note_cards, relabel_hand
from salem_env.cards import (
    COPIES,
    FRONT_CARDS,
    HAND_CARDS,
    RED,
    Card,
    Character,
    is_black,
    needs_three_players,
)
from salem_env.rules import martha
from salem_env.rules.deck import NOTHING
from salem_env.rules.steps import top
from salem_env.state import MAX_HAND, Decision, Phase, SalemBoard, SalemWorld


@allocating_kernel
def imagine_playing_cards(world: SalemWorld, viewer: Seat, dice: Dice) -> None:
    board, own = world.board, world.minds[viewer]
    unseen = np.empty(HAND_CARDS, np.int64)
    _count_out_of_sight(board, unseen)
    for card in range(HAND_CARDS):
        unseen[card] -= own.hand[card]
    for place in range(MAX_HAND):
        if own.tracking.holders[place]:
            _hand_of(world, own.tracking.holders[place] - 1)[CARD_AT[place]] += 1
            unseen[CARD_AT[place]] -= 1
    _imagine_deck(world, viewer, unseen, np.empty(HAND_CARDS, np.int64), dice)
    for seat in range(board.num_players):
        hand = _hand_of(world, seat)
        for _ in range(board.players[seat].hand_size - hand.sum()):
            card = draw_kind(dice, unseen)
            unseen[card] -= 1
            hand[card] += 1
    for seat in range(board.num_players):
        if seat != viewer:
            _imagine_tracking(world, seat, dice)


@allocating_kernel
def _hand_of(world: SalemWorld, seat: Seat) -> Ints:
    return world.estate if seat == world.board.estate_of else world.minds[seat].hand


@kernel
def _count_out_of_sight(board: SalemBoard, counts: Ints) -> None:
    """The copies of each card that are in the deck or in a hand."""
    for card in range(HAND_CARDS):
        gone = board.summary.two_left and needs_three_players(card)
        counts[card] = 0 if gone else COPIES[card] - board.summary.discard[card]
    if board.phase == Phase.DAWN:
        counts[Card.BLACK_CAT] = 0
    for seat in range(board.num_players):
        player = board.players[seat]
        for card in range(FRONT_CARDS):
            counts[card] -= player.front[card]
        for card in RED:
            counts[card] += player.alibis[card]
            counts[Card.ALIBI] -= player.alibis[card]


@kernel
def _imagine_deck(
    world: SalemWorld, viewer: Seat, unseen: Ints, eligible: Ints, dice: Dice
) -> None:
    """Lay the deck out, and take its cards from `unseen`."""
    board, own = world.board, world.minds[viewer]
    size = int(board.summary.deck_size)
    world.deck[:] = NOTHING
    for card in range(HAND_CARDS):
        eligible[card] = min(unseen[card], own.tracking.deck_limit[card])
    for place in range(own.order_length if board.reorderer == viewer else 0):
        card = world.deck[size - 1 - place] = own.order[place]
        if not is_black(card):
            eligible[card] -= 1
            unseen[card] -= 1
    for card in (Card.NIGHT, Card.CONSPIRACY):
        earliest, latest = black_card_range(board, own, viewer, card)
        if latest:
            place = size - earliest - roll(dice, latest - earliest + 1)
            while world.deck[place] != NOTHING and world.deck[place] != card:
                place = size - earliest - roll(dice, latest - earliest + 1)
            world.deck[place] = card
    for place in range(size):
        if world.deck[place] == NOTHING:
            card = world.deck[place] = draw_kind(dice, eligible)
            eligible[card] -= 1
            unseen[card] -= 1


@kernel
def _imagine_tracking(world: SalemWorld, seat: Seat, dice: Dice) -> None:
    """Another seat knows what an onlooker does, and what its ability is showing it."""
    board, mind = world.board, world.minds[seat]
    copy_record(mind.tracking, board.onlooker)
    relabel_hand(mind.tracking, seat, NOBODY)
    sharers = martha.acting_with(board, Character.JOHN_PROCTOR)
    if board.estate_of != NOBODY and seat in sharers:
        relabel_hand(mind.tracking, board.estate_of, NOBODY)
        note_cards(mind.tracking, board.estate_of, world.estate)
    if seat == board.reorderer:
        size = int(board.summary.deck_size)
        placing = not board.is_over and top(board).kind == Decision.PLACE
        mind.order_length = roll(dice, size + 1) if placing else size
        mind.tracking.deck_limit[:] = 0
        for place in range(size):
            mind.order[place] = world.deck[size - 1 - place]
            mind.tracking.deck_limit[world.deck[place]] += 1
