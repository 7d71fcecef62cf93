"""Cards after a death: John Proctor, his sharing with Martha, and two players left."""

from crywolf_core.engine.world import EVERYONE, NOBODY, announce, only, tell
from crywolf_core.jit.bits import count_bits
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.cards import (
    COPIES,
    FIRST_BLUE,
    FRONT_CARDS,
    HAND_CARDS,
    Character,
    needs_three_players,
)
from salem_env.happenings import Happening
from salem_env.rules.abilities import has_ability, living_seat_of
from salem_env.rules.fronts import discard_all_in_front, put_in_front
from salem_env.rules.hands import (
    discard_hand,
    gain,
    gain_openly,
    move_hand,
    note_cards,
    relabel,
    relabel_hand,
    tracking_of,
)
from salem_env.rules.steps import push
from salem_env.state import Decision, SalemTable, SalemWorld


@kernel
def clear_estate(world: SalemWorld, dead: Seat) -> None:
    table = world.table
    discard_all_in_front(world, dead, 0, FIRST_BLUE)
    john, martha = sharers(table)
    if john == NOBODY:
        discard_all_in_front(world, dead, FIRST_BLUE, FRONT_CARDS)
        discard_hand(world, dead)
    elif has_ability(table, martha, Character.JOHN_PROCTOR):
        _lay_out_hand(world, dead, john, martha)
        _offer_estate(table, john, dead)
    else:
        move_hand(world, dead, john)
        for card in range(FIRST_BLUE, FRONT_CARDS):
            if table.players[dead].front[card]:
                _inherit_blue_card(world, john, dead, card)


@kernel
def sharers(table: SalemTable) -> tuple[Seat, Seat]:
    john = living_seat_of(table, Character.JOHN_PROCTOR)
    return john, living_seat_of(table, Character.MARTHA_COREY)


@kernel
def _inherit_blue_card(world: SalemWorld, heir: Seat, dead: Seat, card: int) -> None:
    world.table.players[dead].front[card] -= 1
    announce(world, Happening.TAKE, heir, dead, card)
    if world.table.summary.second_edition:
        gain_openly(world, heir, card)
    else:
        put_in_front(world, heir, card, 1)


@kernel
def _lay_out_hand(world: SalemWorld, dead: Seat, john: Seat, martha: Seat) -> None:
    """The hand leaves the dead player's mind, since she may not see who takes what."""
    hand = world.minds[dead].hand
    for viewer in (john, martha, dead):
        relabel_hand(world.minds[viewer].tracking, dead, NOBODY)
        note_cards(world.minds[viewer].tracking, dead, hand)
    for viewer in (john, martha):
        for card in range(HAND_CARDS):
            if hand[card]:
                tell(world, only(viewer), Happening.SEES, viewer, dead, card, hand[card])
    for card in range(HAND_CARDS):
        world.estate[card], hand[card] = hand[card], 0
    world.table.watched |= only(john) | only(martha)


@kernel
def _offer_estate(table: SalemTable, taker: Seat, dead: Seat) -> None:
    left = int(table.players[dead].hand_size)
    for card in range(FIRST_BLUE, FRONT_CARDS):
        left += int(table.players[dead].front[card])
    table.estate_of = dead if left else NOBODY
    if left:
        push(table, Decision.SHARE, taker, dead)


@kernel
def take_from_estate(world: SalemWorld, taker: Seat, dead: Seat, card: int) -> None:
    table = world.table
    john, martha = sharers(table)
    other = martha if taker == john else john
    if card < FRONT_CARDS and table.players[dead].front[card]:
        _inherit_blue_card(world, taker, dead, card)
    else:
        world.estate[card] -= 1
        table.players[dead].hand_size -= 1
        gain(world, taker, card)
        announce(world, Happening.TAKE_UNSEEN, taker, dead, 0)
        tell(world, only(john) | only(martha), Happening.TAKE_SEEN, taker, dead, card, 0)
        for viewer in range(table.num_players + 1):
            if viewer == taker or viewer == other:
                relabel(
                    tracking_of(world, viewer), card, dead, taker if viewer == other else NOBODY
                )
            else:
                relabel_hand(tracking_of(world, viewer), dead, NOBODY)
    _offer_estate(table, other, dead)


@kernel
def check_two_left(world: SalemWorld) -> None:
    """With two left, blue cards, Scapegoats and Robbery leave the game, wherever they are."""
    table = world.table
    if count_bits(table.living) != 2:
        return
    table.summary.two_left = 1
    _thin_deck(world)
    tell(world, EVERYONE, Happening.TWO_LEFT, NOBODY, NOBODY, 0, table.summary.deck_size)
    for seat in range(table.num_players):
        table.players[seat].front[FIRST_BLUE:] = 0
        _thin_hand(world, seat)
    for card in range(HAND_CARDS):
        if needs_three_players(card):
            table.summary.discard[card] = 0
            for viewer in range(table.num_players + 1):
                tracking = tracking_of(world, viewer)
                tracking.deck_limit[card] = 0
                for holder in range(table.num_players):
                    for _ in range(COPIES[card]):
                        relabel(tracking, card, holder, NOBODY)


@kernel
def _thin_deck(world: SalemWorld) -> None:
    table, kept = world.table, 0
    for place in range(table.summary.deck_size):
        if not needs_three_players(world.deck[place]):
            world.deck[kept] = world.deck[place]
            kept += 1
    gone = table.summary.deck_size - kept
    table.conspiracy_earliest = max(table.conspiracy_earliest - gone, 1)
    table.summary.deck_size = kept
    if table.reorderer != NOBODY:
        mind, kept = world.minds[table.reorderer], 0
        for place in range(mind.order_length):
            if not needs_three_players(mind.order[place]):
                mind.order[kept] = mind.order[place]
                kept += 1
        mind.order_length = kept


@kernel
def _thin_hand(world: SalemWorld, seat: Seat) -> None:
    hand, gone = world.minds[seat].hand, 0
    for card in range(HAND_CARDS):
        gone += int(hand[card]) if needs_three_players(card) else 0
    if gone:
        world.table.players[seat].hand_size -= gone
        tell(world, EVERYONE, Happening.PUT_AWAY, seat, NOBODY, 0, gone)
    for card in range(HAND_CARDS):
        if needs_three_players(card) and hand[card]:
            tell(world, only(seat), Happening.LOST, seat, NOBODY, card, hand[card])
            hand[card] = 0
