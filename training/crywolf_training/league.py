"""Who sits with the learner: itself, its past selves and the training bots."""

from typing import NamedTuple

import numpy as np

from crywolf_baselines.neural.network import Network
from crywolf_baselines.neural.policy import NetworkPolicy
from crywolf_core import Batch, Game, Policy, load_policy
from crywolf_core.jit.records import Bools, Floats, Ints
from crywolf_training.config import LeagueConfig
from crywolf_training.model import named_weights

LEARNER = -1
SHARE_OF_SEATS = 0.4  # that the learner holds, beside one for certain, when it holds "some"
SHARE_BY_SIDE = 0.85  # of mixed games in which it holds a whole side, if the game has sides


class Seating(NamedTuple):
    names: list[str]
    policies: list[Policy]
    holders: Ints  # [games, players]: a place in `policies`, or LEARNER


def training_opponent(name: str, game: Game, seed: int = 0) -> Policy:
    policy = load_policy(name, game, seed)
    if policy.held_out:
        raise ValueError(
            f"{name!r} is held out for evaluation, so the trainer will not play with it"
        )
    return policy


class League:
    def __init__(self, config: LeagueConfig, games: list[Game]) -> None:
        self.config = config
        self.snapshots: list[Floats] = []
        names = [name for name, weight in config.opponents.items() if weight]
        self._named = {
            game.num_players: {name: training_opponent(name, game) for name in names}
            for game in games
        }

    def needs_events(self, game: Game) -> bool:
        return any(policy.needs_events for policy in self._named[game.num_players].values())

    def remember(self, weights: Floats) -> None:
        self.snapshots = [*self.snapshots, weights.copy()][-self.config.max_snapshots :]

    def seat(self, batch: Batch, network: Network, rng: np.random.Generator) -> Seating:
        """Give each game one kind of opponent. An iteration meets one snapshot, to stay batched."""
        config, opponents = self.config, dict(self._named[batch.game.num_players])
        weights = [config.opponents[name] for name in opponents]
        alone = config.self_play + config.snapshots
        if config.snapshots and self.snapshots:
            snapshot = self.snapshots[rng.integers(len(self.snapshots))]
            opponents["snapshot"] = NetworkPolicy(network, named_weights(network, snapshot))
            weights, alone = [*weights, config.snapshots], config.self_play
        chances = np.array([alone, *weights])
        opponent = rng.choice(len(chances), len(batch), p=chances / chances.sum()) + LEARNER
        holders = np.where(self._learner_seats(batch, rng), LEARNER, opponent[:, None])
        return Seating(list(opponents), list(opponents.values()), holders)

    def _learner_seats(self, batch: Batch, rng: np.random.Generator) -> Bools:
        games, players, sides = len(batch), batch.game.num_players, batch.game.sides
        wanted = self.config.seats
        held: Bools = rng.integers(players, size=(games, 1)) == np.arange(players)
        if wanted in sides:
            held = batch.starting_sides() == sides.index(wanted)
        elif wanted == "mixed":
            held |= rng.random((games, players)) < SHARE_OF_SEATS
            if sides:
                side = batch.starting_sides() == self._draw_sides(sides, games, rng)[:, None]
                held = np.where(rng.random((games, 1)) < SHARE_BY_SIDE, side, held)
        return held

    def _draw_sides(self, sides: tuple[str, ...], games: int, rng: np.random.Generator) -> Ints:
        if not self.config.sides:  # an even `choice` draws otherwise, and would change seeded runs
            return rng.integers(len(sides), size=games)
        weights = np.array([self.config.sides.get(side, 1.0) for side in sides])
        return rng.choice(len(sides), games, p=weights / weights.sum())
