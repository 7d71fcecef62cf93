"""The policies in the other seats of a one-seat env."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from crywolf_core.batch import Batch
from crywolf_core.game import Game
from crywolf_core.inputs.checks import integer_vector, shown
from crywolf_core.jit.records import Ints
from crywolf_core.registry import PolicySource, load_policy
from crywolf_core.view import Views

Mix = (
    PolicySource
    | Mapping[Any, float]
    | Sequence[PolicySource]
    | Sequence[tuple[PolicySource, float]]
)


class Opponents:
    """One policy, or a mix: `{policy: weight}`, a list of such pairs, or a list of policies."""

    def __init__(self, mix: Mix, game: Game) -> None:
        weighted = _weighted(mix)
        self.policies = [load_policy(source, game) for source, _ in weighted]
        self.weights = np.array([weight for _, weight in weighted])
        self.needs_events = any(policy.needs_events for policy in self.policies)

    def act(self, views: Views, lineups: Ints) -> Ints:
        """An action for each view, from the policy that `lineups[row, seat]` numbers."""
        if len(self.policies) == 1:
            return self._ask(0, views)
        numbers = lineups[views.rows, views.seats]
        acting = np.bincount(numbers).nonzero()[0].tolist()
        if len(acting) == 1:
            return self._ask(acting[0], views)
        actions = np.empty(len(views), np.int64)
        for number in acting:
            chosen = (numbers == number).nonzero()[0]
            actions[chosen] = self._ask(number, views.subset(chosen))
        return actions

    def play_compiled(self, batch: Batch, rows: Ints, learners: Ints) -> None:
        """Play the games up to their learners, if compiled code alone can."""
        policy = self.policies[0]
        is_plain = len(self.policies) == 1 and not batch.store.keeps_logs
        if is_plain and policy.game == batch.game and (bot := policy.as_kernel()):
            batch._play_bot(bot, policy.seed, rows, learners)

    def reset(self, rows: Ints) -> None:
        for policy in self.policies:
            policy.reset(rows)

    def _ask(self, number: int, views: Views) -> Ints:
        actions = self.policies[number].act_batch(views)
        return integer_vector("an opponent's actions", actions, len(views))


def _weighted(mix: Any) -> list[tuple[PolicySource, float]]:
    if isinstance(mix, Mapping):
        pairs = list(mix.items())
    elif isinstance(mix, list | tuple):
        pairs = [tuple(each) if isinstance(each, list | tuple) else (each, 1) for each in mix]
    else:
        return [(mix, 1.0)]
    for pair in pairs:
        if len(pair) != 2:
            raise ValueError(f"opponents: expected (policy, weight), not {shown(pair)}")
        source, weight = pair
        if isinstance(weight, bool) or not isinstance(weight, Real):
            raise TypeError(f"the weight of {shown(source)} must be a number, not {shown(weight)}")
        if not 0 <= float(weight) < math.inf:
            raise ValueError(f"the weight of {shown(source)} must be finite and not negative")
    weighted = [(source, float(weight)) for source, weight in pairs if weight > 0]
    if not weighted:
        raise ValueError("opponents needs at least one policy with a weight above 0")
    return weighted
