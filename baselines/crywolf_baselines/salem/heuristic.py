"""Salem's `heuristic`."""

import numpy as np

from crywolf_baselines.salem.hunches import write_hunch, write_hunches
from crywolf_baselines.salem.tactics import choose, choose_each
from crywolf_baselines.salem.traits import READINGS, SalemTraits
from crywolf_baselines.scripted import ScriptedBot
from crywolf_core import Views
from crywolf_core.engine.bots import BotKernel
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Bytes, Floats, Ints, Mask


class Heuristic(ScriptedBot):
    """Plays either side by rules of thumb: it piles on, pays back, and guards its own."""

    game_name = "salem"
    traits_type = SalemTraits

    def act_batch(self, views: Views) -> Ints:
        self.check_views(views)
        actions, readings = np.empty(len(views), np.int64), self.read_seats(views)
        keys = self.random_keys(views)
        choose_each(views.observations, views.action_masks, keys, self.traits[0], readings, actions)
        return actions

    def read_seats(self, views: Views) -> Floats:
        """`[view, seat, Reading]`, with the beliefs on which it acts filled in."""
        readings = np.empty((len(views), self.game.num_seats, READINGS))
        write_hunches(views.observations, readings)
        return readings

    def as_kernel(self) -> BotKernel | None:
        bot = BotKernel(_decide, self.traits, (self.game.num_seats, READINGS))
        return bot if self._plays_as(Heuristic, "read_seats") else None


@kernel
def _decide(observation: Bytes, mask: Mask, key: int, traits: SalemTraits, reading: Floats) -> int:
    write_hunch(observation, reading)
    return choose(observation, mask, key, traits, reading)
