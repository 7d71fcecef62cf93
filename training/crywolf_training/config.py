"""Training configs: YAML, checked by pydantic."""

# pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from crywolf_baselines.arena.evaluation import MAX_GAMES
from crywolf_baselines.benchmark.studies.measures import measures_of
from crywolf_baselines.neural.checkpoints import HistoryLength, MemorySize, Width
from crywolf_baselines.neural.network import Architecture
from crywolf_core import Game, make_game
from crywolf_core.errors import InputError
from crywolf_core.inputs.checks import folded, folded_keys, one_of, shown, suggestion
from crywolf_core.inputs.documents import AnyCase, Document, GameOptions, Model
from crywolf_core.inputs.files import read_document
from crywolf_core.registry import default_policy
from crywolf_training.migrations import from_version_1, from_version_2

MAIN = "main"  # the learner whose weights are the run's policy
FINAL_LEARNING_RATE = 0.02  # as a share of the first
MAX_GAMES_AN_ITERATION = 65_536
ALGORITHMS = {"ppo": "crywolf_training.algorithms:Algorithm"} | {
    name.lower(): f"crywolf_training.algorithms.{name.lower()}:{name}"
    for name in ("IPPO", "MAPPO", "MMD", "NashPG", "PSRO")
}
SEED_FOLDERS = "seed_*"  # the runs of a group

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
    format_version: int = 3
    """The version of this format."""
    trainer: Annotated[str, AnyCase] = "ppo"
    """`ppo` or `sb3`."""
    game: Annotated[str, AnyCase]
    """The game's name."""
    options: GameOptions = {}
    """The game's options."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """One seed gives one run, on one kind of processor with one number of workers."""

    @classmethod
    def migrate(cls, older: dict[str, Any], version: int) -> dict[str, Any]:
        return (from_version_1 if version == 1 else from_version_2)(older)

    @model_validator(mode="after")
    def _playable(self) -> Self:
        self.make_game()
        return self

    def make_game(self, **options: Any) -> Game:
        try:
            return make_game(self.game, **{**self.options, **options})
        except TypeError as error:
            raise InputError(str(error)) from None  # pydantic reports only these


class NetworkSizes(Strict):
    width: Width = Architecture.width
    """How many numbers the network works out about each seat."""
    context: Width = Architecture.context
    """How many it works out about the game as a whole."""


class NetworkConfig(NetworkSizes):
    module: str | None = None
    """Your own subclass of `Agent`, as `module:Class`, to train in place of ours."""
    arguments: dict[str, Any] = {}
    """Keywords for that class's constructor."""
    beliefs: bool = False
    """Give the network the exact posterior as an input."""
    news: HistoryLength = 0
    """Show it what happened since the seat's previous decision, up to this many events."""
    memory: MemorySize = 0
    """Make ours recurrent: it keeps this many numbers about each seat between decisions."""
    history: HistoryLength = 0
    """Show it this many of the latest events, whether it has seen them before or not."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.news and self.history:
            raise InputError("news and history fill the same part of the observation; set one")
        if self.arguments and not self.module:
            raise InputError("arguments are for a network of your own, but module is not set")
        return self

    def architecture(self) -> Architecture:
        return Architecture(**self.model_dump(exclude={"module", "arguments"}))


class ImitationConfig(Strict):
    teacher: str = "heuristic"
    """The policy to imitate before PPO begins."""
    steps: Annotated[int, Field(ge=0)] = 0
    """How many of `steps` go to that."""
    ent_coef: Amount = 0.2
    """The entropy bonus meanwhile, so that PPO starts with something to explore."""


class LearnerConfig(Strict):
    weight: Amount = 1.0
    """The weight of the main learner's games against this one."""
    exploiter: bool = False
    """It meets only the main learner, and so learns that learner's weaknesses."""
    seats: Annotated[str, AnyCase] = "mixed"
    """What an exploiter holds, with the values of `population.seats`."""
    restart_every: Annotated[int, Field(ge=0)] = 0
    """After this many steps it starts again from the main learner's weights. 0 is never."""


