"""Salem's `heuristic`."""

import numpy as np

from crywolf_baselines.salem.hunches import write_hunches
from crywolf_baselines.salem.tactics import choose_each
from crywolf_baselines.salem.traits import READINGS, SalemTraits
from crywolf_baselines.scripted import ScriptedBot
from crywolf_core import Views
from crywolf_core.records import Floats, Ints


class Heuristic(ScriptedBot):
    """Plays either side by rules of thumb: it piles on, pays back, and guards its own."""

    game_name = "salem"
    traits_type = SalemTraits

    def act_batch(self, views: Views) -> Ints:
        self.check_views(views)
        actions, readings = np.empty(len(views), np.int64), self.read_table(views)
        keys = self.random_keys(views)
        choose_each(views.observations, views.action_masks, keys, self.traits[0], readings, actions)
        return actions

    def read_table(self, views: Views) -> Floats:
        """`[view, row, Reading]`, with the beliefs on which it acts filled in."""
        readings = np.empty((len(views), self.game.num_seats, READINGS))
        write_hunches(views.observations, readings)
        return readings
