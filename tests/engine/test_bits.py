import numba
import numpy as np
import pytest

from crywolf_core.jit.bits import as_number, filled_places, places_of, write_flags
from crywolf_core.jit.reals import positive_places, sum_by_bit


@numba.njit
def compare_and_spread(record, value):
    places, filled = places_of(record.row, value), filled_places(record.row)
    write_flags(record.row, places | 1 << 62)
    return places, filled


@pytest.mark.parametrize("length", [1, 7, 8, 13, 17, 32, 45, 62])
def test_rows_of_any_length_turn_to_bits_and_back_and_leave_their_neighbours(length):
    rng = np.random.default_rng(length)
    fields = [("before", np.uint8), ("row", np.uint8, (length,)), ("after", np.uint8, (64,))]
    for _ in range(20):
        memory = rng.integers(3, size=65 + length, dtype=np.uint8)
        expected, record = memory.copy(), memory.view(fields).view(np.recarray)[0]
        row = expected[1 : 1 + length]
        places, filled = compare_and_spread(record, 2)
        assert places == sum(1 << place for place in np.flatnonzero(row == 2).tolist())
        assert filled == sum(1 << place for place in np.flatnonzero(row).tolist())
        row[:] = row == 2
        np.testing.assert_array_equal(memory, expected)


@numba.njit
def join_and_sum(record, words, weights, sums):
    sum_by_bit(words, weights, sums, 48)
    return as_number(record.row)


def test_bytes_join_from_the_low_end_and_weights_add_up_by_bit_in_order():
    rng = np.random.default_rng(0)
    words, weights, sums = rng.integers(1 << 50, size=99), rng.random(99), np.full(48, np.nan)
    fields = [("row", np.int8, (5,)), ("after", np.int8, (3,))]
    record = np.arange(1, 9, dtype=np.int8).view(fields).view(np.recarray)[0]
    assert join_and_sum(record, words, weights, sums) == 0x0504030201
    in_order = (weights[:, None] * (words[:, None] >> np.arange(48) & 1)).cumsum(axis=0)[-1]
    np.testing.assert_array_equal(sums, in_order)


@numba.njit
def positive_among_36(numbers):
    return positive_places(numbers, 36)


def test_positive_places_reads_only_its_count():
    numbers = np.random.default_rng(0).choice([-1.0, 0.0, 5e-324, 2.0], size=40)
    numbers[35:] = 1
    assert positive_among_36(numbers) == (numbers[:36] > 0) @ (1 << np.arange(36))
