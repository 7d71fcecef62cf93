"""Wolf's table as one seat, or an onlooker, sees it."""

from dataclasses import replace

from crywolf_core.engine.events import Event
from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.records import Seat
from crywolf_core.presentation.prose import counted, listed
from crywolf_core.presentation.scene import FACE_DOWN, Colour, Item, Place, Recap, Scene
from crywolf_core.presentation.showing import pieces_by_seat, seat_name
from crywolf_core.view import View
from wolf_env.cards import Character, Question, Token, identity_of
from wolf_env.display.guide import COLOURS, card_item, question_item, sought, target_to_name
from wolf_env.display.text import QUESTION_TEXTS
from wolf_env.state import Decision, Happening

# What a "no" and a "yes" tell.
_ANSWERS = {
    Question.WOLF_HUNTER_SHEPHERD: ("is sheep or dog", "is not sheep or dog"),
    Question.SHEEP_HUNTER_SHEPHERD: ("is wolf or dog", "is not wolf or dog"),
    Question.HAS_DOG: ("has no dog", "has a dog"),
    Question.HAS_HUNTER: ("has no hunter", "has a hunter"),
    Question.HAS_SHEEP: ("has no sheep", "has a sheep"),
}
_TURNS = (Happening.LOOK, Happening.ASK, Happening.DECLARE)


def scene(view: View, private: bool) -> Scene:
    return _Painter(view, private).scene()


