"""Adam, or Muon for the hidden matrices, over gradients that the ranks average in one call."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn

from crywolf_training.muon import Muon
from crywolf_training.ranks import Ranks

NARROWEST_FOR_MUON = 16  # heads are narrower, and their outputs should not all move alike


class Optimiser:
    def __init__(self, agent: nn.Module, kind: str, max_grad_norm: float, ranks: Ranks) -> None:
        self.max_grad_norm, self.ranks = max_grad_norm, ranks
        self.named = {name: p for name, p in agent.named_parameters() if p.requires_grad}
        weights = list(self.named.values())
        self._gradient = weights[0].new_zeros(sum(weight.numel() for weight in weights))
        for weight, run in zip(
            weights, self._gradient.split([w.numel() for w in weights]), strict=True
        ):
            weight.grad = run.view_as(weight)
        linear = [each.weight for each in agent.modules() if isinstance(each, nn.Linear)]
        hidden = {w for w in linear if kind == "muon" and min(w.shape) >= NARROWEST_FOR_MUON}
        self._parts: list[torch.optim.Optimizer] = []
        if plain := [weight for weight in weights if weight not in hidden]:
            self._parts.append(torch.optim.Adam(plain, eps=1e-6, fused=True))
        if matrices := [weight for weight in weights if weight in hidden]:
            self._parts.append(Muon(matrices))

    def step(self, learning_rate: float) -> None:
        gradient = self._gradient
        self.ranks.average(gradient)
        gradient *= (self.max_grad_norm / (gradient.norm() + 1e-6)).clamp(max=1)
        for part in self._parts:
            part.param_groups[0]["lr"] = learning_rate
            part.step()
        gradient.zero_()

    def is_finite(self) -> bool:
        return bool(nn.utils.parameters_to_vector(self.named.values()).isfinite().all())

    def arrays(self) -> dict[str, Any]:
        """Its state, with each part named `moment/parameter`."""
        return {
            f"{moment}/{name}": value.cpu().numpy()
            for part in self._parts
            for name, weight in self.named.items()
            for moment, value in part.state.get(weight, {}).items()
        }

    def load_arrays(self, arrays: Mapping[str, Any]) -> None:
        names = {weight: name for name, weight in self.named.items()}
        for part in self._parts:
            places = {names[w]: place for place, w in enumerate(part.param_groups[0]["params"])}
            state: dict[int, Any] = {}
            for key, array in arrays.items():
                moment, _, name = key.partition("/")
                if name in places:
                    state.setdefault(places[name], {})[moment] = torch.tensor(array)
            part.load_state_dict({**part.state_dict(), "state": state})
