"""The log of a sampled world."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from crywolf_core.engine.events import Event
from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.records import Seat
from wolf_env.cards import QUESTION_COPIES, TARGETS, Character, clue_token, identity_of
from wolf_env.state import ABSTAINED, NAMED_NOBODY, Happening, WolfWorld


def retell(world: WolfWorld, viewer: Seat, seen: list[Event]) -> list[Event]:
    """The viewer's events, with what each other player would have seen in `world` among them."""
    rng = np.random.default_rng(int(world.seed))
    starts = [index for index, event in enumerate(seen) if event.kind == Happening.ROUND]
    log: list[Event] = []
    for first, last in zip(starts, [*starts[1:], len(seen)], strict=True):
        log += _Round(world, viewer, seen[first:last], rng, is_latest=last == len(seen)).retold()
    return log


class _Round:
    """The others' secrets in one round: the record's for the latest, and drawn for earlier ones."""

    def __init__(
        self,
        world: WolfWorld,
        viewer: Seat,
        seen: list[Event],
        rng: np.random.Generator,
        is_latest: bool,
    ) -> None:
        self.world, self.viewer, self.seen = world, viewer, seen
        self.rng, self.is_latest = rng, is_latest
        self.others = [seat for seat in range(world.board.num_players) if seat != viewer]
        shown = {e.actor: [e.detail, e.amount] for e in seen if e.kind == Happening.SHOWN}
        self.is_scored = bool(shown)
        self.cards = shown or {
            s: world.minds[s].cards.tolist() for s in range(world.board.num_seats)
        }
        self.sightings = {seat: world.minds[seat].seen.copy() for seat in self.others}

    def retold(self) -> Iterator[Event]:
        undecided = list(self.others)
        for event in self.seen:
            if event.kind == Happening.DEALT:
                yield from self._deals()
            elif event.kind == Happening.SHOWN:
                yield from (name for seat in undecided for name in self._guess(seat))
                undecided = []
            yield event
            if event.kind == Happening.LOOK and event.actor != self.viewer:
                yield self._sighting(event)
            elif event.kind == Happening.DECLARE and event.actor != self.viewer:
                undecided.remove(event.actor)
                yield from self._guess(event.actor)
        yield from (name for seat in undecided for name in self._guess(seat))

    def _deals(self) -> Iterator[Event]:
        asks = [e for e in self.seen if e.kind == Happening.ASK and e.actor != self.viewer]
        placed = Counter(e.detail for e in asks + self._of_kind(Happening.DEALT_QUESTION))
        unseen = [q for q, copies in enumerate(QUESTION_COPIES) for _ in range(copies - placed[q])]
        self.rng.shuffle(unseen)
        for seat in self.others:
            first, second = self.cards[seat]
            yield Event(Happening.DEALT, seat, NOBODY, first, second, 1 << seat)
            questions = [event.detail for event in asks if event.actor == seat]
            if self.is_latest:
                held = self.world.minds[seat].questions
                questions += [q for q, count in enumerate(held) for _ in range(count)]
            else:
                questions += [unseen.pop() for _ in range(2 - len(questions))]
            for question in sorted(questions):
                yield Event(Happening.DEALT_QUESTION, seat, NOBODY, question, 0, 1 << seat)

    def _sighting(self, look: Event) -> Event:
        advanced = int(self.world.board.summary.advanced)
        is_shepherd = identity_of(*self.cards[look.actor]) == Character.SHEPHERD
        left = self.sightings[look.actor][look.target]
        fitting = [
            card
            for card in self.cards[look.target]
            if clue_token(card, advanced, is_shepherd) == look.detail
            for _ in range(left[card] if self.is_latest else 1)
        ]
        card = fitting[self.rng.integers(len(fitting))]
        left[card] -= 1
        return Event(Happening.SAW, look.actor, look.target, card, 0, 1 << look.actor)

    def _guess(self, seat: Seat) -> Iterator[Event]:
        if self.is_scored:
            names = [
                (e.target, e.detail) for e in self._of_kind(Happening.GUESSED) if e.actor == seat
            ]
            abstained = not names
        else:
            mind = self.world.minds[seat]
            abstained = mind.guess[0] == ABSTAINED
            given = zip(mind.guess.tolist(), TARGETS[mind.identity].tolist(), strict=True)
            names = [(NOBODY if n == NAMED_NOBODY else n, c) for n, c in given if n <= NAMED_NOBODY]
        if abstained:
            yield Event(Happening.ABSTAIN, seat, audience=1 << seat)
        for named, character in names:
            yield Event(Happening.NAME, seat, named, character, 0, 1 << seat)

    def _of_kind(self, kind: Happening) -> list[Event]:
        return [event for event in self.seen if event.kind == kind]
