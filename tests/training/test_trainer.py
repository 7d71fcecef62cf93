import errno
import json
import os
import random
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from crywolf_baselines import load
from crywolf_baselines.arena.evaluation import evaluate
from crywolf_baselines.neural.checkpoints import Checkpoint
from crywolf_baselines.neural.network import Architecture, Network
from crywolf_core import make_game
from crywolf_training.config import LeagueConfig, load_config
from crywolf_training.league import LEARNER, League
from crywolf_training.model import first_weights, named_weights
from crywolf_training.rollouts import Rollout
from crywolf_training.run_folder import RunFolder
from crywolf_training.trainer import train

TINY = {
    "steps": 3000,
    "workers": 1,
    "games_per_iteration": 12,
    "minibatch_size": 128,
    "table_sizes": [4, 6],
    "kl_coef": 0.1,
    "network": {"width": 8, "context": 8, "history": 4},
    "imitation": {"steps": 300},
    "league": {"snapshots": 1, "snapshot_every": 500, "opponents": {"heuristic": 1}},
    "evaluation": {"times": 2, "games": 4},
}


def weights_of(folder):
    weights = Checkpoint.load(folder / "policy.safetensors").weights
    return b"".join(weights[name].tobytes() for name in sorted(weights))


def untimed_metrics(folder):
    return [{**line, "seconds": 0} for line in RunFolder(folder).read_metrics()]


def command(out, *launcher, **changes):
    settings = [f"--set={key}={json.dumps(value)}" for key, value in {**TINY, **changes}.items()]
    return [
        sys.executable,
        *launcher,
        "-m",
        "crywolf",
        "train",
        "wolf",
        "--out",
        str(out),
        "--resume",
        *settings,
    ]


@pytest.mark.parametrize("name", ["wolf", "salem"])
def test_an_interrupted_run_resumes_to_the_unbroken_one(tmp_path, name):
    config = load_config(name, TINY)
    whole = train(config, tmp_path / "whole")

    def interrupt(steps, _figures):
        if steps > 700:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path / "broken", report=interrupt)
    assert weights_of(tmp_path / "broken") != weights_of(whole.path)
    train(config, tmp_path / "broken", resume=True)
    assert weights_of(tmp_path / "broken") == weights_of(whole.path)
    assert untimed_metrics(tmp_path / "broken") == untimed_metrics(whole.path)
    assert {line["players"] for line in whole.read_metrics()} == {4, 6}
    assert any("wins_among/snapshot" in line for line in whole.read_metrics())
    assert load_config(whole.config) == config
    assert "torch" in json.loads(whole.about.read_text())["versions"]
    assert list((whole.path / "tensorboard").iterdir())


def test_a_run_folder_is_never_overwritten(tmp_path):
    config = load_config("wolf", {**TINY, "steps": 10})
    train(config, tmp_path)
    before = weights_of(tmp_path)
    with pytest.raises(ValueError, match="not empty"):
        train(config, tmp_path)
    with pytest.raises(ValueError, match="begun with another seed"):
        train(config.model_copy(update={"seed": 5}), tmp_path, resume=True)
    assert weights_of(tmp_path) == before


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch):
    run = train(load_config("wolf", {**TINY, "steps": 10}), tmp_path)
    before, files = run.policy.read_bytes(), set(tmp_path.iterdir())

    def full(_file):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left.*policy\.safetensors"):
        Checkpoint.load(run.policy).save(run.policy)
    assert (run.policy.read_bytes(), set(tmp_path.iterdir())) == (before, files)


