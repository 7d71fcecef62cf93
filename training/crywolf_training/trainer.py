"""The training loop: play, learn, evaluate, save.

An iteration depends only on the weights, the league, the seed and its own number, so a resumed run
is the unbroken one.
"""

import contextlib
import functools
import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch

from crywolf_baselines.arena.evaluation import headline_seats
from crywolf_baselines.neural.checkpoints import Checkpoint, read_tensors, write_tensors
from crywolf_baselines.neural.network import Network
from crywolf_baselines.neural.policy import NetworkPolicy
from crywolf_core import load_policy
from crywolf_core.jit.records import Floats
from crywolf_training.config import PPOConfig
from crywolf_training.league import League, training_opponent
from crywolf_training.model import TorchOps, first_weights, flat_weights, named_weights
from crywolf_training.ppo import Learner
from crywolf_training.ranks import Ranks, joined_ranks, launched_rank
from crywolf_training.rollouts import Rollout
from crywolf_training.routines import gains, one_core
from crywolf_training.run_folder import RunFolder, TrainerHeader

SAVE_EVERY_SECONDS = 5

Report = Callable[[int, dict[str, float]], None]


def train(
    config: PPOConfig, out: Path, resume: bool = False, report: Report | None = None
) -> RunFolder:
    """Run `config` into the folder `out`. `report` gets each iteration's steps and figures."""
    folder = RunFolder(Path(out))
    if not launched_rank():
        Trainer(config, folder, Ranks())  # refuses a bad opponent before anything is written
        if resume and not folder.is_unused():
            folder.reopen(config)
        else:
            folder.create(config)
    with joined_ranks(config.workers, functools.partial(_work, config, folder.path, None)) as ranks:
        _work(config, folder.path, report, ranks)
    return folder


def _work(config: PPOConfig, out: Path, report: Report | None, ranks: Ranks) -> None:
    with one_core(), contextlib.closing(RunFolder(out)) as folder:
        Trainer(config, folder, ranks).run(report)


