"""What keeps Python code from changing the sizes and arrays that compiled code trusts."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value")
Method = TypeVar("Method", bound=Callable[..., Any])
Array = TypeVar("Array", bound=NDArray[Any])


class Fixed(Generic[Value]):
    """An attribute that is set once. `advice` says what to do instead of changing it."""

    def __init__(self, advice: str) -> None:
        self._advice = advice

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: Value) -> None:
        if instance.__dict__.setdefault(self._name, value) is not value:
            self.__delete__(instance)

    def __delete__(self, instance: object) -> None:
        kind = type(instance).__name__
        raise AttributeError(f"the {self._name} of a {kind} cannot be changed; {self._advice}")

    if TYPE_CHECKING:  # without it, Python reads the instance's own dictionary, which is quick

        def __get__(self, instance: object, owner: type) -> Value: ...


def read_only(array: Array) -> Array:
    """A view of an array that cannot be written to, even by setting its flags."""
    return cast(Array, np.asarray(array.data.toreadonly()))


def locked(method: Method) -> Method:
    """Make a method hold the lock of `self._store`. It must not call a user's code."""

    @functools.wraps(method)
    def holding(self: Any, *arguments: Any, **keywords: Any) -> Any:
        with self._store.lock:
            return method(self, *arguments, **keywords)

    return cast(Method, holding)
