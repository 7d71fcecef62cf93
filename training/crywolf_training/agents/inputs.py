"""The per-seat network's inputs as tensors."""

import torch
from torch import Tensor, nn

from crywolf_baselines.neural.features import (
    LARGEST_INPUT,
    TABLE_SIZE_SCALE,
    TOTAL_SCALE,
    Features,
    Inputs,
)
from crywolf_core.engine.layout import CERTAIN


class TensorFeatures(nn.Module):
    """`Features`. Its compiled loop is much quicker on a CPU, but a GPU or a graph needs torch."""

    scale: Tensor
    is_observer: Tensor

    def __init__(self, features: Features) -> None:
        super().__init__()
        self.features = features
        self.register_buffer("scale", torch.tensor(features.scale), persistent=False)
        is_observer = torch.eye(features.layout.num_seats)[:, :1]
        self.register_buffer("is_observer", is_observer, persistent=False)

    def forward(self, observations: Tensor) -> Inputs:
        if observations.is_cpu and not torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call]
            arrays = self.features(observations.numpy())
            return Inputs._make(None if part is None else torch.from_numpy(part) for part in arrays)
        return self.in_torch(observations.float())

    def in_torch(self, observations: Tensor) -> Inputs:
        parts, num_seats = self.features.layout.parts, self.features.layout.num_seats
        scaled = (observations * self.scale).clamp(max=LARGEST_INPUT)
        table, seats, pairs = (parts[name].of(scaled) for name in ("table", "seats", "pairs"))
        totals = [TOTAL_SCALE * pairs.sum(axis) for axis in (2, 1)]
        is_observer = self.is_observer.expand_as(seats[..., :1])
        both_ways = torch.cat([pairs.permute(0, 1, 3, 2), pairs.permute(0, 2, 3, 1)], 2)
        return Inputs(
            torch.cat([table, torch.full_like(table[:, :1], num_seats * TABLE_SIZE_SCALE)], -1),
            torch.cat([seats, pairs[:, :, 0], pairs[:, 0], *totals, is_observer], -1),
            both_ways.flatten(1, 2),
            parts["beliefs"].of(observations) / CERTAIN if "beliefs" in parts else None,
            parts["history"].of(observations) if "history" in parts else None,
        )