class PopulationConfig(Strict):
    self_play: Amount = 1.0
    """The weight of games in which the learner holds every seat."""
    snapshots: Amount = 0.0
    """The weight of games against one of its past selves."""
    impostors: Amount = 0.0
    """The weight of games in which it holds the town against impostors of its present self."""
    opponents: dict[str, Amount] = {}
    """The weight of games against each named policy. Held-out policies are refused."""
    styles: dict[str, Amount] = {}
    """The weight of games against each named bot with its traits drawn at random."""
    learners: Annotated[dict[str, LearnerConfig], Field(max_length=16)] = {}
    """Further learners by name, each with `weight`, `exploiter`, `seats` and `restart_every`."""
    hardness: Amount = 0.0
    """Prioritised fictitious self-play: weights are multiplied by loss rates to this power."""
    seats: Annotated[str, AnyCase] = "mixed"
    """What the learner holds among others: `one` seat, a named side, or a `mixed` draw."""
    whole_side: Share = 0.85
    """With `mixed`, the share of games in which it holds a side. Otherwise it holds some seats."""
    sides: Annotated[dict[str, Positive], AfterValidator(folded_keys)] = {}
    """The weight of holding each side, 1 by default. A small side makes fewer decisions."""
    alone: Share = 0.0
    """Of the games in which it holds some seats, the share set aside for holding just one."""
    all_but_one: Share = 0.0
    """Of those games, the share set aside for holding every seat but one."""
    mixed_tables: Share = 0.0
    """Of those against frozen policies, the share in which each other seat is drawn anew."""
    converts: Annotated[Literal["switch", "stay"], AnyCase] = "switch"
    """With `switch`, a seat that changes sides goes to whoever holds its new side."""
    snapshot_every: Count = 500_000
    """Steps between snapshots."""
    max_snapshots: Annotated[int, Field(ge=1, le=1000)] = 12
    """The oldest snapshot is dropped beyond this many."""

    @model_validator(mode="after")
    def _someone_to_play(self) -> Self:
        weights = [self.self_play, self.snapshots, self.impostors]
        weights += [*self.opponents.values(), *self.styles.values()]
        if not any([*weights, *(learner.weight for learner in self.learners.values())]):
            raise InputError("self_play, snapshots and opponents all have weight 0")
        if self.alone + self.all_but_one > 1:
            raise InputError("alone and all_but_one are shares of the same games, and exceed 1")
        for name in self.learners:
            if name in (MAIN, *self.opponents) or not name.isidentifier():
                raise InputError(
                    f"a learner cannot be called {shown(name)}: it needs one word that is neither "
                    f"{MAIN!r} nor an opponent's name"
                )
        return self


class Pull(Strict):
    """A term of the loss whose weight changes evenly over the run."""

    coef: Amount = 0.0
    """The weight of this KL penalty at the start of the run. 0 leaves it out."""
    final_coef: Amount | None = None
    """Its weight at the end, if that is to differ."""

    def at(self, progress: float) -> float:
        final = self.coef if self.final_coef is None else self.final_coef
        return self.coef + progress * (final - self.coef)

    def is_used(self) -> bool:
        return bool(self.coef or self.final_coef)


class MagnetConfig(Pull):
    policy: str | None = None
    """The frozen policy to be pulled toward. Without one, it is a trailing copy of the learner."""
    rate: Share = 0.02
    """How far that copy moves toward the learner each iteration."""


class FairnessConfig(Strict):
    coef: Amount = 0.0
    """The first weight of a loss on hostility toward honest guests. 0 leaves it out."""
    aim: Positive = 1.0
    """It adapts until each kind of guest meets this times the hostility that its own seats do."""
    max_coef: Positive = 1.0
    """It stays within this distance of 0."""


class AsGuestConfig(Strict):
    teacher: str = "trained-v2"
    """The policy whose play the learner keeps to where it holds at most half of the seats."""
    honest_coef: Amount = 0.0
    """The weight of that KL penalty for an honest seat that is the learner's only one."""
    hiding_coef: Amount = 0.0
    """Its weight for a seat that hides, and for last words."""

    def is_used(self) -> bool:
        return bool(self.honest_coef or self.hiding_coef)


