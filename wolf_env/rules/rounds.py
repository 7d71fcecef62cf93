"""A round of Wolf: turns, declarations and guesses."""

from crywolf_core.engine.chance import below, mix
from crywolf_core.engine.world import EVERYONE, NOBODY, announce, ask, seat_after, tell, whisper
from crywolf_core.jit.compiler import inlined_kernel, kernel
from crywolf_core.jit.records import Seat
from wolf_env.actions import Aimed, Plain, is_aimed, read_aimed
from wolf_env.cards import MAX_SEATS, TARGETS, Character, answer, clue_token
from wolf_env.options import MAX_LAPS
from wolf_env.rules.scoring import finish_round
from wolf_env.state import (
    ABSTAINED,
    NAMED_NOBODY,
    Chance,
    Decision,
    Happening,
    WolfTable,
    WolfWorld,
)


@kernel
def apply(world: WolfWorld, seat: Seat, decision: int, action: int) -> None:
    if is_aimed(action):
        _apply_aimed(world, seat, decision, action)
    elif action == Plain.DECLARE:
        declare(world, seat)
    elif action == Plain.ABSTAIN:
        abstain(world, seat)
    elif action == Plain.NAME_NOBODY:
        name(world, seat, decision, NAMED_NOBODY)
    else:
        raise AssertionError("a plain action has no rule")
    if world.current_player == NOBODY:
        move_on(world, seat)


@inlined_kernel
def _apply_aimed(world: WolfWorld, seat: Seat, decision: int, action: int) -> None:
    kind, question, places = read_aimed(action)
    target = seat_after(seat, places, world.table.num_seats)
    if kind == Aimed.LOOK:
        look(world, seat, target)
    elif kind == Aimed.NAME:
        name(world, seat, decision, target)
    elif kind == Aimed.ASK:
        ask_question(world, seat, target, question)
    else:
        raise AssertionError("an aimed action has no rule")


@kernel
def look(world: WolfWorld, looker: Seat, target: Seat) -> None:
    table, mind = world.table, world.minds[looker]
    turn = int(table.summary.round_number) * MAX_LAPS + int(table.players[looker].turns)
    key = mix(mix(world.seed, Chance.LOOKS), turn * MAX_SEATS + looker)
    card = world.minds[target].cards[below(key, 2)]
    token = clue_token(card, table.summary.advanced, mind.identity == Character.SHEPHERD)
    mind.seen[target, card] += 1
    table.marks[looker, target].tokens[token] += 1
    table.players[looker].turns += 1
    announce(world, Happening.LOOK, looker, target, token)
    whisper(world, Happening.SAW, looker, target, card)


@kernel
def ask_question(world: WolfWorld, asker: Seat, target: Seat, question: int) -> None:
    table, cards = world.table, world.minds[target].cards
    yes = answer(question, cards[0], cards[1])
    if yes:
        table.players[target].said_yes[question] = 1
    else:
        table.players[target].said_no[question] = 1
    world.minds[asker].questions[question] -= 1
    table.spent_questions[question] += 1
    table.marks[asker, target].asked += 1
    table.players[asker].questions_left -= 1
    table.players[asker].turns += 1
    tell(world, EVERYONE, Happening.ASK, asker, target, question, int(yes))


@kernel
def declare(world: WolfWorld, seat: Seat) -> None:
    table = world.table
    for other in range(table.num_players):
        table.players[other].declared_last = other == seat
    table.players[seat].declared = 1
    table.players[seat].turns += 1
    table.summary.declarations_left -= 1
    announce(world, Happening.DECLARE, seat, NOBODY, 0)
    ask(world, seat, Decision.FIRST_NAME)


@kernel
def name(world: WolfWorld, seat: Seat, decision: int, named: int) -> None:
    mind, place = world.minds[seat], 0 if decision == Decision.FIRST_NAME else 1
    mind.guess[place] = named
    target = NOBODY if named == NAMED_NOBODY else named
    whisper(world, Happening.NAME, seat, target, TARGETS[mind.identity, place])
    if decision == Decision.FIRST_NAME and mind.identity != Character.WOLF:
        ask(world, seat, Decision.SECOND_NAME)


@kernel
def abstain(world: WolfWorld, seat: Seat) -> None:
    world.minds[seat].guess[0] = ABSTAINED
    whisper(world, Happening.ABSTAIN, seat, NOBODY, 0)


@kernel
def round_is_over(table: WolfTable) -> bool:
    anyone_declared, all_barred, all_out_of_turns = False, True, True
    for seat in range(table.num_players):
        player = table.players[seat]
        if player.declared:
            anyone_declared = True
        else:
            all_barred &= player.barred == 1
            all_out_of_turns &= player.turns >= table.summary.max_laps
    enough_declared = table.summary.declarations_left == 0
    return enough_declared or (anyone_declared and all_barred) or all_out_of_turns


@kernel
def move_on(world: WolfWorld, seat: Seat) -> None:
    """After a whole turn or guess: the next turn, the next final guess, or the scoring."""
    table = world.table
    if not table.summary.closing and not round_is_over(table):
        table.turn = seat_after(seat, 1, table.num_players)
        while table.players[table.turn].declared:
            table.turn = seat_after(table.turn, 1, table.num_players)
        ask(world, table.turn, Decision.TURN)
        return
    first = seat + 1
    if not table.summary.closing:
        table.summary.closing, first = 1, 0
        announce(world, Happening.FINAL_GUESSES, NOBODY, NOBODY, 0)
    for guesser in range(first, table.num_players):
        if not table.players[guesser].declared:
            table.turn = guesser
            ask(world, guesser, Decision.FIRST_NAME)
            return
    finish_round(world)
