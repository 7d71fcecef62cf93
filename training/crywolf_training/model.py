"""The network's weights in torch: one flat vector, so a step or an all-reduce is one call."""

import math
from typing import Any

import numpy as np
import torch

from crywolf_baselines.neural.features import Inputs
from crywolf_baselines.neural.network import Network
from crywolf_core.jit.records import Floats

_QUIET_LAYERS = ("aimed", "plain", "belief", "value", "context_to_aim")


class TorchOps:
    """`NumpyOps`, in torch."""

    relu = staticmethod(torch.relu_)
    sigmoid = staticmethod(torch.sigmoid)
    log = staticmethod(torch.log)

    @staticmethod
    def linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        outputs = torch.addmm(bias, inputs.reshape(-1, weight.shape[0]), weight)
        return (
            outputs if inputs.dim() == 2 else outputs.reshape(-1, inputs.shape[1], weight.shape[1])
        )

    @staticmethod
    def softmax(logits: torch.Tensor) -> torch.Tensor:
        return logits.softmax(-1)

    @staticmethod
    def one_hot(codes: torch.Tensor, count: int) -> torch.Tensor:
        return (codes[..., None] == torch.arange(count, device=codes.device).float()).float()

    @staticmethod
    def join(parts: list[torch.Tensor]) -> torch.Tensor:
        return torch.cat(parts, -1)

    @staticmethod
    def largest(rows: torch.Tensor) -> torch.Tensor:
        return rows.max(1).values


def first_weights(network: Network, seed: int) -> Floats:
    """He's initialisation, with the heads near zero so that play starts even."""
    rng, parts = np.random.default_rng(seed), []
    for name, (inputs, outputs) in network.layers().items():
        spread = (0.05 if name in _QUIET_LAYERS else 1.0) * math.sqrt(1.5 / inputs)
        parts += [rng.normal(0, spread, inputs * outputs), np.zeros(outputs)]
    return np.concatenate(parts).astype(np.float32)


def named_weights(network: Network, flat: Any) -> dict[str, Any]:
    """Views of a flat array or tensor, by layer."""
    shapes = network.shapes()
    sizes = [math.prod(shape) for shape in shapes.values()]
    runs = flat.split(sizes) if torch.is_tensor(flat) else np.split(flat, np.cumsum(sizes)[:-1])
    return {
        name: run.reshape(shape) for (name, shape), run in zip(shapes.items(), runs, strict=True)
    }


def flat_weights(network: Network, weights: dict[str, Any]) -> Floats:
    return np.concatenate([weights[name].ravel() for name in network.shapes()])


def as_tensors(inputs: Inputs, device: torch.device) -> Inputs:
    return Inputs(*(None if part is None else torch.from_numpy(part).to(device) for part in inputs))
