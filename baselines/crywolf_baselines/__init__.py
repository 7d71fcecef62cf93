"""Scripted bots, search, the shipped policies, and the arena in which policies are measured."""

from crywolf_core import load_policy as load

__all__ = ["load"]
