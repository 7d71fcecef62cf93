"""A game in a package of its own gets datasets and deduction too."""

import numpy as np
import pytest

from crywolf_baselines.datasets import make_dataset
from crywolf_baselines.deduction import deduce, freeze
from crywolf_core import make_game
from third_game.conftest import installed  # noqa: F401

pytestmark = pytest.mark.usefixtures("installed")


def test_its_dataset_has_labels_in_its_own_shape(tmp_path):
    game = make_game("thief")
    rows = make_dataset(game, "random", 20, tmp_path, text=True).read("train")
    assert rows["label_truth"].shape[1:] == (game.num_seats, len(game.belief_names))
    assert (rows["label_posterior"][rows["label_truth"] == 1] > 0).all()


def test_it_is_scored_on_frozen_games_of_its_own():
    game, stages = make_game("thief"), {"piece": "accusing", "starts": {"all": 0}}
    with pytest.raises(ValueError, match="no frozen games of thief"):
        deduce("random", "thief")
    frozen = freeze("mine", game, {"random": ["random"]}, 60, stages)
    result = deduce(lambda view: np.full_like(view.beliefs(), 0.5), frozen=frozen)
    assert result.games["thief"].overall.log_loss_gap.low > 0
