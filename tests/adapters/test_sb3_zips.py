"""A model of SB3's or sb3-contrib's plays as it was trained, or is refused when it is loaded."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import TimeFeatureWrapper
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import VecCheckNan, VecFrameStack, VecMonitor, VecNormalize

from crywolf_core import load_policy, make_game
from crywolf_core.adapters.one_seat import observation_scale
from crywolf_training.sb3.seat_policy import SeatPolicy
from crywolf_training.sb3.vec_env import SeatVecEnv

WOLF = make_game("wolf")
SHORT = {"n_steps": 4, "batch_size": 4, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}}


def batched():
    return SeatVecEnv(WOLF, 2, opponents="random")


def single():
    return gymnasium.make("wolf_env:Wolf-v0", opponents="random")


def loaded(model, folder):
    model.save(folder / "model.zip")
    return load_policy(folder / "model.zip", WOLF)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("algorithm", [PPO, A2C, TRPO])
def test_without_masks_an_illegal_choice_is_replaced_as_the_env_replaced_it(algorithm, tmp_path):
    model, views = algorithm("MlpPolicy", batched(), seed=0), WOLF.batch(1, seed=0).views()
    legal, illegal = (np.flatnonzero(views.action_masks[0] == bit) for bit in (1, 0))
    with torch.no_grad():
        model.policy.action_net.weight[:], model.policy.action_net.bias[:] = 0, -50
        model.policy.action_net.bias[[legal[0], illegal[0]]] = 0
    expected = views.action_masks[0] * 0.5 / len(legal)
    expected[legal[0]] += 0.5
    policy = loaded(model, tmp_path)
    np.testing.assert_allclose(policy.probabilities(views)[0], expected, atol=1e-6)
    twins = WOLF.batch(400, seed=0).views()
    assert twins.action_masks[np.arange(400), policy.act_batch(twins)].all()


@pytest.mark.parametrize(
    ("algorithm", "policy", "settings"),
    [
        (DQN, "MlpPolicy", {"buffer_size": 8}),
        (QRDQN, "MlpPolicy", {"buffer_size": 8, "policy_kwargs": {"n_quantiles": 2}}),
        (ARS, "LinearPolicy", {}),
        (RecurrentPPO, "MlpLstmPolicy", {"policy_kwargs": {"lstm_hidden_size": 4}}),
    ],
)
def test_other_algorithms_are_refused(algorithm, policy, settings, tmp_path):
    with pytest.raises(ValueError, match="that crywolf cannot play"):
        loaded(algorithm(policy, single(), **settings), tmp_path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "wrapped",
    [
        lambda: VecMonitor(VecCheckNan(batched())),
        lambda: VecNormalize(batched(), norm_obs=False),
        lambda: wrappers.NormalizeReward(single()),
    ],
)
def test_wrappers_that_leave_the_observations_alone_are_fine(wrapped, tmp_path):
    model = MaskablePPO("MlpPolicy", wrapped(), **SHORT).learn(4)
    views = WOLF.batch(8, seed=0).views()
    scaled = torch.from_numpy(views.observations / observation_scale(WOLF))
    theirs = model.policy.get_distribution(scaled, views.action_masks == 1).distribution.probs
    ours = loaded(model, tmp_path).probabilities(views)
    np.testing.assert_allclose(ours, theirs.detach(), atol=1e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("wrapped", "said"),
    [
        (lambda: VecNormalize(batched()), "VecNormalize"),
        (lambda: wrappers.NormalizeObservation(single()), "another wrapper"),
        (lambda: wrappers.RescaleObservation(single(), np.float32(-1), np.float32(1)), "wrapper"),
        (lambda: wrappers.TransformObservation(single(), lambda seen: seen / 2, None), "wrapper"),
        (lambda: VecFrameStack(batched(), 2), "shape"),
        (lambda: TimeFeatureWrapper(single()), "shape"),
    ],
)
def test_wrappers_that_change_the_observations_are_refused(wrapped, said, tmp_path):
    with pytest.raises(ValueError, match=said):
        loaded(MaskablePPO("MlpPolicy", wrapped(), **SHORT).learn(4), tmp_path)


def test_saving_a_normalised_model_again_does_not_hide_it(tmp_path):
    MaskablePPO("MlpPolicy", VecNormalize(batched()), **SHORT).learn(4).save(tmp_path / "first")
    with pytest.raises(ValueError, match="VecNormalize"):
        loaded(MaskablePPO.load(tmp_path / "first", batched()), tmp_path)


def test_the_seat_policy_does_not_train_on_normalised_observations():
    settings = SHORT | {"policy_kwargs": SeatPolicy.arguments(WOLF, width=8)}
    with pytest.raises(ValueError, match="norm_obs=False"):
        MaskablePPO(SeatPolicy, VecNormalize(batched()), **settings).learn(4)
