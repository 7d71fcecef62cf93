"""Seeds the global generators from which a user's policy may draw."""

import contextlib
import importlib.util
import random
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from typing import Any

import numpy as np


@contextlib.contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Make draws from `random`, `numpy.random` and torch repeatable, and then undo that."""
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)

        def seed_torch(torch: Any) -> None:
            devices = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
            undo.enter_context(torch.random.fork_rng(devices))
            torch.default_generator.manual_seed(seed)
            if devices:
                torch.cuda.manual_seed_all(seed)

        if sys.modules.get("torch"):
            seed_torch(sys.modules["torch"])
        else:
            undo.enter_context(_OnImport("torch", seed_torch))
        yield


class _OnImport(contextlib.AbstractContextManager[None]):
    """Calls `then` if a module is first imported meanwhile, as a policy may do at its first move.

    Importing torch beforehand would cost every other policy seconds in each process.
    """

    def __init__(self, name: str, then: Callable[[Any], None]) -> None:
        self.name, self.then, self.waiting = name, then, True

    def __enter__(self) -> None:
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name != self.name or not self.waiting:
            return None
        self.waiting = False
        spec = importlib.util.find_spec(name)
        self.waiting = True
        if spec:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_tell(module: Any) -> None:
                execute(module)
                if self in sys.meta_path:
                    self.then(module)

            loader.exec_module = execute_and_tell
        return spec