class EvaluationConfig(Strict):
    times: Annotated[int, Field(ge=0, le=10_000)] = 10
    """How often in the run to evaluate and keep a checkpoint."""
    games: Annotated[int, Field(ge=2, le=MAX_GAMES)] = 500
    """The deals of each evaluation."""
    against: list[str] = ["heuristic"]
    """The opponents. In a game without that bot, the default is `random`."""


class TrainerConfig(RunConfig):
    """What both trainers take."""

    learning_rate: Positive = 2e-3
    """The learning rate at the start. It falls evenly to a fiftieth of this."""
    gae_lambda: Share = 0.9
    """The lambda of generalised advantage estimation (GAE): 1 trusts the result, 0 the critic."""
    ent_coef: Amount = 0.01
    """The entropy bonus at the start."""
    final_ent_coef: Amount = 0.01
    """The entropy bonus at the end."""
    vf_coef: Amount = 0.5
    """The weight of the critic's loss."""
    max_grad_norm: Positive = 0.5
    """Gradients are clipped to this."""
    shaping: Amount = 0.0
    """Add this times the seat's points less the table's mean, as they are scored."""
    device: Annotated[Literal["auto", "cpu", "cuda"], AnyCase] = "cpu"
    """Where the network learns. `auto` takes a GPU if there is one."""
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


def _algorithm(name: str) -> str:
    return name.strip() if ":" in name else one_of("algorithm", name, tuple(ALGORITHMS))


