"""What both trainers do alike."""

import contextlib
from collections.abc import Iterator, Mapping

import torch
from threadpoolctl import threadpool_limits

from crywolf_baselines.arena.evaluation import evaluate
from crywolf_core import Game, Policy

FINAL_LEARNING_RATE = 0.02  # as a share of the first
EVALUATION_SEED = 1692


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """The matrices are small, so a core for each process is much faster than threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        with threadpool_limits(1):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def gains(
    policy: Policy, game: Game, examiners: Mapping[str, Policy], seats: str, games: int
) -> dict[str, float]:
    """The metrics of one evaluation, on the same deals each time."""
    figures = {}
    for name, against in examiners.items():
        result = evaluate(policy, game, against, seats, games, EVALUATION_SEED)
        figures[f"gain/{name}"] = result.gain
        figures[f"gain_low/{name}"], figures[f"gain_high/{name}"] = result.gain_ci95
    return figures
