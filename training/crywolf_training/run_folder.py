"""The folder in which a training run keeps everything."""

import json
import platform
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import yaml

from crywolf_baselines.neural.policy import POLICY_FILE
from crywolf_core.inputs.documents import Document
from crywolf_core.inputs.extras import require
from crywolf_core.inputs.files import write_atomically
from crywolf_training.config import RunConfig

_PACKAGES = ("crywolf", "numba", "numpy", "torch", "gymnasium", "pettingzoo", "sb3-contrib")


class RunDescription(Document):
    """`run.json`. Its version is that of the whole folder."""

    KIND = "run"
    format: str = "crywolf-run"
    format_version: int = 1
    seed: int
    game: str
    env_version: int
    versions: dict[str, str]


class TrainerHeader(Document):
    """The header of `trainer.safetensors`, which holds what `--resume` needs."""

    KIND = "trainer state"
    format: str = "crywolf-trainer"
    format_version: int = 1
    iteration: int
    steps: int
    seconds: float


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.yaml"
        self.about = path / "run.json"
        self.metrics = path / "metrics.jsonl"
        self.policy = path / POLICY_FILE
        self.trainer_state = path / "trainer.safetensors"
        self._board: Any = None

    def checkpoint(self, steps: int) -> Path:
        return self.path / "checkpoints" / f"step_{steps:011}.safetensors"

    def is_unused(self) -> bool:
        """A draft that a killed writer left behind is nothing to protect."""
        return not self.path.exists() or all(p.suffix == ".part" for p in self.path.iterdir())

    def check_unused(self) -> None:
        if not self.is_unused():
            resuming = f", or go on with: crywolf train {self.config} --resume"
            advice = "choose another --out" + resuming * self.trainer_state.exists()
            raise ValueError(f"{self.path} is not empty; {advice}")

    def create(self, config: RunConfig) -> None:
        """Begin a run here, refusing a folder that holds anything."""
        self.check_unused()
        write_atomically(self.config, yaml.safe_dump(config.model_dump(), sort_keys=False))
        self._describe(config)

    def reopen(self, config: RunConfig) -> None:
        """Go on with the run here, refusing a config other than its own."""
        if not self.config.is_file():
            raise ValueError(f"{self.path} has no run to resume: there is no {self.config.name}")
        stored = type(config).load(self.config).model_dump()
        if changed := [key for key, value in config.model_dump().items() if value != stored[key]]:
            raise ValueError(f"the run in {self.path} was begun with another {', '.join(changed)}")
        if not self.about.exists():
            self._describe(config)
        RunDescription.load(self.about)

    def log(self, steps: int, figures: Mapping[str, float]) -> None:
        """Add a line to `metrics.jsonl`, and the same figures to TensorBoard."""
        with self.metrics.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"steps": steps, **figures}) + "\n")
        if self._board is None:
            require("tensorboard", "train")
            writer = require("torch.utils.tensorboard", "train").SummaryWriter
            self._board = writer(self.path / "tensorboard", purge_step=steps)
        for name, value in figures.items():
            self._board.add_scalar(name, value, steps)

    def read_metrics(self) -> list[dict[str, float]]:
        """Every whole line: a killed run may have left part of one."""
        text = self.metrics.read_text(encoding="utf-8") if self.metrics.exists() else ""
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def rewind_metrics(self, steps: int) -> None:
        """Drop the lines after `steps`, which a resumed run will write again."""
        kept = [json.dumps(line) + "\n" for line in self.read_metrics() if line["steps"] <= steps]
        write_atomically(self.metrics, "".join(kept))

    def close(self) -> None:
        if self._board is not None:
            self._board.close()
            self._board = None

    def _describe(self, config: RunConfig) -> None:
        RunDescription(
            seed=config.seed,
            game=config.game,
            env_version=config.make_game().version,
            versions=_versions(),
        ).save(self.about)


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        try:
            versions[package] = version(package)
        except PackageNotFoundError:
            continue
    return versions
