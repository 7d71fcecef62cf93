"""The compiled loops over many games, written once and specialised to each game by `Engine`.

Games lie in the rows of `memory`. A loop works on the games `rows`, and its other arrays are
either by game (the batch's buffers) or by place in `rows`, as each says.
"""

from collections.abc import Callable
from typing import Any

from crywolf_core.engine.bots import NO_HANDOVER
from crywolf_core.engine.chance import Stream, mix, random_legal_action
from crywolf_core.engine.events import ACTOR, AMOUNT, AUDIENCE, DETAIL, KIND, TARGET
from crywolf_core.engine.world import IDLE, NOBODY, Board, Mind, World
from crywolf_core.jit.compiler import inlined_kernel, kernel
from crywolf_core.jit.primitives import (
    CACHE_LINE,
    clear_record,
    copy_record,
    prefetch,
    prefetch_bytes,
)
from crywolf_core.jit.records import Bools, Bytes, Floats, Ints, Mask, Seat

# What each game supplies. `Engine` says what they do.
_SUPPLIED: Any = None
world_at: Callable[[Bytes, int], World] = _SUPPLIED
start: Callable[[World], None] = _SUPPLIED
apply: Callable[[World, Seat, int, int], None] = _SUPPLIED
mark_legal: Callable[[Board, Mind, Seat, Mask], None] = _SUPPLIED
encode: Callable[[Board, Mind, Seat, Bytes], None] = _SUPPLIED
write_truth: Callable[[World, Any], None] = _SUPPLIED
write_beliefs: Callable[[Board, Mind, Seat, Floats], None] = _SUPPLIED
write_beliefs_from_notes: Callable[[Board, Mind, Seat, Floats, Bytes], None] = _SUPPLIED
evidence_digest: Callable[[Board, Mind], int] = _SUPPLIED
imagine: Callable[[World, Seat], None] = _SUPPLIED
side_of: Callable[[World, Seat], int] = _SUPPLIED
evidence_bytes: Ints = _SUPPLIED  # for each seat, offsets in the lines that `evidence_digest` reads

REFUSED = -2
PREFETCH_AHEAD = 2  # games
_NOTE_BYTES_AHEAD = 4 * CACHE_LINE  # the processor itself loads ahead in a longer run


@inlined_kernel
def append_events(world: World, logs: Ints, lengths: Ints, row: int) -> None:
    if logs.shape[1] > 0:
        for number in range(world.event_count):
            event, entry = world.events[number], logs[row, lengths[row] + number]
            entry[KIND] = event.kind
            entry[ACTOR] = event.actor
            entry[TARGET] = event.target
            entry[DETAIL] = event.detail
            entry[AMOUNT] = event.amount
            entry[AUDIENCE] = event.audience
        lengths[row] += world.event_count
    world.event_count = 0


@kernel
def first_illegal(masks: Mask, players: Ints, rows: Ints, actions: Ints) -> int:
    """The place in `rows` of the first illegal action in a game that goes on, or -1."""
    for index in range(len(rows)):
        row, action = rows[index], actions[index]
        if players[row] != NOBODY and not (0 <= action < masks.shape[1] and masks[row, action]):
            return index
    return -1


@kernel
def draw_actions(masks: Mask, rows: Ints, key: int, actions: Ints) -> None:
    for index in range(len(rows)):
        actions[index] = random_legal_action(mix(key, rows[index]), masks[rows[index]])


def deal(world: World, blank: World, seed: int) -> None:
    copy_record(world, blank)
    world.seed = seed
    start(world)


def act(world: World, action: int) -> None:
    seat = int(world.current_player)
    mind = world.minds[seat]
    decision = int(mind.decision)
    mind.decision = IDLE
    mind.decisions_made += 1
    world.current_player = NOBODY
    apply(world, seat, decision, action)


def look(world: World, seat: Seat, observation: Bytes, mask: Mask) -> None:
    mask[:] = 0
    if seat == NOBODY:
        observation[:] = 0
        return
    encode(world.board, world.minds[seat], seat, observation)
    if world.minds[seat].decision != IDLE:
        mark_legal(world.board, world.minds[seat], seat, mask)


