"""Salem's `bayes`."""

import numpy as np

from crywolf_baselines.salem.behaviour import TELLS, Tell, revise_each
from crywolf_baselines.salem.heuristic import Heuristic
from crywolf_baselines.salem.traits import READINGS, Reading
from crywolf_core import Views
from crywolf_core.records import Floats
from crywolf_core.view import absolute_order, observer_first

# The log-odds of being a witch that one unit of each tell adds.
TELL_WEIGHTS = {
    Tell.HAND: 0.27,
    Tell.DRAWS: 0.35,
    Tell.ACCUSING: -0.03,
    Tell.ACCUSING_WITCHES: -0.86,
    Tell.ACCUSED_BY_WITCHES: 0.04,
    Tell.HELPING_WITCHES: 3.5,
    Tell.HELPED_BY_WITCHES: 2.18,
    Tell.HARMING_WITCHES: -0.64,
    Tell.HARMED_BY_WITCHES: -0.51,
    Tell.SUSPECTING_WITCHES: -1.0,
    Tell.TRUSTING_WITCHES: 0.76,
    Tell.VICTIM: -1.94,
    Tell.CAT_AT_DAWN: -1.06,
    Tell.CONFESSIONS: -1.21,
}
_WEIGHTS = np.array([TELL_WEIGHTS[tell] for tell in Tell])


class Bayes(Heuristic):
    """Acts on the posterior under the rules, revised by behaviour, with tuned traits."""

    style = Heuristic.style_with(
        finishing=(2.4, 1.8),
        mercy=1.3,
        following=(0.6, 0.1),
        whim=(0.05, 0.3),
        strike_with=(2, 6),
        spend_with=(2.0, 9.0),
        hurry=(3.3, 2.0),
        kill_bonus=(2.5, 3),
        trick_worth=(2, 1.7),
        leftovers=(0.4, 0.3),
        harm_at=(0.35, 0.54),
        help_at=(0.05, 0.3),
        confessing=(1.5, 0.7),
        confess_slope=(0.06, 0.26),
        fear=(0.0, -0.7),
        kill_weak=0.3,
        kill_rich=1.0,
        kill_proud=0.3,
        hastening=0.3,
        burying=0.9,
        talking=(0.5, 0.4),
        lying=(0.0, 0.25),
        distancing=0.1,
        cat_on_witch=0.3,
    )

    def read_table(self, views: Views) -> Floats:
        seats = self.game.num_seats
        readings = np.empty((len(views), seats, READINGS))
        readings[..., : Reading.ENEMY] = observer_first(views.beliefs(), views.seats)
        weights = _WEIGHTS * self.traits["reading"]
        revise_each(views.observations, weights, readings, np.empty((seats, TELLS + 2)))
        return readings

    def beliefs(self, views: Views) -> Floats:
        self.check_views(views)
        return absolute_order(self.read_table(views)[..., : Reading.ENEMY], views.seats)
