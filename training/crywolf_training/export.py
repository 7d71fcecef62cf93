"""A network policy as an ONNX model, checked against onnxruntime before it is written."""

import io
import json
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch

from crywolf_baselines.neural.checkpoints import layout_digest
from crywolf_baselines.neural.features import (
    LARGEST_INPUT,
    TABLE_SIZE_SCALE,
    TOTAL_SCALE,
    Features,
    Inputs,
)
from crywolf_baselines.neural.network import IMPOSSIBLE, Network
from crywolf_baselines.neural.policy import NetworkPolicy
from crywolf_core import Views
from crywolf_core.engine.layout import CERTAIN
from crywolf_core.inputs.files import write_atomically
from crywolf_core.view import observer_first
from crywolf_training.model import TorchOps

FORMAT, FORMAT_VERSION = "crywolf-onnx", 1
INPUTS, OUTPUTS = ("observation", "action_mask"), ("probabilities", "beliefs")
TOLERANCE = 1e-3


class _Exported(torch.nn.Module):
    def __init__(self, policy: NetworkPolicy) -> None:
        super().__init__()
        self.network = Network(policy.game, policy.network.architecture, TorchOps)
        self.weights = {name: torch.tensor(weight) for name, weight in policy.weights.items()}
        self.temperature = max(policy.temperature, 1e-6)

    def forward(
        self, observation: torch.Tensor, mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = self.network.forward(
            self.weights, _inputs(self.network.features, observation.float())
        )
        logits = outputs.logits / self.temperature + (1 - mask.float()) * IMPOSSIBLE
        return logits.softmax(-1), self.network.as_beliefs(outputs.belief_logits)


def _inputs(features: Features, observations: torch.Tensor) -> Inputs:
    """What `Features` computes in a compiled loop, as operations that a graph can hold."""
    parts, num_seats = features.layout.parts, features.layout.num_seats
    scaled = (observations * torch.tensor(features.scale)).clamp(max=LARGEST_INPUT)
    table, seats, pairs = (
        part.of(scaled) for part in (features.table, features.seats, features.pairs)
    )
    is_observer = 0 * seats[..., :1] + torch.eye(num_seats)[:, :1]
    summaries = [
        pairs[:, :, 0],
        pairs[:, 0],
        TOTAL_SCALE * pairs.sum(2),
        TOTAL_SCALE * pairs.sum(1),
    ]
    both_ways = torch.cat([pairs.permute(0, 1, 3, 2), pairs.permute(0, 2, 3, 1)], 2)
    return Inputs(
        torch.cat([table, 0 * table[:, :1] + num_seats * TABLE_SIZE_SCALE], -1),
        torch.cat([seats, *summaries, is_observer], -1),
        both_ways.flatten(1, 2),
        parts["beliefs"].of(observations) / CERTAIN if "beliefs" in parts else None,
        parts["history"].of(observations) if "history" in parts else None,
    )


def export_onnx(policy: NetworkPolicy, path: Path) -> float:
    """Write the model for the policy's table size. Returns its largest error in real games."""
    game, views = policy.game, _positions(policy)
    feed = dict(zip(INPUTS, (views.observations, views.action_masks), strict=True))
    traced = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter warns that it is old, but it needs no further packages.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Exported(policy),
            tuple(torch.tensor(array[:3]) for array in feed.values()),
            traced,  # type: ignore[arg-type]
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_axes={name: {0: "views"} for name in INPUTS + OUTPUTS},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    about = {"format": FORMAT, "format_version": FORMAT_VERSION, "game": game.name}
    about |= {
        "env_version": game.version,
        "layout": layout_digest(game),
        "options": game.options.as_dict(),
    }
    about |= {"actions": [game.actions.name(action, 0) for action in range(game.num_actions)]}
    onnx.helper.set_model_props(model, {"crywolf": json.dumps(about)})
    content = model.SerializeToString()
    results = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"]).run(
        OUTPUTS, feed
    )
    expected = policy.probabilities(views), observer_first(policy.beliefs(views), views.seats)
    error = max(
        float(np.abs(got - wanted).max()) for got, wanted in zip(results, expected, strict=True)
    )
    if not error <= TOLERANCE:
        raise ValueError(
            f"onnxruntime differs from the policy by {error:.2g}, so nothing was written"
        )
    write_atomically(path, content)
    return error


def _positions(policy: NetworkPolicy) -> Views:
    """Games at every stage: each is played one step longer than the one before."""
    batch = policy.game.batch(200, seed=0)
    for first in range(1, len(batch)):
        rows = np.arange(first, len(batch))
        batch.step(batch.random_actions(rows), rows)
    return batch.views()
