"""The bot that plays any legal action, evenly."""

import numpy as np

from crywolf_core import Policy, Views
from crywolf_core.engine.chance import random_legal_action
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Ints, Mask


class RandomBot(Policy):
    needs_events = False

    def act_batch(self, views: Views) -> Ints:
        actions = np.empty(len(views), np.int64)
        _choose(self.random_keys(views), views.action_masks, actions)
        return actions


@kernel
def _choose(keys: Ints, masks: Mask, actions: Ints) -> None:
    for index in range(len(keys)):
        actions[index] = random_legal_action(keys[index], masks[index])
