"""What the scripted bots share: traits, which are numbers that keywords set and kernels read."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from crywolf_core.engine.chance import fraction, mix
from crywolf_core.game import Game
from crywolf_core.inputs.checks import list_of, shown, suggestion
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Field, Record
from crywolf_core.policy import Policy

Setting = float | tuple[float, ...]


@dataclass(frozen=True)
class Trait(Field):
    default: Setting = 0.0
    bounds: tuple[float, float] = (0.0, 1.0)


def trait(default: Setting, meaning: str, low: float = 0.0, high: float = 1.0) -> Any:
    """A field of a bot's traits. A tuple has one number for each of the game's sides."""
    return Trait(np.float64, np.shape(default), 0, meaning, default, (low, high))


class ScriptedBot(Policy):
    """A compiled bot of one game. Each field of `traits_type` is a keyword of its constructor."""

    needs_events = False
    game_name: ClassVar[str]
    traits_type: ClassVar[type[Record]]
    #: Where this bot departs from the traits' defaults.
    style: ClassVar[Mapping[str, Setting]] = {}

    def __init__(self, game: Game, seed: int | None = 0, **traits: Setting) -> None:
        super().__init__(game, seed)
        if game.name != self.game_name:
            raise ValueError(f"this bot plays {self.game_name}, not {game.name}")
        fields = {n: f for n, f in self.traits_type.fields.items() if isinstance(f, Trait)}
        settings = {**self.style, **traits}
        for name in settings:
            if name not in fields:
                raise TypeError(f"no trait is named {name!r}; {suggestion(name, fields)}")
        #: An array of one record, which pickles and copies as a bare record does not.
        self.traits: Any = np.zeros(1, self.traits_type.dtype)
        for name, field in fields.items():
            self.traits[name] = _checked(name, settings.get(name, field.default), field)

    @classmethod
    def style_with(cls, **traits: Setting) -> Mapping[str, Setting]:
        """This bot's style with some changes, for a subclass."""
        return {**cls.style, **traits}

    def _plays_as(self, bot: type["ScriptedBot"], *methods: str) -> bool:
        """Whether it differs from `bot` in traits alone, as far as choosing goes."""
        return all(
            getattr(getattr(self, name), "__func__", None) is getattr(bot, name)
            for name in ("act_batch", "random_keys", *methods)
        )


def _checked(name: str, setting: object, field: Trait) -> list[float]:
    by_side = field.shape and isinstance(setting, list | tuple)
    numbers: list[Any] = list_of(name, setting, field.shape[0]) if by_side else [setting]
    low, high = field.bounds
    for number in numbers:
        if not isinstance(number, Real):
            raise TypeError(f"{name} must be a number, not {shown(number)}")
        if not low <= number <= high:  # type: ignore[operator]
            raise ValueError(f"{name} must be from {low:g} to {high:g}, not {shown(number)}")
    return [float(number) for number in numbers]


@kernel
def luck(key: int, purpose: int) -> float:
    """An even draw from [0, 1), a different one for each purpose of one decision."""
    return fraction(mix(key, purpose))
