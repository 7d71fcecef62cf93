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
    WolfBoard,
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
    target = seat_after(seat, places, world.board.num_seats)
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
    board, mind = world.board, world.minds[looker]
    turn = int(board.summary.round_number) * MAX_LAPS + int(board.players[looker].turns)
    key = mix(mix(world.seed, Chance.LOOKS), turn * MAX_SEATS + looker)
    card = world.minds[target].cards[below(key, 2)]
    token = clue_token(card, board.summary.advanced, mind.identity == Character.SHEPHERD)
    mind.seen[target, card] += 1
    board.marks[looker, target].tokens[token] += 1
    board.players[looker].turns += 1
    announce(world, Happening.LOOK, looker, target, token)
    whisper(world, Happening.SAW, looker, target, card)


@kernel
def ask_question(world: WolfWorld, asker: Seat, target: Seat, question: int) -> None:
    board, cards = world.board, world.minds[target].cards
    yes = answer(question, cards[0], cards[1])
    if yes:
        board.players[target].said_yes[question] = 1
    else:
        board.players[target].said_no[question] = 1
    world.minds[asker].questions[question] -= 1
    board.spent_questions[question] += 1
    board.marks[asker, target].asked += 1
    board.players[asker].questions_left -= 1
    board.players[asker].turns += 1
    tell(world, EVERYONE, Happening.ASK, asker, target, question, int(yes))


@kernel
def declare(world: WolfWorld, seat: Seat) -> None:
    board = world.board
    for other in range(board.num_players):
        board.players[other].declared_last = other == seat
    board.players[seat].declared = 1
    board.players[seat].turns += 1
    board.summary.declarations_left -= 1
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
def round_is_over(board: WolfBoard) -> bool:
    anyone_declared, all_barred, all_out_of_turns = False, True, True
    for seat in range(board.num_players):
        player = board.players[seat]
        if player.declared:
            anyone_declared = True
        else:
            all_barred &= player.barred == 1
            all_out_of_turns &= player.turns >= board.summary.max_laps
    enough_declared = board.summary.declarations_left == 0
    return enough_declared or (anyone_declared and all_barred) or all_out_of_turns


@kernel
def move_on(world: WolfWorld, seat: Seat) -> None:
    """After a whole turn or guess: the next turn, the next final guess, or the scoring."""
    board = world.board
    if not board.summary.closing and not round_is_over(board):
        board.turn = seat_after(seat, 1, board.num_players)
        while board.players[board.turn].declared:
            board.turn = seat_after(board.turn, 1, board.num_players)
        ask(world, board.turn, Decision.TURN)
        return
    first = seat + 1
    if not board.summary.closing:
        board.summary.closing, first = 1, 0
        announce(world, Happening.FINAL_GUESSES, NOBODY, NOBODY, 0)
    for guesser in range(first, board.num_players):
        if not board.players[guesser].declared:
            board.turn = guesser
            ask(world, guesser, Decision.FIRST_NAME)
            return
    finish_round(world)
