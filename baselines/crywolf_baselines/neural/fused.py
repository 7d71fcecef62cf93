"""The network's steps between its matrix products, which NumPy is slow at along short axes."""

import math

import numpy as np

from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Floats

_NOTHING = np.zeros((0, 0, 0), np.float32)


def finish(products: Floats, bias: Floats, plus: Floats | None, relu: bool) -> None:
    """Add a bias to `[games, seats, width]` in place, then `plus`, and then take the ReLU.

    `plus` may have one seat, which stands for all, and further columns, which are not read.
    """
    _finish(products, bias, _NOTHING if plus is None else plus, 0.0 if relu else -math.inf)


def seat_mean(seats: Floats) -> Floats:
    """`seats.mean(1)`."""
    means = np.zeros((seats.shape[0], seats.shape[2]), seats.dtype)
    _write_means(seats, means)
    return means


def pool_others(beliefs: Floats) -> Floats:
    """Of each belief about the seats but the first: twice its largest, and then its sum."""
    pooled = np.zeros((beliefs.shape[0], 2 * beliefs.shape[2]), beliefs.dtype)
    _write_pools(beliefs, pooled)
    return pooled


def softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    chances = logits.copy()
    rows = chances.reshape(-1, chances.shape[-1])
    _lower_by_largest(rows)
    np.exp(rows, out=rows)
    _divide_by_sum(rows)
    return chances


@kernel
def _finish(products: Floats, bias: Floats, plus: Floats, least: float) -> None:
    games, seats, width = products.shape
    fits = len(plus) == games and plus.shape[1] in (1, seats) and plus.shape[2] >= width
    if len(bias) != width or (len(plus) and not fits):
        raise ValueError("the weights do not fit the network's architecture")
    floor = np.float32(least)
    for game in range(games):
        for seat in range(seats):
            row = products[game, seat]
            if len(plus):
                added = plus[game, min(seat, plus.shape[1] - 1)]
                for place in range(width):
                    value = row[place] + bias[place] + added[place]
                    row[place] = floor if value < floor else value
            else:
                for place in range(width):
                    value = row[place] + bias[place]
                    row[place] = floor if value < floor else value


@kernel
def _write_means(seats: Floats, means: Floats) -> None:
    games, count, width = seats.shape
    for game in range(games):
        mean = means[game]
        for seat in range(count):
            row = seats[game, seat]
            for place in range(width):
                mean[place] += row[place]
        for place in range(width):
            mean[place] /= np.float32(count)


@kernel
def _write_pools(beliefs: Floats, pooled: Floats) -> None:
    games, seats, facts = beliefs.shape
    for game in range(games):
        for fact in range(facts):
            largest = total = np.float32(0)
            for seat in range(1, seats):
                largest = max(largest, beliefs[game, seat, fact])
                total += beliefs[game, seat, fact]
            pooled[game, fact], pooled[game, facts + fact] = 2 * largest, total


@kernel
def _lower_by_largest(rows: Floats) -> None:
    for index in range(len(rows)):
        largest = rows[index, 0]
        for place in range(rows.shape[1]):
            largest = max(largest, rows[index, place])
        for place in range(rows.shape[1]):
            rows[index, place] -= largest


@kernel
def _divide_by_sum(rows: Floats) -> None:
    for index in range(len(rows)):
        total = np.float32(0)
        for place in range(rows.shape[1]):
            total += rows[index, place]
        for place in range(rows.shape[1]):
            rows[index, place] /= total
