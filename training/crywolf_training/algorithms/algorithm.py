"""The interface of a learning algorithm."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from crywolf_core import Policy
from crywolf_core.jit.records import Floats
from crywolf_training.agents.agent import Outputs
from crywolf_training.agents.shared_network import SharedNetwork
from crywolf_training.config import PPOConfig
from crywolf_training.decisions import Arrays, Decisions, Step
from crywolf_training.minibatches import Minibatch
from crywolf_training.population.members import Finder

LEAST_CHANCE = 1e-6

Followed = TypeVar("Followed", bound=Policy)
#: By name, a term's weight and its value. The value is logged, and a weight of 0 only logs it.
Terms = Mapping[str, tuple[float, Tensor]]


class Prediction(NamedTuple):
    """What the network now makes of a minibatch of `n` decisions, with gradients."""

    #: `[n, actions]`, in which the illegal actions have none.
    probs: Tensor
    #: `[n, actions]`: their logarithms, which are finite.
    log_probs: Tensor
    #: `[n]`: the log of the played action's chance now, less that when it was played.
    log_ratio: Tensor
    #: `[n]`: the critic's values.
    values: Tensor
    #: All that the network returned.
    outputs: Outputs

    def kl_to(self, probabilities: Tensor) -> Tensor:
        """The mean KL divergence of the network's policy from another."""
        other = (probabilities.float() + LEAST_CHANCE).log()
        return (self.probs * (self.log_probs - other)).sum(-1).mean()

    def kl_from(self, probabilities: Tensor, weights: Tensor | float = 1.0) -> Tensor:
        """The same the other way round, which makes it try every action that the other does."""
        other = probabilities.float()
        return (weights * (other * ((other + LEAST_CHANCE).log() - self.log_probs)).sum(-1)).mean()


class Algorithm:
    """PPO as the config sets it. A subclass defines only the methods in which it differs.

    None of them needs to call `super()`. A subclass's plain class attributes are its settings,
    which the config's `algorithm_settings` can change.
    """

    #: Whether the network's own critic is shown the hidden roles.
    critic_sees_roles = True
    #: Whether the network's belief head learns the hidden roles, with the weight `belief_coef`.
    learns_beliefs = True
    #: Whether its `loss` applies while the network imitates a teacher.
    applies_to_imitation = False

    def __init__(self, config: PPOConfig, network: SharedNetwork, find: Finder) -> None:
        #: The run's config.
        self.config = config
        #: The network that learns. `network.policy(game)` plays it.
        self.network = network
        #: `find(name, game)` loads a policy, notes its identity, and refuses a held-out one.
        self.find = find
        #: The game of the present round, as the network observes it.
        self.game = network.first.game
        #: The share of the run's steps that are done.
        self.progress = 0.0
        #: Whether the network is still imitating a teacher.
        self.imitating = False
        #: Arrays that last through `--resume`. Every worker must keep the same ones.
        self.state: dict[str, NDArray[Any]] = {}
        self.copies: dict[str, SharedNetwork] = {}
        self.followed: list[Policy] = []

    def setup(self) -> None:
        """Called once, with its settings in place."""

    def begin_round(self) -> None:
        """Called before each round's games, once `self.game` has that round's table size."""

    def record(self, step: Step) -> Arrays:
        """Targets for decisions that are being made, by name. Each has an entry a decision."""
        return {}

    def label(self, decisions: Decisions) -> Arrays:
        """More targets, for whole trajectories once their games have ended."""
        return {}

    def reward(self, decisions: Decisions) -> Floats | None:
        """A reward for each decision, beside the game's own."""
        return None

    def critic_inputs(self, step: Step) -> Sequence[NDArray[Any]]:
        """If there are any, a separate critic sees these: each is `[n, k]` or `[n, seats, k]`."""
        return ()

    def loss(self, batch: Minibatch, now: Prediction) -> Terms:
        """Terms to add, as `{name: (weight, value)}`. A name that the loss has is replaced."""
        return {}

    def after_update(self, metrics: Mapping[str, float]) -> None:
        """Called after each iteration's learning, with the terms' means over all workers."""

    def opponents(self) -> Sequence[tuple[Policy, float]]:
        """If there are any, the learner holds one seat, and each other draws from these weights."""
        return ()

    def mixture(self) -> Sequence[tuple[SharedNetwork, float]]:
        """If there are any, the run's policy is a mixture of these networks, by these weights."""
        return ()

    def keep_copy(self, name: str) -> SharedNetwork:
        """A frozen copy of the network as the run begins, which lasts through `--resume`."""
        self.copies[name] = self.network.copy()
        return self.copies[name]

    def follow(self, policy: Followed) -> Followed:
        """Have a policy told of this round's new games, so that `record` can ask it about them."""
        self.followed.append(policy)
        return policy

    def is_past(self, parts: int) -> bool:
        """Whether one of so many equal parts of the run has ended since this was last true."""
        done = min(int(self.progress * parts), parts)
        before = self.state.get("parts_done", 0)
        self.state["parts_done"] = np.array(done)
        return bool(done > before)
