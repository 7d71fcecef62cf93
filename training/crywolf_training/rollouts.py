"""Plays whole games, and turns the learner's decisions into experience."""

from typing import NamedTuple

import numpy as np

from crywolf_baselines.neural.network import Network, Weights
from crywolf_baselines.neural.policy import masked_softmax, sample
from crywolf_core import Batch, Lineup, Policy, Views
from crywolf_core.engine.world import NOBODY
from crywolf_core.inputs.checks import whole_numbers
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Bools, Bytes, Floats, Ints, Mask
from crywolf_core.view import observer_first, true_rows
from crywolf_training.league import LEARNER, Seating

# The last few games would cost as many calls as all the rest, so the critic finishes them.
SHARE_LEFT_UNFINISHED = 0.03
_SIGN_OF_SIDE = np.array([1.0, -1.0, 0.0])  # the last is for NOBODY


class Decisions(NamedTuple):
    observations: Bytes
    masks: Mask
    truth: Ints  # the observer first
    actions: Ints
    log_probs: Floats
    values: Floats
    earned: Floats  # the seat's rewards before this decision
    trajectories: Ints  # one for each seat of each game


class Experience(NamedTuple):
    decisions: Decisions
    advantages: Floats
    figures: dict[str, float]


class Rollout:
    """With a `teacher`, that policy chooses the learner's actions.

    With `for_side`, a decision is worth whether the side that its seat is then on wins.
    """

    def __init__(
        self,
        batch: Batch,
        network: Network,
        weights: Weights,
        shaping: float,
        teacher: Policy | None,
        for_side: bool = False,
    ) -> None:
        self.batch, self.network, self.weights = batch, network, weights
        self.shaping, self.teacher, self.for_side = shaping, teacher, for_side
        self._decisions: list[Decisions] = []

    def play(self, seating: Seating, gae_lambda: float) -> Experience:
        batch = self.batch
        policies = [*seating.policies, _Learning(self)]
        lineup = Lineup(batch, policies, [*seating.names, "learner"], secret=0)
        lineup.seating[:] = np.where(seating.holders == LEARNER, len(policies) - 1, seating.holders)
        lineup.reset()
        live = np.arange(len(batch))
        while len(live) > SHARE_LEFT_UNFINISHED * len(batch):
            live = lineup.step(live)
        if not self._decisions:
            raise ValueError("the learner had no choice to make; raise games_per_iteration")
        decisions = Decisions(*map(np.concatenate, zip(*self._decisions, strict=True)))
        finished = batch.current_players == NOBODY
        advantages = self._advantages(decisions, finished, gae_lambda)
        return Experience(decisions, advantages, self._figures(seating, finished))

    def _advantages(self, decisions: Decisions, finished: Bools, gae_lambda: float) -> Floats:
        game, count = self.batch.game, len(decisions.actions)
        earned, totals, signs = decisions.earned, self._earned(None).ravel(), np.ones(count)
        if self.for_side:
            # Values are summed as the first side sees them, since a seat can change sides.
            signs = _SIGN_OF_SIDE[game.sides_in(decisions.truth)[:, 0]]
            totals = np.repeat(_SIGN_OF_SIDE[self.batch.winning_sides()], game.num_players)
            earned = np.zeros_like(earned)
        advantages = np.empty(count, np.float32)
        _write_advantages(
            *(decisions.trajectories, earned, signs * decisions.values, gae_lambda),
            *(totals, np.repeat(finished, game.num_players), np.zeros(len(totals)), advantages),
        )
        return (signs * advantages).astype(np.float32)

    def decide(self, views: Views) -> Ints:
        actions: Ints = views.action_masks.argmax(axis=1)
        choosing = np.count_nonzero(views.action_masks, axis=1) > 1
        if choosing.any():
            actions[choosing] = self._choose(views if choosing.all() else views.subset(choosing))
        return actions

    def _choose(self, views: Views) -> Ints:
        network, rows, seats, each = (
            self.network,
            true_rows(views),
            views.seats,
            np.arange(len(views)),
        )
        observations = views.observations_in(network.game.layout)
        truth = observer_first(self.batch.truth(rows), seats)
        outputs = network.forward(self.weights, network.features(observations))
        values = network.value(self.weights, outputs, truth.astype(np.float32))
        chances = masked_softmax(outputs.logits, views.action_masks)
        actions = sample(chances, views.keys)
        if self.teacher:
            taught, last = self.teacher.act_batch(views), network.game.num_actions - 1
            actions = whole_numbers("the teacher's actions", taught, 0, last, len(views))
        log_probs = np.log(chances[each, actions] + np.float32(1e-30))
        earned, trajectories = (
            self._earned(rows)[each, seats],
            rows * network.game.num_players + seats,
        )
        self._decisions.append(
            Decisions(
                observations,
                views.action_masks,
                truth,
                actions,
                log_probs,
                values,
                earned,
                trajectories,
            )
        )
        return actions

    def _earned(self, rows: Ints | None) -> Floats:
        earned = self.batch.returns(rows)
        if self.shaping:
            points = self.batch.points(rows)
            earned += self.shaping * (points - points.mean(axis=1, keepdims=True))
        return earned

    def _figures(self, seating: Seating, finished: Bools) -> dict[str, float]:
        batch, rows = self.batch, np.flatnonzero(finished)
        wins, holders = batch.wins(rows), seating.holders[rows]
        figures = batch.game.alarms(batch.truth(rows), batch.starting_sides(rows), wins)
        for holder, name in enumerate(seating.names):
            met = (holders == LEARNER) & (holders == holder).any(axis=1, keepdims=True)
            if met.any():
                figures[f"wins_among/{name}"] = float(wins[met].mean())
        return figures


class _Learning(Policy):
    def __init__(self, rollout: Rollout) -> None:
        super().__init__(rollout.batch.game)
        self.rollout = rollout

    def act_batch(self, views: Views) -> Ints:
        return self.rollout.decide(views)

    def reset(self, rows: Ints) -> None:
        if self.rollout.teacher:
            self.rollout.teacher.reset(rows)


@kernel
def _write_advantages(
    trajectories: Ints,
    earned: Floats,
    values: Floats,
    gae_lambda: float,
    ahead: Floats,
    known: Bools,
    carried: Floats,
    advantages: Floats,
) -> None:
    """GAE along each seat's own decisions, undiscounted.

    For each trajectory, `ahead` starts as its whole return, and is `known` if its game ended.
    """
    for index in range(len(trajectories) - 1, -1, -1):
        trajectory, expected = trajectories[index], earned[index] + values[index]
        surprise = ahead[trajectory] - expected if known[trajectory] else 0.0
        carried[trajectory] = advantages[index] = surprise + gae_lambda * carried[trajectory]
        ahead[trajectory], known[trajectory] = expected, True
