"""An SB3 zip as a policy. SB3 stores pickles, so opening a zip runs its author's code."""

from pathlib import Path
from typing import Any

import numpy as np

from crywolf_baselines.neural.checkpoints import check_trained_for, layout_digest
from crywolf_baselines.neural.sampling import masked_softmax, sample
from crywolf_core import Game, Policy, Views
from crywolf_core.adapters.one_seat import observation_scale
from crywolf_core.inputs.documents import Document
from crywolf_core.inputs.extras import require
from crywolf_core.jit.records import Ints

STAMP = "crywolf"  # the model's attribute, and so the key in the zip's `data`


class Stamp(Document):
    """What `crywolf train` adds to a zip, so that a wrong game is refused."""

    KIND = "SB3 zip"
    format: str = "crywolf-sb3"
    format_version: int = 1
    game: str
    env_version: int
    layout: str


class SB3Policy(Policy):
    """Samples among the legal actions from any SB3 actor-critic policy of the one-seat env."""

    def __init__(self, actor: Any, game: Game, seed: int | None = 0) -> None:
        super().__init__(game, seed)
        self.actor = actor
        self.needs_events = game.options.observe_history > 0
        self._scale = observation_scale(game)

    def act_batch(self, views: Views) -> Ints:
        import torch

        self.check_views(views)
        if not len(views):
            return np.empty(0, np.int64)
        scaled = torch.from_numpy(views.observations_in(self.game.layout) / self._scale)
        with torch.no_grad():
            logits = self.actor.get_distribution(scaled.to(self.actor.device)).distribution.logits
        chances = masked_softmax(logits.cpu().numpy(), views.action_masks)
        return sample(chances, self.random_keys(views))


def stamp_of(game: Game) -> dict[str, Any]:
    return Stamp(game=game.name, env_version=game.version, layout=layout_digest(game)).model_dump()


def load_zip(path: Path, game: Game, seed: int | None = 0) -> Policy:
    """The policy of a saved PPO, A2C or MaskablePPO model."""
    require("sb3_contrib", "sb3")
    from crywolf_training.sb3.seat_policy import SeatPolicy

    data, weights = _read(path)
    if isinstance(data.get(STAMP), dict):  # a zip from the user's own script has none
        stamp = Stamp.parse(data[STAMP], path)
        check_trained_for(game, stamp.game, stamp.env_version, stamp.layout, path)
    actor = _rebuild(data, weights, path)
    if isinstance(actor, SeatPolicy):
        if actor.game.name != game.name:
            raise ValueError(
                f"{path} was trained for {actor.game.name}, and cannot play {game.name}"
            )
        return actor.snapshot(game, seed)
    shapes = actor.observation_space.shape, getattr(actor.action_space, "n", None)
    if shapes != ((game.layout.size,), game.num_actions):
        raise ValueError(
            f"{path} takes observations of shape {shapes[0]} and has {shapes[1]} actions, but "
            f"{game!r} has {game.layout.size} features and {game.num_actions} actions"
        )
    return SB3Policy(actor, game, seed)


def _read(path: Path) -> tuple[dict[str, Any], Any]:
    from stable_baselines3.common.save_util import load_from_zip_file

    with Path(path).open("rb") as file:
        try:
            data, parameters, _ = load_from_zip_file(file, device="cpu")
        except Exception as error:  # unpickling can raise anything
            raise ValueError(f"{path} is damaged, or is no SB3 zip ({_brief(error)})") from None
    if not data or "policy" not in parameters:
        raise ValueError(f"{path} is a zip, but not of an SB3 model")
    return data, parameters["policy"]


def _rebuild(data: dict[str, Any], weights: Any, path: Path) -> Any:
    """Only the policy: loading the whole model would reseed the caller's random generators."""
    import torch

    if not hasattr(data.get("policy_class"), "get_distribution"):
        raise ValueError(f"{path} has no actor-critic policy; use MaskablePPO, PPO or A2C")
    try:
        with torch.random.fork_rng(devices=[]):
            spaces = data["observation_space"], data["action_space"]
            # It only plays, and making an optimiser imports seconds' worth of torch.
            settings = data["policy_kwargs"] | {"optimizer_class": lambda *_, **__: None}
            actor = data["policy_class"](*spaces, lambda _: 0.0, **settings)
        actor.load_state_dict(weights)
    except (KeyError, RuntimeError) as error:
        raise ValueError(
            f"{path} holds a policy that cannot be rebuilt ({_brief(error)})"
        ) from None
    if not all(weight.isfinite().all() for weight in actor.parameters()):
        raise ValueError(f"{path} has weights that are not finite numbers")
    return actor.eval()


def _brief(error: Exception) -> str:
    cause = error.__cause__ or error
    return str(cause).partition("\n")[0] or type(cause).__name__