def reset_games(
    memory: Bytes, logs: Ints, lengths: Ints, rows: Ints, blank: Bytes, seeds: Ints
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        world = world_at(memory[row], 0)
        deal(world, world_at(blank, 0), seeds[index])
        lengths[row] = 0
        append_events(world, logs, lengths, row)


def step_game(
    memory: Bytes, logs: Ints, lengths: Ints, action: int, observation: Bytes, mask: Mask
) -> int:
    """Step a lone game and observe its next player, whom it returns."""
    world = world_at(memory[0], 0)
    if not mask[action]:
        return REFUSED
    act(world, action)
    append_events(world, logs, lengths, 0)
    look(world, world.current_player, observation, mask)
    return int(world.current_player)


def step_games(
    memory: Bytes,
    logs: Ints,
    lengths: Ints,
    rows: Ints,
    actions: Ints,
    rewards: Floats,
    terminated: Bools,
    truncated: Bools,
    blank: Bytes,
    autoreset: bool,
    hot_bytes: Ints,
    players: Ints,
    observations: Bytes,
    masks: Mask,
) -> None:
    """Step and observe. The last three arrays are by game."""
    for index in range(len(rows)):
        if index + PREFETCH_AHEAD < len(rows):
            coming = rows[index + PREFETCH_AHEAD]
            _prefetch_game(memory[coming], hot_bytes[max(players[coming], 0)])
        row = rows[index]
        prefetch_bytes(observations[row], observations.shape[1])
        prefetch_bytes(masks[row], masks.shape[1])
        world = world_at(memory[row], 0)
        returns = world.tally.returns
        for player in range(rewards.shape[1]):
            rewards[index, player] = returns[player]
        if world.current_player != NOBODY:
            act(world, actions[index])
            append_events(world, logs, lengths, row)
        for player in range(rewards.shape[1]):
            rewards[index, player] = (
                float(rewards.dtype.type(returns[player])) - rewards[index, player]
            )
        truncated[index] = world.board.truncated == 1
        terminated[index] = world.board.is_over == 1 and world.board.truncated == 0
        if autoreset and world.board.is_over:
            deal(world, world_at(blank, 0), mix(world.seed, Stream.NEXT_GAME))
            lengths[row] = 0
            append_events(world, logs, lengths, row)
        players[row] = world.current_player
        look(world, world.current_player, observations[row], masks[row])


@inlined_kernel
def _prefetch_game(memory: Bytes, offsets: Ints) -> None:
    """Start loading what a step will touch: in a large batch no game is still in the cache."""
    for offset in offsets:
        prefetch(memory, offset)


def observe_games(memory: Bytes, rows: Ints, seats: Ints, observations: Bytes, masks: Mask) -> None:
    for index in range(len(rows)):
        look(world_at(memory[rows[index]], 0), seats[index], observations[index], masks[index])


def decision_keys(memory: Bytes, rows: Ints, seats: Ints, keys: Ints) -> None:
    for index in range(len(rows)):
        keys[index] = decision_key(world_at(memory[rows[index]], 0), seats[index])


@kernel
def decision_key(world: World, seat: Seat) -> int:
    return mix(mix(mix(world.seed, Stream.POLICY), seat), world.minds[seat].decisions_made)


@kernel
def starting_side(world: World, seat: Seat) -> int:
    return int(world.starting_sides[seat])


def hand_over_seat(world: World, seating: Ints, takers: Ints, row: int) -> None:
    """If the seat that is to act has changed sides, give it to whoever takes such seats."""
    seat = world.current_player
    if takers.shape[1] and seat != NOBODY:
        side = side_of(world, seat)
        if takers[row, side] != NO_HANDOVER and side != world.starting_sides[seat]:
            seating[row, seat] = takers[row, side]


def hand_over(memory: Bytes, rows: Ints, seating: Ints, takers: Ints) -> None:
    for row in rows:
        hand_over_seat(world_at(memory[row], 0), seating, takers, row)


def truths(memory: Bytes, rows: Ints, out: Ints) -> None:
    for index in range(len(rows)):
        write_truth(world_at(memory[rows[index]], 0), out[index])


def ignore_notes(board: Board, mind: Mind, seat: Seat, beliefs: Floats, _notes: Bytes) -> None:
    write_beliefs(board, mind, seat, beliefs)


def update_beliefs(
    memory: Bytes, rows: Ints, seats: Ints, digests: Ints, notes: Bytes, cache: Floats
) -> None:
    """Bring `cache[game, seat]` up to date, unless the seat has learned nothing since."""
    for index in range(len(rows)):
        if index + PREFETCH_AHEAD < len(rows):
            row, seat = rows[index + PREFETCH_AHEAD], max(seats[index + PREFETCH_AHEAD], 0)
            _prefetch_game(memory[row], evidence_bytes[seat])
            prefetch_bytes(notes[row, seat], min(notes.shape[2], _NOTE_BYTES_AHEAD))
            prefetch_bytes(cache[row, seat], cache.strides[1])
        row, seat = rows[index], seats[index]
        if seat != NOBODY:
            world = world_at(memory[row], 0)
            board, mind = world.board, world.minds[seat]
            digest = evidence_digest(board, mind)
            if digest != digests[row, seat]:
                write_beliefs_from_notes(board, mind, seat, cache[row, seat], notes[row, seat])
                digests[row, seat] = digest


def redact(memory: Bytes, row: int, seat: Seat, out: Bytes) -> None:
    """Copy into `out` what `seat` knows of a game, and nothing else."""
    world, known = world_at(memory[row], 0), world_at(out, 0)
    clear_record(known)
    copy_record(known.board, world.board)
    copy_record(known.tally, world.tally)
    copy_record(known.minds[seat], world.minds[seat])
    known.current_player = NOBODY


def sample_games(known: Bytes, seat: Seat, seeds: Ints, memory: Bytes) -> None:
    """Fill each game of `memory` with a world that the redacted record `known` could be."""
    for row in range(len(seeds)):
        world = world_at(memory[row], 0)
        copy_record(world, world_at(known, 0))
        world.seed = mix(seeds[row], Stream.SAMPLE)
        imagine(world, seat)
        world.event_count = 0
