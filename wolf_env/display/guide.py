"""Wolf explained to a newcomer: its rules, its cards and its actions."""

import functools

from crywolf_core.presentation.prose import counted, listed
from crywolf_core.presentation.scene import Colour, Item
from crywolf_core.presentation.showing import legal_names, pieces_by_seat
from crywolf_core.view import View
from wolf_env.cards import (
    APPEARANCE,
    CHARACTER_OF,
    DECKS,
    QUESTION_COPIES,
    RISING_VALUE,
    TARGETS,
    Character,
    Question,
    Token,
    clue_token,
)
from wolf_env.display import art
from wolf_env.display.text import QUESTION_TEXTS, card_label, sought
from wolf_env.options import FEWEST_SEATS, WolfOptions
from wolf_env.state import MISTAKES_TO_END, Decision

PITCH = "Work out who is who before the others do, while the shepherd cries wolf. A short game."
ICONS = art.ICONS
TABLE_OPTIONS = {"rounds": "Rounds", "advanced": "Advanced game: four cards in disguise"}
BELIEF_LABELS = tuple(character.label for character in Character)

COLOURS = {
    "sheep": Colour.GREEN,
    "dog": Colour.BROWN,
    "hunter": Colour.BLUE,
    "shepherd": Colour.GOLD,
    "wolf": Colour.RED,
    "unknown": Colour.GREY,
}
_QUESTION_LABELS = {
    Question.WOLF_HUNTER_SHEPHERD: "Wolf, hunter or shepherd?",
    Question.SHEEP_HUNTER_SHEPHERD: "Sheep, hunter or shepherd?",
    Question.HAS_DOG: "Any dog card?",
    Question.HAS_HUNTER: "Any hunter card?",
    Question.HAS_SHEEP: "Any sheep card?",
}


def rules(options: WolfOptions) -> list[str]:
    declarers = 2 if options.num_players <= FEWEST_SEATS else 3
    bar = ", and bars you from declaring in the next round" * (options.rounds > 1)
    early_end = ", or when someone has two mistakes" * (options.rounds > MISTAKES_TO_END)
    paragraphs = [
        "Each seat has two secret cards, and its identity is the higher one: wolf, then shepherd, "
        "hunter, dog and sheep. Your identity says whom you must find: "
        + "; ".join(f"a {each.label} seeks {sought(each)}" for each in Character)
        + ".",
        "On your turn do one thing. Look at one of another seat's two cards, picked at random; "
        "or spend a question card, which is answered truthfully for all to hear; or, once you "
        f"have had {counted(options.min_turns, 'turn')}, declare.",
        "A look shows you the true card and leaves a public clue token with the card's "
        f"appearance. {_false_faces(options)} The shepherd cries wolf: the shepherd's token says "
        f'"wolf" {shepherds_cry(options)}.',
        "To declare is to name your targets at once, in secret, and take no more turns this "
        'round. Name "nobody" if you think that no seat has that identity. The round ends when '
        f"{declarers} players have declared, when all who may declare have, or after "
        f"{options.max_laps} turns each. Everyone else then guesses in secret, or abstains.",
        "A guess is right only if all its names are. A right declaration scores 2 and a right "
        f"final guess 1. A wrong guess is a mistake{bar}. If a hunter or a dog names as the wolf "
        "a seat that bears the shepherd's false wolf token, the shepherd scores 1.",
        f"The game ends after {counted(options.rounds, 'round')}{early_end}. Most points wins, "
        "then fewest mistakes.",
    ]
    if options.num_players < FEWEST_SEATS:
        paragraphs.append("Seat 4 is a dummy. It can be looked at and named, but not asked.")
    return paragraphs


def _false_faces(options: WolfOptions) -> str:
    if not options.advanced:
        return 'A masked card leaves "unknown".'
    labels = (card_label(card, advanced=True) for card in deck_of(options))
    disguises = listed(f"a {label}" for label in labels if "disguised" in label)
    return f"Some cards appear to be what they are not: {disguises}."


def reference(options: WolfOptions) -> dict[str, list[Item]]:
    cards = [card_item(card, options.advanced, count) for card, count in deck_of(options).items()]
    return {
        "Character cards, highest first": cards[::-1],
        "Question cards": [question_item(q, int(QUESTION_COPIES[q])) for q in Question],
    }


def explain(action: str, view: View) -> Item:
    verb, *rest = action.split()
    if verb == "ask":
        return question_item(Question[rest[-1].upper()])
    if verb == "look":
        note = "See one of a seat's two cards. The others see only the clue token that you leave."
        return Item("Look at a card", Colour.TEAL, "eye", note)
    if verb == "declare":
        note = "Name your targets now: 2 points if right, a mistake if not."
        return Item("Declare", Colour.RED, "flag", note)
    if verb == "abstain":
        return Item("Abstain", note="No points, and no risk of a mistake.")
    target = target_to_name(view).label
    if rest == ["nobody"]:
        return Item(f"Nobody is a {target}", note="Right if no seat has that identity.")
    return Item(
        f"Name a {target}", COLOURS[target], target, f"The seat that you take for a {target}."
    )


def when_time_runs_out(view: View) -> list[str]:
    legal = legal_names(view)
    quiet = [name for name in legal if name.startswith(("look", "abstain"))]
    return quiet or [_likeliest_name(view, legal)]


def _likeliest_name(view: View, legal: list[str]) -> str:
    """For one who has begun a guess, and so must finish it."""
    of_seats = view.beliefs()[:, target_to_name(view)]
    chances = {f"name {seat}": chance for seat, chance in enumerate(of_seats)}
    chances["name nobody"] = 1 - of_seats.sum()  # at the least
    return max(legal, key=chances.__getitem__)


def target_to_name(view: View) -> Character:
    pieces = pieces_by_seat(view)
    is_second = pieces["decision"][Decision.SECOND_NAME - Decision.TURN]
    return Character(TARGETS[pieces["identity"].index(1), is_second])


@functools.cache
def card_item(card: int, advanced: bool, count: int = 1) -> Item:
    character, clue = Character(CHARACTER_OF[card]), Token(APPEARANCE[int(advanced), card])
    note = (
        f'Value {RISING_VALUE.index(character) + 1}. Its honest clue is "{clue.label}". '
        f"A seat whose higher card it is seeks {sought(character)}."
    )
    return Item(card_label(card, advanced), COLOURS[character.label], character.label, note, count)


def deck_of(options: WolfOptions) -> dict[int, int]:
    """The copies of each card that is in the game."""
    copies = DECKS[int(options.advanced), max(options.num_players, FEWEST_SEATS)].tolist()
    return {card: count for card, count in enumerate(copies) if count}


@functools.cache
def shepherds_cry(options: WolfOptions) -> str:
    """When the shepherd's clue token says "wolf"."""
    clues = {clue_token(card, int(options.advanced), True) for card in deck_of(options)}
    return "whatever the card is" if clues == {Token.WOLF} else "unless the card is masked"


@functools.cache
def question_item(question: Question, count: int = 1) -> Item:
    note = f'Ask "{QUESTION_TEXTS[question]}" Everyone hears the true answer.'
    action = f"ask {{}} {question.label}"
    return Item(_QUESTION_LABELS[question], Colour.PURPLE, "question", note, count, action)