@pytest.mark.parametrize(
    "change",
    [
        {"league.opponents": {"reckless": 1}},
        {"league.opponents": {"search:reckless": 1}},
        {"imitation.teacher": "timid"},
    ],
)
def test_held_out_styles_are_refused_before_anything_is_written(tmp_path, change):
    with pytest.raises(ValueError, match="held out"):
        train(load_config("wolf", {**TINY, **change}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["wolf", "salem"])
def test_with_lambda_one_each_decision_is_credited_with_its_own_seats_return(name):
    game = make_game(name)
    network = Network(game, Architecture(width=8, context=8))
    batch = game.batch(20, seed=1, autoreset=False)
    seating = League(LeagueConfig(opponents={"heuristic": 2}), [game]).seat(
        batch, network, np.random.default_rng(0)
    )
    weights = named_weights(network, first_weights(network, 0))
    decisions, advantages, _ = Rollout(batch, network, weights, 0.0, None).play(seating, 1.0)
    assert (seating.holders.ravel()[decisions.trajectories] == LEARNER).all()
    assert (decisions.masks.sum(axis=1) > 1).all()
    returns = batch.returns().ravel()[decisions.trajectories]
    assert len(set(returns)) > 1
    np.testing.assert_allclose(advantages + decisions.values, returns, atol=1e-4)


def test_for_side_credits_a_decision_with_the_victory_of_the_side_that_its_seat_was_on():
    game = make_game("salem")
    network = Network(game, Architecture(width=8, context=8))
    batch = game.batch(20, seed=1, autoreset=False)
    seating = League(LeagueConfig(), [game]).seat(batch, network, np.random.default_rng(0))
    weights = named_weights(network, first_weights(network, 0))
    decisions, advantages, _ = Rollout(batch, network, weights, 0.0, None, True).play(seating, 1.0)
    was_witch = decisions.truth[:, 0, game.belief_names.index("is_witch")] == 1
    winners = np.array(game.sides)[batch.winning_sides()[decisions.trajectories // 7]]
    victories = np.where(was_witch == (winners == "witches"), 1, -1)
    assert (victories != batch.returns().ravel()[decisions.trajectories]).any()  # the converted
    np.testing.assert_allclose(advantages + decisions.values, victories, atol=1e-4)


def test_the_league_gives_the_learner_each_side_as_often_as_its_weight_says():
    game = make_game("salem")
    config = LeagueConfig(self_play=0, opponents={"random": 1}, sides={"Witches": 3})
    batch, network = game.batch(2000, seed=1), Network(game, Architecture())
    held = League(config, [game]).seat(batch, network, np.random.default_rng(0)).holders == LEARNER
    town, witches = ((held == (batch.starting_sides() == side)).all(axis=1) for side in (0, 1))
    assert 2.5 < witches.sum() / town.sum() < 3.5


def test_for_side_is_refused_in_a_game_without_sides():
    with pytest.raises(ValueError, match="wolf has none"):
        load_config("wolf", {"for_side": True})


@pytest.mark.slow
def test_a_short_run_learns(tmp_path):
    game = make_game("wolf")
    run = train(load_config("wolf", {"steps": 300_000, "evaluation.times": 0}), tmp_path)
    assert evaluate(load(run.path, game), game, "random", games=1000).gain_ci95[0] > 0.15


@pytest.mark.slow
def test_a_run_killed_at_ten_random_moments_ends_as_the_unbroken_one(tmp_path):
    steps, moments = 30_000, random.Random(0)
    subprocess.run(command(tmp_path / "whole", steps=steps), check=True)
    folder = RunFolder(tmp_path / "killed")
    # Saving after every iteration puts many of the kills in the middle of a write.
    eager = (
        "import crywolf_training.trainer as t, crywolf.cli as c; t.SAVE_EVERY_SECONDS = 0; c.main()"
    )
    arguments = command(folder.path, steps=steps)[3:]
    for kill in range(10):
        with subprocess.Popen([sys.executable, "-c", eager, *arguments]) as process:
            while process.poll() is None and not _reached(folder, (kill + 1) * steps // 15):
                time.sleep(0.005)
            time.sleep(moments.uniform(0, 0.08))
            process.kill()
        assert process.returncode == -signal.SIGKILL
    subprocess.run(command(folder.path, steps=steps), check=True)
    assert weights_of(folder.path) == weights_of(tmp_path / "whole")
    assert untimed_metrics(folder.path) == untimed_metrics(tmp_path / "whole")


def _reached(folder, steps):
    return any(line["steps"] >= steps for line in folder.read_metrics())


RANK_SCRIPT = """
import sys, numpy as np
from crywolf_training import trainer
from crywolf.cli import main
run = trainer.Trainer.run
def run_and_keep(self, report):
    run(self, report)
    np.save(self.folder.path / f"rank{self.ranks.rank}.npy", self.learner.numpy_weights())
trainer.Trainer.run = run_and_keep
main()
"""


@pytest.mark.slow
def test_two_torchrun_ranks_stay_equal_and_match_two_workers(tmp_path):
    import socket

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (tmp_path / "rank.py").write_text(RANK_SCRIPT)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}", str(tmp_path / "rank.py")]
    loopback = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([*torchrun, *command(tmp_path / "ranks")[3:]], check=True, env=loopback)
    first, second = (np.load(tmp_path / "ranks" / f"rank{rank}.npy") for rank in (0, 1))
    assert (first == second).all()
    subprocess.run(command(tmp_path / "workers", workers=2), check=True)
    subprocess.run(command(tmp_path / "alone"), check=True)
    assert (
        weights_of(tmp_path / "ranks")
        == weights_of(tmp_path / "workers")
        != weights_of(tmp_path / "alone")
    )
