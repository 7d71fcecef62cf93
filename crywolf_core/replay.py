"""A game as a small JSON file: how it began, what was played and what happened."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from crywolf_core.engine.events import Event, as_events, as_log, seen_by
from crywolf_core.engine.world import EVERYONE, NOBODY
from crywolf_core.game import Game
from crywolf_core.inputs.checks import known_keys, list_of, one_of, shown, whole_number
from crywolf_core.inputs.files import read_document, typed, write_atomically
from crywolf_core.jit.records import Floats, Seat
from crywolf_core.registry import make_game
from crywolf_core.state import State

FORMAT = "crywolf-replay"
VERSION = 1
_REQUIRED = ("format", "version", "game", "env_version", "options", "seed", "moves", "events")
_OPTIONAL = ("position", "players", "beliefs")
_BELIEF_DIGITS = 3


@dataclass(frozen=True, eq=False)
class Replay:
    """A game, finished or not. `text` needs only its events; `states` plays its moves again."""

    game: Game
    seed: int
    position: Mapping[str, Any] | None
    moves: Sequence[tuple[Seat, str]]
    events: Sequence[Event]
    #: The name of who played each seat, if known.
    players: Sequence[str] | None = None
    #: By a move's number, what its player believed just before it.
    beliefs: Mapping[int, Floats] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        state: State,
        players: Sequence[str] | None = None,
        beliefs: Mapping[int, Floats] | None = None,
    ) -> Self:
        """The replay of a state, such as an env's `game_state`."""
        if not isinstance(state, State):
            raise TypeError(f"a replay is made of a State, not of {shown(state)}")
        if state.start is None:
            raise ValueError("this state was sampled or taken from a batch, so it has no replay")
        game = state.game
        moves = [(seat, game.actions.name(action, seat)) for seat, action in state.moves]
        held = _beliefs(game, list((beliefs or {}).items()), len(moves))
        return cls(game, *state.start, moves, state.events(), _players(game, players), held)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        document = read_document(path)
        try:
            return cls.from_document(document)
        except (ValueError, TypeError) as error:
            raise ValueError(f"{path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.to_json())

    @classmethod
    def from_document(cls, document: object) -> Self:
        """The replay in a file's parsed data."""
        given = _current_format(document)
        options = given["options"]
        if not isinstance(options, dict):
            raise TypeError(f"options must be a mapping, not {shown(options)}")
        names = [str(name).strip().lower() for name in options]
        game = make_game(given["game"], **typed(known_keys("options", options, names)))
        if whole_number("env_version", typed(given["env_version"]), 0) > game.version:
            raise ValueError(f"it is of a newer {game.name} than v{game.version}; upgrade crywolf")
        moves = [_move(game, *each) for each in _numbered("moves", given["moves"])]
        return cls(
            game,
            whole_number("seed", _exact(given["seed"]), 0),
            typed(given.get("position")),
            moves,
            [_event(game, *each) for each in _numbered("events", given["events"])],
            _players(game, given.get("players")),
            _beliefs(game, typed(given.get("beliefs", [])), len(moves)),
        )

    def to_json(self) -> str:
        """The file's text, with a line for each move and event."""
        head = {
            "format": FORMAT,
            "version": VERSION,
            "game": self.game.name,
            "env_version": self.game.version,
            "options": self.game.options.as_dict(),
            "seed": str(self.seed),  # as a number, JavaScript and jq would round it
            "position": self.position,
            "players": self.players,
        }
        lists: dict[str, Sequence[Any]] = {
            "moves": self.moves,
            "events": [_event_row(self.game, event) for event in self.events],
            "beliefs": [(move, rows.round(_BELIEF_DIGITS)) for move, rows in self.beliefs.items()],
        }
        entries = [f' "{key}": {_json(value)}' for key, value in head.items()]
        for key, rows in lists.items():
            entries.append(f' "{key}": [' + ",".join(f"\n  {_json(row)}" for row in rows) + "\n ]")
        return "{\n" + ",\n".join(entries) + "\n}\n"

    def text(self, seat: Seat | None = None, secrets: bool = True) -> str:
        """The game in words: as `seat` saw it, or else with all cards open or as an onlooker."""
        log = as_log(self.events)
        if seat is not None:
            log = seen_by(log, whole_number("seat", seat, 0, self.game.num_players - 1))
        elif not secrets:
            log = seen_by(log, None)
        try:
            return "\n".join(self.game.narrate(as_events(log), seat))
        except (ValueError, LookupError) as error:
            raise ValueError(f"the replay has an event that cannot happen ({error})") from None

    def states(self) -> Iterator[State]:
        """The state before each move and after the last. It is one object, which moves on."""
        state = self.game.new_state(self.seed, self.position)
        for number, (seat, action) in enumerate(self.moves):
            yield state
            if state.current_player != seat:
                raise _diverged(f"move {number} is not seat {seat}'s to make")
            if self.game.actions.number(action, seat) not in state.legal_actions():
                raise _diverged(f"move {number}, {action!r}, is illegal")
            state.apply(action)
        if state.events() != list(self.events):
            raise _diverged("its moves lead to other events")
        yield state

    def to_state(self) -> State:
        """The game after its last move, ready to go on."""
        *_, state = self.states()
        return state


def _diverged(reason: str) -> ValueError:
    return ValueError(
        f"the replay does not play out as recorded: {reason}. It was edited or made by another "
        "version, and can only be read as text"
    )


def _json(value: Any) -> str:
    return json.dumps(
        value, default=lambda it: dict(it) if isinstance(it, Mapping) else it.tolist()
    )


def _current_format(document: object) -> dict[str, Any]:
    """The keys of a replay, once it is known to be one that this version reads."""
    head = document if isinstance(document, dict) else {}
    head = {str(key).strip().lower(): value for key, value in head.items()}
    if not isinstance(head.get("format"), str) or head["format"].strip().lower() != FORMAT:
        raise ValueError(f'this is no replay: it lacks "format": "{FORMAT}"')
    if (version := whole_number("version", typed(head.get("version")), 1)) > VERSION:
        raise ValueError(f"replay format {shown(version)} is newer than {VERSION}; upgrade crywolf")
    given = known_keys("replay", document, _REQUIRED + _OPTIONAL)
    if missing := [key for key in _REQUIRED if key not in given]:
        raise ValueError(f"the replay has no {missing[0]!r}")
    return given


def _exact(seed: Any) -> Any:
    number = typed(seed)
    spelled_whole = isinstance(seed, int) or (isinstance(seed, str) and not set(seed) & set(".eE"))
    if isinstance(number, int) and number > 2**53 and not spelled_whole:
        raise ValueError(f"seed {shown(seed)} has been rounded; give all its digits, in quotes")
    return number


def _numbered(key: str, rows: object) -> Iterator[tuple[str, object]]:
    return ((f"{key}[{number}]", row) for number, row in enumerate(list_of(key, rows)))


def _move(game: Game, what: str, row: object) -> tuple[Seat, str]:
    seat, name = list_of(what, row, 2)
    seat = whole_number(f"the seat of {what}", typed(seat), 0, game.num_players - 1)
    if not isinstance(name, str):
        raise TypeError(f"{what} must name its action, not {shown(name)}")
    try:
        return seat, game.actions.name(game.actions.number(name, seat), seat)
    except ValueError as error:
        raise ValueError(f"{what}: {error}") from None


def _event_row(game: Game, event: Event) -> list[Any]:
    """Kind, actor, target, detail and amount; then, unless it was public, who saw it."""
    actor, target = (None if seat == NOBODY else seat for seat in (event.actor, event.target))
    row = [game.event_kinds(event.kind).label, actor, target, event.detail, event.amount]
    if event.audience == EVERYONE:
        return row
    return [*row, [seat for seat in range(game.num_players) if event.audience >> seat & 1]]


def _event(game: Game, what: str, row: object) -> Event:
    values = typed(list_of(what, row))
    kind, actor, target, detail, amount, *audience = list_of(what, values, 5 + (len(values) > 5))
    kinds = [known.label for known in game.event_kinds]
    last_seat, (most_detail, most_amount) = game.num_seats - 1, game.event_bounds

    def seat(value: object) -> Seat:
        return whole_number(f"a seat in {what}", value, 0, last_seat)

    return Event(
        int(game.event_kinds[one_of(what, kind, kinds).upper()]),
        NOBODY if actor is None else seat(actor),
        NOBODY if target is None else seat(target),
        whole_number(f"the detail of {what}", detail, 0, most_detail),
        whole_number(f"the amount of {what}", amount, 0, most_amount),
        sum({1 << seat(each) for each in list_of(what, audience[0])}) if audience else EVERYONE,
    )


def _players(game: Game, names: object) -> list[str] | None:
    if names is None:
        return None
    checked = list_of("players", names, game.num_players)
    if not all(isinstance(name, str) for name in checked):
        raise TypeError(f"players must be names, not {shown(names)}")
    return checked


def _beliefs(game: Game, pairs: object, moves: int) -> dict[int, Floats]:
    beliefs: dict[int, Floats] = {}
    for what, pair in _numbered("beliefs", pairs):
        move, rows = list_of(what, pair, 2)
        width = len(game.belief_names)
        table = [list_of(what, row, width) for row in list_of(what, rows, game.num_seats)]
        for chance in (chance for row in table for chance in row):
            if not isinstance(chance, int | float | np.number) or not 0 <= chance <= 1 + 1e-6:
                raise ValueError(f"{what} must hold chances from 0 to 1, not {shown(chance)}")
        beliefs[whole_number(f"the move of {what}", move, 0, moves - 1)] = np.array(table, float)
    return beliefs
