"""A game for people, bots and language models together. It needs no server and no browser.

replay = play_out(game.new_state(seed), [my_player, "bayes", "bayes", "trained"])
"""

from crywolf.room.clock import Timing
from crywolf.room.players import Person
from crywolf.room.room import Room, play_out
from crywolf_core.talk import Move, Player, Talk, Utterance

__all__ = ["Move", "Person", "Player", "Room", "Talk", "Timing", "Utterance", "play_out"]
