"""A term of the loss that makes a network a fair host. Winning alone does not teach that."""

from collections.abc import Mapping

import numpy as np
from torch.nn.functional import one_hot

from crywolf_baselines.benchmark.studies.measures import Observed, measures_of
from crywolf_training.algorithms.algorithm import Algorithm, Prediction, Terms
from crywolf_training.algorithms.manners import by_target
from crywolf_training.decisions import Arrays, Decisions
from crywolf_training.minibatches import Minibatch

# The weights' PI controller. The network answers slowly, so an integral alone overshoots far.
PROPORTIONAL, INTEGRAL = 0.35, 0.012
FADING = 0.8  # what is left of the earlier hostility after each iteration


class Fairness(Algorithm):
    """A host's hostility toward honest guests, less that toward its own honest seats.

    So it moves hostility, and does not lower it. Each member of the population has a weight, which
    follows the gap between the two and can turn negative: with one weight for all, it spares some
    kinds of guest and hunts the rest. Witches and last words share one more weight.
    """

    applies_to_imitation = True

    def setup(self) -> None:
        met = self.config.population
        count = 1 + len(met.learners) + len(met.opponents) + len(met.styles) + 1  # and any others
        self.state["weights"] = np.full(count, self.config.fairness.coef)
        self.state["integral"] = self.state["weights"].copy()
        self.state["hostility"] = np.zeros((2, count))
        self.names = [
            [f"hostility_at_{whom}/{kind}" for kind in range(count)] for whom in ("guests", "hosts")
        ]

    def label(self, decisions: Decisions) -> Arrays:
        seen = Observed(self.game, decisions.observations, decisions.masks)
        honest = measures_of(self.game).honest_seats(seen, decisions.truth)
        others = honest & decisions.hosting[:, None] & (np.arange(self.game.num_seats) > 0)
        groups = np.stack([others & ~decisions.held, others & decisions.held], axis=1)
        sizes = groups.sum(axis=2, keepdims=True, dtype=np.float32)
        kinds = decisions.seating.clip(max=len(self.state["weights"]) - 1)
        return {
            "guests_and_hosts": groups / sizes.clip(1) * sizes.all(axis=1, keepdims=True),
            "kinds": np.where(honest[:, :1], kinds, kinds[:, :1]),  # no guest has its own number
        }

    def loss(self, batch: Minibatch, now: Prediction) -> Terms:
        aimed, weights = by_target(self.game, now.probs), self.state["weights"]
        hostility = aimed @ aimed.new_tensor(measures_of(self.game).hostility)
        guests, hosts = batch.targets["guests_and_hosts"].unbind(1)
        by_kind = one_hot(batch.targets["kinds"].long(), len(weights)) * guests[..., None]
        met = hostility, (hosts * hostility).sum(1, keepdim=True)
        at_guests, at_hosts = ((by_kind * each[..., None]).sum(1).mean(0) for each in met)
        logged = {
            name: (0.0, value)
            for names, values in zip(self.names, (at_guests, at_hosts), strict=True)
            for name, value in zip(names, values.detach(), strict=True)
        }
        return {"unfairness": (1.0, (at_guests - at_hosts) @ aimed.new_tensor(weights)), **logged}

    def after_update(self, metrics: Mapping[str, float]) -> None:
        config, state = self.config.fairness, self.state
        met = [[metrics.get(name, 0) for name in names] for names in self.names]
        guests, hosts = state["hostility"] = FADING * state["hostility"] + met
        due, most = config.aim * hosts, config.max_coef
        gaps = 2 * (guests - due) / (guests + due).clip(1e-9)
        was_met = np.any(met, axis=0)  # else one old sample would count again and again
        state["integral"] = (state["integral"] + INTEGRAL * gaps * was_met).clip(-most, most)
        state["weights"] = (state["integral"] + PROPORTIONAL * gaps).clip(-most, most)
