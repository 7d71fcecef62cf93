"""Plays given deals to their end, with given policies in given seats."""

import contextlib
import hashlib
import os
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crywolf_core import Batch, Game, Policy, State, View, Views, load_policy
from crywolf_core.engine.chance import Stream, mix
from crywolf_core.engine.layout import Layout
from crywolf_core.engine.loops import first_illegal
from crywolf_core.engine.world import NOBODY
from crywolf_core.inputs.checks import integer_vector, list_of
from crywolf_core.jit.records import Bytes, Floats, Ints
from crywolf_core.registry import PolicySource
from crywolf_core.seeds import checked_seed, game_seeds

# Work is cut into chunks of this many deals however many processes share it, and each chunk has
# its own freshly loaded policies, so that one seed gives one result.
CHUNK = 500


class PolicyError(ValueError):
    """A policy raised, or played illegally."""


@dataclass(frozen=True)
class Deals:
    """The games with the `numbers` under `seed`."""

    game: Game
    seed: int
    numbers: range

    def seeds(self) -> Ints:
        return game_seeds(self.seed, len(self.numbers), self.numbers.start)

    @classmethod
    def named(cls, game: Game, seed: int, name: str, count: int) -> "Deals":
        """Deals that share no game with those of another name, or with a batch of that `seed`."""
        digest = hashlib.blake2b(f"{seed:x}/{name}".encode(), digest_size=6).digest()
        return cls(game, int.from_bytes(digest), range(count))

    def chunks(self) -> list["Deals"]:
        starts = range(0, len(self.numbers), CHUNK)
        return [Deals(self.game, self.seed, self.numbers[at : at + CHUNK]) for at in starts]


def policy_name(source: PolicySource) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "__name__", type(source).__name__))


def file_stem(name: str) -> str:
    """A policy's name as a part of a file's."""
    return re.sub(r"\W+", "_", name).strip("_")[-60:] or "policy"


def usable_workers(workers: int | None, sources: Sequence[PolicySource]) -> int | None:
    """Other processes load a policy by its name or path. An object plays in this one."""
    return workers if all(isinstance(each, str | os.PathLike) for each in sources) else 1


class SeatViews(Views):
    """Views whose `rows` differ for each seat of a game, and say nothing of which game it is.

    A policy that holds a whole side is called for just that side's seats. With the true rows, a
    memory kept by row would tell each of its seats who the others on its side are.
    """

    def __init__(self, true_views: Views, rows: Ints) -> None:
        self._true_views = true_views
        self.game, self.rows, self.seats = true_views.game, rows, true_views.seats.copy()
        self.observations, self.action_masks = true_views.observations, true_views.action_masks
        self.keys = true_views.keys
        self.last_opened = 0

    def beliefs(self) -> Floats:
        return self._true_views.beliefs()

    def observations_in(self, layout: Layout) -> Bytes:
        return self._true_views.observations_in(layout)

    def subset(self, chosen: NDArray[Any]) -> "SeatViews":
        return SeatViews(self._true_views.subset(chosen), self.rows[chosen])

    def __getitem__(self, index: int) -> View:
        view = self._true_views[index]
        self.last_opened = index
        return view


# Is told of each move before it is played: the policy's number, the games' rows, and the actions,
# which it may change.
Watcher = Callable[[int, Ints, Ints], None]


