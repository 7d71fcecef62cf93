"""Deduction as a task of its own: beliefs, scored on games that are the same for everyone."""

from crywolf_baselines.deduction.freezing import freeze
from crywolf_baselines.deduction.frozen import FrozenGames
from crywolf_baselines.deduction.results import Deduction
from crywolf_baselines.deduction.running import deduce

__all__ = ["Deduction", "FrozenGames", "deduce", "freeze"]
