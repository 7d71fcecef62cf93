"""What lets a `Lineup` choose who moves, and play compiled bots, without going through Python."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Bools, Bytes, Floats, Ints, Mask

NO_HANDOVER = -2


class BotKernel(NamedTuple):
    """A memoryless bot, as `decide(observation, mask, key, traits, scratch)`."""

    decide: Callable[[Bytes, Mask, int, Any, Floats], int]
    traits: Any  # an array of one record
    scratch_shape: tuple[int, int]


class BotFamily(NamedTuple):
    """The policies of a lineup that share a kernel. The arrays have an entry for every policy."""

    decide: Callable[[Bytes, Mask, int, Any, Floats], int]
    scratch_shape: tuple[int, int]
    members: Bools
    seeds: Ints
    traits: Any


def gather_bots(kernels: Sequence[BotKernel | None], seeds: Sequence[int]) -> list[BotFamily]:
    families = []
    for decide, model in {bot.decide: bot for bot in kernels if bot}.items():
        own = [bot if bot and bot.decide is decide else None for bot in kernels]
        members = np.array([bot is not None for bot in own])
        # A lone bot's own array, so that a change to its traits takes effect.
        traits = model.traits
        if len(own) > 1:
            traits = np.array([(bot or model).traits[0] for bot in own], traits.dtype)
        families.append(BotFamily(decide, model.scratch_shape, members, np.array(seeds), traits))
    return families


@kernel
def longest_queue(
    rows: Ints, players: Ints, seating: Ints, lengths: Ints, going: Ints, queue: Ints
) -> tuple[int, int]:
    """Count the games that wait for a policy, and find the policy for which most do.

    It writes those games to `going`, each policy's number of them to `lengths`, and the found
    policy's to `queue`.
    """
    count = longest = 0
    for row in rows:
        if players[row] != NOBODY and seating[row, players[row]] >= 0:
            if seating[row, players[row]] >= len(lengths):
                raise ValueError("the seating names a policy that the lineup does not have")
            lengths[seating[row, players[row]]] += 1
            going[count] = row
            count += 1
    for number in range(len(lengths)):
        if lengths[number] > lengths[longest]:
            longest = number
    queued = 0
    for row in going[:count]:
        if seating[row, players[row]] == longest:
            queue[queued] = row
            queued += 1
    return count, longest