class Trainer:
    def __init__(self, config: PPOConfig, folder: RunFolder, ranks: Ranks) -> None:
        self.config, self.folder, self.ranks = config, folder, ranks
        self.games, architecture = config.games(), config.network.architecture()
        self.players = {game: Network(game, architecture) for game in self.games}
        self.learners = {game: Network(game, architecture, TorchOps) for game in self.games}
        self.network = Network(config.make_game(), architecture)
        self.league = League(config.league, self.games)
        imitated = self.games if config.imitation.steps else []
        self.teachers = {
            game: training_opponent(config.imitation.teacher, game) for game in imitated
        }
        self.examiners = {
            name: load_policy(name, config.make_game()) for name in config.evaluation.against
        }
        self.learner = Learner(config, self._first_weights(), ranks)
        self.iteration = self.steps = 0
        self.seconds = 0.0

    def run(self, report: Report | None) -> None:
        self.ranks.wait_for_all()  # no rank reads the folder before the first has made it
        self._restore()
        saved_at = time.monotonic()
        with _deferred_interrupt() as interrupted:
            while self.steps < self.config.steps:
                figures = self.iterate()
                stopping = self.ranks.total(interrupted.is_set()) > 0
                if self.ranks.is_first:
                    self.folder.log(self.steps, figures)
                    due = time.monotonic() - saved_at > SAVE_EVERY_SECONDS
                    if due or stopping or self.steps >= self.config.steps:
                        self._save()
                        saved_at = time.monotonic()
                    if report:
                        report(self.steps, figures)
                if stopping:
                    raise KeyboardInterrupt
        self.ranks.wait_for_all()  # gloo can abort a process that exits right after an all-reduce

    def iterate(self) -> dict[str, float]:
        config, started, before = self.config, time.monotonic(), self.steps
        rng = np.random.default_rng([config.seed, self.iteration, self.ranks.rank])
        game = self.games[self.iteration % len(self.games)]
        network = self.players[game]
        teacher = self.teachers[game] if self.steps < config.imitation.steps else None
        keep_events = config.network.history > 0 or self.league.needs_events(game)
        keep_events |= teacher is not None and teacher.needs_events
        size = -(-config.games_per_iteration // self.ranks.count)
        batch = game.batch(size, int(rng.integers(2**63)), autoreset=False, keep_events=keep_events)

        weights = named_weights(network, self.learner.numpy_weights())
        rollout = Rollout(batch, network, weights, config.shaping, teacher, config.for_side)
        experience = rollout.play(self.league.seat(batch, network, rng), config.gae_lambda)
        progress, imitating = self.steps / config.steps, teacher is not None
        figures = self.learner.update(self.learners[game], experience, progress, imitating, rng)

        self.iteration += 1
        self.steps += self.ranks.total(len(experience.advantages))
        if before // config.league.snapshot_every < self.steps // config.league.snapshot_every:
            self.league.remember(self.learner.numpy_weights())
        times = config.evaluation.times
        if (
            self.ranks.is_first
            and before * times // config.steps < self.steps * times // config.steps
        ):
            self._checkpoint().save(self.folder.checkpoint(self.steps))
            figures |= self._evaluate()
        self.seconds += time.monotonic() - started
        return {
            "seconds": self.seconds,
            "players": game.num_players,
            **figures,
            **experience.figures,
        }

    def _evaluate(self) -> dict[str, float]:
        game = self.config.make_game()
        policy = NetworkPolicy(self.network, self._checkpoint().weights)
        seats = self.config.league.seats.replace("mixed", headline_seats(game))
        return gains(policy, game, self.examiners, seats, self.config.evaluation.games)

    def _first_weights(self) -> Floats:
        if self.config.start_from is None:
            return first_weights(self.network, self.config.seed)
        start = load_policy(self.config.start_from, self.network.game)
        if (
            not isinstance(start, NetworkPolicy)
            or start.network.architecture != self.network.architecture
        ):
            raise ValueError(
                f"start_from: {self.config.start_from} is not a network like this config's"
            )
        return flat_weights(self.network, dict(start.weights))

    def _checkpoint(self) -> Checkpoint:
        weights = named_weights(self.network, self.learner.numpy_weights())
        return Checkpoint.of(
            self.network, weights, steps=self.steps, config=self.config.model_dump()
        )

    def _save(self) -> None:
        learner = self.learner
        tensors = {"weights": learner.weights.detach(), "slow_copy": learner.slow_copy}
        tensors |= {
            f"adam.{name}": value
            for name, value in learner.optimiser.state[learner.weights].items()
        }
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        arrays["snapshots"] = np.array(self.league.snapshots, np.float32)
        header = TrainerHeader(iteration=self.iteration, steps=self.steps, seconds=self.seconds)
        # The policy goes first: a run whose state says that it is done has its last policy.
        self._checkpoint().save(self.folder.policy)
        write_tensors(self.folder.trainer_state, arrays, header)

    def _restore(self) -> None:
        if self.folder.trainer_state.exists():
            arrays, header = read_tensors(self.folder.trainer_state, TrainerHeader)
            learner, tensors = self.learner, {name: torch.tensor(a) for name, a in arrays.items()}
            if tensors["weights"].shape != learner.weights.shape:
                raise ValueError(f"{self.folder.trainer_state} belongs to another network")
            learner.weights.data.copy_(tensors["weights"])
            learner.slow_copy.copy_(tensors["slow_copy"])
            adam = {name.removeprefix("adam."): t for name, t in tensors.items() if "adam." in name}
            learner.optimiser.load_state_dict(
                {**learner.optimiser.state_dict(), "state": {0: adam}}
            )
            self.league.snapshots = list(arrays["snapshots"])
            self.iteration, self.steps = header.iteration, header.steps
            self.seconds = header.seconds
        if self.ranks.is_first:
            self.folder.rewind_metrics(self.steps)


@contextlib.contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C sets the event, so that the iteration ends and is saved. A second stops at once."""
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
