"""Real numbers compared and added many at a time, which LLVM does not do of itself here."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from crywolf_core.jit.primitives import compiled_as, repeated
from crywolf_core.jit.records import Floats, Ints

_COMPARED_AT_ONCE, _ADDED_AT_ONCE = 4, 8
_NUMBER, _REALS = ir.IntType(64), ir.VectorType(ir.DoubleType(), _COMPARED_AT_ONCE)


def _compare_with_zero(_typing: Any, numbers: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first, bits = context.make_array(numbers)(context, builder, arguments[0]).data, _NUMBER(0)
        for start in range(0, count.literal_value, _COMPARED_AT_ONCE):
            place = builder.bitcast(builder.gep(first, [_NUMBER(start)]), _REALS.as_pointer())
            flags = builder.fcmp_ordered(">", builder.load(place, align=8), _REALS(None))
            found = builder.zext(builder.bitcast(flags, ir.IntType(_COMPARED_AT_ONCE)), _NUMBER)
            bits = builder.or_(bits, builder.shl(found, _NUMBER(start)))
        return bits

    fits = numbers.layout == "C" and numbers.dtype == types.float64
    if not fits or not isinstance(count, types.IntegerLiteral):
        return None
    return types.int64(numbers, count), emit


@compiled_as(_compare_with_zero)
def positive_places(numbers: Floats, count: int) -> int:
    """A bit for each of the first `count` that is above 0. It is a constant multiple of 4."""
    return sum(1 << place for place in range(count) if numbers[place] > 0)


def _add_by_bit(_typing: Any, words: Any, weights: Any, sums: Any, bits: Any) -> Any:
    if not isinstance(bits, types.IntegerLiteral):
        return None
    integers, reals = (
        ir.VectorType(_NUMBER, _ADDED_AT_ONCE),
        ir.VectorType(ir.DoubleType(), _ADDED_AT_ONCE),
    )

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        given, weighed, out = (
            context.make_array(kind)(context, builder, argument)
            for kind, argument in zip((words, weights, sums), arguments, strict=False)
        )
        starts = range(0, bits.literal_value, _ADDED_AT_ONCE)
        running = {start: cgutils.alloca_once_value(builder, reals(None)) for start in starts}
        with cgutils.for_range(builder, given.nitems) as loop:
            word = repeated(builder, integers, builder.load(builder.gep(given.data, [loop.index])))
            weight = repeated(builder, reals, builder.load(builder.gep(weighed.data, [loop.index])))
            for start, lanes in running.items():
                own = builder.and_(
                    word, integers([1 << start + lane for lane in range(_ADDED_AT_ONCE)])
                )
                has_bit, before = (
                    builder.icmp_unsigned("!=", own, integers(None)),
                    builder.load(lanes),
                )
                builder.store(builder.select(has_bit, builder.fadd(before, weight), before), lanes)
        for start, lanes in running.items():
            place = builder.bitcast(builder.gep(out.data, [_NUMBER(start)]), reals.as_pointer())
            builder.store(builder.load(lanes), place, align=8)

    return types.none(words, weights, sums, bits), emit


@compiled_as(_add_by_bit)
def sum_by_bit(words: Ints, weights: Floats, sums: Floats, bits: int) -> None:
    """For each of the low `bits`, add up in order the weights of the words that have it.

    `bits` is a constant multiple of 8, and the arrays are contiguous, of 64-bit numbers.
    """
    sums[:] = 0
    for word, weight in zip(words, weights, strict=True):
        sums += weight * (word >> np.arange(bits) & 1)
