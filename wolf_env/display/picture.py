"""Wolf's table as one seat, or an onlooker, sees it."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from crywolf_core.engine.events import KIND, Event, as_events
from crywolf_core.engine.world import NOBODY
from crywolf_core.game import Game
from crywolf_core.jit.records import Seat
from crywolf_core.presentation.prose import counted, listed
from crywolf_core.presentation.scene import FACE_DOWN, Colour, Item, Place, Recap, Scene
from crywolf_core.presentation.showing import pieces_by_seat, seat_name
from crywolf_core.state import State
from crywolf_core.view import View
from wolf_env.cards import Character, Question, Token, clue_token, identity_of
from wolf_env.display.briefing import call, goal, has_round_ended, prompt
from wolf_env.display.guide import COLOURS, card_item, deck_of, question_item
from wolf_env.display.text import QUESTION_TEXTS, card_label
from wolf_env.options import WolfOptions
from wolf_env.state import Happening, WolfWorld

# What a "no" and a "yes" tell.
_ANSWERS = {
    Question.WOLF_HUNTER_SHEPHERD: ("is sheep or dog", "is not sheep or dog"),
    Question.SHEEP_HUNTER_SHEPHERD: ("is wolf or dog", "is not wolf or dog"),
    Question.HAS_DOG: ("has no dog", "has a dog"),
    Question.HAS_HUNTER: ("has no hunter", "has a hunter"),
    Question.HAS_SHEEP: ("has no sheep", "has a sheep"),
}
_BEFORE_A_TURN = (Happening.ROUND, Happening.LOOK, Happening.ASK, Happening.DECLARE)
_RESULTS = {Happening.GUESSED, Happening.RIGHT, Happening.WRONG, Happening.BONUS}
_REMEMBERED = 4096  # parts of scenes, which mostly stay the same from one move to the next


def scene(view: View, private: bool) -> Scene:
    return _Painter(view, private).scene()


def open_place(state: State, seat: Seat) -> Place:
    if seat < state.game.num_players:
        place = _Painter(state.view(seat), private=True).place(seat)
        return replace(place, has_turn=seat == state.current_player)
    painter = _Painter(state.view(0), private=False)
    held = cast(WolfWorld, state.record).minds[seat].cards.tolist()
    return _opened(painter.place(seat), held, painter.advanced, is_secret=not state.is_over)


class _Painter:
    def __init__(self, view: View, private: bool) -> None:
        self.view = view
        self.viewer = view.seat if private else None
        self.options = cast(WolfOptions, view.game.options)
        self.pieces = pieces_by_seat(view)
        self.history = view.history()
        self.kinds: list[int] = self.history[:, KIND].tolist()
        self.advanced = self.options.advanced
        self.turn = self._turn()

    def scene(self) -> Scene:
        number = self.pieces["round_number"]
        phase = f"Round {number} of {number + self.pieces['rounds_left']}"
        public = Scene(
            "The game is over" if self.pieces["finished"] else phase,
            [self.place(seat) for seat in range(self.view.game.num_seats)],
            call=call(self.view),
            recap=self._recap(),
        )
        if self.viewer is None:
            return public
        return replace(public, goal=goal(self.view), prompt=prompt(self.view))

    def _turn(self) -> Seat | None:
        """Whose turn it is, from the public events, which hide how long a guess takes."""
        pieces, players = self.pieces, self.view.game.num_players
        if self.viewer is not None and any(pieces["decision"]):
            return self.viewer
        if has_round_ended(self.view):
            return None
        since = next(n for n, kind in enumerate(reversed(self.kinds), 1) if kind in _BEFORE_A_TURN)
        last = Event(*self.history[-since].tolist())
        first = last.actor + (last.kind != Happening.ROUND)
        seats = ((first + step) % players for step in range(players))
        return next((seat for seat in seats if not pieces["declared"][seat]), None)

    def place(self, seat: Seat) -> Place:
        pieces, is_own = self.pieces, seat == self.viewer
        place = Place(
            seat,
            seat_name(self.view.game, seat),
            status=self._standing(seat),
            cards=[FACE_DOWN] * 2,
            tokens=[*self._badges(seat), *self._clues(seat), *self._answers(seat)],
            has_turn=seat == self.turn,
        )
        if is_own or pieces["finished"]:
            held = [card for card, n in enumerate(pieces["cards"][seat]) for _ in range(n)]
            place = _opened(place, held, self.advanced, is_secret=not pieces["finished"])
        if is_own:
            counts = zip(Question, pieces["questions"], strict=True)
            return replace(place, hand=[question_item(q, count) for q, count in counts if count])
        return place

    def _standing(self, seat: Seat) -> str:
        if self.pieces["is_dummy"][seat]:
            return ""
        score, mistakes = self.pieces["score"][seat], self.pieces["mistakes"][seat]
        return counted(score, "point") + (f", {counted(mistakes, 'mistake')}" if mistakes else "")

    def _badges(self, seat: Seat) -> list[Item]:
        badges = []
        if self.pieces["declared"][seat]:
            badges.append(Item("declared", Colour.BLACK, "flag", "Takes no more turns this round."))
        if self.pieces["barred"][seat]:
            badges.append(Item("barred", Colour.BLACK, note="May not declare this round."))
        for card, count in enumerate(self.pieces["seen"][seat]):
            if count and self.viewer is not None:
                label = f"you saw {card_label(card, self.advanced)}"
                badges.append(Item(label, Colour.TEAL, "eye", "Only you know this.", count))
        return badges

    def _clues(self, seat: Seat) -> list[Item]:
        by_token = enumerate(zip(*(row[seat] for row in self.pieces["tokens"]), strict=True))
        return [_clue(token, counts, self.options) for token, counts in by_token if any(counts)]

    def _answers(self, seat: Seat) -> tuple[Item, ...]:
        return _answers(tuple(self.pieces["said_no"][seat]), tuple(self.pieces["said_yes"][seat]))

    def _recap(self) -> Recap | None:
        """The cards and guesses of the last round that was scored."""
        shown, game = (self.history[:, KIND] == Happening.SHOWN.value).nonzero()[0], self.view.game
        if not len(shown):
            return None
        since = as_events(self.history[shown[-game.num_seats] :])
        scoring = [event for event in since if event.kind in _RESULTS]
        places = []
        for _, seat, _, first, second, _ in since[: game.num_seats]:
            own = tuple(event for event in scoring if event.actor == seat)
            places.append(_scored(game, seat, (first, second), self._standing(seat), own))
        if self.pieces["finished"]:
            return Recap(call(self.view), places)
        return Recap(f"Round {self.pieces['round_number'] - 1} is scored", places)


def _opened(place: Place, held: Sequence[int], advanced: bool, is_secret: bool) -> Place:
    cards = [_open_card(card, advanced, is_secret) for card in held[::-1]]
    return replace(place, title=Character(identity_of(*held)).label, cards=cards)


@functools.cache
def _open_card(card: int, advanced: bool, is_secret: bool) -> Item:
    return replace(card_item(card, advanced), is_secret=is_secret)


@functools.lru_cache(maxsize=_REMEMBERED)
def _scored(
    game: Game, seat: Seat, held: tuple[int, int], standing: str, events: tuple[Event, ...]
) -> Place:
    place = Place(seat, seat_name(game, seat))
    if seat < game.num_players:
        place = replace(place, status=standing, tokens=_results(events))
    return _opened(place, held, cast(WolfOptions, game.options).advanced, is_secret=False)


@functools.lru_cache(maxsize=_REMEMBERED)
def _clue(token: int, counts: tuple[int, ...], options: WolfOptions) -> Item:
    """`counts` says how many of the token each seat has left."""
    label = Token(token).label
    lookers = [(looker, count) for looker, count in enumerate(counts) if count]
    by = ", ".join(f"P{who}" + (f" x{n}" if n > 1 else "") for who, n in lookers)
    note = f"A clue left by {listed(f'player {who}' for who, _ in lookers)}."
    note += f" {_what_leaves(Token(token), options)}"
    return Item(f"{label} ({by})", COLOURS[label], label, note)


@functools.cache
def _answers(*said: tuple[int, ...]) -> tuple[Item, ...]:
    """From the questions that a seat has answered with no, and then those with yes."""
    return tuple(
        Item(_ANSWERS[q][yes], Colour.PURPLE, note=f'"{QUESTION_TEXTS[q]}" {reply}.')
        for q in Question
        for yes, reply in enumerate(("No", "Yes"))
        if said[yes][q]
    )


@functools.cache
def _what_leaves(token: Token, options: WolfOptions) -> str:
    advanced = options.advanced
    cards = [card for card in deck_of(options) if clue_token(card, int(advanced), False) == token]
    words = f"The card was {listed((f'a {card_label(card, advanced)}' for card in cards), 'or')}"
    return f"{words}, unless the shepherd left it." if token == Token.WOLF else f"{words}."


def _results(events: Sequence[Event]) -> list[Item]:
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
