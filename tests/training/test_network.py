import dataclasses
import json

import numpy as np
import onnxruntime
import pytest
import safetensors.numpy
import torch

from crywolf_baselines import load
from crywolf_baselines.neural.checkpoints import Checkpoint, PolicyHeader, write_tensors
from crywolf_baselines.neural.network import Architecture, Network
from crywolf_baselines.neural.policy import NetworkPolicy
from crywolf_core import make_game
from crywolf_training.export import export_onnx
from crywolf_training.model import TorchOps, as_tensors, first_weights, named_weights

EVERYTHING = Architecture(width=8, context=8, gates=2, beliefs=True, history=6)


def untrained(game, architecture=EVERYTHING):
    network = Network(game, architecture)
    flat = first_weights(network, 0)
    flat += np.random.default_rng(0).normal(0, 0.05, len(flat)).astype(np.float32)
    return NetworkPolicy(network, named_weights(network, flat))


def mid_game(game, steps=25):
    batch = game.batch(16, seed=3, keep_events=True)
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch.views()


@pytest.mark.parametrize("name", ["wolf", "salem"])
def test_numpy_and_torch_compute_the_same(name):
    game = make_game(name)
    policy = untrained(game)
    inputs = policy.network.features(mid_game(game).observations_in(policy.game.layout))
    weights = {key: torch.tensor(value) for key, value in policy.weights.items()}
    in_torch = Network(game, EVERYTHING, TorchOps).forward(weights, as_tensors(inputs, "cpu"))
    for ours, theirs in zip(policy.network.forward(policy.weights, inputs), in_torch, strict=True):
        np.testing.assert_allclose(ours, theirs.numpy(), atol=1e-4)


@pytest.mark.parametrize("name", ["wolf", "salem"])
def test_a_policy_builds_the_optional_pieces_that_the_env_would(name):
    game = make_game(name)
    observed = game.with_options(observe_beliefs=True, observe_history=6)
    assert (
        mid_game(game).observations_in(observed.layout) == mid_game(observed).observations
    ).all()


@pytest.mark.parametrize(("name", "sizes"), [("wolf", (4, 8)), ("salem", (4, 12))])
def test_one_checkpoint_plays_every_table_size(tmp_path, name, sizes):
    policy = untrained(make_game(name))
    Checkpoint.of(policy.network, policy.weights).save(tmp_path / "p.safetensors")
    for size in sizes:
        game = make_game(name, num_players=size)
        views, loaded = mid_game(game), load(tmp_path / "p.safetensors", game)
        chances = loaded.probabilities(views)
        np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-5)
        assert not chances[views.action_masks == 0].any()
        assert views.action_masks[np.arange(16), loaded.act_batch(views)].all()
        greedy = load(f"greedy:{tmp_path / 'p.safetensors'}", game).act_batch(views)
        # Seats that look alike tie, and greedy play draws among them.
        np.testing.assert_allclose(chances[np.arange(16), greedy], chances.max(axis=1), rtol=1e-4)


def test_foreign_and_damaged_checkpoints_are_refused(tmp_path):
    wolf, path = make_game("wolf"), tmp_path / "p.safetensors"
    policy = untrained(wolf)
    good = Checkpoint.of(policy.network, policy.weights)

    def refused(said, game=wolf):
        with pytest.raises(ValueError, match=said) as refusal:
            load(path, game)
        assert str(path) in str(refusal.value)

    good.save(path)
    refused("trained for wolf v0, and cannot play salem", make_game("salem"))
    path.write_bytes(path.read_bytes()[:-100])
    refused("cut short")
    path.write_bytes(safetensors.numpy.save({"x": np.zeros(2)}))
    refused("no policy: its format must be 'crywolf-policy'")
    write_tensors(path, good.weights, PolicyHeader.model_construct(format_version=2))
    refused("upgrade")
    write_tensors(path, good.weights, PolicyHeader.model_construct())
    refused("game is missing")
    dataclasses.replace(good, env_version=7).save(path)
    refused("wolf v7")
    dataclasses.replace(good, layout="0").save(path)
    refused("another observation layout")
    dataclasses.replace(good, architecture=Architecture()).save(path)
    refused("do not fit")
    dataclasses.replace(good, weights={k: w * np.nan for k, w in good.weights.items()}).save(path)
    refused("not finite")


@pytest.mark.parametrize("name", ["wolf", "salem"])
def test_the_onnx_model_agrees_on_positions_that_export_did_not_check(tmp_path, name):
    policy = untrained(make_game(name, num_players=6))
    export_onnx(policy, tmp_path / "p.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "p.onnx", providers=["CPUExecutionProvider"])
    about = json.loads(session.get_modelmeta().custom_metadata_map["crywolf"])
    views = mid_game(make_game(about["game"], **about["options"]))
    feed = {"observation": views.observations, "action_mask": views.action_masks}
    np.testing.assert_allclose(
        session.run(["probabilities"], feed)[0], policy.probabilities(views), atol=1e-4
    )
