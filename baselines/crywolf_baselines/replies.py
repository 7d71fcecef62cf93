"""Where the reader of replies was first published."""

from crywolf_baselines.text_agent.replies import read_action

__all__ = ["read_action"]
