"""Cards entering and leaving hands, and what each seat can tell of the others' from it."""

import numpy as np

from crywolf_core.engine.world import EVERYONE, NOBODY, among, only, tell
from crywolf_core.jit.bits import lowest_bit, places_of
from crywolf_core.jit.compiler import inlined_kernel, kernel
from crywolf_core.jit.records import Ints, Seat
from salem_env.cards import COPIES, HAND_CARDS
from salem_env.happenings import Happening
from salem_env.state import SalemWorld, Tracking

# `Tracking.holders` has a place for each copy of each card.
CARD_AT = np.repeat(np.arange(HAND_CARDS), COPIES[:HAND_CARDS])
FIRST_PLACE = np.searchsorted(CARD_AT, np.arange(HAND_CARDS + 1))
_PLACES_FOR = np.diff(1 << FIRST_PLACE)  # by card, as bits


@kernel
def tracking_of(world: SalemWorld, viewer: Seat) -> Tracking:
    """A player's tracking, or for the seat after the last, that of an onlooker."""
    if viewer == world.table.num_players:
        return world.table.onlooker
    return world.minds[viewer].tracking


@inlined_kernel
def relabel(tracking: Tracking, card: int, old: Seat, new: Seat) -> None:
    """Note that one copy of `card` that was known at `old` is at `new`. NOBODY is "not known"."""
    places = places_of(tracking.holders, old + 1) & int(_PLACES_FOR[card])
    if places:
        tracking.holders[lowest_bit(places)] = new + 1


@kernel
def relabel_hand(tracking: Tracking, old: Seat, new: Seat) -> None:
    places = places_of(tracking.holders, old + 1)
    while places:
        tracking.holders[lowest_bit(places)] = new + 1
        places &= places - 1


@kernel
def note_cards(tracking: Tracking, holder: Seat, cards: Ints) -> None:
    for card in range(HAND_CARDS):
        for _ in range(cards[card]):
            relabel(tracking, card, NOBODY, holder)


@kernel
def gain(world: SalemWorld, seat: Seat, card: int) -> None:
    world.minds[seat].hand[card] += 1
    world.table.players[seat].hand_size += 1


@kernel
def gain_openly(world: SalemWorld, seat: Seat, card: int) -> None:
    gain(world, seat, card)
    world.table.watched |= only(seat)
    for viewer in range(world.table.num_players + 1):
        if viewer != seat:
            relabel(tracking_of(world, viewer), card, NOBODY, seat)


@kernel
def lose_openly(world: SalemWorld, seat: Seat, card: int) -> None:
    table = world.table
    world.minds[seat].hand[card] -= 1
    table.players[seat].hand_size -= 1
    if among(seat, table.watched):
        for viewer in range(table.num_players + 1):
            relabel(tracking_of(world, viewer), card, seat, NOBODY)
        if table.players[seat].hand_size == 0:
            table.watched &= ~only(seat)


@kernel
def discard_hand(world: SalemWorld, seat: Seat) -> None:
    for card in range(HAND_CARDS):
        count = int(world.minds[seat].hand[card])
        if count:
            tell(world, EVERYONE, Happening.HAND_DISCARD, seat, NOBODY, card, count)
            world.table.summary.discard[card] += count
            for _ in range(count):
                lose_openly(world, seat, card)


@kernel
def move_hand(world: SalemWorld, giver: Seat, taker: Seat) -> None:
    table, hand = world.table, world.minds[giver].hand
    tell(world, EVERYONE, Happening.HAND_MOVED, giver, taker, 0, table.players[giver].hand_size)
    for viewer in range(table.num_players + 1):
        relabel_hand(tracking_of(world, viewer), giver, NOBODY if viewer == taker else taker)
    note_cards(world.minds[giver].tracking, taker, hand)
    table.watched |= only(taker)
    for card in range(HAND_CARDS):
        if hand[card]:
            tell(world, only(taker), Happening.GOT, taker, NOBODY, card, hand[card])
            world.minds[taker].hand[card] += hand[card]
            hand[card] = 0
    table.players[taker].hand_size += table.players[giver].hand_size
    table.players[giver].hand_size = 0
