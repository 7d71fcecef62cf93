"""What Salem's cards and characters do, as a player reads it."""

import functools
from collections.abc import Mapping
from dataclasses import replace

from crywolf_core.jit.records import Seat
from crywolf_core.presentation.prose import counted, players
from crywolf_core.presentation.scene import Colour, Item
from salem_env.cards import BLACK, BLUE, POINTS, RED, Card, Character, Tryal
from salem_env.display.situation import Situation
from salem_env.display.text import title

_CARDS = {
    **{Card(card): f"{counted(POINTS[card], 'accusation point')}." for card in RED},
    Card.STOCKS: "The player misses their next turn.",
    Card.MATCHMAKER: "If one player with a Matchmaker dies, so does the other. "
    "Two on one player are discarded.",
    Card.PIETY: "Red cards cannot be played on this player.",
    Card.ASYLUM: "The witches cannot kill this player at night.",
    Card.BLACK_CAT: "At each Conspiracy, one of this player's Tryal cards is revealed.",
    Card.ALIBI: "Discard red cards worth up to 3 points from in front of a player.",
    Card.SCAPEGOAT: "Move everything in front of one player to another, whom you choose next.",
    Card.ROBBERY: "Give one player's whole hand to another, whom you choose next.",
    Card.ARSON: "Discard a player's whole hand.",
    Card.CURSE: "Discard one blue card from in front of a player.",
    Card.CONSPIRACY: "Whoever has the Black Cat reveals a Tryal card. Then everyone takes a "
    "face-down one from their left neighbour.",
    Card.NIGHT: "The witches choose a victim, the Constable, if there is one, protects someone, "
    "and all may confess.",
}
_TRYALS = {
    Tryal.NOT_A_WITCH: (
        Colour.TEAL,
        "Harmless. But you die when your last Tryal card is revealed.",
    ),
    Tryal.WITCH: (Colour.PURPLE, "Makes its holder a witch for good. If revealed, it kills them."),
    Tryal.CONSTABLE: (
        Colour.GOLD,
        "While it is face down, its holder protects another player each night.",
    ),
}
_ABILITIES = {
    Character.ABIGAIL_WILLIAMS: "When her card starts a trial, she discards her own red cards.",
    Character.ANN_PUTNAM: "When she is tried, she first draws 2 cards.",
    Character.COTTON_MATHER: "Evidence against him is worth only 1 point.",
    Character.GEORGE_BURROUGHS: "He is tried at 8 points, not 7.",
    Character.GILES_COREY: "If he draws two Accusations, he shows them and draws a third card.",
    Character.JOHN_PROCTOR: "He takes each dead player's hand, and their blue cards come to lie "
    "in front of him.",
    Character.MARTHA_COREY: "She has the ability of the living player on her right, the next "
    "seat down.",
    Character.MARY_WARREN: "The Black Cat and the Matchmaker do her no harm.",
    Character.REBECCA_NURSE: "She draws a card whenever a trial reveals one.",
    Character.SAMUEL_PARRIS: "Twice a game, as his turn, he takes up to 2 discarded cards.",
    Character.SARAH_GOOD: "Robbery and Arson do nothing to her.",
    Character.THOMAS_DANFORTH: "His red cards bring a trial one point sooner.",
    Character.TITUBA: "Once a game, before drawing or playing, she may reorder the deck.",
    Character.WILL_GRIGGS: "7 times a game he may play an Alibi as a Witness. On Piety it counts "
    "as Evidence.",
    Character.WILLIAM_PHIPS: "Once a game he may confess without revealing a card.",
}
_SECOND_EDITION = {
    Character.ANN_PUTNAM: "When her card starts a trial, she first draws 2 cards.",
    Character.JOHN_PROCTOR: "He takes each dead player's hand and blue cards into his hand.",
    Character.REBECCA_NURSE: "She draws a card whenever a trial or the Black Cat reveals another "
    "player's.",
    Character.WILL_GRIGGS: "He may play an Alibi as a Witness, even on Piety.",
}
# The ability that is an exception to a card's text, and what to say of the players who have it.
_EXCEPTIONS = {
    Card.MATCHMAKER: (Character.MARY_WARREN, "It cannot kill {}."),
    Card.BLACK_CAT: (Character.MARY_WARREN, "It does nothing to {}."),
    Card.ROBBERY: (Character.SARAH_GOOD, "It does nothing to {}."),
    Card.ARSON: (Character.SARAH_GOOD, "It does nothing to {}."),
    Card.PIETY: (Character.WILL_GRIGGS, "It does not stop an Alibi played as a red card by {}."),
}


@functools.cache
def card_item(card: int, count: int = 1) -> Item:
    card, colour = Card(card), Colour.GREEN
    if card in RED:
        colour = Colour.RED
    elif card in BLUE:
        colour = Colour.BLUE
    elif card in BLACK:
        colour = Colour.BLACK
    return Item(title(card), colour, card.label, _CARDS[card], count, f"play {card.label} {{}}")


def card_in_hand(card: int, count: int, own: Situation) -> Item:
    """A card, and what it would do at this table if the seat played it."""
    note = card_item(card).note
    if card not in RED:
        return _noted(card, count, note + _exception(Card(card), own))
    targets = [seat for seat in own.others if not own.fronts[seat][Card.PIETY]]
    return _noted(card, count, note + _accusing(card, dict.fromkeys(targets, card), own))


def alibi_as_witness(own: Situation) -> Item:
    item = card_item(Card.WITNESS)
    cards = {seat: own.alibi_counts_as(seat) for seat in own.others}
    note = item.note + _accusing(Card.WITNESS, cards, own)
    return replace(item, label="Alibi as Witness", note=note)


def card_in_front(card: int, count: int, seat: Seat, own: Situation) -> Item:
    """A card, and what it does where it lies."""
    if card in RED:
        return _noted(card, count, f"{counted(own.worth(seat, card), 'accusation point')}.")
    return _noted(card, count, card_item(card).note + _exception(Card(card), own))


@functools.lru_cache(maxsize=4096)
def _noted(card: int, count: int, note: str) -> Item:
    return replace(card_item(card, count), note=note)


def _exception(card: Card, own: Situation) -> str:
    if card not in _EXCEPTIONS:
        return ""
    ability, words = _EXCEPTIONS[card]
    seats = [seat for seat in own.living if own.has_ability(seat, ability)]
    return f" {words.format(players(seats))}" if seats else ""


def _accusing(card: int, counts_as: Mapping[Seat, int], own: Situation) -> str:
    """Where a red card is worth less than it says, and whom it would bring to trial."""
    points = {seat: own.worth(seat, each) for seat, each in counts_as.items()}
    weaker = [seat for seat in points if points[seat] < POINTS[card]]
    words = "".join(f" Only {points[seat]} on player {seat}." for seat in weaker)
    tried = [seat for seat in points if own.would_be_tried(seat, points[seat], own.seat)]
    return f"{words} Enough to try {players(tried)}." if tried else words


@functools.cache
def tryal_item(tryal: Tryal, is_secret: bool = False) -> Item:
    colour, note = _TRYALS[tryal]
    return Item(title(tryal), colour, tryal.label, note, is_secret=is_secret)


@functools.cache
def character_item(character: Character, second_edition: bool) -> Item:
    abilities = _ABILITIES | _SECOND_EDITION if second_edition else _ABILITIES
    return Item(title(character), Colour.BROWN, "person", abilities[character])
