"""Wolf's `bayes`."""

import numpy as np

from crywolf_baselines.scripted import ScriptedBot
from crywolf_baselines.wolf.bayes_traits import BayesTraits
from crywolf_baselines.wolf.deduction import choose_each
from crywolf_core import Views
from crywolf_core.records import Floats, Ints


class Bayes(ScriptedBot):
    """Acts on the exact posterior, and weighs declaring against the race and the score."""

    game_name = "wolf"
    traits_type = BayesTraits

    def act_batch(self, views: Views) -> Ints:
        self.check_views(views)
        actions = np.empty(len(views), np.int64)
        keys, seats = self.random_keys(views), self.game.num_seats
        choose_each(views.observations, views.action_masks, keys, self.traits[0], seats, actions)
        return actions

    def beliefs(self, views: Views) -> Floats:
        self.check_views(views)
        return views.beliefs()
