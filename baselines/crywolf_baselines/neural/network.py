"""The per-seat network in NumPy, which plays the shipped weights without torch.

`crywolf_training.agents.SeatAgent` is the same network as a module that learns, and explains it.
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from crywolf_baselines.neural.features import Features
from crywolf_baselines.neural.fused import finish, pool_others, seat_mean, softmax
from crywolf_core import Game
from crywolf_core.engine.events import ACTOR, AMOUNT, DETAIL, KIND, TARGET
from crywolf_core.jit.records import Bytes, Floats

Weights = Mapping[str, Any]
IMPOSSIBLE = -1e9  # as a logit
BELIEF_FLOOR = 0.02  # so that no belief alone can rule an action out
LEAST_BELIEF = 1e-3  # about half of what an observation's byte can tell from 0
NEWS_WIDTH = 16
NEWS_AMOUNTS = 8  # larger amounts read as the last of these


@dataclass(frozen=True)
class Architecture:
    width: int = 48  # of a seat's hidden vector
    context: int = 96  # of the table's
    gates: int = 1  # the ways in which a seat's deeds are weighted by who their other party is
    beliefs: bool = False  # whether the exact posterior is an input
    history: int = 0  # the latest events to attend over
    news: int = 0  # the most events to read of those since the seat's previous decision
    memory: int = 0  # the numbers that it keeps about each seat from one decision to the next

    def observing(self, game: Game) -> Game:
        """The game with the optional parts of the observation that this network reads."""
        events = self.history or self.news
        return game.with_options(observe_beliefs=self.beliefs, observe_history=events)


class Outputs(NamedTuple):
    logits: Floats  # [games, actions], unmasked
    belief_logits: Floats  # [games, seats, k], the observer first
    state: Floats | None
    context: Floats
    seats: Floats


class Network:
    """The network's shape for one game. The weights are passed in."""

    def __init__(self, game: Game, architecture: Architecture) -> None:
        self.architecture, self.game = architecture, architecture.observing(game)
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
        if shape.news:
            layers["news"] = (2 * NEWS_WIDTH, width)
        if shape.memory:
            layers["remember"] = (width, 2 * shape.memory)
            layers["recall"] = (shape.memory, width)
        return layers

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for name, (inputs, outputs) in self.layers().items():
            shapes |= {f"{name}.weight": (inputs, outputs), f"{name}.bias": (outputs,)}
        if self.architecture.news:
            kinds, details = len(self.game.event_kinds) + 1, self.game.event_bounds[0] + 1
            shapes["news_details"] = (kinds * details, 2 * NEWS_WIDTH)
            shapes["news_amounts"] = (kinds * NEWS_AMOUNTS, 2 * NEWS_WIDTH)
        return shapes

    def initial_state(self) -> Floats | None:
        size = self.architecture.memory
        return np.zeros((self.game.num_seats, size), np.float32) if size else None

    def forward(self, weights: Weights, observations: Bytes, state: Any = None) -> Outputs:
        shape, inputs = self.architecture, self.features(observations)
        count, num_seats, _ = inputs.seats.shape
        layer = functools.partial(_layer, weights)

        prior = added = None
        if shape.beliefs:
            prior = self._as_logits(inputs.beliefs)
            added = layer("posterior", 2 * inputs.beliefs, prior / 4)
        if shape.news:
            added = layer("news", self._read_news(weights, inputs.history), plus=added)
        seats = layer("seat", inputs.seats, plus=added, relu=True)
        if shape.history:
            seats += self._attend(weights, seats, inputs.history)
        if shape.memory:
            openness, fresh = np.split(layer("remember", seats), 2, -1)
            state = state + _sigmoid(openness) * (np.tanh(fresh) - state)
            seats += layer("recall", state)
        context = layer("context", inputs.table, seats[:, 0], seat_mean(seats), relu=True)
        heard = (inputs.pairs @ layer("gate", seats)).reshape(count, num_seats, -1)
        told = layer("context_to_seat", context)[:, None]
        seats = layer("seat_again", seats, heard, plus=told, relu=True)

        belief_logits = layer("belief", seats, plus=prior)
        beliefs = as_beliefs(self.game, belief_logits)
        pooled = context, seat_mean(seats), pool_others(beliefs)
        context += layer("context_again", *pooled, relu=True)

        aim = layer("context_to_aim", context)  # `width` for each seat, then what beliefs count for
        counts_for = aim[:, shape.width :].reshape(count, len(self.game.belief_names), -1)
        aiming = layer("aim", seats, plus=aim[:, None], relu=True)
        aimed = layer("aimed", aiming, plus=np.log(beliefs + BELIEF_FLOOR) @ counts_for)
        logits = np.concatenate([layer("plain", context), aimed.reshape(count, -1)], -1)
        return Outputs(logits, belief_logits, state, context, seats)

    def value(self, weights: Weights, outputs: Outputs, truth: Floats) -> Any:
        """The critic, which also sees the hidden roles."""
        by_role = (truth.swapaxes(1, 2) @ outputs.seats).reshape(len(truth), -1)
        hidden = _layer(weights, "critic", outputs.context, by_role / 2, relu=True)
        return _layer(weights, "value", hidden)[:, 0]

    def _as_logits(self, beliefs: Any) -> Any:
        logits = np.log(beliefs + LEAST_BELIEF)
        if self.game.beliefs_are_exclusive:
            return logits
        return logits - np.log(1 + LEAST_BELIEF - beliefs)

    def _read_news(self, weights: Weights, history: Any) -> Any:
        kind, actor, target, detail, amount = np.moveaxis(history.astype(np.int64), -1, 0)
        events = weights["news_details"][kind * (self.game.event_bounds[0] + 1) + detail]
        events += weights["news_amounts"][kind * NEWS_AMOUNTS + amount.clip(max=NEWS_AMOUNTS - 1)]
        halves = zip((actor, target), np.split(events, 2, -1), strict=True)
        sums = [
            _one_hot(who - 1, self.game.num_seats).swapaxes(1, 2) @ half for who, half in halves
        ]
        return np.concatenate(sums, -1)

    def _attend(self, weights: Weights, seats: Any, history: Any) -> Any:
        game = self.game
        kinds = _one_hot(history[..., KIND], len(game.event_kinds) + 1)
        parts = [kinds[..., 1:], _one_hot(history[..., DETAIL], game.event_bounds[0] + 1)]
        parts += [_one_hot(history[..., c] - 1, seats.shape[1]) @ seats for c in (ACTOR, TARGET)]
        age = np.ones_like(history[..., :1]).cumsum(1)
        parts += [np.log(1 + history[..., AMOUNT, None]), np.log(age), 1 / age]
        events = _layer(weights, "event", *parts, relu=True)
        queries = _layer(weights, "query", seats) / math.sqrt(self.architecture.width)
        scores = queries @ events.swapaxes(1, 2) + IMPOSSIBLE * kinds[:, None, :, 0]
        return softmax(scores) @ events


def as_beliefs(game: Game, logits: Any) -> Any:
    return softmax(logits) if game.beliefs_are_exclusive else _sigmoid(logits)


def _layer(
    weights: Weights, name: str, *parts: Any, plus: Floats | None = None, relu: bool = False
) -> Any:
    """A linear layer over the joined `parts`, which are `[games, width]` or `[games, n, width]`."""
    inputs = np.concatenate(parts, -1) if len(parts) > 1 else parts[0]
    weight, shape = weights[name + ".weight"], inputs.shape
    outputs = np.dot(inputs.reshape(-1, shape[-1]), weight)
    by_seat = outputs.reshape(shape[0], -1, weight.shape[1])
    finish(by_seat, weights[name + ".bias"], plus, relu)
    return outputs if len(shape) == 2 else by_seat


def _sigmoid(logits: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def _one_hot(codes: Any, count: int) -> Any:
    return (codes[..., None] == np.arange(count)).astype(np.float32)
