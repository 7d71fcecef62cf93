"""Who holds each seat of each game, and the one loop that plays them."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from crywolf_core.batch import Batch
from crywolf_core.engine.bots import NO_HANDOVER, gather_bots, longest_queue
from crywolf_core.engine.loops import first_illegal
from crywolf_core.inputs.checks import integer_vector
from crywolf_core.jit.records import Ints
from crywolf_core.policy import Policy
from crywolf_core.view import Views, last_opened

Answer = TypeVar("Answer")
#: Is told of each move before it is played: the policy's number, the games' rows, and the
#: actions, which it may change.
Watcher = Callable[[int, Ints, Ints], None]

#: In a seating, a seat whose moves the caller makes itself. Its game waits for it.
CALLER = -1


class PolicyError(ValueError):
    """A policy raised, or played illegally."""


class Lineup:
    """Plays a batch that does not reset itself.

    `seating[row, seat]` is the place in `policies` of that seat's holder, or `CALLER`. Write into
    it at any time, and the seat changes hands.

    With `secret`, a seed, each seat of each game is shown a row number of its own. Give one if
    the seating follows the sides: a memory kept by true row would tell a seat who is on its side.
    `describe` adds to a fault's message where a row's game came from.
    """

    def __init__(
        self,
        batch: Batch,
        policies: Sequence[Policy],
        names: Sequence[str] | None = None,
        *,
        secret: int | None = None,
        compiled: bool = True,
        describe: Callable[[int], str] | None = None,
    ) -> None:
        game = batch.game
        self.batch, self.policies = batch, list(policies)
        self.names = list(names or (type(policy).__name__ for policy in policies))
        self.seating: Ints = np.zeros((len(batch), game.num_players), np.int64)
        #: `takers[row, side]` is the policy that takes over a seat once it has joined that side.
        self.takers: Ints = np.full((len(batch), len(game.sides)), NO_HANDOVER)
        self._describe = describe
        self._shown_rows: Ints | None = None
        if secret is not None:
            shuffled = np.random.default_rng(secret).permutation(self.seating.size)
            self._shown_rows = shuffled.reshape(self.seating.shape)
        can_compile = compiled and not batch.store.keeps_logs
        kernels = [p.as_kernel() if can_compile and p.game == game else None for p in policies]
        self._bots = gather_bots(kernels, [policy.seed for policy in policies])
        self._everyone = np.arange(len(batch))

    def reset(self, rows: Ints | None = None) -> None:
        """Tell the policies that new games begin in `rows`."""
        chosen = self._everyone if rows is None else rows
        shown = chosen if self._shown_rows is None else np.sort(self._shown_rows[chosen], axis=None)
        for number, policy in enumerate(self.policies):
            try:
                policy.reset(shown.copy())
            except Exception as error:
                raise self.blame(number, f"raised {one_line(error)} in reset", chosen) from error

    def play(self, rows: Ints | None = None, watch: Watcher | None = None) -> None:
        """Play each game until it is over or waits for the caller."""
        going = self._everyone if rows is None else rows
        while len(going):
            going = self.step(going, watch)

    def step(self, rows: Ints, watch: Watcher | None = None) -> Ints:
        """Let the policy with the most games waiting move in them. Returns the games still open.

        That keeps batches large, and keeps a policy from counting the steps between its turns,
        which at night are a secret. Unless watched, compiled bots first make all their moves.
        """
        batch = self.batch
        if self._bots and watch is None:
            batch.play_bots(self._bots, rows, self.seating, self.takers)
        if self.takers.size:
            batch.game.engine.hand_over(batch.store.memory, rows, self.seating, self.takers)
        going, queue = np.empty((2, len(rows)), np.int64)
        lengths = np.zeros(len(self.policies), np.int64)
        count, number = longest_queue(
            rows, batch.current_players, self.seating, lengths, going, queue
        )
        if count:
            self._move(number, queue[: lengths[number]], watch)
        return going[:count]

    def ask(self, number: int, rows: Ints, question: Callable[[Policy, Views], Answer]) -> Answer:
        """Put a question to a policy about the seats that are to act in the games `rows`."""
        views = self.batch.acting_views(rows, self._shown_rows)
        try:
            return question(self.policies[number], views)
        except Exception as error:
            # Asking again to find the game could cost a language model's user dearly.
            suspects = np.array(last_opened(views) or rows)
            raise self.blame(number, f"raised {one_line(error)}", suspects) from error

    def blame(self, number: int, fault: str, rows: Ints) -> PolicyError:
        """The error for a fault of a policy's in one of the games `rows`."""
        batch, row = self.batch, int(rows[0])
        move = batch.store.column("minds", "decisions_made")[row].sum() + 1
        among = f" on {len(rows)} games at once, the first of them" if len(rows) > 1 else ","
        return PolicyError(
            f"the policy {self.names[number]!r} {fault}{among} as seat "
            f"{batch.current_players[row]} at move {move} of the {batch.game.name} game with seed "
            f"{batch.seeds()[row]}{self._describe(row) if self._describe else ''}"
        )

    def _move(self, number: int, rows: Ints, watch: Watcher | None) -> None:
        batch, game = self.batch, self.batch.game
        actions = self.ask(number, rows, _choose)
        index = first_illegal(batch.action_masks, batch.current_players, rows, actions)
        if index >= 0:
            action, seat = int(actions[index]), int(batch.current_players[rows[index]])
            move = f"action {action}"
            if 0 <= action < game.num_actions:
                move = f"{game.actions.name(action, seat)!r} ({move})"
            raise self.blame(number, f"played the illegal move {move}", rows[index : index + 1])
        if watch:
            watch(number, rows, actions)
        batch.step(actions, rows)


def one_line(error: Exception) -> str:
    return f"{type(error).__name__}({' '.join(str(error).split())[:300]})"


def _choose(policy: Policy, views: Views) -> Ints:
    # A copy, as the policy may reuse its array.
    return integer_vector("its actions", policy.act_batch(views), len(views)).copy()
