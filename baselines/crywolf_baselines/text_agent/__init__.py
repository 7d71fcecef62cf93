"""Seats a language model, or any function from text to text."""

from crywolf_baselines.text_agent.agent import (
    Counts,
    TextAgent,
    TextPlayer,
    prompt_for,
    text_agent,
)

__all__ = ["Counts", "TextAgent", "TextPlayer", "prompt_for", "text_agent"]
