"""Our own terms of the loss, which keys of the config turn on under any algorithm."""

from collections.abc import Mapping

import numpy as np

from crywolf_baselines.neural.policy import NeuralPolicy
from crywolf_core import Policy
from crywolf_core.jit.records import Floats
from crywolf_training.algorithms.algorithm import Algorithm, Prediction, Terms
from crywolf_training.decisions import Arrays, Decisions, Step
from crywolf_training.minibatches import Minibatch

MAGNET_SMOOTHING = 0.1  # the share of even play in a magnet that gives only its action


class Blunders(Algorithm):
    """The chance of a move that no sensible player makes."""

    applies_to_imitation = True

    def label(self, decisions: Decisions) -> Arrays:
        return {"blunders": self.game.blunders(decisions.observations, decisions.masks)}

    def loss(self, batch: Minibatch, now: Prediction) -> Terms:
        chance = (now.probs * batch.targets["blunders"]).sum(-1).mean()
        return {"blunders": (self.config.blunder_coef, chance)}


class Magnet(Algorithm):
    """A KL penalty toward a frozen policy, or toward a trailing copy of the learner."""

    def setup(self) -> None:
        name = self.config.magnet.policy
        self.trailing = None if name else self.keep_copy("magnet")
        self.frozen = {g.num_players: self.find(name, g) for g in self.config.games() if name}

    def begin_round(self) -> None:
        game, trailing = self.game, self.trailing
        self.magnet = self.follow(
            trailing.policy(game) if trailing else self.frozen[game.num_players]
        )

    def record(self, step: Step) -> Arrays:
        return (
            {} if self.imitating else {"magnet": chances_of(self.magnet, step).astype(np.float16)}
        )

    def loss(self, batch: Minibatch, now: Prediction) -> Terms:
        weight = self.config.magnet.at(self.progress)
        return {"magnet_kl": (weight, now.kl_to(batch.targets["magnet"]))}

    def after_update(self, metrics: Mapping[str, float]) -> None:
        if self.trailing:
            share = 1.0 if self.imitating else self.config.magnet.rate
            self.trailing.move_toward(self.network, share)


class Cover(Algorithm):
    """A KL penalty toward what a seat would do if it had nothing to hide."""

    def begin_round(self) -> None:
        self.on_cover = self.follow(self.network.policy(self.game))  # it has a memory of its own

    def record(self, step: Step) -> Arrays:
        if self.imitating:
            return {}
        views, cover = step.views, np.zeros(step.views.action_masks.shape, np.float16)
        # A bot takes no notice of the learner's customs, so nothing is gained by keeping them.
        watched = np.flatnonzero(step.among_networks)
        if len(watched):
            covered = views.subset(watched)
            if len(hiding := np.flatnonzero(covered.has_cover())):
                chances = self.on_cover.commit(covered.covers().subset(hiding))
                cover[watched[hiding]] = chances * covered.action_masks[hiding]
        return {"cover": cover}

    def loss(self, batch: Minibatch, now: Prediction) -> Terms:
        divergence = now.kl_from(batch.targets["cover"])
        return {"cover_kl": (self.config.cover.at(self.progress), divergence)}


def chances_of(policy: Policy, step: Step) -> Floats:
    if isinstance(policy, NeuralPolicy):
        return policy.commit(step.views)
    masks = step.views.action_masks
    chances: Floats = MAGNET_SMOOTHING * masks / masks.sum(axis=1, keepdims=True)
    chances[np.arange(len(masks)), policy.act_batch(step.views)] += 1 - MAGNET_SMOOTHING
    return chances
