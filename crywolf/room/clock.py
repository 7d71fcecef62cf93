"""How long things take in a room, so that time gives no secret away."""

import asyncio
import statistics
from dataclasses import dataclass, field

from crywolf_core.presentation.moderating import SecretTurn

SHORTEST_SECRET_TURN = 0.2  # seconds; far longer than the shipped policies need
LONGEST_PADDING = 120.0
PLAYBACK_A_MOMENT, LONGEST_PLAYBACK = 1.0, 20.0
_MARGIN = 0.1  # for making the hourglass's move before a secret turn ends


@dataclass(frozen=True)
class Timing:
    """In seconds. A room with no `Timing` never waits, and so hides nothing from a clock."""

    #: For a person's decision; 0 sets no limit.
    hourglass: float = 0
    #: The length of a secret turn in which a person might act. It is 0 for a person who plays
    #: alone, and so can be given all the time they like.
    secret_turn: float = 0
    #: Between a move that everyone sees and the next one by a policy.
    pace: float = 0


@dataclass
class Window:
    """The time of one secret turn. It has a fixed `length`, or else policies alone set it."""

    turn: SecretTurn
    start: float
    length: float | None
    #: How long each of the policies' decisions took.
    durations: list[float] = field(default_factory=list)
    #: Whether the one person in the room acted in it, and so has nothing to learn from its length.
    is_known: bool = False

    def deadline(self, movers_left: int) -> float | None:
        """Those who have yet to choose get even shares of the time that is left."""
        if self.length is None:
            return None
        return now() + (self.end() - _MARGIN - now()) / movers_left

    def end(self) -> float:
        if self.length is not None:
            return self.start + self.length
        if self.is_known:
            return self.start
        # As long as the most moves that there might have been would take, however many there were.
        padded = self.turn.most_moves * statistics.fmean(self.durations or [0])
        return self.start + min(max(padded, SHORTEST_SECRET_TURN), LONGEST_PADDING)


def now() -> float:
    return asyncio.get_running_loop().time()


async def sleep_until(time: float) -> None:
    if time > now():
        await asyncio.sleep(time - now())
