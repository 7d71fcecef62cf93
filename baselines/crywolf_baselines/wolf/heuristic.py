"""Wolf's `heuristic`."""

import numpy as np

from crywolf_baselines.scripted import ScriptedBot
from crywolf_baselines.wolf.counting import CountingTraits, choose_each, decide
from crywolf_core import Views
from crywolf_core.engine.bots import BotKernel
from crywolf_core.jit.records import Ints
from wolf_env.cards import CHARACTERS


class Heuristic(ScriptedBot):
    """Counts tokens and answers seat by seat, and declares when it is fairly sure."""

    game_name = "wolf"
    traits_type = CountingTraits

    def act_batch(self, views: Views) -> Ints:
        self.check_views(views)
        actions = np.empty(len(views), np.int64)
        chances = np.empty((self.game.num_seats, CHARACTERS))
        keys = self.random_keys(views)
        choose_each(views.observations, views.action_masks, keys, self.traits[0], chances, actions)
        return actions

    def as_kernel(self) -> BotKernel | None:
        bot = BotKernel(decide, self.traits, (self.game.num_seats, CHARACTERS))
        return bot if self._plays_as(Heuristic) else None
