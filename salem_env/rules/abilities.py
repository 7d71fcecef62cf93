"""Who has which ability, and the accusation points that abilities change."""

from crywolf_core.engine.world import NOBODY, announce
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.cards import POINTS, RED_CARDS, USES, Card, Character
from salem_env.happenings import Happening
from salem_env.rules.steps import right_of
from salem_env.state import MAX_COUNT, SalemTable, SalemWorld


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
        table.marthas_uses[table.ability[seat]] += 1
    else:
        table.own_uses[seat] += 1


@kernel
def living_seat_of(table: SalemTable, character: int) -> Seat:
    for seat in range(table.num_players):
        if table.players[seat].character == character and table.players[seat].alive:
            return seat
    return NOBODY


@kernel
def refresh_abilities(world: SalemWorld) -> None:
    """Only the living have abilities, and Martha Corey has that of her right neighbour."""
    table = world.table
    for seat in range(table.num_players):
        player = table.players[seat]
        ability = int(player.character) if player.alive else Character.NONE
        used = table.own_uses[seat]
        if ability == Character.MARTHA_COREY:
            neighbour = right_of(seat, table.living, table.num_players)
            ability = (
                Character.NONE if neighbour == seat else int(table.players[neighbour].character)
            )
            used = table.marthas_uses[ability]
            if ability != table.ability[seat]:
                announce(world, Happening.COPIES, seat, NOBODY, ability)
        table.ability[seat] = ability
        player.abilities[:] = 0
        if ability != Character.NONE:
            player.abilities[ability - 1] = 1
        player.uses_left = max(USES[ability] - used, 0)
        player.threshold = trial_threshold(table, seat, NOBODY)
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
    for card in range(RED_CARDS):
        points += int(table.players[seat].front[card]) * worth(table, seat, card)
    return points


@kernel
def recount_points(table: SalemTable, seat: Seat) -> None:
    table.players[seat].points = min(points_of(table, seat), MAX_COUNT)
