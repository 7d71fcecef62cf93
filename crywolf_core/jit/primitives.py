"""The few machine operations that Numba lacks, each with its plain Python meaning beside it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from crywolf_core.jit.compiler import COMPILING, inlined_kernel
from crywolf_core.jit.records import Bytes, Record

Function = TypeVar("Function", bound=Callable[..., Any])
AnyRecord = TypeVar("AnyRecord", bound=Record)

LOW_63_BITS = 2**63 - 1
CACHE_LINE = 64
BLOCK = 32


def compiled_as(definition: Callable[..., Any]) -> Callable[[Function], Function]:
    return lambda plain: cast(Any, intrinsic(definition)) if COMPILING else plain


def address_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of `memory[offset]`, which are the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def repeated(builder: Any, vector: Any, value: Any) -> Any:
    """An LLVM vector of the type `vector`, with `value` in every place."""
    first = builder.insert_element(vector(None), value, ir.IntType(64)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _copy(_typing: Any, destination: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        size = context.get_constant(types.intp, source.size)
        cgutils.raw_memcpy(builder, arguments[0], arguments[1], size, 1)

    return (types.none(destination, source), emit) if destination == source else None


@compiled_as(_copy)
def copy_record(destination: AnyRecord, source: AnyRecord) -> None:
    """Numba's own assignment copies a byte at a time."""
    for name in source.dtype.names or ():
        cast(Any, destination)[name] = cast(Any, source)[name]


def _copy_block(_typing: Any, memory: Any, offset: Any, records: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte, block = ir.IntType(8), ir.VectorType(ir.IntType(8), BLOCK)
        first = context.make_array(records)(context, builder, arguments[2]).data
        source = builder.gep(builder.bitcast(first, byte.as_pointer()), [arguments[3]])
        destination = address_of(context, builder, signature, arguments)
        loaded = builder.load(builder.bitcast(source, block.as_pointer()), align=1)
        builder.store(loaded, builder.bitcast(destination, block.as_pointer()), align=1)

    return types.none(memory, types.intp, records, types.intp), emit


@compiled_as(_copy_block)
def copy_block(memory: Bytes, offset: int, records: Any, start: int) -> None:
    """Copy `BLOCK` bytes from byte `start` of `records`. Those from before its start are junk."""
    block = records.tobytes()[max(start, 0) : max(start + BLOCK, 0)]
    memory[offset : offset + BLOCK] = list(block.rjust(BLOCK, b"\xff"))


def _clear(_typing: Any, record: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, arguments[0], context.get_constant(types.intp, record.size), 0)

    return types.none(record), emit


@compiled_as(_clear)
def clear_record(record: Record) -> None:
    for name in record.dtype.names or ():
        cast(Any, record)[name] = 0


def _multiply(_typing: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.and_(builder.mul(*arguments), context.get_constant(types.int64, LOW_63_BITS))

    return types.int64(types.int64, types.int64), emit


@compiled_as(_multiply)
def wrapping_multiply(left: int, right: int) -> int:
    return int(left) * int(right) & LOW_63_BITS


def _prefetch(_typing: Any, memory: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        start = context.make_array(memory)(context, builder, arguments[0]).data
        address = builder.gep(builder.bitcast(start, cgutils.voidptr_t), [arguments[1]])
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = word(0), word(3), word(1)
        builder.call(hint, [address, for_reading, keep_close, as_data])

    return types.none(memory, types.intp), emit


@compiled_as(_prefetch)
def prefetch(memory: Any, offset: int) -> None:
    """Ask the processor to start loading an array's byte `offset`, if it has one."""


@inlined_kernel
def prefetch_bytes(memory: Any, size: int) -> None:
    """`prefetch` the first `size` bytes."""
    for offset in range(0, size, CACHE_LINE):
        prefetch(memory, offset)
    prefetch(memory, size - 1)


def reader(kind: type[AnyRecord]) -> Callable[[Any, int], AnyRecord]:
    """`kind.over`, for use inside kernels."""
    record_type = numba.from_dtype(kind.dtype)

    def read(_typing: Any, memory: Any, offset: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = address_of(context, builder, signature, arguments)
            return builder.bitcast(address, context.get_value_type(record_type))

        return record_type(memory, types.intp), emit

    return compiled_as(read)(kind.over)
