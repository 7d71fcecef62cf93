"""The end of a round and of a game of Wolf."""

from crywolf_core.engine.world import EVERYONE, NOBODY, announce, seat_after, tell
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from wolf_env.cards import TARGETS, Character, Token
from wolf_env.rules.dealing import begin_round, deal
from wolf_env.state import (
    ABSTAINED,
    MAX_SCORE,
    MISTAKES_TO_END,
    NAMED_NOBODY,
    NOT_NAMED,
    Happening,
    WolfWorld,
)


@kernel
def finish_round(world: WolfWorld) -> None:
    board = world.board
    for seat in range(board.num_seats):
        cards = world.minds[seat].cards
        tell(world, EVERYONE, Happening.SHOWN, seat, NOBODY, cards[0], cards[1])
    wrong_guessers, game_ends = 0, board.summary.rounds_left == 0
    for seat in range(board.num_players):
        if world.minds[seat].guess[0] != ABSTAINED and not score_guess(world, seat):
            wrong_guessers |= 1 << seat
        game_ends |= board.players[seat].mistakes == MISTAKES_TO_END
    for seat in range(board.num_players):
        if world.minds[seat].identity == Character.SHEPHERD:
            score_shepherd(world, seat)
    if game_ends:
        finish_game(world)
        return
    before_starter = board.start
    for seat in range(board.num_players):
        board.players[seat].barred = wrong_guessers >> seat & 1
        if board.players[seat].declared_last:
            before_starter = seat
    board.summary.round_number += 1
    board.summary.rounds_left -= 1
    deal(world)
    begin_round(world, seat_after(before_starter, 1, board.num_players))


@kernel
def name_is_right(world: WolfWorld, named: int, character: int) -> bool:
    if named != NAMED_NOBODY:
        return world.minds[named].identity == character
    at_table = False
    for seat in range(world.board.num_seats):
        at_table |= world.minds[seat].identity == character
    return not at_table


@kernel
def score_guess(world: WolfWorld, seat: Seat) -> bool:
    """Show and score a guess, and return whether it was right."""
    mind, player, right = world.minds[seat], world.board.players[seat], True
    for place in range(2):
        named, character = mind.guess[place], TARGETS[mind.identity, place]
        if named != NOT_NAMED:
            right &= name_is_right(world, named, character)
            target = NOBODY if named == NAMED_NOBODY else named
            announce(world, Happening.GUESSED, seat, target, character)
    if right:
        points = 2 if player.declared else 1
        award(world, seat, points)
        tell(world, EVERYONE, Happening.RIGHT, seat, NOBODY, 0, points)
    else:
        player.mistakes += 1
        announce(world, Happening.WRONG, seat, NOBODY, 0)
    return right


@kernel
def score_shepherd(world: WolfWorld, shepherd: Seat) -> None:
    """A point for each hunter or dog who took one of the shepherd's false cries for the wolf."""
    for seat in range(world.board.num_players):
        identity, named = world.minds[seat].identity, world.minds[seat].guess[0]
        hunts_wolf = identity == Character.HUNTER or identity == Character.DOG
        if hunts_wolf and named < NAMED_NOBODY and world.minds[named].identity != Character.WOLF:
            if world.board.marks[shepherd, named].tokens[Token.WOLF]:
                award(world, shepherd, 1)
                announce(world, Happening.BONUS, shepherd, seat, 0)


@kernel
def award(world: WolfWorld, seat: Seat, points: int) -> None:
    world.tally.points[seat] += points
    world.board.players[seat].score = min(world.tally.points[seat], MAX_SCORE)
    if world.board.pays_points:
        world.tally.returns[seat] += points


@kernel
def rank(world: WolfWorld, seat: Seat) -> int:
    """Most points first, then fewest mistakes."""
    mistakes = int(world.board.players[seat].mistakes)
    return (int(world.tally.points[seat]) + 1) * (MISTAKES_TO_END + 1) - mistakes


@kernel
def finish_game(world: WolfWorld) -> None:
    board, best, winners = world.board, 0, 0
    board.is_over = board.summary.finished = 1
    for seat in range(board.num_seats):
        for place in range(2):
            board.shown_cards[seat, place] = world.minds[seat].cards[place]
            board.shown_guesses[seat, place] = world.minds[seat].guess[place]
    for seat in range(board.num_players):
        best = max(best, rank(world, seat))
    for seat in range(board.num_players):
        winners += int(rank(world, seat) == best)
    for seat in range(board.num_players):
        share = 1 / winners if rank(world, seat) == best else 0.0
        world.tally.wins[seat] = share
        if not board.pays_points:
            world.tally.returns[seat] = share - 1 / int(board.num_players)
        if share:
            tell(world, EVERYONE, Happening.WINS, seat, NOBODY, 0, winners)
