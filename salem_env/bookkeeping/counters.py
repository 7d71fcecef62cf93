"""Counts and flags about one player. Observations show them, and no rule reads them."""

from crywolf_core.jit.compiler import kernel
from salem_env.cards import Character, Tryal
from salem_env.state import MAX_COUNT, Player


@kernel
def counted_up(count: int, more: int) -> int:
    return min(int(count) + int(more), MAX_COUNT)


@kernel
def note_ability(player: Player, ability: int, threshold: int) -> None:
    player.abilities[:] = 0
    if ability != Character.NONE:
        player.abilities[ability - 1] = 1
    player.threshold = threshold


@kernel
def note_points(player: Player, points: int) -> None:
    player.points = min(points, MAX_COUNT)


@kernel
def note_draw(player: Player) -> None:
    player.draws = counted_up(player.draws, 1)


@kernel
def note_reveal(player: Player, tryal: int) -> None:
    player.revealed_lately += 1
    if tryal == Tryal.WITCH:
        player.shown_witch = 1


@kernel
def note_side(player: Player, is_witch: bool) -> None:
    player.shown_witch, player.shown_town = is_witch, not is_witch


@kernel
def note_cat_at_dawn(player: Player) -> None:
    player.cat_at_dawn = 1


@kernel
def note_nightfall(player: Player) -> None:
    player.was_victim = 0


@kernel
def note_gavel(player: Player) -> None:
    player.gavels = counted_up(player.gavels, 1)


@kernel
def note_confession(player: Player) -> None:
    player.confessions = counted_up(player.confessions, 1)


@kernel
def note_victim(player: Player) -> None:
    player.was_victim, player.victimised = 1, counted_up(player.victimised, 1)
