"""Worlds that a seat cannot tell from the true one, drawn from what it knows."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from crywolf_core.chance import draw_kind, mix, next_key, roll, weighted_index
from crywolf_core.compiler import allocating_kernel, kernel
from crywolf_core.events import Event
from crywolf_core.records import Seat
from crywolf_core.world import NOBODY, ask, seat_after
from wolf_env.beliefs import observed
from wolf_env.cards import QUESTION_COPIES, TARGETS, TOKENS, Character, clue_token, identity_of
from wolf_env.posterior import HAND_CARDS, HANDS, likelihoods, weigh_deals
from wolf_env.state import (
    ABSTAINED,
    NAMED_NOBODY,
    NOT_NAMED,
    Chance,
    Decision,
    Happening,
    WolfWorld,
)


@allocating_kernel
def imagine(world: WolfWorld, viewer: Seat) -> None:
    table = world.table
    world.dice.key = mix(world.seed, Chance.IMAGINING)
    _imagine_cards(world, viewer)
    unseen = QUESTION_COPIES - table.spent_questions - world.minds[viewer].questions
    for seat in range(table.num_players):
        if seat != viewer:
            for _ in range(table.players[seat].questions_left):
                question = draw_kind(world.dice, unseen)
                unseen[question] -= 1
                world.minds[seat].questions[question] += 1
            _imagine_looks(world, seat)
            _imagine_guess(world, seat)
    if table.turn == viewer and not table.is_over:
        world.current_player = viewer


@allocating_kernel
def _imagine_cards(world: WolfWorld, viewer: Seat) -> None:
    """Draw each seat's hand from the posterior given the hands drawn before it."""
    seats, observation = (
        int(world.table.num_seats),
        observed(world.table, world.minds[viewer], viewer),
    )
    weights = likelihoods(observation, seats)
    for row in range(1, seats):
        drawn = weighted_index(next_key(world.dice), weigh_deals(observation, weights)[row])
        for hand in range(HANDS):
            if hand != drawn:
                weights[:, row, hand] = 0
        mind = world.minds[seat_after(viewer, row, seats)]
        mind.cards[0], mind.cards[1] = HAND_CARDS[drawn, 0], HAND_CARDS[drawn, 1]
        mind.identity = identity_of(mind.cards[0], mind.cards[1])
        mind.guess[:] = NOT_NAMED


@kernel
def _imagine_looks(world: WolfWorld, looker: Seat) -> None:
    table, mind = world.table, world.minds[looker]
    is_shepherd = mind.identity == Character.SHEPHERD
    for target in range(table.num_seats):
        cards = world.minds[target].cards
        for token in range(TOKENS):
            for _ in range(table.marks[looker, target].tokens[token]):
                place = roll(world.dice, 2)
                if clue_token(cards[place], table.summary.advanced, is_shepherd) != token:
                    place = 1 - place
                mind.seen[target, cards[place]] += 1


@kernel
def _imagine_guess(world: WolfWorld, seat: Seat) -> None:
    """Draw the sealed names that `seat` has given, and ask it for what comes next."""
    table, mind = world.table, world.minds[seat]
    declared, names = table.players[seat].declared, 1 if mind.identity == Character.WOLF else 2
    if seat == table.turn and not table.is_over:
        if not declared and not table.summary.closing:
            ask(world, seat, Decision.TURN)
            return
        names = roll(world.dice, names)
        ask(world, seat, Decision.FIRST_NAME + names)
    elif not declared:
        if not table.summary.closing or seat > table.turn:
            return
        if roll(world.dice, table.num_seats + 1) == 0:
            mind.guess[0] = ABSTAINED
            return
    for place in range(names):
        while mind.guess[place] == NOT_NAMED:
            named = roll(world.dice, table.num_seats)
            if named == seat:
                mind.guess[place] = NAMED_NOBODY
            elif named != mind.guess[0]:
                mind.guess[place] = named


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
        self.world, self.viewer, self.seen, self.rng, self.is_latest = (
            world,
            viewer,
            seen,
            rng,
            is_latest,
        )
        self.others = [seat for seat in range(world.table.num_players) if seat != viewer]
        shown = {e.actor: [e.detail, e.amount] for e in seen if e.kind == Happening.SHOWN}
        self.is_scored = bool(shown)
        self.cards = shown or {
            s: world.minds[s].cards.tolist() for s in range(world.table.num_seats)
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
            yield Event(Happening.DEALT, seat, NOBODY, *self.cards[seat], 1 << seat)
            questions = [event.detail for event in asks if event.actor == seat]
            if self.is_latest:
                held = self.world.minds[seat].questions
                questions += [q for q, count in enumerate(held) for _ in range(count)]
            else:
                questions += [unseen.pop() for _ in range(2 - len(questions))]
            for question in sorted(questions):
                yield Event(Happening.DEALT_QUESTION, seat, NOBODY, question, 0, 1 << seat)

    def _sighting(self, look: Event) -> Event:
        advanced = int(self.world.table.summary.advanced)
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
