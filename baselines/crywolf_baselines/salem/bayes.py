"""Salem's `bayes`."""

import numpy as np

from crywolf_baselines.salem.behaviour import TELLS, Tell, revise_each
from crywolf_baselines.salem.heuristic import Heuristic
from crywolf_baselines.salem.traits import READINGS, Reading
from crywolf_core import Views
from crywolf_core.jit.records import Floats
from crywolf_core.view import absolute_order, observer_first

# The log-odds of being a witch that one unit of each tell adds.
TELL_WEIGHTS = {
    Tell.HAND: 0.4,
    Tell.DRAWS: 0.8,
    Tell.ACCUSING: -0.1,
    Tell.ACCUSING_WITCHES: -1.0,
    Tell.ACCUSED_BY_WITCHES: -0.1,
    Tell.HELPING_WITCHES: 3.5,
    Tell.HELPED_BY_WITCHES: 2.2,
    Tell.HARMING_WITCHES: -1.0,
    Tell.HARMED_BY_WITCHES: -0.6,
    Tell.SUSPECTING_WITCHES: -0.9,
    Tell.TRUSTING_WITCHES: 0.2,
    Tell.VICTIM: -2.5,
    Tell.CAT_AT_DAWN: -0.5,
    Tell.CONFESSIONS: -1.0,
}
_WEIGHTS = np.array([TELL_WEIGHTS[tell] for tell in Tell])


class Bayes(Heuristic):
    """Acts on the posterior under the rules, revised by behaviour, with tuned traits."""

    style = Heuristic.style_with(
        finishing=(4.0, 2.0),
        mercy=1.1,
        following=(0.35, 0.0),
        whim=(0.05, 0.6),
        strike_with=(2.0, 2.0),
        spend_with=(0.0, 0.0),
        hurry=(8.0, 4.0),
        kill_bonus=(2.5, 7.0),
        blending=(0.3, 4.5),
        trick_worth=(3.4, 3.5),
        leftovers=0.0,
        harm_at=(0.16, 0.23),
        help_at=(0.28, 0.75),
        confessing=(1.6, 0.9),
        confess_slope=0.0,
        fear=(-0.4, -3.4),
        kill_weak=1.9,
        kill_rich=1.7,
        kill_proud=-1.9,
        hastening=0.35,
        burying=0.8,
        talking=0.25,
        lying=(0.0, 0.25),
        distancing=0.1,
        cat_on_witch=0.3,
    )

    def read_seats(self, views: Views) -> Floats:
        seats = self.game.num_seats
        readings = np.empty((len(views), seats, READINGS))
        readings[..., : Reading.ENEMY] = observer_first(views.beliefs(), views.seats)
        weights = _WEIGHTS * self.traits["reading"]
        revise_each(views.observations, weights, readings, np.empty((seats, TELLS + 2)))
        return readings

    def beliefs(self, views: Views) -> Floats:
        self.check_views(views)
        return absolute_order(self.read_seats(views)[..., : Reading.ENEMY], views.seats)
