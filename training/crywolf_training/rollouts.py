"""Plays a round: a batch of games that refills, so that none is ever cut short."""

from collections.abc import Iterator, Sequence

import numpy as np

from crywolf_baselines.neural.policy import NeuralPolicy
from crywolf_core import Game, Lineup, Policy
from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.records import Floats, Ints
from crywolf_core.jit.threads import in_threads
from crywolf_training.actor import Actor, GameIndex
from crywolf_training.config import PPOConfig
from crywolf_training.experience import Experience, Outcomes
from crywolf_training.learner import Learner
from crywolf_training.population.matchmaking import Matchmaking
from crywolf_training.population.members import RoundOpponents
from crywolf_training.population.payoffs import Payoff

REFILL_SHARE = 0.1  # of the batch, since dealing a few games costs as much as dealing many


class Collector:
    """It plays `size` games at once, until `size` of them have ended for each iteration."""

    def __init__(
        self,
        config: PPOConfig,
        game: Game,
        size: int,
        learners: Sequence[Learner],
        members: RoundOpponents,
        rng: np.random.Generator,
        teacher: Policy | None = None,
    ) -> None:
        self.config, self.rng, self.size = config, rng, size
        asked = [*members.frozen, teacher, *(each for one in learners for each in one.followed)]
        reads_events = config.network.history + config.network.news > 0
        reads_events |= any(policy.needs_events for policy in asked if policy)
        self.batch = batch = game.batch(size, 0, config.threads, False, reads_events)
        self._total = size * config.iterations_per_round
        outcomes = Outcomes(config, game, self._total)
        self.games = GameIndex(batch, np.zeros(size, np.int64), np.zeros(size, np.bool_), outcomes)
        self.actors = [Actor(learner, teacher, self.games) for learner in learners]
        secret = int(rng.integers(2**63))
        self.lineup = Lineup(batch, [*self.actors, *members.frozen], members.names, secret=secret)
        for actor in self.actors:
            actor.seating = self.lineup.seating
        self.matchmaking = Matchmaking(members, self.lineup, rng)
        self.payoffs: list[Payoff] = []
        seated = [*(actor.player for actor in self.actors), *members.frozen]
        self._is_network = np.array([isinstance(policy, NeuralPolicy) for policy in seated])
        self._ended: list[tuple[Ints, Ints, Floats]] = []
        self._dealt = 0

    def iterations(self) -> Iterator[list[Experience | None]]:
        """Each learner's experience, iteration by iteration."""
        going, ended = self._deal(np.arange(self.size)), self.games.outcomes.ended
        open_rows = going
        for iteration in range(1, self.config.iterations_per_round + 1):
            while ended.sum() < iteration * self.size:
                while len(going) > (1 - REFILL_SHARE) * len(open_rows):
                    self._work_out_beliefs(going)
                    going = self.lineup.step(going)
                over = self.batch.current_players[open_rows] == NOBODY
                self._score(open_rows[over])
                going = open_rows = np.union1d(open_rows[~over], self._deal(open_rows[over]))
            yield [actor.harvest() for actor in self.actors]

    def alarms(self) -> dict[str, float]:
        """The game's own metrics, over all the games that have ended since it was last asked."""
        ended, self._ended = self._ended, []
        parts = map(np.concatenate, zip(*ended, strict=True))
        return self.batch.game.alarms(*parts) if ended else {}

    def _deal(self, free_rows: Ints) -> Ints:
        rows = free_rows[: self._total - self._dealt]
        if len(rows):
            self.batch.reset(rows, self.rng.integers(2**63, size=len(rows)))
            self.games.numbers[rows] = self._dealt + np.arange(len(rows))
            self._dealt += len(rows)
            self.matchmaking.seat(rows)
            self.games.among_networks[rows] = self._is_network[self.lineup.seating[rows]].all(1)
            self.lineup.reset(rows)
        return rows

    def _score(self, rows: Ints) -> None:
        batch = self.batch
        self.games.outcomes.add(batch, rows, self.games.numbers[rows])
        self.payoffs += self.matchmaking.payoffs(rows)
        self._ended.append((batch.truth(rows), batch.starting_sides(rows), batch.wins(rows)))

    def _work_out_beliefs(self, rows: Ints) -> None:
        """On all threads, so that the policies find them in the cache."""
        if self.config.threads > 1 and self.config.network.beliefs:
            store, seats = self.batch.store, np.maximum(self.batch.current_players[rows], 0)
            store.belief_cache()

            def work(share: slice) -> None:
                store.beliefs(rows[share], seats[share])

            in_threads(work, len(rows), self.config.threads)
