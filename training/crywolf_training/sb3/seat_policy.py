"""The per-seat network as a MaskablePPO policy. A flat MLP does not learn Salem."""

import dataclasses
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from crywolf_baselines.neural.network import Architecture, Network
from crywolf_baselines.neural.policy import NetworkPolicy
from crywolf_core import Game, make_game
from crywolf_core.adapters.one_seat import observation_scale
from crywolf_training.model import TorchOps, as_tensors, first_weights, named_weights


class SeatNetwork(nn.Module):
    """It takes the place of SB3's `MlpExtractor`; its two latents are the logits and the value."""

    def __init__(self, game: Game, architecture: Architecture) -> None:
        super().__init__()
        self.network = Network(game, architecture, TorchOps)
        self.scale = observation_scale(game)
        seed = int(torch.randint(2**31, ()))  # SB3 has seeded torch
        self.weights = nn.Parameter(torch.from_numpy(first_weights(self.network, seed)))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        # Back to counts: as fractions of their bounds, most are too small to learn from.
        counts = observations.cpu().numpy() * self.scale
        counts += 0.5
        network, weights = self.network, named_weights(self.network, self.weights)
        inputs = as_tensors(network.features(counts.astype(np.uint8)), self.weights.device)
        outputs = network.forward(weights, inputs)
        # SB3's critic sees only what the actor does, so guesses stand in for the hidden roles.
        values = network.value(weights, outputs, network.as_beliefs(outputs.belief_logits))
        return outputs.logits, values[:, None]

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[1]


class SeatPolicy(MaskableActorCriticPolicy):
    """Use it as `MaskablePPO(SeatPolicy, env, policy_kwargs=SeatPolicy.arguments(game))`."""

    def __init__(
        self, *args: Any, game: str, options: dict[str, Any], network: dict[str, Any], **kwargs: Any
    ) -> None:
        self.game, self.architecture = make_game(game, **options), Architecture(**network)
        super().__init__(*args, **kwargs)

    @staticmethod
    def arguments(game: Game, **sizes: int) -> dict[str, Any]:
        """The `policy_kwargs` for a game. `sizes` are `width`, `context` and `gates`."""
        options = game.options
        network = Architecture(
            **sizes, beliefs=options.observe_beliefs, history=options.observe_history
        )
        network_settings = dataclasses.asdict(network)
        return {"game": game.name, "options": options.as_dict(), "network": network_settings}

    def snapshot(self, game: Game | None = None, seed: int | None = 0) -> NetworkPolicy:
        """A copy of the present weights, which plays with NumPy and at any table size."""
        network = Network(game or self.game, self.architecture)
        return NetworkPolicy(network, named_weights(network, self.parameters_to_vector()), seed)

    def _build(self, lr_schedule: Any) -> None:
        if self.observation_space.shape != (self.game.layout.size,):
            raise ValueError(f"the env's observations are not those of {self.game!r}")
        self.mlp_extractor = SeatNetwork(self.game, self.architecture)  # type: ignore[assignment]
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        arguments = self.arguments(self.game) | {"network": dataclasses.asdict(self.architecture)}
        return super()._get_constructor_parameters() | arguments
