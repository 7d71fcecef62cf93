"""What the games share: states, views, batches, policies and the lineups that play them."""

from crywolf_core.batch import Batch
from crywolf_core.engine.events import Event
from crywolf_core.game import Game
from crywolf_core.lineup import Lineup
from crywolf_core.policy import Policy
from crywolf_core.registry import game_names, load_policy, make_game
from crywolf_core.state import State
from crywolf_core.view import View, Views

__all__ = [
    "Batch",
    "Event",
    "Game",
    "Lineup",
    "Policy",
    "State",
    "View",
    "Views",
    "game_names",
    "load_policy",
    "make_game",
]
