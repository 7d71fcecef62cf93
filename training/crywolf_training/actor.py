"""A learner as a policy that keeps its decisions."""

from typing import NamedTuple

import numpy as np

from crywolf_baselines.neural.network_policy import NetworkPolicy
from crywolf_baselines.neural.policy import by_choice
from crywolf_baselines.neural.sampling import masked_softmax, sample
from crywolf_core import Batch, Policy, Views
from crywolf_core.inputs.checks import whole_numbers
from crywolf_core.jit.records import Bools, Ints
from crywolf_core.view import observer_first, true_rows
from crywolf_training.decisions import Decisions, Step, joined, picked
from crywolf_training.experience import Experience, Outcomes
from crywolf_training.learner import Learner


class GameIndex(NamedTuple):
    """What an actor may know of a round's games, for labels and never for its choices."""

    batch: Batch
    numbers: Ints  # by row
    among_networks: Bools  # by row
    outcomes: Outcomes


class Actor(Policy):
    """A `teacher` chooses its actions."""

    needs_events = False  # the collector knows better
    seating: Ints  # the lineup's, which the collector sets

    def __init__(self, learner: Learner, teacher: Policy | None, games: GameIndex) -> None:
        self.player = learner.network.policy(games.batch.game)
        super().__init__(self.player.game)
        if isinstance(self.player, NetworkPolicy):
            self.player.threads = games.batch.threads
        self.learner, self.teacher, self.games = learner, teacher, games
        self._chunks: list[Decisions] = []

    def reset(self, rows: Ints) -> None:
        for policy in filter(None, [self.teacher, *self.learner.followed]):
            policy.reset(rows)

    def act_batch(self, views: Views) -> Ints:
        return by_choice(views, self.choose)

    def choose(self, views: Views) -> Ints:
        game, batch, each = self.game, self.games.batch, np.arange(len(views))
        rows, seats, masks = true_rows(views), views.seats, views.action_masks
        seen, state = self.player.inputs(views)
        truth = observer_first(batch.truth(rows), seats)
        shown = truth * self.learner.algorithm.critic_sees_roles
        logits, _, state, values = self.player.with_values(seen, state, masks, shown)
        targets = self.learner.record(Step(views, truth, self.games.among_networks[rows], batch))
        self.player.memory.keep(views, state)
        probabilities = masked_softmax(logits, masks)
        if self.teacher:
            taught, last = self.teacher.act_batch(views), game.num_actions - 1
            actions = whole_numbers("the teacher's actions", taught, 0, last, len(views)).copy()
        else:
            actions = sample(probabilities, views.keys)
        decisions = Decisions(
            observations=seen,
            masks=masks,
            truth=truth,
            seating=observer_first(self.seating[rows], seats),
            actions=actions,
            probabilities=probabilities[each, actions],
            values=values,
            earned=self.games.outcomes.earned(batch, rows)[each, seats],
            games=self.games.numbers[rows],
            seats=seats,
            targets=targets,
        )
        self._chunks.append(decisions)
        return actions

    def harvest(self) -> Experience | None:
        """Its decisions in the games that have ended. The others wait for theirs."""
        if not self._chunks:
            return None
        decisions = joined(self._chunks)
        ended = self.games.outcomes.ended[decisions.games]
        self._chunks = [] if ended.all() else [picked(decisions, np.flatnonzero(~ended))]
        if not ended.any():
            return None
        whole = decisions if ended.all() else picked(decisions, np.flatnonzero(ended))
        return self.games.outcomes.experience(*self.learner.review(whole))
