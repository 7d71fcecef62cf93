"""Optional dependencies."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        message = f"this needs {error.name}, which comes with crywolf's `{extra}` extra"
        raise ModuleNotFoundError(f"{message}: pip install '.[{extra}]'", name=error.name) from None
