"""Training configs: YAML, checked by pydantic."""

# pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from crywolf_baselines.neural.checkpoints import HistoryLength, Width
from crywolf_baselines.neural.network import Architecture
from crywolf_core import Game, make_game
from crywolf_core.inputs.checks import folded, folded_keys, one_of, shown, suggestion
from crywolf_core.inputs.documents import AnyCase, Document, GameOptions, Model
from crywolf_core.inputs.files import read_document
from crywolf_core.registry import default_policy

MAX_GAMES_AN_ITERATION = 65_536

Count = Annotated[int, Field(ge=1)]
Amount = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class Strict(Model):
    """A config or a section of one. The manual shows each key's docstring."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class RunConfig(Strict, Document):
    """What every trainer's config has."""

    KIND = "config"
    format_version: int = 1
    """The version of this format."""
    trainer: Annotated[str, AnyCase] = "ppo"
    """`ppo` or `sb3`."""
    game: Annotated[str, AnyCase]
    """The game's name."""
    options: GameOptions = {}
    """The game's options."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """One seed gives one run, on one machine with one number of workers."""

    @model_validator(mode="after")
    def _playable(self) -> Self:
        self.make_game()
        return self

    def make_game(self, **options: Any) -> Game:
        try:
            return make_game(self.game, **{**self.options, **options})
        except TypeError as error:
            raise ValueError(str(error)) from None  # pydantic reports only these


class NetworkSizes(Strict):
    width: Width = Architecture.width
    """The size of each seat's hidden row."""
    context: Width = Architecture.context
    """The size of the table's."""
    gates: Width = Architecture.gates
    """The ways in which a seat's deeds are weighted by who their other party is."""


class NetworkConfig(NetworkSizes):
    beliefs: bool = False
    """Give it the exact posterior as an input."""
    history: HistoryLength = 0
    """Attend over this many of the latest events."""

    def architecture(self) -> Architecture:
        return Architecture(**self.model_dump())


class ImitationConfig(Strict):
    teacher: str = "heuristic"
    """The policy to imitate before PPO begins."""
    steps: Annotated[int, Field(ge=0)] = 0
    """How many of `steps` go to that."""
    ent_coef: Amount = 0.2
    """The entropy bonus meanwhile, so that PPO starts with something to explore."""


class LeagueConfig(Strict):
    self_play: Amount = 1.0
    """The weight of games in which the learner holds every seat."""
    snapshots: Amount = 0.0
    """The weight of games against one of its past selves."""
    opponents: dict[str, Amount] = {}
    """The weight of games against each named policy. Held-out styles are refused."""
    seats: Annotated[str, AnyCase] = "mixed"
    """What the learner holds among others: `mixed` (a side, or some seats), `one`, or a side."""
    sides: Annotated[dict[str, Positive], AfterValidator(folded_keys)] = {}
    """With `mixed`, the weight of holding each side, 1 by default. A small side decides less."""
    snapshot_every: Count = 500_000
    """Steps between snapshots."""
    max_snapshots: Annotated[int, Field(ge=1, le=1000)] = 12
    """The oldest is dropped beyond this."""

    @model_validator(mode="after")
    def _someone_to_play(self) -> Self:
        if self.self_play + self.snapshots + sum(self.opponents.values()) == 0:
            raise ValueError("self_play, snapshots and opponents all have weight 0")
        return self


class EvaluationConfig(Strict):
    times: Annotated[int, Field(ge=0, le=10_000)] = 10
    """How often in the run to evaluate and keep a checkpoint."""
    games: Annotated[int, Field(ge=2)] = 500
    """The deals each time."""
    against: list[str] = ["heuristic"]
    """The opponents. In a game without that bot, the default is `random`."""


class TrainerConfig(RunConfig):
    """What both trainers take."""

    learning_rate: Positive = 2e-3
    """Adam's, falling evenly to a fiftieth of this."""
    gae_lambda: Share = 0.9
    """There is no gamma: with a discount, a winner gains by dying early and a loser by stalling."""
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
    device: Annotated[Literal["auto", "cpu", "cuda"], AnyCase] = "auto"
    """Where gradients are taken. `auto` takes a GPU if there is one."""
    evaluation: EvaluationConfig = EvaluationConfig()

    @model_validator(mode="after")
    def _default_opponent_of_the_game(self) -> Self:
        self._use_default("evaluation", "against", [default_policy(self.make_game())])
        return self

    def _use_default(self, section: str, key: str, value: Any) -> None:
        """Give a key that the user left out a default that depends on the game."""
        settings = getattr(self, section)
        if key not in settings.model_fields_set and getattr(settings, key) != value:
            object.__setattr__(self, section, settings.model_copy(update={key: value}))