class _Painter:
    def __init__(self, view: View, private: bool) -> None:
        self.view = view
        self.viewer = view.seat if private else None
        self.pieces = pieces_by_seat(view)
        self.events = view.events()
        self.advanced = bool(self.pieces["advanced"])

    def scene(self) -> Scene:
        pieces, turn = self.pieces, self._turn()
        number = pieces["round_number"]
        phase = f"Round {number} of {number + pieces['rounds_left']}"
        call = f"The round ends after {counted(pieces['declarations_left'], 'more declaration')}."
        if pieces["finished"]:
            phase, call = "The game is over", self._winners()
        elif pieces["closing"] or not pieces["declarations_left"]:
            call = "Those who have not declared now guess in secret, or abstain."
        places = [self._place(seat, seat == turn) for seat in range(self.view.game.num_seats)]
        public = Scene(phase, places, call=call, recap=self._recap())
        if self.viewer is None:
            return public
        return replace(public, goal=self._goal(), prompt=self._prompt())

    def _turn(self) -> Seat | None:
        """Whose turn it is, from the public events, which hide how long a guess takes."""
        pieces, players = self.pieces, self.view.game.num_players
        if self.viewer is not None and any(pieces["decision"]):
            return self.viewer
        if pieces["closing"] or not pieces["declarations_left"]:
            return None
        last = next(e for e in reversed(self.events) if e.kind in (Happening.ROUND, *_TURNS))
        first = last.actor + (last.kind != Happening.ROUND)
        seats = ((first + step) % players for step in range(players))
        return next((seat for seat in seats if not pieces["declared"][seat]), None)

    def _goal(self) -> str:
        identity = Character(self.pieces["identity"].index(1))
        goal = f"You are a {identity.label}, by your higher card. Find {sought(identity)}."
        if identity == Character.SHEPHERD:
            return f'{goal} Your clue tokens lie: they say "wolf" unless the card is masked.'
        return goal

    def _prompt(self) -> str:
        if not any(self.pieces["decision"]):
            return ""
        if self.pieces["decision"].index(1) + Decision.TURN != Decision.TURN:
            return f"In secret: which seat is a {target_to_name(self.view).label}?"
        return "Your turn. Gather one clue, or declare when you may and think that you know."

    def _place(self, seat: Seat, has_turn: bool) -> Place:
        pieces, is_own = self.pieces, seat == self.viewer
        place = Place(
            seat,
            seat_name(self.view.game, seat),
            status="" if pieces["is_dummy"][seat] else self._standing(seat),
            cards=[FACE_DOWN] * 2,
            tokens=[*self._badges(seat), *self._clues(seat), *self._answers(seat)],
            has_turn=has_turn,
        )
        if is_own or pieces["finished"]:
            held = [card for card, n in enumerate(pieces["cards"][seat]) for _ in range(n)]
            place = self._opened(place, held, is_secret=not pieces["finished"])
        if is_own:
            counts = zip(Question, pieces["questions"], strict=True)
            return replace(place, hand=[question_item(q, count) for q, count in counts if count])
        return place

    def _opened(self, place: Place, held: list[int], is_secret: bool) -> Place:
        cards = [replace(card_item(c, self.advanced), is_secret=is_secret) for c in held[::-1]]
        return replace(place, title=Character(identity_of(*held)).label, cards=cards)

    def _standing(self, seat: Seat) -> str:
        score, mistakes = self.pieces["score"][seat], self.pieces["mistakes"][seat]
        return counted(score, "point") + (f", {counted(mistakes, 'mistake')}" if mistakes else "")

    def _badges(self, seat: Seat) -> list[Item]:
        badges = []
        if self.pieces["declared"][seat]:
            badges.append(Item("declared", Colour.BLACK, "flag", "Has guessed, in secret."))
        if self.pieces["barred"][seat]:
            badges.append(Item("barred", Colour.BLACK, note="May not declare this round."))
        for card, count in enumerate(self.pieces["seen"][seat]):
            if count and self.viewer is not None:
                label = f"you saw {card_item(card, self.advanced).label}"
                badges.append(Item(label, Colour.TEAL, "eye", "Only you know this.", count))
        return badges

    def _clues(self, seat: Seat) -> list[Item]:
        clues = []
        for token in Token:
            counts = [row[seat][token] for row in self.pieces["tokens"]]
            lookers = [(looker, count) for looker, count in enumerate(counts) if count]
            if lookers:
                by = ", ".join(f"P{who}" + (f" x{n}" if n > 1 else "") for who, n in lookers)
                note = f"A clue left by {listed(f'player {who}' for who, _ in lookers)}."
                if token == Token.WOLF:
                    note += " From the shepherd, it may be false."
                clues.append(Item(f"{token.label} ({by})", COLOURS[token.label], token.label, note))
        return clues

    def _answers(self, seat: Seat) -> list[Item]:
        return [
            Item(_ANSWERS[q][yes], Colour.PURPLE, note=f'"{QUESTION_TEXTS[q]}" {reply.title()}.')
            for q in Question
            for yes, reply in enumerate(("no", "yes"))
            if self.pieces[f"said_{reply}"][seat][q]
        ]

    def _winners(self) -> str:
        winners = [f"player {e.actor}" for e in self.events if e.kind == Happening.WINS]
        return f"{listed(winners)} {'share the win' if winners[1:] else 'wins'}.".capitalize()

    def _recap(self) -> Recap | None:
        """The cards and guesses of the last round that was scored."""
        shown = [index for index, event in enumerate(self.events) if event.kind == Happening.SHOWN]
        if not shown:
            return None
        since, places = self.events[shown[-self.view.game.num_seats] :], []
        for _, seat, _, first, second, _ in since[: self.view.game.num_seats]:
            place = Place(seat, seat_name(self.view.game, seat))
            if not self.pieces["is_dummy"][seat]:
                results = _results([event for event in since if event.actor == seat])
                place = replace(place, status=self._standing(seat), tokens=results)
            places.append(self._opened(place, [first, second], is_secret=False))
        if self.pieces["finished"]:
            return Recap(self._winners(), places)
        return Recap(f"Round {self.pieces['round_number'] - 1} is scored", places)


def _results(events: list[Event]) -> list[Item]:
    guesses, bonuses = [], []
    for kind, _, target, detail, amount, _ in events:
        if kind == Happening.GUESSED:
            named = "nobody" if target == NOBODY else f"P{target}"
            guesses.append(Item(f"{Character(detail).label}: {named}"))
        elif kind == Happening.RIGHT:
            guesses.append(Item(f"right, +{amount}", Colour.GREEN))
        elif kind == Happening.WRONG:
            guesses.append(Item("wrong", Colour.RED))
        elif kind == Happening.BONUS:
            bonuses.append(Item(f"misled P{target}, +1", Colour.GOLD))
    return (guesses or [Item("abstained")]) + bonuses
