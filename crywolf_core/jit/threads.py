"""Splits a compiled loop over threads. Numba's own runtime would break forked workers."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 256
SMALLEST_SHARE = 32  # games; fewer cost more to hand over than to step


def in_threads(work: Callable[[slice], None], count: int, threads: int) -> None:
    """Call `work` on slices that together cover `range(count)`."""
    shares = min(threads, count // SMALLEST_SHARE)
    if shares < 2:
        work(slice(None))
        return
    slices = [
        slice(count * share // shares, count * (share + 1) // shares) for share in range(shares)
    ]
    others = [_pool(os.getpid()).submit(work, share) for share in slices[1:]]
    try:
        work(slices[0])
    finally:
        for other in others:
            other.result()


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process, since a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix=f"crywolf-{process}")
