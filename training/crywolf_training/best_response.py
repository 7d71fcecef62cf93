"""A best response to a frozen policy, whose gain is a lower bound on its exploitability."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crywolf_core import Game
from crywolf_core.inputs.checks import one_of
from crywolf_core.registry import PolicySource, policy_name
from crywolf_training.config import PPOConfig, with_overrides

SHARE_IMITATING = 0.25


def response_config(
    policy: str, game: Game, seats: str, steps: int, seed: int, overrides: Mapping[str, Any]
) -> PPOConfig:
    """A recipe that plays to win against `policy` alone. A side plays for its victory.

    A fresh network first imitates the policy, so that the rest of the budget goes to beating it.
    """
    seats = one_of("seats", seats, ("one", *game.sides))
    usual = type(game)().options.as_dict()
    options = {
        name: value for name, value in game.options.as_dict().items() if value != usual[name]
    }
    settings = {
        "game": game.name,
        "options": {name: v for name, v in options.items() if not name.startswith("observe_")},
        "steps": steps,
        "seed": seed,
        "games_per_iteration": 256 if seats in game.sides else 1024,
        "iterations_per_round": 4,
        "optimiser": "muon",
        "gae_lambda": 0.8,
        "final_ent_coef": 0.002,
        "belief_coef": 0.3,
        "network": {"width": 32, "context": 64, "beliefs": True},
        "for_side": seats in game.sides,
        "imitation": {"teacher": policy, "steps": int(steps * SHARE_IMITATING), "ent_coef": 0.05},
        "population": {"self_play": 0, "opponents": {policy: 1}, "seats": seats},
        "evaluation": {"times": 4, "against": [policy]},
    }
    return PPOConfig.parse(with_overrides({"format_version": 2, **settings}, overrides))


def train_response(
    policy: PolicySource,
    game: Game,
    seats: str,
    steps: int,
    seed: int,
    out: Path,
    overrides: Mapping[str, Any] | None = None,
) -> Path:
    """Train one into the folder `out`, or go on with the one there, and return the folder."""
    from crywolf_training.trainer import train

    name = policy_name(policy)
    config = response_config(name, game, seats, steps, seed, overrides or {})
    return train(config, out, resume=True, targets={name: policy}).path
