"""Records: fixed-size structures declared once, for NumPy, Numba and the type checker alike."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import NDArray

Seat = int
Bytes = NDArray[np.uint8]
Mask = NDArray[np.int8]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class Field:
    """One field of a record. Those that appear in observations also have a bound and a meaning."""

    kind: Any
    shape: tuple[int, ...]
    high: int | tuple[int, ...] = 0
    meaning: str = ""


def field(*shape: int, kind: Any = np.int8) -> Any:
    """A number, or an array of numbers or of records."""
    return Field(kind, shape)


def feature(meaning: str, *shape: int, high: int | tuple[int, ...] = 1) -> Any:
    """A field that is, byte for byte, a piece of an observation."""
    return Field(np.int8, shape, high, meaning)


class Record:
    """Subclass this and assign `field`s. An instance is a NumPy record over someone's bytes."""

    fields: ClassVar[dict[str, Field]] = {}
    dtype: ClassVar[np.dtype[Any]]
    size: ClassVar[int]
    alignment: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Field)}
        if shadowed := [name for name in own if hasattr(np.record, name)]:
            raise TypeError(
                f"{cls.__name__}: NumPy records already have attributes named {shadowed}"
            )
        cls.fields = {**cls.fields, **own}
        # Laid out here, since NumPy forgets the alignment of a record inside a record.
        formats, offsets, end = [], [], 0
        for member in cls.fields.values():
            nested = issubclass(member.kind, Record)
            element = member.kind.dtype if nested else np.dtype(member.kind)
            alignment = member.kind.alignment if nested else element.itemsize
            formats.append(np.dtype((element, member.shape)))
            offsets.append(end + -end % alignment)
            end = offsets[-1] + formats[-1].itemsize
            cls.alignment = max(cls.alignment, alignment)
        cls.size = end + -end % cls.alignment
        members: Any = {"names": list(cls.fields), "formats": formats, "offsets": offsets}
        cls.dtype = np.dtype((np.record, np.dtype(members | {"itemsize": cls.size})))

    @classmethod
    def over(cls, memory: Bytes, offset: int = 0) -> Self:
        """The record that lies in `memory`; writing to it writes there."""
        return cast(Self, memory[offset : offset + cls.size].view(cls.dtype)[0])

    @classmethod
    def offset_of(cls, name: str) -> int:
        assert cls.dtype.fields is not None
        return int(cls.dtype.fields[name][1])
