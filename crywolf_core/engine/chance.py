"""Random numbers as hashes of keys, so that no stream depends on what another has drawn."""

import numpy as np

from crywolf_core.jit.bits import WORD, count_bits, flags_at
from crywolf_core.jit.compiler import Code, inlined_kernel, kernel
from crywolf_core.jit.primitives import wrapping_multiply
from crywolf_core.jit.records import Floats, Ints, Mask, Record, field


class Stream(Code):
    """The purposes that the core draws for. A game numbers its own from `GAME` upward."""

    BATCH_ROW = 0
    NEXT_GAME = 1
    POLICY = 2
    RANDOM_ACTION = 3
    SAMPLE = 4
    GAME = 16


class Dice(Record):
    """A stream that remembers how far it has been drawn."""

    key: int = field(kind=np.int64)


@kernel
def _scramble(bits: int) -> int:
    bits = wrapping_multiply(bits ^ (bits >> 30), 0x3F58476D1CE4E5B9)
    bits = wrapping_multiply(bits ^ (bits >> 27), 0x14D049BB133111EB)
    return bits ^ (bits >> 31)


@kernel
def mix(key: int, number: int) -> int:
    """A new key from a key and a number, both at least 0."""
    salt = wrapping_multiply(int(number) ^ 0x2545F4914F6CDD1D, 0x1E3779B97F4A7C15)
    return _scramble(_scramble(int(key) ^ 0x5851F42D4C957F2D) ^ salt)


@kernel
def below(key: int, count: int) -> int:
    """The key as an even draw from `range(count)`."""
    return (int(key) >> 20) * int(count) >> 43


@kernel
def fraction(key: int) -> float:
    """The key as an even draw from [0, 1)."""
    return (int(key) >> 10) / 2.0**53


@kernel
def next_key(dice: Dice) -> int:
    dice.key = mix(dice.key, 0)
    return int(dice.key)


@kernel
def roll(dice: Dice, count: int) -> int:
    return below(next_key(dice), count)


@kernel
def shuffle(dice: Dice, cards: Ints, start: int, stop: int) -> None:
    """Shuffle `cards[start:stop]`."""
    for last in range(stop - 1, start, -1):
        other = start + roll(dice, last - start + 1)
        cards[last], cards[other] = cards[other], cards[last]


@kernel
def draw_kind(dice: Dice, counts: Ints) -> int:
    """The kind of a card drawn evenly from a pile that has `counts` of each kind."""
    total = 0
    for count in counts:
        total += int(count)
    place = roll(dice, total)
    kind = 0
    while place >= counts[kind]:
        place -= int(counts[kind])
        kind += 1
    return kind


@kernel
def weighted_index(key: int, weights: Floats) -> int:
    """An index drawn in proportion to `weights`; never one whose weight is 0."""
    total = 0.0
    for weight in weights:
        total += float(weight)
    left, chosen = fraction(key) * total, 0
    for index in range(len(weights)):
        if weights[index] > 0:
            chosen = index
            left -= float(weights[index])
            if left < 0:
                break
    return chosen


@inlined_kernel
def random_legal_action(key: int, mask: Mask) -> int:
    """An even draw among a contiguous mask's ones; 0 if it has none."""
    if len(mask) < WORD:
        flags = 0
        for action in range(len(mask)):
            flags |= int(mask[action] != 0) << action
        return _nth_bit(flags, below(key, count_bits(flags))) if flags else 0
    count = 0
    for start in range(0, len(mask), WORD):
        count += count_bits(_flags_from(mask, start))
    # No loop stops early, for a branch that cannot be foreseen costs more than the rest of it.
    place, first, skipped, running = below(key, count), 0, 0, 0
    for start in range(0, len(mask) - WORD, WORD):
        running += count_bits(flags_at(mask, start))
        passed = int(running <= place)
        first, skipped = first + WORD * passed, max(skipped, running * passed)
    return first + _nth_bit(_flags_from(mask, first), place - skipped) if count else 0


@inlined_kernel
def _flags_from(mask: Mask, start: int) -> int:
    """`flags_at`, where less than a word may be left."""
    last = min(start, len(mask) - WORD)
    return flags_at(mask, last) >> start - last


@inlined_kernel
def _nth_bit(word: int, count: int) -> int:
    """The place of the one that has `count` ones below it."""
    place, half = 0, WORD // 2
    while half:
        place += half * int(count_bits(word & (1 << place + half) - 1) <= count)
        half //= 2
    return place


@kernel
def mix_each(keys: Ints, number: int, mixed: Ints) -> None:
    for index in range(len(keys)):
        mixed[index] = mix(keys[index], number)


@kernel
def fill_seeds(seed: int, first: int, seeds: Ints) -> None:
    for index in range(len(seeds)):
        number = first + index
        seeds[index] = mix(mix(seed, Stream.BATCH_ROW), number) if number else seed
