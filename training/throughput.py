"""Times our trainer beside stock MaskablePPO: `python training/throughput.py [wolf|salem]`.

Both are counted in the learner's decisions, with play and updates included and start-up left out.
"""

import sys
import tempfile
import time
from pathlib import Path

import gymnasium
from sb3_contrib import MaskablePPO

from crywolf_training.config import load_config
from crywolf_training.trainer import train

OUR_STEPS = 600_000
STOCK_STEPS = 8192


def ours(game: str) -> float:
    """The quickstart's config, on two cores."""
    config = load_config(game, {"steps": OUR_STEPS, "imitation.steps": 0, "evaluation.times": 0})
    marks: list[tuple[int, float]] = []
    with tempfile.TemporaryDirectory() as folder:
        train(config, Path(folder), report=lambda steps, _: marks.append((steps, time.monotonic())))
    return (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1])


def stock(game: str) -> float:
    """Every setting at its default, on one one-seat env."""
    model = MaskablePPO("MlpPolicy", gymnasium.make(f"{game}_env:{game.title()}-v0"))
    model.learn(1)
    started = time.monotonic()
    model.learn(STOCK_STEPS)
    return STOCK_STEPS / (time.monotonic() - started)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["wolf", "salem"]:
        fast, slow = ours(name), stock(name)
        print(f"{name}: {fast:,.0f} a second, against {slow:,.0f}: {fast / slow:.0f} times")
