"""The config of the Stable-Baselines3 trainer."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from crywolf_baselines.network import Architecture
from crywolf_training.config import (
    MAX_GAMES_AN_ITERATION,
    Amount,
    Count,
    EvaluationConfig,
    RunConfig,
    Share,
    Strict,
    Width,
)

MAX_ROLLOUT_BYTES = 8 * 2**30
Positive = Annotated[float, Field(gt=0)]


class SB3NetworkConfig(Strict):
    width: Width = Architecture.width
    """The size of each seat's hidden row."""
    context: Width = Architecture.context
    """The size of the table's."""
    gates: Width = Architecture.gates
    """The ways in which a seat's deeds are weighted by who their other party is."""


class SB3LeagueConfig(Strict):
    opponents: dict[str, Amount] = Field(default={"heuristic": 1.0})
    """The weight with which each named policy takes a seat. Held-out styles are refused."""
    snapshots: Amount = 0.0
    """The weight with which one of the learner's past selves does."""
    snapshot_every: Count = 200_000
    """Steps between snapshots."""
    max_snapshots: Annotated[int, Field(ge=1, le=1000)] = 8
    """The oldest is dropped beyond this."""

    @model_validator(mode="after")
    def _someone_to_play(self) -> Self:
        if self.snapshots + sum(self.opponents.values()) == 0:
            raise ValueError("snapshots and opponents all have weight 0")
        return self


class SB3Config(RunConfig):
    trainer: Literal["sb3"] = "sb3"
    """`sb3`."""
    steps: Count = 2_000_000
    """The learner's decisions in the whole run, rounded up to whole rollouts."""
    num_envs: Annotated[int, Field(ge=1, le=MAX_GAMES_AN_ITERATION)] = 512
    """Games played at once."""
    n_steps: Annotated[int, Field(ge=2)] = 32
    """Decisions from each between updates."""
    batch_size: Annotated[int, Field(ge=2)] = 1024
    """Decisions a gradient step."""
    n_epochs: Count = 1
    """Passes over each rollout."""
    learning_rate: Positive = 2e-3
    """Adam's, falling evenly to a fiftieth of this."""
    gamma: Share = 1.0
    """With a discount, a winner gains by dying early and a loser by stalling."""
    gae_lambda: Share = 0.9
    """The advantage estimator's."""
    clip_range: Positive = 0.2
    """PPO's clip."""
    ent_coef: Amount = 0.01
    """The entropy bonus at the start."""
    final_ent_coef: Amount = 0.01
    """And at the end."""
    vf_coef: Amount = 0.5
    """The weight of the critic's loss."""
    max_grad_norm: Positive = 0.5
    """Gradients are clipped to this."""
    shaping: Amount = 0.0
    """Add this times the seat's points less the table's mean, as they are scored."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the network runs. `auto` takes a GPU if there is one."""
    network: SB3NetworkConfig = SB3NetworkConfig()
    league: SB3LeagueConfig = SB3LeagueConfig()
    evaluation: EvaluationConfig = EvaluationConfig()

    @field_validator("device", mode="before")
    @classmethod
    def _device_in_any_case(cls, name: Any) -> Any:
        return name.lower() if isinstance(name, str) else name

    @model_validator(mode="after")
    def _sound_rollout(self) -> Self:
        game, decisions = self.make_game(), self.num_envs * self.n_steps
        if 4 * decisions * (game.layout.size + game.num_actions) > MAX_ROLLOUT_BYTES:
            limit = MAX_ROLLOUT_BYTES // 2**30
            raise ValueError(
                f"a rollout of num_envs times n_steps would take more than {limit} GiB"
            )
        if decisions % self.batch_size == 1:  # SB3 would divide by its standard deviation
            raise ValueError("batch_size leaves a last minibatch of one decision; change it")
        return self
