"""A turn: its beginning and end, statements, drawing and salvaging."""

from crywolf_core.engine.world import NOBODY, announce
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.cards import Card
from salem_env.happenings import Happening
from salem_env.rules.abilities import spend_use
from salem_env.rules.death import truncate
from salem_env.rules.hands import gain_openly
from salem_env.rules.steps import counted_up, left_of, push, record_deed
from salem_env.state import Decision, Deed, SalemTable, SalemWorld, Task


@kernel
def begin_turn(world: SalemWorld, first: Seat) -> None:
    """The turn goes to `first`, or past anyone in the Stocks."""
    table, seat = world.table, first
    while table.players[seat].front[Card.STOCKS]:
        table.players[seat].front[Card.STOCKS] -= 1
        table.summary.discard[Card.STOCKS] += 1
        announce(world, Happening.MISSED_TURN, seat, NOBODY, 0)
        seat = left_of(seat, table.living, table.num_players)
    table.turn = seat
    table.summary.has_spoken = table.summary.has_played = 0
    announce(world, Happening.TURN, seat, NOBODY, 0)
    push(table, Task.END_TURN, seat, 0)
    push(table, Decision.TURN, seat, 0)


@kernel
def resume_turn(table: SalemTable, seat: Seat) -> None:
    if table.players[seat].alive:
        push(table, Decision.TURN, seat, 0)


@kernel
def end_turn(world: SalemWorld, seat: Seat) -> None:
    table = world.table
    table.turns_left -= 1
    if table.turns_left == 0:
        truncate(world)
    else:
        begin_turn(world, left_of(seat, table.living, table.num_players))


@kernel
def say(world: SalemWorld, speaker: Seat, statement: int, subject: Seat) -> None:
    record_deed(world.table, speaker, subject, Deed.SUSPECTED + statement, 1)
    announce(world, Happening.SAY, speaker, subject, statement)


@kernel
def draw_two(table: SalemTable, seat: Seat) -> None:
    table.players[seat].draws = counted_up(table.players[seat].draws, 1)
    push(table, Task.FIRST_OF_TWO, seat, 0)


@kernel
def begin_salvage(world: SalemWorld, seat: Seat) -> None:
    """Samuel Parris takes up to two cards from the discard pile, as his whole turn."""
    spend_use(world.table, seat)
    announce(world, Happening.SALVAGE, seat, NOBODY, 0)
    push(world.table, Decision.SALVAGE, seat, 0)


@kernel
def salvage(world: SalemWorld, seat: Seat, card: int) -> None:
    world.table.summary.discard[card] -= 1
    gain_openly(world, seat, card)
    announce(world, Happening.TAKE, seat, NOBODY, card)
