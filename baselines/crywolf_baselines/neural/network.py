"""The per-seat network, written once for NumPy, which plays, and torch, which learns.

Every seat's row goes through the same weights, so one network plays every table size. Seats hear of
each other through what they did to one another, and a targeted action is scored from its target.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from crywolf_baselines.neural.features import Features, Inputs
from crywolf_core import Game
from crywolf_core.engine.events import ACTOR, AMOUNT, DETAIL, KIND, TARGET

Weights = Mapping[str, Any]
IMPOSSIBLE = -1e9  # as a logit
_BELIEF_FLOOR = 0.02  # so that no belief alone can rule an action out
_LEAST_BELIEF = 1e-3  # about half of what an observation's byte can tell from 0


@dataclass(frozen=True)
class Architecture:
    width: int = 48  # of a seat's hidden row
    context: int = 96  # of the table's
    gates: int = 1  # the ways in which a seat's deeds are weighted by who their other party is
    beliefs: bool = False  # whether the exact posterior is an input
    history: int = 0  # the latest events to attend over


class Outputs(NamedTuple):
    logits: Any  # [games, actions], unmasked
    belief_logits: Any  # [games, seats, k], the observer first
    context: Any
    seats: Any


class NumpyOps:
    """The operations that NumPy and torch spell differently."""

    @staticmethod
    def linear(inputs: Any, weight: Any, bias: Any) -> Any:
        outputs = inputs.reshape(-1, inputs.shape[-1]) @ weight
        outputs += bias
        return outputs.reshape(*inputs.shape[:-1], -1)

    @staticmethod
    def relu(fresh: Any) -> Any:
        return np.maximum(fresh, 0, out=fresh)

    @staticmethod
    def sigmoid(logits: Any) -> Any:
        return 0.5 + 0.5 * np.tanh(0.5 * logits)

    @staticmethod
    def softmax(logits: Any) -> Any:
        weights = np.exp(logits - logits.max(-1, keepdims=True))
        return weights / weights.sum(-1, keepdims=True)

    @staticmethod
    def one_hot(codes: Any, count: int) -> Any:
        return (codes[..., None] == np.arange(count)).astype(np.float32)

    @staticmethod
    def join(parts: list[Any]) -> Any:
        return np.concatenate(parts, -1)

    @staticmethod
    def log(values: Any) -> Any:
        return np.log(values)

    @staticmethod
    def largest(rows: Any) -> Any:
        return rows.max(1)


class Network:
    """The network's shape for one game. Weights are passed in, as arrays of `ops`'s kind."""

    def __init__(self, game: Game, architecture: Architecture, ops: Any = NumpyOps) -> None:
        self.architecture, self.ops = architecture, ops
        observed = {
            "observe_beliefs": architecture.beliefs,
            "observe_history": architecture.history,
        }
        self.game = game.with_options(**observed)
        self.features = Features(self.game.layout)

    def layers(self) -> dict[str, tuple[int, int]]:
        """Each layer's inputs and outputs."""
        game, features, shape = self.game, self.features, self.architecture
        width, context, facts = shape.width, shape.context, len(game.belief_names)
        aimed = len(game.targeted_actions)
        layers = {
            "seat": (features.seat_width, width),
            "gate": (width, shape.gates),
            "context": (features.table_width + 2 * width, context),
            "context_to_seat": (context, width),
            "seat_again": (width + 2 * features.pairs.width * shape.gates, width),
            "belief": (width, facts),
            "context_again": (context + width + 2 * facts, context),
            "context_to_aim": (context, width + facts * aimed),
            "aim": (width, width),
            "aimed": (width, aimed),
            "plain": (context, len(game.plain_actions)),
            "critic": (context + facts * width, width),
            "value": (width, 1),
        }
        if shape.beliefs:
            layers["posterior"] = (2 * facts, width)
        if shape.history:
            layers["event"] = (len(game.event_kinds) + game.event_bounds[0] + 4 + 2 * width, width)
            layers["query"] = (width, width)
        return layers

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for name, (inputs, outputs) in self.layers().items():
            shapes |= {f"{name}.weight": (inputs, outputs), f"{name}.bias": (outputs,)}
        return shapes

    def forward(self, weights: Weights, inputs: Inputs) -> Outputs:
        ops, (count, num_seats, _) = self.ops, inputs.seats.shape

        def layer(name: str, values: Any) -> Any:
            return self._layer(weights, name, values)

        seats, prior = layer("seat", inputs.seats), 0.0
        if inputs.beliefs is not None:
            prior = self._as_logits(inputs.beliefs)
            seats = seats + layer("posterior", ops.join([2 * inputs.beliefs, prior / 4]))
        seats = ops.relu(seats)
        if inputs.history is not None:
            seats = seats + self._attend(weights, seats, inputs.history)
        context = ops.relu(layer("context", ops.join([inputs.table, seats[:, 0], seats.mean(1)])))
        heard = (inputs.pairs @ layer("gate", seats)).reshape(count, num_seats, -1)
        seats = (
            layer("seat_again", ops.join([seats, heard]))
            + layer("context_to_seat", context)[:, None]
        )
        seats = ops.relu(seats)

        belief_logits = layer("belief", seats) + prior
        beliefs = self.as_beliefs(belief_logits)
        pooled = [context, seats.mean(1), 2 * ops.largest(beliefs[:, 1:]), beliefs[:, 1:].sum(1)]
        context = context + ops.relu(layer("context_again", ops.join(pooled)))

        # The context says how much each belief about a seat counts toward each action on it.
        aim, width = layer("context_to_aim", context), self.architecture.width
        counts_for = aim[:, width:].reshape(count, len(self.game.belief_names), -1)
        aimed = layer("aimed", ops.relu(layer("aim", seats) + aim[:, None, :width]))
        aimed = aimed + ops.log(beliefs + _BELIEF_FLOOR) @ counts_for
        logits = ops.join([layer("plain", context), aimed.reshape(count, -1)])
        return Outputs(logits, belief_logits, context, seats)

    def value(self, weights: Weights, outputs: Outputs, truth: Any) -> Any:
        """The critic, which also sees the hidden roles. It is used only in training."""
        by_role = (truth.swapaxes(1, 2) @ outputs.seats).reshape(len(truth), -1)
        hidden = self._layer(weights, "critic", self.ops.join([outputs.context, by_role / 2]))
        return self._layer(weights, "value", self.ops.relu(hidden))[:, 0]

    def as_beliefs(self, logits: Any) -> Any:
        exclusive = self.game.beliefs_are_exclusive
        return self.ops.softmax(logits) if exclusive else self.ops.sigmoid(logits)

    def _as_logits(self, beliefs: Any) -> Any:
        logits = self.ops.log(beliefs + _LEAST_BELIEF)
        if self.game.beliefs_are_exclusive:
            return logits
        return logits - self.ops.log(1 + _LEAST_BELIEF - beliefs)

    def _layer(self, weights: Weights, name: str, values: Any) -> Any:
        return self.ops.linear(values, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def _attend(self, weights: Weights, seats: Any, history: Any) -> Any:
        """Each seat attends over the latest events, which name seats by their hidden rows."""
        ops, game = self.ops, self.game
        kinds = ops.one_hot(history[..., KIND], len(game.event_kinds) + 1)
        parts = [kinds[..., 1:], ops.one_hot(history[..., DETAIL], game.event_bounds[0] + 1)]
        parts += [ops.one_hot(history[..., c] - 1, seats.shape[1]) @ seats for c in (ACTOR, TARGET)]
        age = (0 * history[..., :1] + 1).cumsum(1)
        parts += [ops.log(1 + history[..., AMOUNT, None]), ops.log(age), 1 / age]
        events = ops.relu(self._layer(weights, "event", ops.join(parts)))
        queries = self._layer(weights, "query", seats) / math.sqrt(self.architecture.width)
        return (
            ops.softmax(queries @ events.swapaxes(1, 2) + IMPOSSIBLE * kinds[:, None, :, 0])
            @ events
        )
