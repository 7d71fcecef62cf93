"""The deck: drawing, rebuilding, Tituba's reordering, and where the black cards can be."""

from crywolf_core.engine.chance import shuffle
from crywolf_core.engine.world import EVERYONE, NOBODY, announce, only, tell, whisper
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.cards import CARDS, Card, Character
from salem_env.happenings import Happening
from salem_env.rules.abilities import has_ability, spend_use
from salem_env.rules.hands import gain, relabel, tracking_of
from salem_env.rules.steps import push
from salem_env.state import Decision, SalemMind, SalemTable, SalemWorld, Task

NOTHING = -1


@kernel
def rebuild(world: SalemWorld) -> None:
    """Shuffle the discard pile into a new deck, with Night at the bottom."""
    table, size = world.table, 0
    discard = table.summary.discard
    discard[Card.NIGHT] = 1
    for card in range(CARDS - 1, -1, -1):
        world.deck[size : size + discard[card]] = card
        size += int(discard[card])
        for viewer in range(table.num_players + 1):
            tracking_of(world, viewer).deck_limit[card] = discard[card]
        discard[card] = 0
    shuffle(world.deck_dice, world.deck, 1, size)
    table.summary.deck_size = size
    lose_order(table, NOBODY)
    tell(world, EVERYONE, Happening.REBUILT, NOBODY, NOBODY, 0, size)


@kernel
def lose_order(table: SalemTable, reorderer: Seat) -> None:
    table.reorderer = reorderer
    table.conspiracy_earliest, table.conspiracy_latest = 1, table.summary.deck_size


@kernel
def draw(world: SalemWorld, seat: Seat) -> int:
    """A living player draws one card, which is returned. A black card is resolved next."""
    table = world.table
    if not table.players[seat].alive:
        return NOTHING
    if table.summary.deck_size == 0:
        rebuild(world)
    table.summary.deck_size -= 1
    table.conspiracy_earliest = max(table.conspiracy_earliest - 1, 1)
    table.conspiracy_latest = max(table.conspiracy_latest - 1, 1)
    card = int(world.deck[table.summary.deck_size])
    _follow_placed_card(world, seat, card)
    if card < Card.CONSPIRACY:
        gain(world, seat, card)
        world.minds[seat].tracking.deck_limit[card] -= 1
        announce(world, Happening.DRAW, seat, NOBODY, 0)
        tell(world, only(seat), Happening.GOT, seat, NOBODY, card, 1)
        return card
    for viewer in range(table.num_players + 1):
        tracking_of(world, viewer).deck_limit[card] = 0
    announce(world, Happening.BLACK_CARD, seat, NOBODY, card)
    push(table, Task.BEGIN_CONSPIRACY if card == Card.CONSPIRACY else Task.BEGIN_NIGHT, seat, 0)
    return card


@kernel
def _follow_placed_card(world: SalemWorld, drawer: Seat, card: int) -> None:
    """Whoever put the deck in order knows who draws each card that she placed."""
    table = world.table
    if table.reorderer == NOBODY:
        return
    table.watched |= only(drawer)
    mind = world.minds[table.reorderer]
    if mind.order_length:
        mind.order_length -= 1
        for place in range(mind.order_length):
            mind.order[place] = mind.order[place + 1]
        if drawer != table.reorderer and card < Card.CONSPIRACY:
            mind.tracking.deck_limit[card] -= 1
            relabel(mind.tracking, card, NOBODY, drawer)


@kernel
def draw_first_of_two(world: SalemWorld, seat: Seat) -> None:
    table = world.table
    push(table, Task.DRAW, seat, 0)
    foreseer = int(table.reorderer)
    foreseen = 0 if foreseer == NOBODY else min(int(world.minds[foreseer].order_length), 2)
    # The stack is public, so it cannot carry what the first card was.
    if draw(world, seat) == Card.ACCUSATION:
        table.depth -= 1
        _draw_after_accusation(world, seat, foreseer, foreseen)


@kernel
def _draw_after_accusation(world: SalemWorld, seat: Seat, foreseer: Seat, foreseen: int) -> None:
    """Giles Corey shows two Accusations, and draws a third card.

    `foreseer` already knows where `foreseen` of the two are, having placed them.
    """
    table = world.table
    if draw(world, seat) == Card.ACCUSATION and has_ability(table, seat, Character.GILES_COREY):
        announce(world, Happening.TWO_ACCUSATIONS, seat, NOBODY, 0)
        table.watched |= only(seat)
        for viewer in range(table.num_players + 1):
            if viewer != seat:
                for _ in range(2 - (foreseen if viewer == foreseer else 0)):
                    relabel(tracking_of(world, viewer), Card.ACCUSATION, NOBODY, seat)
        push(table, Task.DRAW, seat, 0)


@kernel
def begin_reorder(world: SalemWorld, seat: Seat) -> None:
    table, contents = world.table, world.minds[seat].tracking.deck_limit
    spend_use(table, seat)
    lose_order(table, seat)
    announce(world, Happening.REORDER, seat, NOBODY, 0)
    contents[:] = 0
    for place in range(table.summary.deck_size):
        contents[world.deck[place]] += 1
    for card in range(CARDS):
        if contents[card]:
            tell(world, only(seat), Happening.SEES, seat, NOBODY, card, contents[card])
    push(table, Decision.PLACE, seat, 0)


@kernel
def unplaced(mind: SalemMind, card: int) -> int:
    """The copies of `card` in the deck that the reorderer has not placed."""
    count = int(mind.tracking.deck_limit[card])
    for place in range(mind.order_length):
        count -= int(mind.order[place] == card)
    return count


@kernel
def place_card(world: SalemWorld, seat: Seat, card: int) -> None:
    mind = world.minds[seat]
    mind.order[mind.order_length] = card
    mind.order_length += 1
    whisper(world, Happening.PLACE, seat, NOBODY, card)
    push(world.table, Decision.PLACE, seat, 0)


@kernel
def finish_reorder(world: SalemWorld, seat: Seat) -> None:
    """The placed cards go on top, and the rest are shuffled beneath, with Night last."""
    mind, size = world.minds[seat], 0
    for card in range(CARDS - 1, -1, -1):
        count = unplaced(mind, card)
        world.deck[size : size + count] = card
        size += count
    shuffle(world.deck_dice, world.deck, unplaced(mind, Card.NIGHT), size)
    for place in range(mind.order_length):
        world.deck[world.table.summary.deck_size - 1 - place] = mind.order[place]
    announce(world, Happening.REORDERED, seat, NOBODY, 0)


@kernel
def black_card_range(table: SalemTable, mind: SalemMind, seat: Seat, card: int) -> tuple[int, int]:
    """The first and last place from the top, from 1, where `seat` thinks a black card can be."""
    size, placed = int(table.summary.deck_size), 0
    if not table.onlooker.deck_limit[card]:
        return 0, 0
    if table.reorderer != NOBODY and table.reorderer != seat:
        return 1, size
    night_is_last = table.onlooker.deck_limit[Card.NIGHT] == 1
    if table.reorderer == seat:
        placed = int(mind.order_length)
        for place in range(placed):
            if mind.order[place] == card:
                return place + 1, place + 1
            night_is_last &= mind.order[place] != Card.NIGHT
    if card == Card.NIGHT:
        return size, size
    latest = min(int(table.conspiracy_latest), size - int(night_is_last))
    return max(int(table.conspiracy_earliest), placed + 1), latest
