"""Martha Corey, who has at each moment the ability of her right neighbour.

`has_ability` answers for the ability that she copies, so most rules never name her. The rest is
here. With John Proctor's ability she shares the cards of the dead with him, as `estates` lays out.
"""

from crywolf_core.engine.world import NOBODY, announce
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.cards import Character
from salem_env.happenings import Happening
from salem_env.rules.seats import living_seat_of, right_of
from salem_env.rules.steps import push
from salem_env.state import SalemTable, SalemWorld, Task


@kernel
def living_seat(table: SalemTable) -> Seat:
    return living_seat_of(table, Character.MARTHA_COREY)


@kernel
def copy_neighbour(world: SalemWorld, martha: Seat) -> tuple[int, int]:
    """The ability that she has now, and how often she has used it. A change is announced."""
    table = world.table
    neighbour = right_of(martha, table.living, table.num_players)
    ability = Character.NONE if neighbour == martha else int(table.players[neighbour].character)
    if ability != table.ability[martha]:
        announce(world, Happening.COPIES, martha, NOBODY, ability)
    return ability, int(table.marthas_uses[ability])


@kernel
def count_use(table: SalemTable, martha: Seat) -> None:
    """She has her own count of uses for each ability."""
    table.marthas_uses[table.ability[martha]] += 1


@kernel
def shares_with_john(table: SalemTable) -> bool:
    martha = living_seat(table)
    return martha != NOBODY and table.ability[martha] == Character.JOHN_PROCTOR


@kernel
def acting_with(table: SalemTable, character: int) -> tuple[Seat, Seat]:
    """Who may act on one event with a character's ability, in order: she goes second."""
    return living_seat_of(table, character), living_seat(table)


@kernel
def queue_trial_if_due(table: SalemTable) -> None:
    """A death can change her ability, and so bring her to her threshold.

    She is then tried with no accuser, once the trial, Conspiracy or Night under way is done.
    """
    push(table, Task.TRY_MARTHA, NOBODY, 0)
