"""What sharpens search in Salem, where the base policy is a network that plays for its side."""

import numpy as np

from crywolf_baselines.believed_worlds import believed_worlds
from crywolf_baselines.neural.policy import NetworkPolicy
from crywolf_baselines.search import Cutoff, Root
from crywolf_core import Batch, Policy, View
from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.records import Floats, Ints
from salem_env.cards import Side

HORIZON = 10  # decisions, of any seats
LEAST_CHANCE = 0.02  # the critic has seen too little of what follows a rarer move
MOST_MOVES = 4


class AFewMoves(Cutoff):
    """Tries the network's likeliest moves, in worlds as it believes them, for a few decisions.

    A whole game is mostly luck, so a rollout is worth the mean of what the critic foresees at each
    of those decisions, for the side that the viewer is now on.
    """

    policy: NetworkPolicy
    margin = 0.5
    rollouts = 192

    @classmethod
    def suits(cls, policy: Policy) -> bool:
        return isinstance(policy, NetworkPolicy) and policy.foresees_victory

    def challengers(self, root: Root, key: int) -> Ints:
        assert isinstance(root.base, NetworkPolicy)
        chances = root.base.probabilities(root.views)[0]
        likeliest = np.argsort(-chances, kind="stable")[:MOST_MOVES]
        moves: Ints = likeliest[chances[likeliest] >= LEAST_CHANCE]
        return moves

    def worlds(self, root: Root, count: int, seed: int) -> Batch:
        assert root.beliefs is not None
        return believed_worlds(root.view, root.beliefs, count, seed, self.policy.needs_events)

    def finish(self, games: Batch, view: View) -> Floats:
        side = Side.WITCHES if view.pieces()["is_witch"] else Side.TOWN
        total, count = np.zeros((2, len(games)))
        for _ in range(HORIZON):
            is_over = games.current_players == NOBODY
            total[is_over] += np.where(games.winning_sides()[is_over] == side, 1, -1)
            actions = games.action_masks.argmax(axis=1)
            # The critic never learned from forced moves.
            rows = np.flatnonzero(~is_over & (games.action_masks.sum(axis=1) > 1))
            if len(rows):
                actions[rows], foreseen = self._choose_and_foresee(games, rows, side)
                total[rows] += foreseen
            count[is_over] += 1
            count[rows] += 1
            games.step(actions[~is_over], np.flatnonzero(~is_over))
        worth: Floats = total / count.clip(min=1)
        return worth

    def _choose_and_foresee(self, games: Batch, rows: Ints, side: Side) -> tuple[Ints, Floats]:
        views, truth = games.views(rows), games.truth(rows)
        with self.policy.thinking_once():
            values, actions = self.policy.values(views, truth), self.policy.choose(views)
        movers_sides = games.game.sides_in(truth)[np.arange(len(rows)), views.seats]
        return actions, np.where(movers_sides == side, values, -values).clip(-1, 1)
