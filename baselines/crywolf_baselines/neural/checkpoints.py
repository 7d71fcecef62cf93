"""A network policy's file: safetensors weights under a JSON header. Opening one runs no code."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
import safetensors.numpy
from pydantic import Field
from safetensors import SafetensorError, safe_open

from crywolf_baselines.neural.network import Architecture, Network
from crywolf_core import Game
from crywolf_core.inputs.documents import Document, Model
from crywolf_core.inputs.files import write_atomically
from crywolf_core.options import MAX_HISTORY

MAX_WIDTH = 4096
MAX_CHECKPOINT_BYTES = 2**31
_HEADER = "crywolf"

Header = TypeVar("Header", bound=Document)
Width = Annotated[int, Field(ge=1, le=MAX_WIDTH)]
HistoryLength = Annotated[int, Field(ge=0, le=MAX_HISTORY)]


class StoredArchitecture(Model):
    width: Width = Architecture.width
    context: Width = Architecture.context
    gates: Width = Architecture.gates
    beliefs: bool = Architecture.beliefs
    history: HistoryLength = Architecture.history


class PolicyHeader(Document):
    KIND = "policy"
    format: str = "crywolf-policy"
    format_version: int = 1
    game: str
    env_version: int
    layout: str
    architecture: StoredArchitecture
    origin: dict[str, Any]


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
        header: dict[str, Any]
        header = {"game": self.game, "env_version": self.env_version, "layout": self.layout}
        header |= {"architecture": dataclasses.asdict(self.architecture), "origin": self.origin}
        write_tensors(path, self.weights, PolicyHeader.model_validate(header))

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        weights, header = read_tensors(path, PolicyHeader)
        stamp = header.game, header.env_version, header.layout
        return cls(*stamp, Architecture(**header.architecture.model_dump()), weights, header.origin)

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


def write_tensors(path: Path, tensors: dict[str, Any], header: Document) -> None:
    metadata = {_HEADER: json.dumps(header.model_dump())}
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def read_tensors(path: Path, kind: type[Header]) -> tuple[dict[str, Any], Header]:
    if path.stat().st_size > MAX_CHECKPOINT_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_CHECKPOINT_BYTES // 2**30} GiB")
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get(_HEADER, "{}"))
            ours = isinstance(header, dict) and "format" in header
            tensors = {name: file.get_tensor(name) for name in file.keys()} if ours else {}  # noqa: SIM118
    except (SafetensorError, ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{path} is cut short, or is no safetensors file ({error})") from None
    return tensors, kind.parse(header, path)
