"""Muon: momentum, with each matrix's step evened out over its directions.

It is `torch.optim.Muon` with `match_rms_adamw` and no weight decay, but in float32. Torch's works
in bfloat16, which most processors lack, and there it took a quarter of a run's time.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
ADAM_STEP_SIZE = 0.2  # the root mean square of Adam's steps, so that both share a learning rate
# A polynomial that takes singular values to near 1 in few rounds, by Keller Jordan.
_LINEAR, _CUBIC, _QUINTIC, _ROUNDS = 3.4445, -4.7750, 2.0315, 5


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float = 1e-3) -> None:
        super().__init__(matrices, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in group["params"]:
                state = self.state[matrix]
                if not state:
                    state["momentum_buffer"] = torch.zeros_like(matrix)
                momentum = state["momentum_buffer"].lerp_(matrix.grad, 1 - MOMENTUM)
                size = group["lr"] * ADAM_STEP_SIZE * max(matrix.shape) ** 0.5
                matrix.sub_(_evened(matrix.grad.lerp(momentum, MOMENTUM)), alpha=size)


def _evened(matrix: Tensor) -> Tensor:
    """About the nearest matrix whose singular values are all 1."""
    if len(matrix) > len(matrix.T):
        return _evened(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ROUNDS):
        square = matrix @ matrix.T
        powers = square.addmm(square, square, beta=_CUBIC, alpha=_QUINTIC)
        matrix = matrix.addmm(powers, matrix, beta=_LINEAR)
    return matrix
