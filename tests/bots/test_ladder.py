"""Each rung beats a table of the one below."""

import pytest

from crywolf_baselines.arena.evaluation import evaluate, headline_seats
from crywolf_core import make_game

RUNGS = [("heuristic", "random"), ("bayes", "heuristic")]


@pytest.mark.parametrize("name", ["wolf", "salem"])
@pytest.mark.parametrize(("better", "worse"), RUNGS)
def test_the_ladder_rises(name, better, worse):
    game = make_game(name)
    assert evaluate(better, game, worse, headline_seats(game), games=400).gain_ci95[0] > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("wolf", {"num_players": 8}),
        ("wolf", {"advanced": True}),
        ("wolf", {"min_turns": 4}),
        ("salem", {"num_players": 5}),
        ("salem", {"num_players": 12, "rules": "second_edition"}),
    ],
)
@pytest.mark.parametrize(("better", "worse"), RUNGS)
def test_the_ladder_rises_at_other_tables(name, options, better, worse):
    game = make_game(name, **options)
    assert evaluate(better, game, worse, headline_seats(game), games=1000).gain_ci95[0] > 0
