"""Runs of bytes as the bits of one number, which spares the branches that a loop over them takes.

A `run` is a one-dimensional field of a record, of at most 63 bytes, so its length is a constant.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from crywolf_core.jit.compiler import inlined_kernel
from crywolf_core.jit.primitives import address_of, compiled_as, repeated
from crywolf_core.jit.records import Ints, Mask

WORD = 32
_BYTE, _NUMBER = ir.IntType(8), ir.IntType(64)


def _count_ones(_typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _, given: builder.ctpop(*given)


@compiled_as(_count_ones)
def count_bits(bits: int) -> int:
    """The ones in a number that is not negative."""
    return int(bits).bit_count()


def _count_low_zeros(_typing: Any, bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.and_(builder.cttz(*arguments, cgutils.true_bit), _NUMBER(63))

    return types.int64(types.int64), emit


@compiled_as(_count_low_zeros)
def lowest_bit(bits: int) -> int:
    """The place of the lowest one in a number that has one."""
    return (int(bits) & -int(bits)).bit_length() - 1


def _compared(builder: Any, address: Any, length: int, comparison: str, byte: Any) -> Any:
    run = ir.VectorType(_BYTE, length)
    loaded = builder.load(builder.bitcast(address, run.as_pointer()), align=1)
    flags = builder.icmp_unsigned(comparison, loaded, repeated(builder, run, byte))
    return builder.zext(builder.bitcast(flags, ir.IntType(length)), _NUMBER)


def _compare_run(_typing: Any, run: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = context.make_array(run)(context, builder, arguments[0]).data
        return _compared(builder, start, run.nitems, "==", builder.trunc(arguments[1], _BYTE))

    return types.int64(run, types.int64), emit


@compiled_as(_compare_run)
def places_of(run: Ints, value: int) -> int:
    """A bit for each place of `run` that holds `value`."""
    return sum(1 << place for place, byte in enumerate(run) if byte == value)


@inlined_kernel
def filled_places(run: Ints) -> int:
    """A bit for each place of `run` that is not 0."""
    return places_of(run, 0) ^ (1 << len(run)) - 1


def _spread(_typing: Any, run: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        start = context.make_array(run)(context, builder, arguments[0]).data
        # A cast from the number to a vector of bits is shorter, but aborts LLVM without AVX-512.
        vector, places = ir.VectorType(_BYTE, run.nitems), range(run.nitems)
        eights = builder.bitcast(arguments[1], ir.VectorType(_BYTE, 8))
        sources = ir.VectorType(ir.IntType(32), vector.count)([place // 8 for place in places])
        picked = builder.and_(
            builder.shuffle_vector(eights, eights, sources),
            vector([1 << place % 8 for place in places]),
        )
        flags = builder.zext(builder.icmp_unsigned("!=", picked, vector(None)), vector)
        builder.store(flags, builder.bitcast(start, vector.as_pointer()), align=1)

    return types.none(run, types.int64), emit


@compiled_as(_spread)
def write_flags(run: Ints, bits: int) -> None:
    """Set each place of `run` to its bit."""
    run[:] = [int(bits) >> place & 1 for place in range(len(run))]


def _compare_word(_typing: Any, memory: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = address_of(context, builder, signature, arguments)
        return _compared(builder, address, WORD, "!=", _BYTE(0))

    return types.int64(memory, types.intp), emit


@compiled_as(_compare_word)
def flags_at(mask: Mask, start: int) -> int:
    """A bit for each of a contiguous array's `WORD` bytes from `start` on that is not 0."""
    return sum(1 << place for place in range(WORD) if mask[start + place])


def _join_bytes(_typing: Any, run: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = context.make_array(run)(context, builder, arguments[0]).data
        pointer = builder.bitcast(start, ir.IntType(8 * run.nitems).as_pointer())
        return builder.zext(builder.load(pointer, align=1), _NUMBER)

    return types.int64(run), emit


@compiled_as(_join_bytes)
def as_number(run: Ints) -> int:
    """At most eight bytes, none negative, as one number. The first is the lowest."""
    return int.from_bytes(run.tobytes(), "little")
