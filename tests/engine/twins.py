"""Twins of a game that differ in what one seat cannot know, and what the rules let a seat see.

Nothing here asks the engine who saw an event, nor uses `view.sample`: those are under test.
"""

import numpy as np

from salem_env.cards import Card, Character, Tryal
from salem_env.state import Decision as SalemDecision
from salem_env.state import Phase
from wolf_env.cards import identity_of
from wolf_env.state import Decision as WolfDecision

A, T, D, N = "actor", "target", "detail", "amount"


def pending_decision(state):
    return None if state.is_over else int(state.record.minds[state.current_player].decision)


def is_night(state):
    at_night = (SalemDecision.POINT, SalemDecision.PROTECT)
    return state.game.name == "salem" and pending_decision(state) in at_night


def redeal(counts, rng):
    """Shuffle the cards of some hands among them. Each hand is an array of counts, by kind."""
    cards = [kind for hand in counts for kind, count in enumerate(hand) for _ in range(count)]
    rng.shuffle(cards)
    for hand in counts:
        taken = [cards.pop() for _ in range(hand.sum())]
        hand[:] = [taken.count(kind) for kind in range(len(hand))]


class WolfSecrets:
    decisions = WolfDecision
    secret_decisions = (WolfDecision.FIRST_NAME, WolfDecision.SECOND_NAME)
    own_events = ("dealt", "dealt_question", "saw", "name", "abstain")
    # The fields of each public event that may say anything.
    public_events = (
        *(("round", A, N), ("standing", A, D, N), ("barred", A), ("look", A, T, D)),
        *(("ask", A, T, D, N), ("declare", A), ("final_guesses",), ("shown", A, D, N)),
        *(("guessed", A, T, D), ("right", A, N), ("wrong", A), ("bonus", A, T), ("wins", A, N)),
    )

    @staticmethod
    def shared_events(world, seat):
        return ()

    @staticmethod
    def is_alive(world, seat):
        return True

    @staticmethod
    def change_secrets(world, viewer, rng):
        others = [seat for seat in range(world.board.num_seats) if seat != viewer]
        one, other = (world.minds[seat] for seat in rng.sample(others, 2))
        cards = [*one.cards, *other.cards]
        rng.shuffle(cards)
        for mind in (one, other):
            mind.cards[:] = sorted([cards.pop(), cards.pop()])
            mind.identity = identity_of(int(mind.cards[0]), int(mind.cards[1]))
        redeal([world.minds[seat].questions for seat in others], rng)


class SalemSecrets:
    decisions = SalemDecision
    secret_decisions = tuple(
        SalemDecision[name] for name in ("KEEP", "POINT", "PROTECT", "PLACE", "SHARE")
    )
    own_events = (
        *("offered", "kept", "tryals", "got", "passed", "woken", "protect", "sees", "place"),
        *("lost", "holds"),
    )
    public_events = (
        *(("character", A, D), ("deal", N), ("dawn",), ("cat_given", T), ("turn", A)),
        *(("missed_turn", A), ("say", A, T, D), ("draw", A), ("black_card", A, D)),
        *(("two_accusations", A), ("play", A, T, D), ("alibi_as_red", A, T, D)),
        *(("front_moved", A, T), ("hand_moved", A, T, N), ("unaffected", A, D)),
        *(("front_discard", A, D, N), ("hand_discard", A, D, N), ("trial", A, T)),
        *(("reveal", A, D, N), ("death", A, D, N), ("copies", A, D), ("cards_pass",), ("night",)),
        *(("morning", T), ("no_confession", A), ("free_confession", A), ("victim", T, D)),
        *(("rebuilt", N), ("salvage", A), ("take", A, T, D), ("take_unseen", A, T), ("reorder", A)),
        *(("reordered", A), ("two_left", N), ("put_away", A, N), ("victory", D), ("was_witch", A)),
        *(("truncated",), ("robbed_for", A, T)),
    )

    @staticmethod
    def shared_events(world, seat):
        """What a few see together."""
        player = world.board.players[seat]
        sharer = player.character in (Character.JOHN_PROCTOR, Character.MARTHA_COREY)
        kinds = ("met", "point") * int(world.minds[seat].is_witch) + ("take_seen",) * sharer
        return kinds if player.alive else ()

    @staticmethod
    def is_alive(world, seat):
        return bool(world.board.players[seat].alive)

    @staticmethod
    def change_secrets(world, viewer, rng):
        board, players = world.board, int(world.board.num_players)
        others = [seat for seat in range(players) if seat != viewer]
        world.pick_dice.key, world.deck_dice.key = rng.getrandbits(63), rng.getrandbits(63)
        if board.phase == Phase.DRAFT:
            dealt = range(players * int(board.first_face_down[0]))
            places = [place for place in dealt if place % players != viewer]
            world.tryal_pile[places] = world.tryal_pile[rng.sample(places, len(places))]
            return
        _change_playing_cards(world, others, rng)
        if board.phase not in (Phase.DAWN, Phase.NIGHT) and rng.random() < 0.8:
            _change_witches(world, viewer, others, rng)


