"""Terms of the loss that make a network's moves and words make sense to a person."""

import numpy as np
import torch
from torch import Tensor

from crywolf_baselines.benchmark.studies.measures import Observed, measures_of
from crywolf_core import Game
from crywolf_training.algorithms.algorithm import LEAST_CHANCE, Algorithm, Prediction, Terms
from crywolf_training.algorithms.terms import chances_of
from crywolf_training.decisions import Arrays, Decisions, Step
from crywolf_training.minibatches import Minibatch


class Sense(Algorithm):
    """The chance of a move that makes no sense to a person."""

    applies_to_imitation = True

    def label(self, decisions: Decisions) -> Arrays:
        seen = Observed(self.game, decisions.observations, decisions.masks)
        return {"senseless": measures_of(self.game).senseless(seen)}

    def loss(self, batch: Minibatch, now: Prediction) -> Terms:
        chance = (now.probs * batch.targets["senseless"]).sum(-1).mean()
        return {"senseless": (self.config.senseless_coef, chance)}


class Words(Algorithm):
    """A KL penalty from what the network would play if it were sincere.

    If only its cards had to follow its words, they would go to whomever its customs name.
    """

    applies_to_imitation = True

    def label(self, decisions: Decisions) -> Arrays:
        return _marks(Observed(self.game, decisions.observations, decisions.masks), decisions)

    def loss(self, batch: Minibatch, now: Prediction) -> Terms:
        marks = batch.targets["spoken_of"], batch.targets["in_keeping"]
        wanted = sincere(self.game, now.probs.detach(), batch.masks, *marks)
        return {"words_loss": (self.config.words_coef, now.kl_from(wanted))}


class AsGuest(Algorithm):
    """Where it is no host, a KL penalty from a teacher who is made sensible and sincere.

    Learning to be a host disturbs the rest of its play, and wins are too noisy to mend that soon.
    """

    def setup(self) -> None:
        name = self.config.as_guest.teacher
        self.teachers = {game.num_players: self.find(name, game) for game in self.config.games()}

    def begin_round(self) -> None:
        self.teacher = self.follow(self.teachers[self.game.num_players])

    def record(self, step: Step) -> Arrays:
        return {"taught": chances_of(self.teacher, step).astype(np.float16)}

    def label(self, decisions: Decisions) -> Arrays:
        config, measures = self.config.as_guest, measures_of(self.game)
        seen = Observed(self.game, decisions.observations, decisions.masks)
        taught = (decisions.targets["taught"].astype(np.float32) + LEAST_CHANCE) * decisions.masks
        taught[measures.senseless(seen)] *= LEAST_CHANCE
        taught /= taught.sum(axis=1, keepdims=True)
        parts = map(torch.from_numpy, (taught, decisions.masks, *_marks(seen, decisions).values()))
        weights = np.where(
            measures.honest_seats(seen, decisions.truth)[:, 0],
            config.honest_coef * (decisions.held.sum(axis=1) == 1),
            config.hiding_coef * ~decisions.hosting,
        )
        return {"taught": sincere(self.game, *parts).numpy(), "heeded": weights.astype(np.float32)}

    def loss(self, batch: Minibatch, now: Prediction) -> Terms:
        return {"teacher_kl": (1.0, now.kl_from(batch.targets["taught"], batch.targets["heeded"]))}


def sincere(
    game: Game, chances: Tensor, masks: Tensor, spoken_of: Tensor, in_keeping: Tensor
) -> Tensor:
    """`chances`, in which it suspects whom it would attack, and then attacks whom it suspected.

    Only the targets change, so it speaks and attacks as often as before.
    """
    measures = measures_of(game)
    chances = (chances.float() + LEAST_CHANCE**2) * masks
    chances = _with_total(chances * in_keeping, chances * spoken_of).where(spoken_of, chances)
    aimed = by_target(game, chances)
    attacks, said = aimed[..., measures.attacks].sum(-1), aimed[..., measures.suspicion]
    said[:] = _with_total(attacks, said).where(attacks.any(1, keepdim=True), said)
    return chances


def by_target(game: Game, by_action: Tensor) -> Tensor:
    """The targeted part, in place, as `[move, target, kind]`."""
    return by_action[:, len(game.plain_actions) :].view(len(by_action), game.num_seats, -1)


def _marks(seen: Observed, decisions: Decisions) -> Arrays:
    """The legal actions that a seat's own statement bears on, and those that keep to it."""
    spoken_of, against = measures_of(seen.game).against_its_words(
        seen, decisions.actions, decisions.following
    )
    spoken_of &= decisions.masks != 0
    in_keeping = spoken_of & ~against
    spoken_of &= in_keeping.any(axis=1, keepdims=True)
    return {"spoken_of": spoken_of, "in_keeping": in_keeping}


def _with_total(shares: Tensor, of: Tensor) -> Tensor:
    return shares / shares.sum(1, keepdim=True).clamp(min=LEAST_CHANCE**3) * of.sum(1, keepdim=True)
