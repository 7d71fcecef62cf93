"""A trained network as a policy. It plays with NumPy alone."""

import math
from pathlib import Path

import numpy as np

from crywolf_baselines.neural.checkpoints import Checkpoint
from crywolf_baselines.neural.network import Network, Outputs, Weights
from crywolf_core import Game, Policy, Views, load_policy
from crywolf_core.engine.chance import weighted_index
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Floats, Ints, Mask
from crywolf_core.view import absolute_order, observer_first

POLICY_FILE = "policy.safetensors"
SB3_FILE = "model.zip"
_CHUNK = 512  # views a pass: the hidden rows of more would fall out of the cache


class NetworkPolicy(Policy):
    """Samples its actions. A `temperature` of 0 makes it greedy."""

    #: Whether its critic learned this game's own return, so that `values` can stand in for it.
    foresees_return = False

    def __init__(
        self, network: Network, weights: Weights, seed: int | None = 0, temperature: float = 1.0
    ) -> None:
        super().__init__(network.game, seed)
        if not 0 <= temperature < math.inf:
            raise ValueError(f"temperature must be 0 or more, not {temperature}")
        self.network, self.weights, self.temperature = network, weights, temperature
        self.needs_events = network.architecture.history > 0

    def act_batch(self, views: Views) -> Ints:
        self.check_views(views)
        actions: Ints = views.action_masks.argmax(axis=1)
        open_choices = np.flatnonzero(np.count_nonzero(views.action_masks, axis=1) > 1)
        if len(open_choices):
            choosing = views if len(open_choices) == len(views) else views.subset(open_choices)
            actions[open_choices] = sample(self.probabilities(choosing), self.random_keys(choosing))
        return actions

    def probabilities(self, views: Views) -> Floats:
        """`[views, actions]`: the chance that it plays each action."""
        logits = np.concatenate([outputs.logits for outputs in self._outputs(views)])
        return masked_softmax(logits / np.float32(max(self.temperature, 1e-6)), views.action_masks)

    def beliefs(self, views: Views) -> Floats:
        logits = np.concatenate([outputs.belief_logits for outputs in self._outputs(views)])
        return absolute_order(self.network.as_beliefs(logits.astype(np.float64)), views.seats)

    def values(self, views: Views, truth: Ints) -> Floats:
        """The critic's guess at what each seat has yet to earn, given `truth` in absolute order."""
        outputs = Outputs(*map(np.concatenate, zip(*self._outputs(views), strict=True)))
        facts = observer_first(truth, views.seats).astype(np.float32)
        values: Floats = self.network.value(self.weights, outputs, facts)
        return values

    def _outputs(self, views: Views) -> list[Outputs]:
        self.check_views(views)
        network, observations = self.network, views.observations_in(self.game.layout)
        chunks = (observations[start : start + _CHUNK] for start in range(0, len(views), _CHUNK))
        return [network.forward(self.weights, network.features(chunk)) for chunk in chunks]


def masked_softmax(logits: Floats, masks: Mask) -> Floats:
    chances = np.zeros_like(logits)
    _write_softmax(logits, masks, chances)
    return chances


def sample(chances: Floats, keys: Ints) -> Ints:
    actions = np.empty(len(chances), np.int64)
    _write_samples(chances, keys, actions)
    return actions


@kernel
def _write_softmax(logits: Floats, masks: Mask, chances: Floats) -> None:
    for row in range(len(logits)):
        best, total = -math.inf, 0.0
        for action in range(logits.shape[1]):
            if masks[row, action]:
                best = max(best, logits[row, action])
        for action in range(logits.shape[1]):
            if masks[row, action]:
                chances[row, action] = math.exp(logits[row, action] - best)
                total += chances[row, action]
        for action in range(logits.shape[1] if total else 0):
            chances[row, action] *= 1 / total


@kernel
def _write_samples(chances: Floats, keys: Ints, actions: Ints) -> None:
    for row in range(len(chances)):
        actions[row] = weighted_index(keys[row], chances[row])


def load_checkpoint(path: Path, game: Game, seed: int | None = 0) -> NetworkPolicy:
    checkpoint = Checkpoint.load(path)
    policy = NetworkPolicy(checkpoint.network_for(game, path), checkpoint.weights, seed)
    policy.foresees_return = checkpoint.learned_return_of(game)
    return policy


def load_run(folder: Path, game: Game, seed: int | None = 0) -> Policy:
    """The latest policy of a training run."""
    for name in (POLICY_FILE, SB3_FILE):
        if (folder / name).is_file():
            return load_policy(folder / name, game, seed)
    raise ValueError(
        f"{folder} is no run folder with a policy: it has no {POLICY_FILE} or {SB3_FILE}"
    )