def _change_playing_cards(world, others, rng):
    deck = world.deck[: world.board.summary.deck_size]
    hands = [world.minds[seat].hand for seat in others]
    if world.board.reorderer >= 0:
        redeal(hands, rng)
        return
    pile = np.bincount(deck[deck < Card.CONSPIRACY], minlength=len(hands[0]))
    redeal([*hands, pile], rng)
    cards = np.repeat(range(len(pile)), pile).tolist()
    deck[deck < Card.CONSPIRACY] = rng.sample(cards, len(cards))


def _change_witches(world, viewer, others, rng):
    """Move the others' Tryal cards, and make another number of them witches."""
    living = [seat for seat in others if world.board.players[seat].alive]
    minds = [world.minds[seat] for seat in living]
    before = [(mind.tryals.copy(), mind.is_witch) for mind in minds]
    redeal([mind.tryals for mind in minds], rng)
    for mind in minds:
        mind.is_witch = mind.tryals[Tryal.WITCH] > 0 or rng.random() < 0.25
    if all(mind.is_witch for mind in minds):
        for mind, (tryals, is_witch) in zip(minds, before, strict=True):
            mind.tryals[:], mind.is_witch = tryals, is_witch
    world.witches = sum(int(world.minds[seat].is_witch) << seat for seat in (*others, viewer))


SECRETS = {"wolf": WolfSecrets, "salem": SalemSecrets}


def twin_of(state, viewer, rng):
    twin = state.clone()
    SECRETS[state.game.name].change_secrets(twin.record, viewer, rng)
    return twin.clone()  # which works out the legal actions anew


class Witness:
    """Steps a state, and keeps what the rules let one seat learn as it goes."""

    def __init__(self, state, seat):
        self.state, self.seat, self.learned = state, seat, ()
        self.secrets = SECRETS[state.game.name]
        self.public = {kind: fields for kind, *fields in self.secrets.public_events}

    def is_waiting(self):
        """Whether someone else is deciding in secret."""
        state = self.state
        is_secret = pending_decision(state) in self.secrets.secret_decisions
        return is_secret and state.current_player != self.seat

    def apply(self, action):
        state, seat, secrets = self.state, self.seat, self.secrets
        start, shared = len(state._store.log(0)), secrets.shared_events(state.record, seat)
        if not self.is_waiting():
            self.learned += (action,)
        state.apply(action)
        # A meeting is the last thing in its step, and a point or a take is the first.
        shared = {*shared} - {"met"} | {*secrets.shared_events(state.record, seat)} & {"met"}
        for row in state._store.log(0)[start:].tolist():
            kind = state.game.event_kinds(row[0]).label
            fields = dict(zip((A, T, D, N), row[1:5], strict=True))
            if kind in self.public:
                self.learned += ((kind, *(fields[name] for name in self.public[kind])),)
            elif kind in shared or (kind in secrets.own_events and fields[A] == seat):
                self.learned += ((kind, *fields.values()),)

    def knowledge(self):
        return self.learned, self.state.current_player == self.seat
