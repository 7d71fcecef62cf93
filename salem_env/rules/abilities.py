"""Who has which ability, and the accusation points that abilities change."""

from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.bookkeeping import counters
from salem_env.cards import POINTS, RED, USES, Card, Character
from salem_env.rules import martha
from salem_env.state import SalemTable, SalemWorld


@kernel
def has_ability(table: SalemTable, seat: Seat, character: int) -> bool:
    return seat != NOBODY and table.ability[seat] == character


@kernel
def can_use(table: SalemTable, seat: Seat, character: int) -> bool:
    """Whether `seat` has a limited ability, and a use of it left."""
    return has_ability(table, seat, character) and table.players[seat].uses_left > 0


@kernel
def spend_use(table: SalemTable, seat: Seat) -> None:
    if table.summary.second_edition and has_ability(table, seat, Character.WILL_GRIGGS):
        return
    table.players[seat].uses_left -= 1
    if table.players[seat].character == Character.MARTHA_COREY:
        martha.count_use(table, seat)
    else:
        table.own_uses[seat] += 1


@kernel
def refresh_abilities(world: SalemWorld) -> None:
    """Only the living have abilities."""
    table = world.table
    for seat in range(table.num_players):
        player = table.players[seat]
        ability = int(player.character) if player.alive else Character.NONE
        used = int(table.own_uses[seat])
        if ability == Character.MARTHA_COREY:
            ability, used = martha.copy_neighbour(world, seat)
        table.ability[seat] = ability
        player.uses_left = max(USES[ability] - used, 0)
        counters.note_ability(player, ability, trial_threshold(table, seat, NOBODY))
        recount_points(table, seat)


@kernel
def trial_threshold(table: SalemTable, defendant: Seat, accuser: Seat) -> int:
    """The points at which `defendant` must reveal a card."""
    points = 8 if has_ability(table, defendant, Character.GEORGE_BURROUGHS) else 7
    return points - 1 if has_ability(table, accuser, Character.THOMAS_DANFORTH) else points


@kernel
def worth(table: SalemTable, seat: Seat, card: int) -> int:
    """The points of a red card in front of `seat`."""
    if card == Card.EVIDENCE and has_ability(table, seat, Character.COTTON_MATHER):
        return 1
    return int(POINTS[card])


@kernel
def points_of(table: SalemTable, seat: Seat) -> int:
    points = 0
    for card in RED:
        points += int(table.players[seat].front[card]) * worth(table, seat, card)
    return points


@kernel
def recount_points(table: SalemTable, seat: Seat) -> None:
    counters.note_points(table.players[seat], points_of(table, seat))
