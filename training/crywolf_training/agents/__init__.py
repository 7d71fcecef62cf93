"""Networks as torch modules: the interface, ours, and how one plays and is stored."""

from crywolf_training.agents.agent import Agent, Outputs
from crywolf_training.agents.seat_agent import SeatAgent

__all__ = ["Agent", "Outputs", "SeatAgent"]
