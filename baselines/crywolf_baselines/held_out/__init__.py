"""Frozen networks that are kept for evaluation. Their recipes are in `configs/held_out`."""

import functools
from pathlib import Path

from crywolf_baselines.neural.runs import load_checkpoint
from crywolf_core import Game, Policy

WEIGHTS = Path(__file__).with_name("weights")


def load_network(name: str, game: Game, seed: int | None = 0) -> Policy:
    path = WEIGHTS / f"{game.name}_v{game.version}_{name}.safetensors"
    policy = load_checkpoint(path, game, seed)
    policy.held_out = True
    return policy


hermit = functools.partial(load_network, "hermit")
apprentice = functools.partial(load_network, "apprentice")
chronicler = functools.partial(load_network, "chronicler")
nemesis = functools.partial(load_network, "nemesis")
