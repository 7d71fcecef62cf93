"""A best response to a frozen policy, whose gain is a lower bound on its exploitability."""

from collections.abc import Mapping
from typing import Any

from crywolf_core import Game
from crywolf_core.inputs.checks import one_of
from crywolf_training.config import PPOConfig, load_config

SHARE_IMITATING = 0.25


def response_config(
    policy: str, game: Game, seats: str, steps: int, seed: int, overrides: Mapping[str, Any]
) -> PPOConfig:
    """The game's quickstart recipe, against `policy` alone. A side plays for its victory.

    A fresh network first imitates the policy, so that the rest of the budget goes to beating it.
    """
    seats = one_of("seats", seats, ("one", *game.sides))
    usual = type(game)().options.as_dict()
    chosen = {name: value for name, value in game.options.as_dict().items() if value != usual[name]}
    settings = {
        "options": chosen,
        "steps": steps,
        "seed": seed,
        "ent_coef": 0.01,
        "final_ent_coef": 0.002,
        "network.beliefs": True,
        "for_side": seats in game.sides,
        "imitation": {"teacher": policy, "steps": int(steps * SHARE_IMITATING), "ent_coef": 0.05},
        "league": {"self_play": 0, "opponents": {policy: 1}, "seats": seats},
        "evaluation": {"times": 4, "against": [policy]},
    }
    return load_config(game.name, {**settings, **overrides})
