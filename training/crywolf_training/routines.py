"""What the trainers share."""

import contextlib
import signal
import threading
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


@contextlib.contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C sets the event, so that the round ends and is saved. A second stops at once."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def defer(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous = signal.signal(signal.SIGINT, defer)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)


def gains(
    policy: Policy,
    game: Game,
    opponents: Mapping[str, Policy],
    seats: str,
    games: int,
    converts: str = "switch",
) -> dict[str, float]:
    """The metrics of one evaluation, on the same deals each time."""
    metrics = {}
    for name, against in opponents.items():
        result = evaluate(policy, game, against, seats, games, EVALUATION_SEED, converts=converts)
        metrics[f"gain/{name}"] = result.gain
        metrics[f"gain_low/{name}"], metrics[f"gain_high/{name}"] = result.gain_ci95
    return metrics
