"""The render modes of the envs. They show what an onlooker sees, and no secrets."""

import warnings
from typing import Any

from crywolf_core.inputs.checks import one_of
from crywolf_core.jit.records import Bytes
from crywolf_core.presentation.showing import guide_of, public_scene
from crywolf_core.state import State

RENDER_MODES = ("ansi", "human", "rgb_array")
_EVENTS_IN_A_FRAME = 24


class Renderer:
    """`ansi` returns the game so far in words; `human` prints what is new; `rgb_array` draws."""

    def __init__(self, mode: str | None) -> None:
        self.mode = None if mode is None else one_of("render_mode", mode, RENDER_MODES)
        self._printed = 0

    def restart(self) -> None:
        self._printed = 0

    def render(self, state: State) -> Any:
        if self.mode is None:
            warnings.warn("render() draws nothing unless the env has a render_mode", stacklevel=3)
            return None
        if self.mode == "ansi":
            return state.text(secrets=False)
        if self.mode == "rgb_array":
            return _frame(state)
        events = state.events(secrets=False)
        for line in state.game.narrate(events[self._printed :], None):
            print(line)
        self._printed = len(events)
        return None


def _frame(state: State) -> Bytes:
    from crywolf_core.presentation.drawing import (
        draw,  # so that importing a game does not load Pillow
    )

    news = state.game.narrate(state.events(secrets=False)[-_EVENTS_IN_A_FRAME:], None)
    return draw(public_scene(state.view(0)), guide_of(state.game).ICONS, news)
