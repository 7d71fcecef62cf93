"""Who has which ability, and the accusation points that abilities change."""

from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.bookkeeping import counters
from salem_env.cards import POINTS, RED, USES, Card, Character
from salem_env.rules import martha
from salem_env.state import SalemBoard, SalemWorld


@kernel
def has_ability(board: SalemBoard, seat: Seat, character: int) -> bool:
    return seat != NOBODY and board.ability[seat] == character


@kernel
def can_use(board: SalemBoard, seat: Seat, character: int) -> bool:
    """Whether `seat` has a limited ability, and a use of it left."""
    return has_ability(board, seat, character) and board.players[seat].uses_left > 0


@kernel
def spend_use(board: SalemBoard, seat: Seat) -> None:
    if board.summary.second_edition and has_ability(board, seat, Character.WILL_GRIGGS):
        return
    board.players[seat].uses_left -= 1
    if board.players[seat].character == Character.MARTHA_COREY:
        martha.count_use(board, seat)
    else:
        board.own_uses[seat] += 1


@kernel
def refresh_abilities(world: SalemWorld) -> None:
    """Only the living have abilities."""
    board = world.board
    for seat in range(board.num_players):
        player = board.players[seat]
        ability = int(player.character) if player.alive else Character.NONE
        used = int(board.own_uses[seat])
        if ability == Character.MARTHA_COREY:
            ability, used = martha.copy_neighbour(world, seat)
        board.ability[seat] = ability
        player.uses_left = max(USES[ability] - used, 0)
        counters.note_ability(player, ability, trial_threshold(board, seat, NOBODY))
        recount_points(board, seat)


@kernel
def trial_threshold(board: SalemBoard, defendant: Seat, accuser: Seat) -> int:
    """The points at which `defendant` must reveal a card."""
    points = 8 if has_ability(board, defendant, Character.GEORGE_BURROUGHS) else 7
    return points - 1 if has_ability(board, accuser, Character.THOMAS_DANFORTH) else points


@kernel
def worth(board: SalemBoard, seat: Seat, card: int) -> int:
    """The points of a red card in front of `seat`."""
    if card == Card.EVIDENCE and has_ability(board, seat, Character.COTTON_MATHER):
        return 1
    return int(POINTS[card])


@kernel
def points_of(board: SalemBoard, seat: Seat) -> int:
    points = 0
    for card in RED:
        points += int(board.players[seat].front[card]) * worth(board, seat, card)
    return points


@kernel
def recount_points(board: SalemBoard, seat: Seat) -> None:
    counters.note_points(board.players[seat], points_of(board, seat))
