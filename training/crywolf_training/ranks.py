"""Data-parallel ranks, whether torchrun started them or the trainer did."""

import contextlib
import datetime
import multiprocessing
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import distributed

_PATIENCE = datetime.timedelta(minutes=30)  # the others wait while the first rank evaluates


class Ranks:
    def __init__(self, rank: int = 0, count: int = 1, local_rank: int = 0) -> None:
        self.rank, self.count, self.local_rank = rank, count, local_rank

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def average(self, tensor: torch.Tensor) -> None:
        if self.count > 1:
            distributed.all_reduce(tensor)
            tensor /= self.count

    def total(self, number: int) -> int:
        summed = torch.tensor(number)
        if self.count > 1:
            distributed.all_reduce(summed)
        return int(summed)

    def wait_for_all(self) -> None:
        if self.count > 1:
            distributed.barrier()

    def device(self, wanted: str) -> torch.device:
        if wanted == "cuda" and not torch.cuda.is_available():
            raise ValueError("device is cuda, but torch finds no GPU")
        if wanted == "cpu" or not torch.cuda.is_available():
            return torch.device("cpu")
        return torch.device("cuda", self.local_rank % torch.cuda.device_count())


def launched_rank() -> int | None:
    """This process's rank, if torchrun started it."""
    return int(os.environ["RANK"]) if "RANK" in os.environ and "WORLD_SIZE" in os.environ else None


@contextlib.contextmanager
def joined_ranks(workers: int, work: Callable[[Ranks], object]) -> Iterator[Ranks]:
    """Join torchrun's ranks, or else start `workers - 1` processes that each call `work`."""
    if (rank := launched_rank()) is not None:
        local_rank = int(os.environ.get("LOCAL_RANK", 0))
        with _group(Ranks(rank, int(os.environ["WORLD_SIZE"]), local_rank), "env://") as ranks:
            yield ranks
    elif workers == 1:
        yield Ranks()
    else:
        with _own_workers(workers, work) as meeting, _group(Ranks(0, workers), meeting) as ranks:
            yield ranks


@contextlib.contextmanager
def _own_workers(count: int, work: Callable[[Ranks], object]) -> Iterator[str]:
    loopback = [name for _, name in socket.if_nameindex() if name in ("lo", "lo0")]
    if loopback:
        os.environ.setdefault("GLOO_SOCKET_IFNAME", loopback[0])
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder:
        meeting = Path(folder, "ranks").as_uri()
        others = [
            context.Process(
                target=_serve, args=(Ranks(rank, count, rank), meeting, work), daemon=True
            )
            for rank in range(1, count)
        ]
        for other in others:
            other.start()
        try:
            yield meeting
        finally:
            for other in others:
                other.kill()  # only the first rank writes, so they have nothing to save
                other.join()


def _serve(ranks: Ranks, meeting: str, work: Callable[[Ranks], object]) -> None:
    with _group(ranks, meeting):
        try:
            work(ranks)
        except KeyboardInterrupt:
            return  # the first rank reports it
        except (ValueError, OSError) as error:
            print(f"crywolf: worker {ranks.rank}: {error}", file=sys.stderr)
        except RuntimeError as error:
            if "Connection" not in str(error):  # else the first rank has gone, and said why
                raise


@contextlib.contextmanager
def _group(ranks: Ranks, meeting: str) -> Iterator[Ranks]:
    distributed.init_process_group("gloo", meeting, _PATIENCE, ranks.count, ranks.rank)
    try:
        yield ranks
    finally:
        distributed.destroy_process_group()
