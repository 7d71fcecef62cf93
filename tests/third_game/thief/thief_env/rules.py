"""The rules: the deal, the legal actions and what they do."""

from crywolf_core.engine.chance import Stream, below, mix
from crywolf_core.engine.world import NOBODY, announce, ask, seat_after, whisper
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Mask, Seat
from thief_env.state import Decision, Happening, ThiefBoard, ThiefMind, ThiefWorld

PLAIN_NAMES, AIMED_NAMES = ("pass",), ("search {}", "accuse {}")
PLAIN, AIMED = len(PLAIN_NAMES), len(AIMED_NAMES)
PASS = 0
SEARCH, ACCUSE = range(AIMED)


@kernel
def start(world: ThiefWorld) -> None:
    world.thief = below(mix(world.seed, Stream.GAME), world.board.num_seats)
    whisper(world, Happening.STEALS, world.thief, NOBODY, 0)
    for seat in range(world.board.num_seats):
        learn(world, seat, seat)
    ask_next(world)


@kernel
def learn(world: ThiefWorld, seat: Seat, suspect: Seat) -> None:
    """`seat` finds out whether `suspect` has the coin."""
    for other in range(world.board.num_seats):
        if other != world.thief and (suspect == other or suspect == world.thief):
            world.minds[seat].cleared[other] = 1


@kernel
def ask_next(world: ThiefWorld) -> None:
    lap, seat = divmod(int(world.board.moves), int(world.board.num_seats))
    ask(world, seat, Decision.SEARCH if lap == 0 else Decision.ACCUSE)


@kernel
def mark_legal(board: ThiefBoard, mind: ThiefMind, seat: Seat, mask: Mask) -> None:
    mask[PASS] = mind.decision == Decision.SEARCH
    kind = SEARCH if mind.decision == Decision.SEARCH else ACCUSE
    for places_up in range(1, board.num_seats):
        mask[PLAIN + places_up * AIMED + kind] = 1


@kernel
def apply(world: ThiefWorld, seat: Seat, decision: int, action: int) -> None:
    board = world.board
    target = seat_after(seat, (action - PLAIN) // AIMED, board.num_seats)
    if action == PASS:
        announce(world, Happening.PASSES, seat, NOBODY, 0)
    elif decision == Decision.SEARCH:
        board.deeds[seat, target].searched = 1
        learn(world, seat, target)
        announce(world, Happening.SEARCHES, seat, target, 0)
        whisper(world, Happening.FINDS, seat, target, int(target == world.thief))
    else:
        board.deeds[seat, target].accused = 1
        announce(world, Happening.ACCUSES, seat, target, 0)
    board.moves += 1
    if board.moves < 2 * board.num_seats:
        ask_next(world)
    else:
        finish(world)


@kernel
def finish(world: ThiefWorld) -> None:
    board, right = world.board, 0
    board.is_over = 1
    announce(world, Happening.UNMASKED, world.thief, NOBODY, 0)
    for seat in range(board.num_seats):
        learn(world, seat, world.thief)
        right += board.deeds[seat, world.thief].accused
    for seat in range(board.num_seats):
        if board.deeds[seat, world.thief].accused or (seat == world.thief and not right):
            world.tally.returns[seat] = world.tally.wins[seat] = 1 / max(right, 1)
            announce(world, Happening.WINS, seat, NOBODY, 0)
