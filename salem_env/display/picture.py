"""Salem's table as one seat, or an onlooker, sees it."""

from dataclasses import replace

from crywolf_core.jit.records import Seat
from crywolf_core.presentation.prose import counted
from crywolf_core.presentation.scene import FACE_DOWN, Colour, Item, Place, Recap, Scene, in_words
from crywolf_core.presentation.showing import pieces_by_seat, seat_name
from crywolf_core.view import View
from salem_env.cards import Character, Side, Tryal
from salem_env.display.card_texts import card_item, character_item, tryal_item
from salem_env.display.guide import prompt
from salem_env.happenings import Happening
from salem_env.state import Phase

_CALLS = {
    Phase.DRAFT: ("Choosing characters", ""),
    Phase.DAWN: ("Dawn", "Close your eyes. Witches, wake and choose who gets the Black Cat."),
    Phase.DAY: ("Day", ""),
    Phase.NIGHT: ("Night", "Close your eyes. Witches, wake and choose a victim."),
    Phase.CONFESSIONS: ("Before daybreak", "Everyone, wake. Who will confess?"),
    Phase.OVER: ("The game is over", ""),
}
_WITCH = Item("witch", Colour.PURPLE, "witch", "Is on the witches' side.")
_TOWN = Item("town", Colour.TEAL, "not_a_witch", "Is on the town's side.")
_GAVEL = Item("gavel", Colour.GOLD, "constable", "The Constable protects this player tonight.")
_CONFESSED = Item("confessed", Colour.GOLD, note="Is safe tonight.")


def scene(view: View, private: bool) -> Scene:
    return _Painter(view, private).scene()


class _Painter:
    def __init__(self, view: View, private: bool) -> None:
        self.view = view
        self.viewer = view.seat if private else None
        self.pieces = pieces_by_seat(view)
        self.phase = Phase(self.pieces["phase"].index(1))

    def scene(self) -> Scene:
        name, call = _CALLS[self.phase]
        if self.phase == Phase.NIGHT and self.pieces["constable_card"]:
            call += " Then, Constable, wake and give the gavel."
        places = [self._place(seat) for seat in range(self.view.game.num_seats)]
        recap = self._recap(places) if self.phase == Phase.OVER else None
        is_night = self.phase in (Phase.DAWN, Phase.NIGHT, Phase.CONFESSIONS)
        public = Scene(
            name,
            places,
            piles=() if self.phase == Phase.DRAFT else self._piles(),
            call=recap.title if recap else call,
            is_night=is_night,
            waiting="The town sleeps…" if is_night else Scene.waiting,
            recap=recap,
        )
        if self.viewer is None:
            return public
        return replace(public, goal=self._goal(), prompt=prompt(self.view))

    def _goal(self) -> str:
        if self.phase == Phase.DRAFT:
            return "You learn your side once everyone has a character."
        side, aim = "of the town", "Bring players to trial until every Witch card is face up."
        if self.pieces["is_witch"]:
            side, aim = "a witch", "Keep a Witch card face down until only witches are alive."
        if not self.pieces["alive"][self.view.seat]:
            return f"You died {side}, and win or lose with your side."
        office = " and the Constable" if self.pieces["tryals"][Tryal.CONSTABLE] else ""
        return f"You are {side}{office}. {aim}"

    def _piles(self) -> list[Item]:
        discard = self.pieces["discard"]
        discarded = in_words(card_item(card, n) for card, n in enumerate(discard) if n)
        hidden = self.pieces["witch_cards"]
        return [
            Item("Deck", Colour.BACK, "night", "It holds Night.", self.pieces["deck_size"]),
            Item("Discards", Colour.GREY, "cards", discarded or "Empty.", sum(discard)),
            Item("Witch cards", Colour.PURPLE, "witch", "So many are still face down.", hidden),
        ]

    def _place(self, seat: Seat) -> Place:
        pieces, is_own = self.pieces, seat == self.viewer
        is_alive = bool(pieces["alive"][seat])
        is_dealt = is_alive and self.phase != Phase.DRAFT
        status = f"{counted(pieces['hand_size'][seat], 'card')} in hand" if is_dealt else ""
        hand = [card_item(card, count) for card, count in enumerate(pieces["hand"][seat]) if count]
        front = [
            card_item(card, count) for card, count in enumerate(pieces["front"][seat]) if count
        ]
        return Place(
            seat,
            seat_name(self.view.game, seat),
            *self._character(seat),
            status=status if is_alive else "dead",
            cards=self._tryals(seat),
            tokens=[*self._badges(seat), *front],
            hand=hand if is_own else (),
            meter=(pieces["points"][seat], pieces["threshold"][seat]) if is_dealt else None,
            has_turn=self.phase == Phase.DAY and bool(pieces["has_turn"][seat]),
            is_out=not is_alive,
        )

    def _character(self, seat: Seat) -> tuple[str, str]:
        character, abilities = self.pieces["character"][seat], self.pieces["abilities"][seat]
        if not character:
            return "", ""
        second_edition = bool(self.pieces["second_edition"])
        item = character_item(Character(character), second_edition)
        note = item.note
        if any(abilities) and (copied := abilities.index(1) + 1) != character:
            model = character_item(Character(copied), second_edition)
            note += f" Now that is {model.label}'s: {model.note}"
        if uses := self.pieces["uses_left"][seat]:
            note += f" {counted(uses, 'use')} left."
        return item.label, note

    def _tryals(self, seat: Seat) -> list[Item]:
        down = [FACE_DOWN] * self.pieces["face_down"][seat]
        if seat == self.viewer:
            own = self.pieces["tryals"]
            down = [tryal_item(t, is_secret=True) for t in Tryal for _ in range(own[t])]
        revealed = self.pieces["revealed"][seat]
        return down + [tryal_item(tryal) for tryal in Tryal for _ in range(revealed[tryal])]

    def _badges(self, seat: Seat) -> list[Item]:
        pieces, badges = self.pieces, []
        if pieces["shown_witch"][seat]:
            badges.append(_WITCH)
        elif pieces["shown_town"][seat]:
            badges.append(_TOWN)
        elif self.viewer is not None and pieces["known_witch"][seat]:
            badges.append(replace(_WITCH, is_secret=True))
        if self.phase == Phase.CONFESSIONS:
            badges += [_GAVEL] * pieces["has_gavel"][seat] + [_CONFESSED] * pieces["confessed"][
                seat
            ]
        if self.viewer is not None and self.phase in (Phase.DAWN, Phase.NIGHT):
            pointers = [witch for witch, row in enumerate(pieces["pointed"]) if row[seat]]
            badges += [Item(f"P{witch} points here", Colour.PURPLE) for witch in pointers]
        return badges

    def _recap(self, places: list[Place]) -> Recap:
        sides = [event.detail for event in self.view.events() if event.kind == Happening.VICTORY]
        title = "The game went on too long, and nobody wins."
        if sides:
            title = "The town wins." if sides[0] == Side.TOWN else "The witches win."
        rows = [
            Place(p.seat, p.name, p.title, status="dead" * p.is_out, tokens=self._badges(p.seat))
            for p in places
        ]
        return Recap(title, rows)
