"""Wolf's `bayes`."""

import numpy as np

from crywolf_baselines.scripted import ScriptedBot
from crywolf_baselines.wolf.bayes_traits import BayesTraits
from crywolf_baselines.wolf.deduction import choose_each
from crywolf_core import Views
from crywolf_core.jit.records import Floats, Ints


class Bayes(ScriptedBot):
    """Acts on the exact posterior, and weighs declaring against the race and the score."""

    game_name = "wolf"
    traits_type = BayesTraits
    style = ScriptedBot.style_with(
        second_target=1.2,
        curiosity=0.13,
        leaning=0.65,
        asking=1.45,
        framing=0.23,
        rival_pace=0.62,
        rival_skill=0.62,
        rival_finals=0.39,
        learning=0.3,
        bar_cost=0.65,
        spread=0.72,
        boldness=0.03,
        bold_in_last=0.08,
        bold_to_close=0.02,
        bold_a_turn=0.038,
        final_boldness=-0.19,
    )

    def act_batch(self, views: Views) -> Ints:
        self.check_views(views)
        actions = np.empty(len(views), np.int64)
        keys, seats = self.random_keys(views), self.game.num_seats
        choose_each(views.observations, views.action_masks, keys, self.traits[0], seats, actions)
        return actions

    def beliefs(self, views: Views) -> Floats:
        self.check_views(views)
        return views.beliefs()
