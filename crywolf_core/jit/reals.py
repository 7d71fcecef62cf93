"""Real numbers compared many at a time, which LLVM does not do of itself in a short loop."""

from typing import Any

from llvmlite import ir
from numba.core import types

from crywolf_core.jit.primitives import compiled_as
from crywolf_core.jit.records import Floats

_LANES = 4
_NUMBER, _REALS = ir.IntType(64), ir.VectorType(ir.DoubleType(), _LANES)


def _compare_with_zero(_typing: Any, numbers: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first, bits = context.make_array(numbers)(context, builder, arguments[0]).data, _NUMBER(0)
        for start in range(0, count.literal_value, _LANES):
            place = builder.bitcast(builder.gep(first, [_NUMBER(start)]), _REALS.as_pointer())
            flags = builder.fcmp_ordered(">", builder.load(place, align=8), _REALS(None))
            found = builder.zext(builder.bitcast(flags, ir.IntType(_LANES)), _NUMBER)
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
