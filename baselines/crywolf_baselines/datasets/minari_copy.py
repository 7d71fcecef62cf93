"""A dataset again in Minari's format, with an episode for each seat of each game."""

import itertools
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from crywolf_baselines.datasets.folder import Dataset
from crywolf_baselines.datasets.recording import Columns
from crywolf_core.inputs.extras import require

MINARI_FOLDER = "minari"
MAX_MINARI_GAMES = 100_000
_COLUMNS = (
    *("game", "seat", "step", "player", "observation", "action_mask", "action"),
    *("reward", "terminated", "truncated", "final_observation"),
)


def require_minari() -> Any:
    require("h5py", "minari")
    return require("minari", "minari")


def write_minari(dataset: Dataset) -> None:
    """Write `minari/SPLIT-v0` for each split. The folder appears whole or not at all."""
    # Minari cannot write to a relative path.
    draft = dataset.folder.absolute() / f".{MINARI_FOLDER}.part"
    if draft.exists():
        shutil.rmtree(draft)
    for split in dataset.manifest.splits:
        _write_split(dataset, split, draft / f"{split}-v0")
    draft.rename(dataset.folder / MINARI_FOLDER)


def _write_split(dataset: Dataset, split: str, folder: Path) -> None:
    minari, game = require_minari(), dataset.game
    looks: dict[str, spaces.Space[Any]] = {
        "observation": spaces.Box(0, game.layout.high, dtype=np.uint8),
        "action_mask": spaces.Box(0, 1, (game.num_actions,), np.int8),
    }
    folder.mkdir(parents=True)
    storage = minari.dataset.minari_storage.MinariStorage.new(
        folder / "data", spaces.Dict(looks), spaces.Discrete(game.num_actions)
    )
    storage.update_metadata(
        {
            "dataset_id": folder.name,
            "minari_version": minari.__version__,
            "algorithm_name": ", ".join(player.name for player in dataset.manifest.players),
            "description": f"{game!r}, version {game.version}. An episode is one seat's game.",
        }
    )
    for shard in dataset.shards(split, *_COLUMNS):
        episodes = _episodes(shard, storage.total_episodes)
        storage.update_episodes(minari.data_collector.EpisodeBuffer(**each) for each in episodes)


def _episodes(shard: Columns, first: int) -> Iterator[dict[str, Any]]:
    bounds = [*np.flatnonzero(shard["step"] == 0), len(shard["step"])]
    for number, (start, stop) in enumerate(itertools.pairwise(bounds), first):
        rows = {name: values[start:stop] for name, values in shard.items()}
        yield {
            "id": number,
            "options": {name: rows[name][0] for name in ("game", "seat", "player")},
            "observations": {
                "observation": np.vstack([rows["observation"], rows["final_observation"][-1]]),
                "action_mask": np.pad(rows["action_mask"], ((0, 1), (0, 0))),
            },
            "actions": rows["action"],
            "rewards": rows["reward"],
            "terminations": rows["terminated"],
            "truncations": rows["truncated"],
            "infos": {},
        }
