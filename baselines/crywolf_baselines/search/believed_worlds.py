"""Samples that follow a policy's own beliefs, where a view's samples follow the rules alone."""

import numpy as np

from crywolf_core import Batch, View
from crywolf_core.engine.events import as_log
from crywolf_core.engine.store import Store
from crywolf_core.jit.records import Bools, Floats

POOL = 6  # samples that are drawn for each that is kept
FITTING_ROUNDS = 3
SUREST = 0.99  # so that no belief, however wrong, leaves a world without weight


def believed_worlds(
    view: View, beliefs: Floats, count: int, seed: int, keep_events: bool = False
) -> Batch:
    """`count` samples, in which each hidden fact holds about as often as `beliefs` says.

    With `keep_events`, their logs begin with just the events that the viewer saw. To invent the
    other seats' private ones would take far longer than the rollouts do.
    """
    pool = view.sample_store(POOL * count, seed, keep_events=False)
    size = len(pool.memory)
    weights = _fitted_weights(pool.truth(np.arange(size)).reshape(size, -1) > 0, beliefs.ravel())
    # Evenly spaced draws repeat as few worlds as the weights allow.
    marks = (np.arange(count) + np.random.default_rng(seed).random()) / count
    chosen = np.searchsorted(weights.cumsum(), marks).clip(max=size - 1)
    worlds = view.game.batch(count, seed, autoreset=False, keep_events=keep_events)
    if keep_events and not pool.keeps_logs:
        logged, log = Store(view.game, count, True), as_log(view.events())
        for row, memory in enumerate(pool.memory[chosen]):
            logged.put(row, memory, log)
        pool, chosen = logged, np.arange(count)
    worlds.copy_records(pool, chosen)
    return worlds


def _fitted_weights(facts: Bools, beliefs: Floats) -> Floats:
    """Iterative proportional fitting, over the facts on which the samples differ."""
    weights = np.full(len(facts), 1 / len(facts))
    in_doubt = facts.any(axis=0) & ~facts.all(axis=0)
    wanted = beliefs[in_doubt].clip(1 - SUREST, SUREST)
    for _ in range(FITTING_ROUNDS):
        for holds, chance in zip(facts.T[in_doubt], wanted.tolist(), strict=True):
            weights *= np.where(
                holds, chance / (weights @ holds), (1 - chance) / (weights @ ~holds)
            )
    return weights
