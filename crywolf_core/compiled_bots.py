"""Bots that are kernels, and the loop in which any mix of them plays without Python."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from crywolf_core.engine.chance import mix
from crywolf_core.engine.loops import (
    act,
    append_events,
    decision_key,
    hand_over_seat,
    look,
    world_at,
)
from crywolf_core.engine.store import FIRST_ROW, LOG_HEADROOM, Store
from crywolf_core.engine.world import NOBODY, seat_after
from crywolf_core.jit.compiler import inlined_kernel, kernel
from crywolf_core.jit.pointers import call_at, kernel_address
from crywolf_core.jit.records import Bytes, Floats, Ints, Mask, Seat
from crywolf_core.jit.threads import in_threads

#: What a bot returns to be asked again with its beliefs.
NEEDS_BELIEFS = -(2**40)
#: The most moves of one game that one run of the loop can note down.
MOST_NOTED = 512
# The columns of the list of policies. The address of one that is no kernel is 0.
_ADDRESS, _SEED = range(2)
_NO_BELIEFS: tuple[Ints, Bytes, Floats] = (
    np.zeros((0, 0), np.int64),
    np.zeros((0, 0, 0), np.uint8),
    np.zeros((0, 0, 0, 0)),
)
_NO_NOTES = np.zeros((0, 0), np.int64)


class BotKernel(NamedTuple):
    """A memoryless bot, as `decide(observation, mask, key, traits, beliefs, scratch)`.

    `traits` are the bytes of its record, and `scratch` is `[sheet, seat, column]`. `beliefs` is
    empty at first. If the bot `reads_beliefs` and returns `NEEDS_BELIEFS`, it is asked again with
    the seat's posterior, the observer first.
    """

    decide: Callable[[Bytes, Mask, int, Bytes, Floats, Floats], int]
    traits: Bytes
    scratch_sheets: int = 0
    scratch_columns: int = 0
    reads_beliefs: bool = False

    def choose(
        self, observations: Bytes, masks: Mask, keys: Ints, seats: int, beliefs: Floats | None
    ) -> Ints:
        """Its action for each observation. It trusts its arguments."""
        actions = np.empty(len(keys), np.int64)
        believed = np.empty((len(keys), 0, 0)) if beliefs is None else beliefs
        scratch = np.empty((self.scratch_sheets, seats, self.scratch_columns))
        address = _address_of(self.decide)
        _decide_each(address, observations, masks, keys, self.traits, believed, scratch, actions)
        return actions


def chooses_as(policy: object, bot: type) -> bool:
    """Whether a policy still has the methods by which its base class `bot` chooses."""
    return all(
        getattr(getattr(policy, name), "__func__", None) is getattr(bot, name)
        for name in ("act_batch", "random_keys")
    )


class CompiledBots:
    """The policies of a lineup, of which those that are not `None` play in compiled code."""

    def __init__(
        self, store: Store, kernels: Sequence[BotKernel | None], seeds: Sequence[int]
    ) -> None:
        self._store, game = store, store.game
        self._loop = game.engine.loop(_play_bots)
        self._bots = {number: bot for number, bot in enumerate(kernels) if bot}
        bots = self._bots.values()
        self._policies = np.zeros((len(kernels), 2), np.int64)
        for number, bot in self._bots.items():
            self._policies[number] = _address_of(bot.decide), seeds[number]
        widest = max(len(bot.traits) for bot in bots)
        self._traits = np.zeros((len(kernels), widest + -widest % 8), np.uint8)
        self._scratch_shape = (
            max(bot.scratch_sheets for bot in bots),
            game.num_seats,
            max(bot.scratch_columns for bot in bots),
        )
        self._beliefs_shape = game.num_seats, len(game.belief_names)
        self._update_beliefs, self._belief_cache = 0, _NO_BELIEFS
        if any(bot.reads_beliefs for bot in bots):
            self._belief_cache = store.belief_cache()
            examples = store.memory, FIRST_ROW, FIRST_ROW, *self._belief_cache
            self._update_beliefs = kernel_address(game.engine.update_beliefs, *examples)

    def play(
        self,
        rows: Ints,
        seating: Ints,
        takers: Ints,
        buffers: tuple[Ints, Bytes, Mask],
        threads: int,
        noting: bool,
    ) -> tuple[Ints, Ints, bool]:
        """Make the bots' moves in the games `rows`. It trusts its arguments.

        Returns how many it made in each, with `noting` their actions, and whether any of the games
        now waits for a policy.
        """
        store = self._store
        for number, bot in self._bots.items():  # so that a change to a trait takes effect
            self._traits[number, : len(bot.traits)] = bot.traits
        counts = np.empty(len(rows), np.int64)
        notes = np.empty((len(rows), MOST_NOTED), np.int64) if noting else _NO_NOTES
        waiting = []

        def work(share: slice) -> None:
            found = self._loop(
                store.memory,
                store.logs,
                store.lengths,
                rows[share],
                seating,
                takers,
                self._policies,
                self._traits,
                np.empty(self._scratch_shape),
                np.empty(self._beliefs_shape),
                self._update_beliefs,
                self._belief_cache,
                counts[share],
                notes[share],
                *buffers,
            )
            waiting.append(found)

        in_threads(work, len(rows), threads)
        return counts, notes, any(waiting)


@functools.cache
def _address_of(decide: Callable[..., int]) -> int:
    some_bytes, mask = np.zeros(0, np.uint8), np.zeros(0, np.int8)
    beliefs, scratch = np.zeros((0, 0)), np.zeros((0, 0, 0))
    return kernel_address(decide, some_bytes, mask, 0, some_bytes, beliefs, scratch)


@kernel
def _decide_each(
    address: int,
    observations: Bytes,
    masks: Mask,
    keys: Ints,
    traits: Bytes,
    beliefs: Floats,
    scratch: Floats,
    actions: Ints,
) -> None:
    for index in range(len(keys)):
        seen = observations[index], masks[index], keys[index]
        actions[index] = call_at(address, (*seen, traits, beliefs[index], scratch))


def _play_bots(
    memory: Bytes,
    logs: Ints,
    lengths: Ints,
    rows: Ints,
    seating: Ints,
    takers: Ints,
    policies: Ints,
    traits: Bytes,
    scratch: Floats,
    beliefs: Floats,
    update_beliefs: int,
    belief_cache: Any,
    counts: Ints,
    notes: Ints,
    players: Ints,
    observations: Bytes,
    masks: Mask,
) -> bool:
    """Play each game for as long as a bot is to act, while the game is in the processor's cache.

    Whatever is unusual is left to Python: an illegal choice, a full log and a wrong seating.
    """
    waiting = False
    for index in range(len(rows)):
        row, counts[index] = rows[index], 0
        world, observation, mask = world_at(memory[row], 0), observations[row], masks[row]
        while players[row] != NOBODY:
            hand_over_seat(world, seating, takers, row)
            seat = players[row]
            holder = seating[row, seat]
            if holder < 0:
                break
            is_full = 0 < logs.shape[1] < lengths[row] + LOG_HEADROOM or counts[index] == MOST_NOTED
            if holder >= len(policies) or not policies[holder, _ADDRESS] or is_full:
                waiting = True
                break
            key = mix(decision_key(world, seat), policies[holder, _SEED])
            decide, given = policies[holder, _ADDRESS], (observation, mask, key, traits[holder])
            action = call_at(decide, (*given, beliefs[:0], scratch))
            if action == NEEDS_BELIEFS and update_beliefs:
                viewer = memory, rows[index : index + 1], players[row : row + 1]
                call_at(update_beliefs, (*viewer, *belief_cache))
                _put_observer_first(belief_cache[-1][row, seat], seat, beliefs)
                action = call_at(decide, (*given, beliefs, scratch))
            if not (0 <= action < len(mask) and mask[action]):
                waiting = True
                break
            act(world, action)
            append_events(world, logs, lengths, row)
            if len(notes):
                notes[index, counts[index]] = action
            players[row], counts[index] = world.current_player, counts[index] + 1
            look(world, world.current_player, observation, mask)
    return waiting


@inlined_kernel
def _put_observer_first(by_seat: Floats, observer: Seat, turned: Floats) -> None:
    for places in range(len(turned)):
        for column in range(turned.shape[1]):
            turned[places, column] = by_seat[seat_after(observer, places, len(turned)), column]
