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
    Tell.HAND: 0.0,
}
_WEIGHTS = np.array([TELL_WEIGHTS.get(tell, 0.0) for tell in Tell])


class Bayes(Heuristic):
    """Acts on the posterior under the rules, revised by behaviour, with tuned traits."""

    style = Heuristic.style_with(whim=0.05)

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
