"""The interface of a network that the trainer can train."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from crywolf_core import Game


class Outputs(NamedTuple):
    """What a network makes of `n` observations."""

    #: `[n, actions]`. The trainer masks the illegal actions.
    logits: Tensor
    #: `[n]`: what the seat has yet to earn. A network with its own `critic` can leave it out.
    values: Tensor | None = None
    #: `[n, seats, facts]`, the observer first. If they are given, they learn the hidden roles.
    belief_logits: Tensor | None = None
    #: The memory for the seat's next decision, shaped as `initial_state` is.
    state: Tensor | None = None
    #: Any tensors of `n` entries that `critic` needs.
    hidden: tuple[Tensor, ...] = ()


class Agent(nn.Module):
    """An ordinary torch module. A subclass takes the game, and defines `forward`.

    `game.layout` describes the observations, with the optional parts that the config asks for.
    Further keywords of the constructor come from the config's `network.arguments`.
    """

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game = game

    def forward(self, observations: Tensor, state: Tensor | None) -> Outputs:
        """From uint8 `[n, game.layout.size]`, and each seat's memory if there is one."""
        raise NotImplementedError("it must define forward(observations, state)")

    def initial_state(self, count: int) -> Tensor | None:
        """The memory with which `count` seats begin a game. Without one it is not recurrent."""
        return None

    def critic(self, outputs: Outputs, truth: Tensor) -> Tensor | None:
        """The values. Only training calls it, so it may read the hidden roles in `truth`."""
        return outputs.values

    def unroll(self, observations: Tensor, state: Tensor, counts: Sequence[int]) -> Outputs:
        """`forward` along whole trajectories, the longest first. Override it only for speed.

        The observations are the first decisions of `counts[0]` trajectories, then the second ones
        of the first `counts[1]` of them, and so on.
        """
        steps = []
        for step in observations.split(list(counts)):
            steps.append(self(step, state[: len(step)]))
            state = steps[-1].state
        return Outputs._make(map(_joined, zip(*steps, strict=True)))


def _joined(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], tuple):
        return tuple(map(_joined, zip(*parts, strict=True)))
    return None if parts[0] is None else torch.cat(list(parts))


def as_beliefs(game: Game, logits: Tensor) -> Tensor:
    if game.beliefs_are_exclusive:
        # Over the middle axis, as torch's softmax is slow along a short last one.
        return logits.transpose(1, 2).softmax(1).transpose(1, 2)
    return logits.sigmoid()
