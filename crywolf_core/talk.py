"""Free speech at a table, and the players who take part in it. The engine knows nothing of it."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

from crywolf_core.jit.records import Floats, Seat
from crywolf_core.view import View

MAX_SPEECH = 300  # characters
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


class Utterance(NamedTuple):
    #: How many public events came before it. The number of moves would be a secret.
    after: int
    speaker: Seat
    text: str
    #: The seats that heard it, unless everyone did, onlookers too.
    audience: tuple[Seat, ...] | None = None

    def reaches(self, seat: Seat | None) -> bool:
        """Whether `seat` heard it; with `None`, an onlooker."""
        return self.audience is None or seat in self.audience


class Talk(list[Utterance]):
    """All that a seat has heard, and whether its next move can carry speech."""

    def __init__(self, heard: Iterable[Utterance] = (), *, may_speak: bool = False) -> None:
        super().__init__(heard)
        self.may_speak = may_speak


@dataclass(frozen=True, eq=False)
class Move:
    """An action, by name or number, and what goes with it."""

    action: str | int
    #: Said just before the action, if the seat may speak then.
    say: str = ""
    #: Texts under headings, such as "reasoning". Only the replay shows them.
    notes: Mapping[str, str] = field(default_factory=dict)
    #: What the player believed, in the shape of `view.beliefs()`. Only the replay shows it.
    beliefs: Floats | None = None


@runtime_checkable
class Player(Protocol):
    """Whatever can hold seats in a room. A policy that has `decide` is seated through it."""

    async def decide(self, view: View, talk: Talk) -> Move:
        """The move of `view.seat`, which has heard `talk`.

        Other rooms share the event loop, so slow work belongs in `asyncio.to_thread`. The call is
        cancelled if its time runs out.
        """


def one_line(text: str) -> str:
    """Text without line breaks, or characters that steer a terminal or reorder what follows."""
    kept = (
        character
        for character in " ".join(text.split())
        if unicodedata.category(character) not in ("Cc", "Cs")
        and unicodedata.bidirectional(character) not in _REORDERING
    )
    return unicodedata.normalize("NFC", "".join(kept)).strip()
