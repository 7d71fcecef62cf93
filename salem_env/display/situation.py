"""What one seat can tell of its own position, by asking the rules about what its view holds."""

from typing import cast

from crywolf_core.engine.world import IDLE, NOBODY
from crywolf_core.jit.records import Seat
from crywolf_core.view import View
from salem_env.cards import Card, Character, Tryal
from salem_env.rules.night import most_pointed_at
from salem_env.state import Decision, Phase, SalemWorld


class Situation:
    def __init__(self, view: View) -> None:
        known = cast(SalemWorld, view.record)
        self.seat = view.seat
        self.board = known.board
        self.mind = known.minds[view.seat]
        self.player = self.board.players[view.seat]
        self.phase = Phase(self.board.phase)
        self.decision = None if self.mind.decision == IDLE else Decision(self.mind.decision)

    def pending_target(self) -> Seat:
        """The player on whom a card is being played, or whose cards are being shared."""
        return int(self.board.steps[self.board.depth - 1].target_or_count)

    def has_ability(self, seat: Seat, character: Character) -> bool:
        return bool(self.board.ability[seat] == character)

    def knows_as_witch(self, seat: Seat) -> bool:
        return bool(int(self.mind.known_witches) >> seat & 1)

    def revealing_kills(self, tryal: Tryal) -> bool:
        return tryal == Tryal.WITCH or bool(self.player.face_down == 1)

    def has_spare_card(self) -> bool:
        """Whether it can reveal some Tryal card and live."""
        return any(self.mind.tryals[each] and not self.revealing_kills(each) for each in Tryal)

    def can_be_matched(self) -> bool:
        """Whether it holds a Matchmaker that could kill it."""
        is_immune = self.has_ability(self.seat, Character.MARY_WARREN)
        return bool(self.player.front[Card.MATCHMAKER]) and not is_immune

    def dies_with(self, seat: Seat) -> bool:
        has_the_other = seat != self.seat and self.board.players[seat].front[Card.MATCHMAKER]
        return bool(has_the_other) and self.can_be_matched()

    def shield(self) -> str:
        """During confessions, what already keeps it safe from the witches, if anything does."""
        if self.player.has_gavel:
            return "the gavel"
        return "Asylum" if self.player.front[Card.ASYLUM] else ""

    def victim(self) -> Seat:
        """During confessions, whom the witches chose. For one who was not there, `NOBODY`."""
        return most_pointed_at(self.board, self.mind.pointed)

    def may_die_tonight(self) -> bool:
        """During confessions, whether it may be the victim, with nothing yet to save it."""
        return not self.shield() and self.victim() in (NOBODY, self.seat)