class Referee:
    """One playing of some deals. Write into `seating` which policy holds each seat, then `play`."""

    def __init__(
        self, deals: Deals, sources: Sequence[PolicySource], keep_events: bool = False
    ) -> None:
        game, size = deals.game, len(deals.numbers)
        self.deals = deals
        self.names = [policy_name(source) for source in sources]
        # Not the seed of a deal, from which a policy could work out the cards.
        self._seed = mix(mix(checked_seed(deals.seed), int(Stream.POLICY)), deals.numbers.start)
        with _seeded_globals(self._seed):
            self.policies = [_loaded(source, game, self._seed) for source in sources]
        keep_events = keep_events or any(policy.needs_events for policy in self.policies)
        self.batch: Batch = game.batch(size, 0, autoreset=False, keep_events=keep_events)
        self.batch.reset(seeds=deals.seeds())
        self.seating: Ints = np.zeros((size, game.num_players), np.int64)
        shuffled = np.random.default_rng(self._seed).permutation(self.seating.size)
        self._shown_rows = shuffled.reshape(self.seating.shape)
        self._moves: list[tuple[Ints, Ints]] = []

    def play(self, watch: Watcher | None = None) -> None:
        batch, every = self.batch, np.arange(len(self.batch))
        with _seeded_globals(mix(self._seed, 0)):
            for number in range(len(self.policies)):
                self._reset(number)
            while (going := batch.current_players != NOBODY).any():
                holders = self.seating[every, batch.current_players]
                # Serving the longest queue keeps batches large. It also keeps a policy from
                # counting the steps between its turns, which at night are a secret.
                number = int(np.bincount(holders[going]).argmax())
                rows = np.flatnonzero(going & (holders == number))
                actions = self._actions(number, rows)
                if watch:
                    watch(number, rows, actions)
                batch.step(actions, rows)
                self._moves.append((rows, actions))

    def ask(self, number: int, rows: Ints, question: Callable[[Policy, Views], Any]) -> Any:
        """Put a question to a policy about the seats that are to act in the games `rows`."""
        policy, views = self.policies[number], self._views(rows)
        try:
            return question(policy, views)
        except Exception as error:
            row = rows[views.last_opened]
            for suspect in (row, *rows):  # a batched policy does not say which view it failed on
                if _raises(question, policy, self._views(np.array([suspect]))):
                    row = suspect
                    break
            raise self.blame(number, int(row), f"raised {_one_line(error)}") from error

    def blame(self, number: int, row: int, fault: str) -> PolicyError:
        deals = self.deals
        return PolicyError(
            f"the policy {self.names[number]!r} {fault}, as seat {self.batch.current_players[row]} "
            f"at move {len(self.actions_of(row)) + 1} of the {deals.game.name} game with seed "
            f"{deals.seeds()[row]} (deal {deals.numbers[row]} of the run with seed {deals.seed})"
        )

    def actions_of(self, row: int) -> list[int]:
        return [int(action) for rows, actions in self._moves for action in actions[rows == row]]

    def state(self, row: int) -> State:
        """One of the games, with its seed and moves, as a replay needs them."""
        state = self.deals.game.new_state(int(self.deals.seeds()[row]))
        for action in self.actions_of(row):
            state.apply(action)
        return state

    def _reset(self, number: int) -> None:
        try:
            self.policies[number].reset(np.arange(self.seating.size))
        except Exception as error:
            raise self.blame(number, 0, f"raised {_one_line(error)} in reset") from error

    def _views(self, rows: Ints) -> SeatViews:
        views = self.batch.views(rows)
        return SeatViews(views, self._shown_rows[rows, views.seats])

    def _actions(self, number: int, rows: Ints) -> Ints:
        batch, game = self.batch, self.deals.game
        actions: Ints = self.ask(number, rows, _choose)
        index = first_illegal(batch.action_masks, batch.current_players, rows, actions)
        if index >= 0:
            row, action = int(rows[index]), int(actions[index])
            move = f"action {action}"
            if 0 <= action < game.num_actions:
                move = f"{game.actions.name(action, int(batch.current_players[row]))!r} ({move})"
            raise self.blame(number, row, f"played the illegal move {move}")
        return actions


def _choose(policy: Policy, views: Views) -> Ints:
    # A copy, as the policy may reuse its array.
    return integer_vector("its actions", policy.act_batch(views), len(views)).copy()


def _loaded(source: PolicySource, game: Game, seed: int) -> Policy:
    try:
        return load_policy(source, game, seed)
    except (ValueError, TypeError, OSError, ModuleNotFoundError):
        raise
    except Exception as error:
        name = policy_name(source)
        raise PolicyError(f"the policy {name!r} raised {_one_line(error)} as it loaded") from error


def check_policies(sources: Sequence[PolicySource], game: Game) -> list[Policy]:
    """Load each, so that one that cannot play is refused before any time is spent."""
    return [_loaded(source, game, 0) for source in sources]


def distinct_names(sources: Sequence[PolicySource]) -> list[str]:
    names = [policy_name(source) for source in list_of("policies", sources)]
    if not names:
        raise ValueError("give at least one policy")
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"the policy {name!r} is given twice")
    return names


def _raises(question: Callable[[Policy, Views], Any], policy: Policy, views: Views) -> bool:
    try:
        question(policy, views)
    except Exception:
        return True
    return False


def _one_line(error: Exception) -> str:
    return f"{type(error).__name__}({' '.join(str(error).split())[:300]})"


@contextlib.contextmanager
def _seeded_globals(seed: int) -> Iterator[None]:
    """Make a policy that draws from `random` or `numpy.random` repeatable, and then undo that."""
    before = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
