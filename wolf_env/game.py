"""Wolf, joined to the core."""

from collections.abc import Sequence
from typing import ClassVar

import crywolf_core
from crywolf_core.engine.events import Event
from crywolf_core.jit.records import Bools, Bytes, Mask, Seat
from crywolf_core.presentation.showing import Guide, Picture
from wolf_env import actions, observation, positions
from wolf_env.blunders import blunders
from wolf_env.cards import CARDS, Character
from wolf_env.display import guide, picture
from wolf_env.display.moderator import WolfModerator
from wolf_env.display.text import WolfNarrator
from wolf_env.engine import ENGINE
from wolf_env.knowledge import retelling
from wolf_env.options import FEWEST_SEATS, WolfOptions
from wolf_env.state import MAX_SCORE, Happening, Marks, WolfBoard


class Game(crywolf_core.Game):
    """Wolf (Wooolf!!), with the options of `WolfOptions`."""

    name = "wolf"
    version = 0
    options: WolfOptions
    options_type = WolfOptions
    observation_parts = (observation.TablePart, observation.SeatPart, Marks)
    plain_actions = actions.PLAIN_NAMES
    targeted_actions = actions.AIMED_NAMES
    event_kinds = Happening
    event_bounds = (CARDS - 1, MAX_SCORE)
    belief_names = tuple(character.label for character in Character)
    beliefs_are_exclusive = True
    engine = ENGINE
    guide: ClassVar[Guide] = guide
    picture: ClassVar[Picture] = picture
    moderator = WolfModerator()
    write_position = staticmethod(positions.write_position)
    read_position = staticmethod(positions.read_position)
    retell = staticmethod(retelling.retell)

    def write_options(self, board: WolfBoard) -> None:
        options, summary = self.options, board.summary
        board.num_seats = max(options.num_players, FEWEST_SEATS)
        board.pays_points = options.reward == "points"
        summary.advanced = options.advanced
        summary.round_number = 1
        summary.rounds_left = options.rounds - 1
        summary.min_turns = options.min_turns
        summary.max_laps = options.max_laps

    def blunders(self, observations: Bytes, masks: Mask) -> Bools:
        return blunders(self.layout, observations, masks)

    def narrate(self, events: Sequence[Event], viewer: Seat | None) -> list[str]:
        return WolfNarrator(self.options, viewer).lines(events)
