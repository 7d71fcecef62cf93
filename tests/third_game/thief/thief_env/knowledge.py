"""What a seat knows: its observation, its beliefs, and the worlds that it could be in."""

from crywolf_core.engine.chance import Stream, below, mix
from crywolf_core.engine.world import seat_after
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.primitives import copy_record, reader
from crywolf_core.jit.records import Bytes, Floats, Ints, Record, Seat, feature
from thief_env.rules import ask_next, learn
from thief_env.state import Deeds, ThiefBoard, ThiefMind, ThiefWorld


class TablePart(Record):
    accusing: int = feature("the accusations have begun")


class SeatPart(Record):
    cleared: int = feature("the observer knows that it is innocent")


table_at, seat_at, deeds_at = reader(TablePart), reader(SeatPart), reader(Deeds)
TABLE_SIZE, SEAT_SIZE, DEEDS_SIZE = TablePart.size, SeatPart.size, Deeds.size


@kernel
def encode(board: ThiefBoard, mind: ThiefMind, observer: Seat, observation: Bytes) -> None:
    seats = int(board.num_seats)
    table_at(observation, 0).accusing = board.moves >= seats
    pairs_start = TABLE_SIZE + seats * SEAT_SIZE
    for place in range(seats):
        seat = seat_after(observer, place, seats)
        seat_at(observation, TABLE_SIZE + place * SEAT_SIZE).cleared = mind.cleared[seat]
        for other in range(seats):
            pair = deeds_at(observation, pairs_start + (place * seats + other) * DEEDS_SIZE)
            copy_record(pair, board.deeds[seat, seat_after(observer, other, seats)])


@kernel
def write_truth(world: ThiefWorld, truth: Ints) -> None:
    truth[world.thief, 0] = 1


@kernel
def write_beliefs(board: ThiefBoard, mind: ThiefMind, seat: Seat, beliefs: Floats) -> None:
    for other in range(board.num_seats):
        beliefs[other, 0] = (1 - mind.cleared[other]) / (board.num_seats - mind.cleared.sum())


@kernel
def evidence_digest(board: ThiefBoard, mind: ThiefMind) -> int:
    digest = 0
    for cleared in mind.cleared:
        digest = mix(digest, cleared)
    return digest


@kernel
def imagine(world: ThiefWorld, viewer: Seat) -> None:
    """Draw the thief among the viewer's suspects. All that the others know follows from that."""
    board, mind = world.board, world.minds[viewer]
    to_skip = below(mix(world.seed, Stream.GAME), board.num_seats - int(mind.cleared.sum()))
    for seat in range(board.num_seats):
        if not mind.cleared[seat]:
            if to_skip == 0:
                world.thief = seat
            to_skip -= 1
    for seat in range(board.num_seats):
        for other in range(board.num_seats):
            if other == seat or board.deeds[seat, other].searched or board.is_over:
                learn(world, seat, other)
    if not board.is_over:
        ask_next(world)
