"""A person's game against policies. The terminal and the web table both run on it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crywolf_core import Policy, State, View, load_policy
from crywolf_core.engine.chance import Stream, below, mix
from crywolf_core.inputs.checks import shown, whole_number
from crywolf_core.jit.records import Floats, Seat
from crywolf_core.presentation.showing import guide_of, legal_names
from crywolf_core.replay import Replay

PERSON = "person"  # among a replay's players
_SEAT, _MOVES, _HOURGLASS = range(3)  # what a random number is for
_MOVES_IN_A_HINT = 3


@dataclass(frozen=True)
class Moment:
    """The person's view just after they saw something happen, and the lines that tell it."""

    view: View
    lines: list[str]


@dataclass(frozen=True)
class Hint:
    moves: list[tuple[str, float | None]]  # the likeliest first, if the adviser gives odds
    beliefs: Floats
    are_own_beliefs: bool  # or else the exact posterior


class Sitting:
    """Until the game is over, show the person only `view`, `log` and moments."""

    def __init__(self, state: State, against: str, seat: Seat | None = None) -> None:
        if state.start is None:
            raise ValueError("a person can play only a dealt game or a position")
        game, seed = state.game, state.start[0]
        self.state = state
        self._key = mix(seed, int(Stream.POLICY))
        if seat is None:
            seat = below(mix(self._key, _SEAT), game.num_players)
        self.seat = whole_number("seat", seat, 0, game.num_players - 1)
        self.against = against
        self.opponent = load_policy(against, game, self._key)
        self.opponent.reset(np.zeros(1, np.int64))
        self.beliefs: dict[int, Floats] = {}
        self.log: list[str] = []
        self._events_told = 0
        self._look()

    @property
    def decisions(self) -> int:
        """How many moves the person has made. The count of everyone's would be a secret."""
        return sum(seat == self.seat for seat, _ in self.state.moves)

    def play(self, action: str) -> Moment:
        """Make the person's move."""
        if action not in legal_names(self.view):
            raise ValueError(f"you cannot play {shown(action)} now")
        self.state.apply(action)
        return self._look()

    def hourglass_action(self) -> str:
        """The move that is made for a person whose time has run out."""
        if not self.view.action_mask.any():
            raise ValueError("it is not your turn")
        names = guide_of(self.state.game).when_time_runs_out(self.view)
        return names[below(mix(mix(self._key, _HOURGLASS), self.decisions), len(names))]

    def others_play(self) -> Iterator[Moment]:
        """Play until the person is to act. A move that they do not see makes no moment."""
        while (seat := self.state.current_player) not in (None, self.seat):
            assert seat is not None
            number = len(self.state.moves)
            # Keyed by the move, so that a resumed game goes on as it would have.
            views = self.state.view(seat).as_views(mix(mix(self._key, _MOVES), number))
            action, beliefs = self.opponent.act_batch(views)[0], self.opponent.beliefs(views)
            self.state.apply(int(action))
            if beliefs is not None:
                self.beliefs[number] = beliefs[0].clip(0, 1)
            if (moment := self._look()).lines:
                yield moment

    def replay(self) -> Replay:
        seats = range(self.state.game.num_players)
        players = [PERSON if seat == self.seat else self.against for seat in seats]
        return Replay.of(self.state, players, self.beliefs)

    def _look(self) -> Moment:
        self.view = self.state.view(self.seat)
        events = self.view.events()
        lines = self.state.game.narrate(events[self._events_told :], self.seat)
        lines = [line.replace("_", " ") for line in lines]
        self._events_told = len(events)
        self.log += lines
        return Moment(self.view, lines)


def hint_for(view: View, adviser: Policy) -> Hint:
    """What `adviser` would do with the person's view, and what it makes of the others."""
    if not view.action_mask.any():
        raise ValueError("there is a hint only when you are to act")
    views = view.as_views(0)
    moves: list[tuple[str, float | None]]
    if (known := adviser.probabilities(views)) is not None:
        chances = known[0].tolist()
        best = sorted(view.legal_actions(), key=chances.__getitem__, reverse=True)
        moves = [(view.action_name(action), chances[action]) for action in best[:_MOVES_IN_A_HINT]]
    else:
        moves = [(view.action_name(int(adviser.act_batch(views)[0])), None)]
    own = adviser.beliefs(views)
    return Hint(moves, view.beliefs() if own is None else own[0], own is not None)
