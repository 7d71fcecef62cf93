"""A network policy's file: safetensors weights under a JSON header. Opening one runs no code."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from crywolf_baselines.neural.network import Architecture, Network
from crywolf_core import Game
from crywolf_core.inputs.checks import boolean, whole_number
from crywolf_core.inputs.files import write_atomically
from crywolf_core.options import MAX_HISTORY

FORMAT, FORMAT_VERSION = "crywolf-policy", 1
MAX_WIDTH = 4096
MAX_CHECKPOINT_BYTES = 2**31
_HEADER = "crywolf"


@dataclass(frozen=True)
class Checkpoint:
    """`origin` says how the weights were made."""

    game: str
    env_version: int
    layout: str
    architecture: Architecture
    weights: dict[str, Any]
    origin: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, network: Network, weights: dict[str, Any], **origin: Any) -> "Checkpoint":
        game = network.game
        return cls(
            game.name, game.version, layout_digest(game), network.architecture, weights, origin
        )

    def save(self, path: Path) -> None:
        header = {"game": self.game, "env_version": self.env_version, "layout": self.layout}
        header |= {"architecture": dataclasses.asdict(self.architecture), "origin": self.origin}
        write_tensors(path, self.weights, FORMAT, FORMAT_VERSION, header)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        weights, header = read_tensors(path, FORMAT, FORMAT_VERSION)
        try:
            architecture = Architecture(**header["architecture"])
            for name in ("width", "context", "gates"):
                whole_number(name, getattr(architecture, name), 1, MAX_WIDTH)
            whole_number("history", architecture.history, 0, MAX_HISTORY)
            boolean("beliefs", architecture.beliefs)
            stamp = header["game"], header["env_version"], header["layout"]
            return cls(*stamp, architecture, weights, header["origin"])
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} has a damaged header: {error}") from None

    def network_for(self, game: Game, source: object) -> Network:
        """The network that these weights fit, or a refusal that names `source`."""
        check_trained_for(game, self.game, self.env_version, self.layout, source)
        network = Network(game, self.architecture)
        if {name: weight.shape for name, weight in self.weights.items()} != network.shapes():
            raise ValueError(f"{source} has weights that do not fit its own architecture")
        if not all(w.dtype == np.float32 and np.isfinite(w).all() for w in self.weights.values()):
            raise ValueError(f"{source} has weights that are not finite float32 numbers")
        return network

    def learned_return_of(self, game: Game) -> bool:
        """Whether the run that made it was paid as `game` pays, with nothing added."""
        match self.origin:
            case {"config": {"options": dict(options), "shaping": 0, "for_side": False}}:
                reward = options.get("reward", type(game)().options.as_dict().get("reward"))
                return bool(reward == game.options.as_dict().get("reward"))
        return False


def check_trained_for(
    game: Game, name: object, version: object, layout: object, source: object
) -> None:
    trained, wanted = f"{name} v{version}", f"{game.name} v{game.version}"
    if trained != wanted:
        raise ValueError(f"{source} was trained for {trained}, and cannot play {wanted}")
    if layout != layout_digest(game):
        raise ValueError(f"{source} was trained on another observation layout of {game.name}")


def layout_digest(game: Game) -> str:
    """A digest of the base observation's pieces and the actions, the same at every table size."""
    parts = [game.layout.parts[name] for name in ("table", "seats", "pairs")]
    pieces = [[(piece.name, piece.shape, piece.high) for piece in part.pieces] for part in parts]
    described = json.dumps([pieces, game.plain_actions, game.targeted_actions], default=int)
    return hashlib.blake2b(described.encode(), digest_size=8).hexdigest()


def write_tensors(
    path: Path, tensors: dict[str, Any], kind: str, version: int, header: dict[str, Any]
) -> None:
    metadata = {_HEADER: json.dumps({"format": kind, "format_version": version, **header})}
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def read_tensors(path: Path, kind: str, newest: int) -> tuple[dict[str, Any], dict[str, Any]]:
    if path.stat().st_size > MAX_CHECKPOINT_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_CHECKPOINT_BYTES // 2**30} GiB")
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get(_HEADER, "{}"))
            ours = isinstance(header, dict) and header.get("format") == kind
            tensors = {name: file.get_tensor(name) for name in file.keys()} if ours else {}  # noqa: SIM118
    except (SafetensorError, ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{path} is cut short, or is no safetensors file ({error})") from None
    if not ours:
        raise ValueError(f"{path} is a safetensors file, but not a {kind}")
    if header.get("format_version") not in range(1, newest + 1):
        raise ValueError(
            f"{path} has format version {header.get('format_version')}; upgrade crywolf"
        )
    return tensors, header
