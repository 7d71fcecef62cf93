"""Dawn and Night.

While the witches and the Constable choose, the table holds one unchanging step, so that nothing
public shows who is acting or how many have.
"""

from crywolf_core.engine.world import NOBODY, among, announce, ask, seat_after, tell, whisper
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Ints, Seat
from salem_env.bookkeeping import clues, counters
from salem_env.cards import Card, Tryal
from salem_env.happenings import Cause, Fate, Happening
from salem_env.rules import martha
from salem_env.rules.abilities import spend_use
from salem_env.rules.death import reveal, settle_death
from salem_env.rules.deck import rebuild
from salem_env.rules.steps import pop, push
from salem_env.state import Clue, Decision, Phase, SalemTable, SalemWorld, Task


@kernel
def begin_dawn(world: SalemWorld) -> None:
    world.table.phase = Phase.DAWN
    announce(world, Happening.DAWN, NOBODY, NOBODY, 0)
    _call_witches(world)


@kernel
def begin_night(world: SalemWorld) -> None:
    table = world.table
    table.phase = Phase.NIGHT
    for seat in range(table.num_players):
        player = table.players[seat]
        player.has_gavel = player.confessed = 0
        counters.note_nightfall(player)
    announce(world, Happening.NIGHT, NOBODY, NOBODY, 0)
    martha.queue_trial_if_due(table)
    push(table, Task.END_NIGHT, NOBODY, 0)
    push(table, Task.ANNOUNCE_VICTIM, NOBODY, 0)
    push(table, Task.NEXT_CONFESSION, NOBODY, 0)
    _call_witches(world)


@kernel
def _call_witches(world: SalemWorld) -> None:
    world.table.victim, world.table.living_at_dusk = NOBODY, world.table.living
    hold_meeting(world, world.witches & world.table.living)
    push(world.table, Task.SECRET_CHOICES, NOBODY, 0)
    nobody_yet = world.minds[0].pointed
    ask(world, next_to_point(world.table, world.witches, nobody_yet), Decision.POINT)


@kernel
def hold_meeting(world: SalemWorld, present: int) -> None:
    table = world.table
    table.summary.meetings += 1
    clues.leave(table, Clue.MEETING, NOBODY, 0)
    for seat in range(table.num_players):
        world.minds[seat].pointed[:] = 0
        if among(seat, present):
            clues.remember_meeting(world.minds[seat], present, table.summary.meetings)
            tell(world, present, Happening.MET, seat, NOBODY, 0, 0)


@kernel
def in_turn_order(table: SalemTable, places: int) -> Seat:
    """The seat `places` on from the player whose turn it is; at dawn, from seat 0."""
    return seat_after(max(int(table.turn), 0), places, table.num_players)


@kernel
def next_to_point(table: SalemTable, witches: int, pointed: Ints) -> Seat:
    for places in range(table.num_players):
        seat = in_turn_order(table, places)
        if among(seat, witches & table.living) and not pointed[seat]:
            return seat
    return NOBODY


@kernel
def most_pointed_at(table: SalemTable, pointed: Ints) -> Seat:
    """The seat pointed at most often; among seats level, the one pointed at latest."""
    chosen, most = NOBODY, 1
    for places in range(table.num_players):
        choice, votes = int(pointed[in_turn_order(table, places)]), 0
        for seat in range(table.num_players):
            votes += int(pointed[seat] == choice)
        if choice and votes >= most:
            chosen, most = choice - 1, votes
    return chosen


@kernel
def point(world: SalemWorld, witch: Seat, target: Seat) -> None:
    table = world.table
    present = world.witches & table.living
    tell(world, present, Happening.POINT, witch, target, 0, 0)
    for seat in range(table.num_players):
        if among(seat, present):
            world.minds[seat].pointed[witch] = target + 1
    pointed = world.minds[witch].pointed
    following = next_to_point(table, world.witches, pointed)
    if following != NOBODY:
        ask(world, following, Decision.POINT)
        return
    world.victim = most_pointed_at(table, pointed)
    if table.phase == Phase.DAWN:
        _give_black_cat(world, world.victim)
    elif table.summary.constable_card:
        whisper(world, Happening.WOKEN, constable(world), NOBODY, 0)
        ask(world, constable(world), Decision.PROTECT)
    else:
        _wake_everyone(world, NOBODY)


@kernel
def constable(world: SalemWorld) -> Seat:
    for seat in range(world.table.num_players):
        if world.minds[seat].tryals[Tryal.CONSTABLE]:
            return seat
    return NOBODY


@kernel
def _give_black_cat(world: SalemWorld, seat: Seat) -> None:
    table = world.table
    pop(table)
    table.phase, table.victim = Phase.DAY, seat
    table.players[seat].front[Card.BLACK_CAT] = 1
    counters.note_cat_at_dawn(table.players[seat])
    announce(world, Happening.CAT_GIVEN, NOBODY, seat, 0)
    push(table, Task.BEGIN_TURN, seat, 0)


@kernel
def protect(world: SalemWorld, giver: Seat, seat: Seat) -> None:
    table, player = world.table, world.table.players[seat]
    whisper(world, Happening.PROTECT, giver, seat, 0)
    player.has_gavel = 1
    counters.note_gavel(player)
    clues.note_gavel(table, seat)
    _wake_everyone(world, seat)


@kernel
def _wake_everyone(world: SalemWorld, protected: Seat) -> None:
    pop(world.table)
    world.table.phase = Phase.CONFESSIONS
    announce(world, Happening.MORNING, NOBODY, protected, 0)


@kernel
def next_confession(table: SalemTable, first: int) -> None:
    for places in range(first, table.num_players):
        seat = in_turn_order(table, places)
        if table.players[seat].alive:
            push(table, Task.NEXT_CONFESSION, NOBODY, places + 1)
            push(table, Decision.CONFESS, seat, 0)
            return


@kernel
def confess(world: SalemWorld, seat: Seat, tryal: int) -> None:
    _mark_confession(world.table, seat)
    reveal(world, seat, tryal, Cause.CONFESSION, Clue.SHOWN)


@kernel
def confess_free(world: SalemWorld, seat: Seat) -> None:
    """William Phips confesses, and reveals nothing."""
    _mark_confession(world.table, seat)
    spend_use(world.table, seat)
    announce(world, Happening.FREE_CONFESSION, seat, NOBODY, 0)


@kernel
def _mark_confession(table: SalemTable, seat: Seat) -> None:
    table.players[seat].confessed = 1
    counters.note_confession(table.players[seat])


@kernel
def announce_victim(world: SalemWorld) -> None:
    world.table.victim = world.victim
    player, fate = world.table.players[world.victim], Fate.KILLED
    counters.note_victim(player)
    if not player.alive:
        fate = Fate.ALREADY_DEAD
    elif player.has_gavel:
        fate = Fate.GAVEL
    elif player.confessed:
        fate = Fate.CONFESSED
    elif player.front[Card.ASYLUM]:
        fate = Fate.ASYLUM
    announce(world, Happening.VICTIM, NOBODY, world.victim, fate)
    if fate == Fate.KILLED:
        settle_death(world, world.victim, Cause.NIGHT)


@kernel
def end_night(world: SalemWorld) -> None:
    world.table.phase = Phase.DAY
    if world.table.summary.deck_size == 0:
        rebuild(world)
