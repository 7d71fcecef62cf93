"""How a game and each round of Wolf begin."""

from crywolf_core.engine.chance import below, mix, shuffle
from crywolf_core.engine.world import EVERYONE, NOBODY, announce, ask, only, tell, whisper
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.primitives import clear_record
from crywolf_core.jit.records import Seat
from wolf_env.cards import CARDS, DECKS, QUESTION_COPIES, QUESTIONS, QUESTIONS_EACH, identity_of
from wolf_env.state import MAX_SCORE, NOT_NAMED, Chance, Decision, Happening, WolfWorld


@kernel
def start(world: WolfWorld) -> None:
    deal(world)
    begin_round(world, random_starter(world))


@kernel
def random_starter(world: WolfWorld) -> Seat:
    return below(mix(world.seed, Chance.START), world.board.num_players)


@kernel
def deal(world: WolfWorld) -> None:
    """Deal a round's cards, from streams that nothing in earlier rounds has touched."""
    board, pile, size = world.board, world.pile, 0
    for card in range(CARDS):
        for _ in range(DECKS[board.summary.advanced, board.num_seats, card]):
            pile[size] = card
            size += 1
    _shuffle_pile(world, Chance.CARDS, size)
    for seat in range(board.num_seats):
        world.minds[seat].cards[0] = min(pile[2 * seat], pile[2 * seat + 1])
        world.minds[seat].cards[1] = max(pile[2 * seat], pile[2 * seat + 1])
    size = 0
    for question in range(QUESTIONS):
        for _ in range(QUESTION_COPIES[question]):
            pile[size] = question
            size += 1
    _shuffle_pile(world, Chance.QUESTIONS, size)
    for seat in range(board.num_players):
        world.minds[seat].questions[:] = 0
        for place in range(QUESTIONS_EACH):
            world.minds[seat].questions[pile[QUESTIONS_EACH * seat + place]] += 1


@kernel
def _shuffle_pile(world: WolfWorld, purpose: int, size: int) -> None:
    world.dice.key = mix(mix(world.seed, purpose), world.board.summary.round_number)
    shuffle(world.dice, world.pile, 0, size)


@kernel
def begin_round(world: WolfWorld, starter: Seat) -> None:
    """Clear the last round away, once the new cards are dealt."""
    board = world.board
    board.start = board.turn = starter
    board.summary.closing = 0
    board.summary.declarations_left = 2 if board.num_players <= 5 else 3
    board.spent_questions[:] = 0
    tell(world, EVERYONE, Happening.ROUND, starter, NOBODY, 0, board.summary.round_number)
    for seat in range(board.num_seats):
        _clear_seat(world, seat)
    for seat in range(board.num_players):
        _announce_standing(world, seat)
    for seat in range(board.num_players):
        _show_hand(world, seat)
    ask(world, starter, Decision.TURN)


@kernel
def _clear_seat(world: WolfWorld, seat: Seat) -> None:
    board, mind = world.board, world.minds[seat]
    player = board.players[seat]
    player.is_dummy = seat >= board.num_players
    player.started = seat == board.start
    player.turns = player.declared = player.declared_last = player.questions_left = 0
    player.said_yes[:] = 0
    player.said_no[:] = 0
    for other in range(board.num_seats):
        clear_record(board.marks[seat, other])
        mind.seen[other, :] = 0
    mind.identity = identity_of(mind.cards[0], mind.cards[1])
    mind.guess[:] = NOT_NAMED


@kernel
def _announce_standing(world: WolfWorld, seat: Seat) -> None:
    player = world.board.players[seat]
    player.score = min(world.tally.points[seat], MAX_SCORE)
    if player.score or player.mistakes:
        tell(world, EVERYONE, Happening.STANDING, seat, NOBODY, player.mistakes, player.score)
    if player.barred:
        announce(world, Happening.BARRED, seat, NOBODY, 0)


@kernel
def _show_hand(world: WolfWorld, seat: Seat) -> None:
    mind = world.minds[seat]
    tell(world, only(seat), Happening.DEALT, seat, NOBODY, mind.cards[0], mind.cards[1])
    for question in range(QUESTIONS):
        for _ in range(mind.questions[question]):
            world.board.players[seat].questions_left += 1
            whisper(world, Happening.DEALT_QUESTION, seat, NOBODY, question)