class PPOConfig(TrainerConfig):
    steps: Count = 5_000_000
    """The learner's decisions in the whole run, not counting forced ones."""
    table_sizes: list[int] = []
    """Numbers of players, one an iteration in turn; repeat one to weight it."""
    games_per_iteration: Annotated[int, Field(ge=1, le=MAX_GAMES_AN_ITERATION)] = 512
    """Games played between updates, over all workers."""
    minibatch_size: Annotated[int, Field(ge=2)] = 1024
    """Decisions a gradient step, over all workers."""
    update_epochs: Count = 1
    """Passes over each iteration's decisions."""
    for_side: bool = False
    """Learn to make the side that a seat is now on win, whatever the seat's own reward."""
    clip_coef: Positive = 0.2
    """PPO's clip."""
    belief_coef: Amount = 0.5
    """The weight of the belief head's log-loss."""
    kl_coef: Amount = 0.0
    """The weight of the KL divergence from a slowly moving copy."""
    slow_copy_rate: Share = 0.02
    """How far that copy moves toward the learner each iteration."""
    start_from: str | None = None
    """A checkpoint whose weights to start with."""
    workers: Annotated[int, Field(ge=1, le=256)] = 1
    """Data-parallel processes, a core each. Under torchrun, its ranks are the workers."""
    network: NetworkConfig = NetworkConfig()
    imitation: ImitationConfig = ImitationConfig()
    league: LeagueConfig = LeagueConfig()

    @model_validator(mode="after")
    def _fits_the_game(self) -> Self:
        one_of("trainer", self.trainer, ("ppo",))  # `crywolf train` sends sb3 to its own model
        one_of("league.seats", self.league.seats, ("mixed", "one", *self.make_game().sides))
        for side in self.league.sides:
            if side not in self.make_game().sides:
                offered = ", ".join(self.make_game().sides) or "none"
                raise ValueError(f"league.sides has {side!r}, but the game's sides are: {offered}")
        if self.for_side and not self.make_game().sides:
            raise ValueError(f"for_side needs a game with sides, and {self.game} has none")
        if self.for_side and self.shaping:
            raise ValueError("for_side ignores rewards, so shaping must be 0 with it")
        for key, own in (("observe_beliefs", "beliefs"), ("observe_history", "history")):
            if self.options.get(key):
                raise ValueError(f"options.{key} does not reach the network; set network.{own}")
        self._use_default("imitation", "teacher", default_policy(self.make_game()))
        self.games()
        return self

    def games(self) -> list[Game]:
        """The game at each of the run's table sizes."""
        return [self.make_game(num_players=size) for size in self.table_sizes] or [self.make_game()]


def bundled_configs() -> Path:
    """A wheel has them inside this package, and a checkout at its root."""
    inside = Path(__file__).with_name("configs")
    return inside if inside.is_dir() else Path(__file__).parents[2] / "configs"


def find_config(name: str | Path) -> Path:
    """A file, or else a bundled config by its name."""
    path = Path(name)
    if path.is_file():
        return path
    bundled = {config.stem: config for config in sorted(bundled_configs().glob("*.yaml"))}
    if path.stem in bundled and path in (Path(path.stem), Path("configs", f"{path.stem}.yaml")):
        return bundled[path.stem]
    raise ValueError(f"{path} is no file and no bundled config; {suggestion(path.stem, bundled)}")


def read_settings(path: Path, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A config's keys, with `overrides` such as `{"league.self_play": 0}` put in."""
    document = read_document(path)
    if not isinstance(document, Mapping):
        raise ValueError(f"{path} must hold keys and values, not {shown(document)}")
    try:
        settings = folded_keys(document)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    for dotted, value in (overrides or {}).items():
        *sections, key = dotted.lower().split(".", 2)
        if len(sections) == 2:  # a policy's name, whose letter case and dots matter
            key = dotted[-len(key) :]
        level = settings
        for section in sections:
            inner = level.get(section) or {}
            if not isinstance(inner, Mapping):
                raise ValueError(f"cannot set {dotted}: {section} has no keys")
            level[section] = level = {k: v for k, v in inner.items() if folded(k) != folded(key)}
        level[key] = value
    return settings


def load_config(name: str | Path, overrides: Mapping[str, Any] | None = None) -> PPOConfig:
    path = find_config(name)
    return PPOConfig.parse(read_settings(path, overrides), path)
