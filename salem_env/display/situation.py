"""What one seat can tell of its own position, by asking the rules about what its view holds."""

from typing import Any, cast

from crywolf_core.engine.world import IDLE, NOBODY
from crywolf_core.jit.records import Seat
from crywolf_core.view import View
from salem_env.cards import Card, Character, Tryal
from salem_env.rules.abilities import trial_threshold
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
        # As lists, since a record's fields are slow to reach from Python.
        players = cast(Any, self.board.players)
        self.fronts: list[list[int]] = players["front"].tolist()
        self.living: list[Seat] = players["alive"].nonzero()[0].tolist()
        self.others = [seat for seat in self.living if seat != self.seat]
        self._points: list[int] = players["points"].tolist()
        self._abilities: list[int] = self.board.ability.tolist()

    def last_speaker(self) -> Seat:
        """Who is saying their last words now, or `NOBODY`."""
        step = self.board.steps[self.board.depth - 1]
        is_speaking = not self.board.is_over and step.kind == Decision.LAST_WORDS
        return int(step.seat) if is_speaking else NOBODY

    def would_be_tried(self, seat: Seat, more_points: int, accuser: Seat) -> bool:
        return self._points[seat] + more_points >= trial_threshold(self.board, seat, accuser)

    def alibi_counts_as(self, seat: Seat) -> Card:
        """What Will Griggs's Alibi is when he plays it on `seat` as a Witness."""
        has_piety = self.fronts[seat][Card.PIETY]
        is_weaker = has_piety and not self.board.summary.second_edition
        return Card.EVIDENCE if is_weaker else Card.WITNESS

    def pending_target(self) -> Seat:
        """The player on whom a card is being played, or whose cards are being shared."""
        return int(self.board.steps[self.board.depth - 1].target_or_count)

    def has_ability(self, seat: Seat, character: Character) -> bool:
        return self._abilities[seat] == character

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
        return bool(self.fronts[self.seat][Card.MATCHMAKER]) and not is_immune

    def dies_with(self, seat: Seat) -> bool:
        has_the_other = seat != self.seat and self.fronts[seat][Card.MATCHMAKER]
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
