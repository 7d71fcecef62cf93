"""Sends each action and each pending step to its rule."""

from crywolf_core.engine.world import NOBODY, announce, ask, seat_after
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.actions import AIMED, PLAIN, Aimed, Plain
from salem_env.cards import FIRST_BLUE
from salem_env.happenings import Cause, Happening
from salem_env.rules import conspiracy, dealing, death, deck, estates, night, plays, trials, turns
from salem_env.rules.steps import push, top
from salem_env.state import Clue, Decision, Phase, SalemWorld, Task


@kernel
def start(world: SalemWorld) -> None:
    dealing.set_up(world)
    if world.table.phase == Phase.DRAFT:
        ask(world, 0, Decision.KEEP)


@kernel
def apply(world: SalemWorld, seat: Seat, decision: int, action: int) -> None:
    table = world.table
    row, kind = divmod(action - PLAIN, AIMED)
    target = seat_after(seat, row, table.num_players) if action >= PLAIN else NOBODY
    if decision == Decision.POINT:
        night.point(world, seat, target)
    elif decision == Decision.PROTECT:
        night.protect(world, seat, target)
    else:
        other = int(top(table).other)
        table.depth -= 1
        if action >= PLAIN:
            _apply_aimed(world, seat, decision, kind, target, other)
        else:
            _apply_plain(world, seat, decision, action, other)
    advance(world)


@kernel
def _apply_aimed(
    world: SalemWorld, seat: Seat, decision: int, kind: int, target: Seat, other: int
) -> None:
    if decision == Decision.SCAPEGOAT_TO:
        plays.scapegoat(world, seat, other, target)
    elif decision == Decision.ROBBERY_TO:
        plays.rob(world, seat, other, target)
    elif kind == Aimed.ALIBI_AS_WITNESS:
        plays.play_alibi_as_witness(world, seat, target)
    elif kind < Aimed.SAY:
        plays.play(world, seat, kind - Aimed.PLAY, target)
    else:
        turns.say(world, seat, kind - Aimed.SAY, target)
        if decision == Decision.TURN:
            world.table.summary.has_spoken = 1
            push(world.table, Decision.TURN, seat, 0)
        elif other > 1:
            push(world.table, Decision.LAST_WORDS, seat, other - 1)


@kernel
def _apply_plain(world: SalemWorld, seat: Seat, decision: int, action: int, other: int) -> None:
    """`end` and `pass` need no rule where they only close their step."""
    if action == Plain.DRAW:
        turns.draw_two(world.table, seat)
    elif action == Plain.SALVAGE:
        turns.begin_salvage(world, seat)
    elif action == Plain.REORDER:
        push(world.table, Decision.TURN, seat, 0)
        deck.begin_reorder(world, seat)
    elif decision == Decision.KEEP:
        dealing.keep(world, seat, action - Plain.KEEP + 1)
    elif decision == Decision.CONFESS:
        _answer_call_to_confess(world, seat, action)
    elif decision == Decision.REVEAL:
        death.reveal(world, seat, action - Plain.REVEAL, Cause.BLACK_CAT, Clue.SHOWN)
    elif decision == Decision.CURSE:
        plays.curse(world, seat, other, action - Plain.REMOVE + FIRST_BLUE)
    elif decision == Decision.SHARE:
        estates.take_from_estate(world, seat, other, action - Plain.TAKE)
    elif action >= Plain.PLACE:
        deck.place_card(world, seat, action - Plain.PLACE)
    elif decision == Decision.PLACE:
        deck.finish_reorder(world, seat)
    elif action >= Plain.TAKE:
        turns.salvage(world, seat, action - Plain.TAKE)
        if decision == Decision.SALVAGE:
            push(world.table, Decision.SALVAGE_AGAIN, seat, 0)


@kernel
def _answer_call_to_confess(world: SalemWorld, seat: Seat, action: int) -> None:
    if action == Plain.PASS:
        announce(world, Happening.NO_CONFESSION, seat, NOBODY, 0)
    elif action == Plain.CONFESS_FREE:
        night.confess_free(world, seat)
    else:
        night.confess(world, seat, action - Plain.CONFESS)


@kernel
def advance(world: SalemWorld) -> None:
    """Take the pending steps until someone must decide or the game is over."""
    table = world.table
    while world.current_player == NOBODY and not table.is_over:
        step = top(table)
        if step.kind < Task.SECRET_CHOICES:
            ask(world, step.seat, step.kind)
        else:
            table.depth -= 1
            _take_step(world, step.kind, step.seat, step.other)


@kernel
def _take_step(world: SalemWorld, task: int, seat: Seat, other: int) -> None:
    if task == Task.RESUME_TURN:
        turns.resume_turn(world.table, seat)
    elif task == Task.END_TURN:
        turns.end_turn(world, seat)
    elif task == Task.BEGIN_TURN:
        turns.begin_turn(world, seat)
    elif task == Task.FIRST_OF_TWO:
        deck.draw_first_of_two(world, seat)
    elif task == Task.DRAW:
        deck.draw(world, seat)
    elif task == Task.REVEAL_DEFENDANT:
        trials.reveal_defendant(world, seat)
    elif task == Task.REBECCA_DRAWS:
        trials.rebecca_draws(world.table, seat)
    elif task == Task.CHECK_MARTHA:
        trials.check_martha(world)
    elif task == Task.CLEAR_ESTATE:
        estates.clear_estate(world, seat)
    elif task == Task.CHECK_TWO_LEFT:
        estates.check_two_left(world)
    elif task == Task.BEGIN_CONSPIRACY:
        conspiracy.begin_conspiracy(world, seat)
    elif task == Task.PASS_CARDS:
        conspiracy.pass_cards(world)
    elif task == Task.BEGIN_NIGHT:
        night.begin_night(world)
    elif task == Task.NEXT_CONFESSION:
        night.next_confession(world.table, other)
    elif task == Task.ANNOUNCE_VICTIM:
        night.announce_victim(world)
    else:
        night.end_night(world)