class PPOConfig(TrainerConfig):
    algorithm: Annotated[str, AfterValidator(_algorithm)] = "ppo"
    """`ppo`, `ippo`, `mappo`, `mmd`, `nashpg`, `psro`, or your own `module:Class`."""
    algorithm_settings: dict[str, Any] = {}
    """Values for that class's attributes."""
    steps: Count = 5_000_000
    """The learner's decisions in the whole run, not counting forced ones."""
    table_sizes: list[int] = []
    """Numbers of players, one for each round in turn; repeat one to weight it."""
    games_per_iteration: Annotated[int, Field(ge=1, le=MAX_GAMES_AN_ITERATION)] = 512
    """Games played between updates, over all workers."""
    iterations_per_round: Annotated[int, Field(ge=1, le=1000)] = 1
    """Within a round, ended games are replaced at once. More is faster, but is saved less often."""
    minibatch_size: Annotated[int, Field(ge=2)] = 1024
    """Decisions a gradient step, over all workers."""
    update_epochs: Count = 1
    """Passes over each iteration's decisions."""
    optimiser: Annotated[Literal["adam", "muon"], AnyCase] = "adam"
    """With `muon`, the hidden matrices learn by Muon and the other weights by Adam."""
    value_lambda: Share | None = None
    """The lambda of the critic's targets, if it is to differ from `gae_lambda`."""
    for_side: bool = False
    """Learn to make the side that a seat is now on win, whatever the seat's own reward."""
    clip_coef: Positive = 0.2
    """PPO's clip."""
    belief_coef: Amount = 0.5
    """The weight of the belief head's log-loss."""
    blunder_coef: Amount = 0.0
    """The weight of a loss on moves that no sensible player makes, if the game names any."""
    senseless_coef: Amount = 0.0
    """The weight of a loss on moves that make no sense to a person, such as an idle Alibi."""
    words_coef: Amount = 0.0
    """The weight of a loss on statements and cards that do not name the same seat."""
    start_from: str | None = None
    """A checkpoint, a run or a shipped network whose weights to start with."""
    workers: Annotated[int, Field(ge=1, le=256)] = 1
    """Data-parallel processes, a core each. Under torchrun, its ranks are the workers."""
    threads: Annotated[int, Field(ge=1, le=256)] = 1
    """The threads with which each worker plays its games. It is meant for use with a GPU."""
    network: NetworkConfig = NetworkConfig()
    imitation: ImitationConfig = ImitationConfig()
    population: PopulationConfig = PopulationConfig()
    magnet: MagnetConfig = MagnetConfig()
    cover: Pull = Pull()
    fairness: FairnessConfig = FairnessConfig()
    as_guest: AsGuestConfig = AsGuestConfig()

    @model_validator(mode="after")
    def _fits_the_game(self) -> Self:
        one_of("trainer", self.trainer, ("ppo",))  # `crywolf train` sends sb3 to its own model
        game, population = self.make_game(), self.population
        one_of("population.seats", population.seats, ("mixed", "one", *game.sides))
        for name, learner in population.learners.items():
            one_of(
                f"population.learners.{name}.seats", learner.seats, ("mixed", "one", *game.sides)
            )
        for side in population.sides:
            if side not in game.sides:
                offered = ", ".join(game.sides) or "none"
                raise InputError(
                    f"population.sides has {side!r}, but the game's sides are: {offered}"
                )
        if self.cover.is_used() and game.write_covers is None:
            raise InputError(f"cover needs a game with covers, and {self.game} has none")
        if population.impostors and not measures_of(game).side_facing_impostors:
            raise InputError(f"population.impostors is set, but {self.game} has no impostors")
        manners = self.fairness.coef, self.senseless_coef, self.words_coef, self.as_guest.is_used()
        if any(manners) and not measures_of(game).hostility:
            raise InputError(
                f"fairness, as_guest, senseless_coef and words_coef are not defined for {self.game}"
            )
        strangers = [*population.opponents.values(), *population.styles.values()]
        if (self.fairness.coef or self.as_guest.is_used()) and not any(strangers):
            raise InputError("fairness and as_guest need population.opponents or population.styles")
        if self.for_side and not self.make_game().sides:
            raise InputError(f"for_side needs a game with sides, and {self.game} has none")
        if self.for_side and self.shaping:
            raise InputError("for_side ignores rewards, so shaping must be 0 with it")
        for key, own in (("observe_beliefs", "beliefs"), ("observe_history", "history")):
            if self.options.get(key):
                raise InputError(f"options.{key} does not reach the network; set network.{own}")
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
    configs = [
        each
        for at in ("", "recipes", "baselines")
        for each in (bundled_configs() / at).glob("*.yaml")
    ]
    bundled = {config.stem: config for config in sorted(configs)}
    if path.stem in bundled and path in (Path(path.stem), Path("configs", f"{path.stem}.yaml")):
        return bundled[path.stem]
    raise InputError(f"{path} is no file and no bundled config; {suggestion(path.stem, bundled)}")


def read_settings(path: Path, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A config's keys, with `overrides` such as `{"population.self_play": 0}` put in."""
    document = read_document(path)
    if not isinstance(document, Mapping):
        raise InputError(f"{path} must hold keys and values, not {shown(document)}")
    try:
        settings = RunConfig.upgraded(document)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return with_overrides(settings, overrides or {})


def with_overrides(settings: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    settings = dict(settings)
    for dotted, value in overrides.items():
        sections = _split(dotted)
        key = sections.pop()
        level = settings
        for section in sections:
            inner = level.get(section) or {}
            if not isinstance(inner, Mapping):
                raise InputError(f"cannot set {dotted}: {section} has no keys")
            level[section] = level = dict(inner)
        for same in [k for k in level if folded(k) == folded(key)]:
            del level[same]
        level[key] = value
    return settings


def _split(dotted: str) -> list[str]:
    """From the third part on it is a name of the user's, whose letter case and dots matter."""
    parts = dotted.split(".", 2)
    ours = 1 if folded(parts[0]) == "algorithm_settings" else 2
    parts[:ours] = map(str.lower, parts[:ours])
    if parts[1:2] == ["learners"]:
        parts[2:] = [word for name in parts[2:] for word in name.split(".")]
    return parts


def load_config(name: str | Path, overrides: Mapping[str, Any] | None = None) -> PPOConfig:
    path = find_config(name)
    return PPOConfig.parse(read_settings(path, overrides), path)
