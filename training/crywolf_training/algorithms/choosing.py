"""Makes the algorithms that a config asks for."""

import inspect
from typing import Any

import pydantic

from crywolf_core.errors import InputError
from crywolf_core.inputs.checks import shown, suggestion
from crywolf_core.registry import imported
from crywolf_training.agents.shared_network import SharedNetwork
from crywolf_training.algorithms.algorithm import Algorithm
from crywolf_training.algorithms.fairness import Fairness
from crywolf_training.algorithms.manners import AsGuest, Sense, Words
from crywolf_training.algorithms.terms import Blunders, Cover, Magnet
from crywolf_training.config import ALGORITHMS, PPOConfig
from crywolf_training.population.members import Finder


def algorithms_for(
    config: PPOConfig, network: SharedNetwork, find: Finder, is_exploiter: bool
) -> list[Algorithm]:
    """The config's terms, and last its algorithm, which so can replace any of them.

    An exploiter only plays to win, by plain PPO.
    """
    kinds: list[type[Algorithm]] = [Blunders] * bool(config.blunder_coef)
    if not is_exploiter:
        asked = {
            Magnet: config.magnet.is_used(),
            Cover: config.cover.is_used(),
            Sense: config.senseless_coef,
            Words: config.words_coef,
            AsGuest: config.as_guest.is_used(),
            Fairness: config.fairness.coef,
        }
        kinds += [kind for kind, is_asked in asked.items() if is_asked]
    kinds.append(Algorithm if is_exploiter else _named(config.algorithm))
    algorithms = [kind(config, network, find) for kind in kinds]
    if not is_exploiter:
        vars(algorithms[-1]).update(_settings(kinds[-1], config))
    for algorithm in algorithms:
        algorithm.setup()
    return algorithms


def _named(name: str) -> type[Algorithm]:
    kind = imported(ALGORITHMS.get(name, name))
    if not (inspect.isclass(kind) and issubclass(kind, Algorithm)):
        raise InputError(
            f"algorithm: {name} must be a subclass of crywolf_training.Algorithm, not {shown(kind)}"
        )
    if kind.__init__ is not Algorithm.__init__:
        raise InputError(f"algorithm: {name} must define setup(self) in place of __init__")
    return kind


def _settings(kind: type[Algorithm], config: PPOConfig) -> dict[str, Any]:
    """Each is read as the type of the class attribute that it replaces."""
    usual = {
        name: value
        for name, value in inspect.getmembers(kind)
        if not name.startswith("_") and isinstance(value, bool | int | float | str | list | None)
    }
    settings = {}
    for name, value in config.algorithm_settings.items():
        if name not in usual:
            hint = suggestion(name, usual)
            raise InputError(f"algorithm_settings: {config.algorithm} has no {shown(name)}; {hint}")
        wanted = Any if usual[name] is None else type(usual[name])
        try:
            settings[name] = pydantic.TypeAdapter(wanted).validate_python(value)
        except pydantic.ValidationError:
            raise InputError(
                f"algorithm_settings.{name} should be like {usual[name]!r}, not {shown(value)}"
            ) from None
    return settings
