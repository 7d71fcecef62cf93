"""Runs independent jobs on several processes, and gives their results in order."""

import contextlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from crywolf_core.inputs.checks import whole_number

Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # is told the jobs done, and the jobs in all

MAX_WORKERS = 1024
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_jobs(
    jobs: Sequence[Callable[[], Result]], workers: int | None, progress: Progress | None = None
) -> list[Result]:
    """Call each job. `None` workers is one a core; with more than one, the jobs are pickled."""
    wanted = available_cores() if workers is None else workers
    processes = min(whole_number("workers", wanted, 1, MAX_WORKERS), len(jobs))
    results = []
    with contextlib.ExitStack() as stack:
        if processes > 1:
            pool = stack.enter_context(_pool(processes))
            jobs = [pool.submit(job).result for job in jobs]
        for job in jobs:
            results.append(job())
            if progress:
                progress(len(results), len(jobs))
    return results


def run_groups(
    groups: Sequence[Sequence[Callable[[], Result]]],
    workers: int | None,
    progress: Progress | None = None,
) -> list[list[Result]]:
    """`run_jobs` on one pool for several lists of jobs."""
    results = iter(run_jobs([job for group in groups for job in group], workers, progress))
    return [[next(results) for _ in group] for group in groups]


@contextlib.contextmanager
def _pool(processes: int) -> Iterator[ProcessPoolExecutor]:
    # Workers inherit these. Each has one core, for which a library's own threads would fight.
    added = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    # Not forked: a user's policy may already have started threads or a GPU.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield pool
    except BrokenProcessPool:
        raise ChildProcessError("a worker process died; run with one worker to see why") from None
    finally:
        pool.shutdown(cancel_futures=True)
        for name in added:
            del os.environ[name]


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout = sys.stderr  # what a policy prints must not spoil a command's JSON
