"""Players who favour some actions, to steer games where random play seldom goes."""

import re

import numpy as np

from crywolf_core import Policy
from crywolf_core.engine.chance import fraction
from crywolf_core.jit.compiler import kernel

NEVER = 1e-12  # unless nothing else is legal

# The weight of the actions whose names match, in either game. The rest weigh 1.
HABITS = {
    "random": {},
    "stalling": {
        r"declare|name|play (accusation|evidence|witness|alibi_as_witness|matchmaker)": NEVER,
        r"confess (witch|constable|not_a_witch)|reveal witch": NEVER,
        r"play|say|reorder|place|salvage|take|ask|confess free": 100,
    },
    "hoarding": {r"play|ask|declare|abstain|confess (witch|constable|not_a_witch)": NEVER},
    # Nobody gives a Witch card away, so games run on to trials, conversions and two players.
    "wary": {
        r"(confess|reveal) witch": NEVER,
        r"pass|abstain|draw|reorder|salvage": 12,
        r"say": 0.1,
    },
}


class Habit(Policy):
    needs_events = False

    def __init__(self, game, habit, seed=0):
        super().__init__(game, seed)
        names = [game.actions.name(action, 0) for action in range(game.num_actions)]
        rules = HABITS[habit].items()
        self.weights = np.array(
            [next((w for rule, w in rules if re.match(rule, name)), 1.0) for name in names], float
        )

    def act_batch(self, views):
        return self.choose(self.random_keys(views), views.action_masks)

    def choose(self, keys, masks):
        actions = np.zeros(len(keys), np.int64)
        draw_by_weight(keys, masks, self.weights, actions)
        return actions


@kernel
def draw_by_weight(keys, masks, weights, actions):
    for row in range(len(keys)):
        total = 0.0
        for action in range(len(weights)):
            if masks[row, action]:
                total += weights[action]
        left = fraction(keys[row]) * total
        for action in range(len(weights)):
            if masks[row, action]:
                actions[row] = action
                left -= weights[action]
                if left < 0:
                    break
