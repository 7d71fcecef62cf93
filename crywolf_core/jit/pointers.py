"""Calls to a kernel that is chosen while the program runs, by its address.

A loop that names a kernel has to be compiled anew for each one, with all that the loop calls.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types

from crywolf_core.jit.compiler import COMPILING
from crywolf_core.jit.primitives import compiled_as
from crywolf_core.jit.records import Bytes

_PLAIN_KERNELS: dict[int, Callable[..., Any]] = {}


def kernel_address(function: Any, *examples: Any) -> int:
    """Compile a kernel for arguments of the types of `examples`. The address is this process's."""
    if not COMPILING:
        _PLAIN_KERNELS[id(function)] = function
        return id(function)
    kinds = tuple(map(numba.typeof, examples))
    function.compile(kinds)
    compiled = function.overloads[kinds]
    if compiled.signature.return_type not in (types.int64, types.none):
        raise TypeError(f"a kernel that is called by address returns an int or nothing: {function}")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _call(_typing: Any, _address: Any, arguments: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, tuple(arguments)
        shape = convention.get_function_type(types.int64, kinds)
        callee = builder.inttoptr(values[0], shape.as_pointer())
        given = cgutils.unpack_tuple(builder, values[1])
        status, result = convention.call_function(builder, callee, types.int64, kinds, given)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, arguments), emit


@compiled_as(_call)
def call_at(address: int, arguments: tuple[Any, ...]) -> int:
    """Call a kernel, with arguments of just the types for which its address was taken."""
    result: int = _PLAIN_KERNELS[address](*arguments)
    return result


def _bytes_at(_typing: Any, _address: Any, _size: Any) -> Any:
    kind = types.Array(types.uint8, 1, "C")

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        array, one = context.make_array(kind)(context, builder), context.get_constant(types.intp, 1)
        data = builder.inttoptr(values[0], array.data.type)
        sizes = {"shape": [values[1]], "strides": [one], "itemsize": one}
        context.populate_array(array, data=data, meminfo=None, **sizes)
        return array._getvalue()

    return kind(types.int64, types.int64), emit


@compiled_as(_bytes_at)
def bytes_at(address: int, size: int) -> Bytes:
    """The bytes of an array that its owner keeps alive, which spares copying or passing it."""
    memory: Any = (ctypes.c_uint8 * int(size)).from_address(int(address))
    return np.asarray(memory, np.uint8)
