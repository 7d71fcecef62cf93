"""The few machine operations that Numba lacks, each with its plain Python meaning beside it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from crywolf_core.compiler import COMPILING
from crywolf_core.records import Bytes, Record

Function = TypeVar("Function", bound=Callable[..., Any])
AnyRecord = TypeVar("AnyRecord", bound=Record)

LOW_63_BITS = 2**63 - 1
CACHE_LINE = 64
FLAGS_A_WORD = 32


def _compiled_as(definition: Callable[..., Any]) -> Callable[[Function], Function]:
    return lambda plain: cast(Any, intrinsic(definition)) if COMPILING else plain


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of `memory[offset]`, which are the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _copy(_typing: Any, destination: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        size = context.get_constant(types.intp, source.size)
        cgutils.raw_memcpy(builder, arguments[0], arguments[1], size, 1)

    return (types.none(destination, source), emit) if destination == source else None


@_compiled_as(_copy)
def copy_record(destination: AnyRecord, source: AnyRecord) -> None:
    """Numba's own assignment copies a byte at a time."""
    for name in source.dtype.names or ():
        cast(Any, destination)[name] = cast(Any, source)[name]


def _copy_run(_typing: Any, memory: Any, offset: Any, records: Any, first: Any, stop: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        destination = _address(context, builder, signature, arguments)
        array = context.make_array(records)(context, builder, arguments[2])
        source, count = (
            builder.gep(array.data, [arguments[3]]),
            builder.sub(arguments[4], arguments[3]),
        )
        cgutils.raw_memcpy(builder, destination, source, count, records.dtype.size)

    return types.none(memory, types.intp, records, types.intp, types.intp), emit


@_compiled_as(_copy_run)
def copy_records(memory: Bytes, offset: int, records: Any, first: int, stop: int) -> None:
    """Copy the bytes of `records[first:stop]`, which are contiguous, to `memory[offset:]`."""
    run = records[first:stop].tobytes()
    memory[offset : offset + len(run)] = list(run)


def _clear(_typing: Any, record: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, arguments[0], context.get_constant(types.intp, record.size), 0)

    return types.none(record), emit


@_compiled_as(_clear)
def clear_record(record: Record) -> None:
    for name in record.dtype.names or ():
        cast(Any, record)[name] = 0


def _multiply(_typing: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.and_(builder.mul(*arguments), context.get_constant(types.int64, LOW_63_BITS))

    return types.int64(types.int64, types.int64), emit


@_compiled_as(_multiply)
def wrapping_multiply(left: int, right: int) -> int:
    return int(left) * int(right) & LOW_63_BITS


def _count_ones(_typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _, given: builder.ctpop(*given)


@_compiled_as(_count_ones)
def count_bits(bits: int) -> int:
    """The ones in a number that is not negative."""
    return int(bits).bit_count()


def _count_low_zeros(_typing: Any, bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.and_(builder.cttz(*arguments, cgutils.true_bit), arguments[0].type(63))

    return types.int64(types.int64), emit


@_compiled_as(_count_low_zeros)
def lowest_bit(bits: int) -> int:
    """The place of the lowest one in a number that has one."""
    return (int(bits) & -int(bits)).bit_length() - 1


def _compare(_typing: Any, memory: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        run = ir.VectorType(ir.IntType(8), FLAGS_A_WORD)
        address = builder.bitcast(
            _address(context, builder, signature, arguments), run.as_pointer()
        )
        flags = builder.icmp_unsigned("!=", builder.load(address, align=1), run(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(FLAGS_A_WORD)), ir.IntType(64))

    return types.int64(memory, types.intp), emit


@_compiled_as(_compare)
def flags_at(memory: Any, offset: int) -> int:
    """A bit for each of the `FLAGS_A_WORD` bytes from `offset` on that is not 0."""
    return sum(1 << place for place in range(FLAGS_A_WORD) if memory[offset + place])


def _prefetch(_typing: Any, memory: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, word = _address(context, builder, signature, arguments), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = word(0), word(3), word(1)
        builder.call(hint, [address, for_reading, keep_close, as_data])

    return types.none(memory, types.intp), emit


@_compiled_as(_prefetch)
def prefetch(memory: Bytes, offset: int) -> None:
    """Ask the processor to start loading `memory[offset]`. It changes nothing."""


def reader(kind: type[AnyRecord]) -> Callable[[Any, int], AnyRecord]:
    """`kind.over`, for use inside kernels."""
    record_type = numba.from_dtype(kind.dtype)

    def read(_typing: Any, memory: Any, offset: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments)
            return builder.bitcast(address, context.get_value_type(record_type))

        return record_type(memory, types.intp), emit

    return _compiled_as(read)(kind.over)
