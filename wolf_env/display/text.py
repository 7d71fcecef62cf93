"""Wolf's events in plain English."""

import functools
from collections.abc import Sequence

from crywolf_core.engine.events import Event
from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.records import Seat
from crywolf_core.presentation.prose import Narrator, counted, listed, sentence
from wolf_env.cards import (
    APPEARANCE,
    CHARACTER_OF,
    NO_TARGET,
    TARGETS,
    Character,
    Question,
    Token,
    identity_of,
)
from wolf_env.options import WolfOptions
from wolf_env.state import Happening

QUESTION_TEXTS = {
    Question.WOLF_HUNTER_SHEPHERD: "Are you a wolf, a hunter or the shepherd?",
    Question.SHEEP_HUNTER_SHEPHERD: "Are you a sheep, a hunter or the shepherd?",
    Question.HAS_DOG: "Is one of your cards a dog?",
    Question.HAS_HUNTER: "Is one of your cards a hunter?",
    Question.HAS_SHEEP: "Is one of your cards a sheep?",
}
_CONTINUES_A_LINE = {Happening.SAW, Happening.DEALT_QUESTION, Happening.RIGHT, Happening.WRONG}


@functools.cache
def card_label(card: int, advanced: bool) -> str:
    name, appearance = Character(CHARACTER_OF[card]).label, Token(APPEARANCE[int(advanced), card])
    if appearance == Token.UNKNOWN:
        return f"masked {name}"
    return name if appearance.label == name else f"{name} disguised as {appearance.label}"


@functools.cache
def sought(identity: int) -> str:
    return listed(f"a {Character(each).label}" for each in TARGETS[identity] if each != NO_TARGET)


class WolfNarrator(Narrator):
    def __init__(self, options: WolfOptions, viewer: Seat | None) -> None:
        super().__init__(viewer)
        self.options = options

    def lines(self, events: Sequence[Event]) -> list[str]:
        lines: list[str] = []
        previous = None
        for event in events:
            words = sentence(self._words(event))
            second_name = event.kind == Happening.GUESSED and previous == event[:2]
            if lines and (event.kind in _CONTINUES_A_LINE or second_name):
                lines[-1] += f" {words}"
            else:
                lines.append(words)
            previous = event[:2]
        return lines

    def who(self, seat: Seat) -> str:
        if seat == NOBODY:
            return "nobody"
        return f"the dummy (seat {seat})" if seat >= self.options.num_players else super().who(seat)

    def _card(self, card: int) -> str:
        return card_label(card, self.options.advanced)

    def _hand(self, event: Event) -> str:
        identity = Character(identity_of(event.detail, event.amount))
        return (
            f"{self._card(event.detail)} and {self._card(event.amount)}: identity {identity.label}"
        )

    def _words(self, event: Event) -> str:
        kind, actor, target, detail, amount, _ = event
        who, does = self.who, self.does
        match Happening(kind):
            case Happening.ROUND:
                return f"round {amount} of {self.options.rounds} begins; {does(actor, 'start')}"
            case Happening.STANDING:
                standing = f"{counted(amount, 'point')} and {counted(detail, 'mistake')}"
                return f"{does(actor, 'have')} {standing}"
            case Happening.BARRED:
                return f"{who(actor)} may not declare this round"
            case Happening.DEALT:
                targets = sought(identity_of(detail, amount))
                return f"{does(actor, 'are')} dealt {self._hand(event)}, who must find {targets}"
            case Happening.DEALT_QUESTION:
                return f'question card: "{QUESTION_TEXTS[Question(detail)]}"'
            case Happening.LOOK:
                token = Token(detail).label
                card = "one of your cards" if target == self.viewer else f"a card of {who(target)}"
                return f'{does(actor, "look")} at {card}; the clue is "{token}".'
            case Happening.SAW:
                return f"the card is {self._card(detail)}"
            case Happening.ASK:
                question, reply = QUESTION_TEXTS[Question(detail)], "yes" if amount else "no"
                answer = sentence(f"{does(target, 'answer')} {reply}")
                return f'{does(actor, "ask")} {who(target)}: "{question}" {answer}'
            case Happening.DECLARE:
                return does(actor, "declare")
            case Happening.NAME:
                return (
                    f"in secret, {does(actor, 'name')} {who(target)} as {Character(detail).label}"
                )
            case Happening.ABSTAIN:
                return f"in secret, {does(actor, 'abstain')}"
            case Happening.FINAL_GUESSES:
                return "the round is over. Those who have not declared guess in secret, or abstain"
            case Happening.SHOWN:
                return f"{who(actor)} had {self._hand(event)}"
            case Happening.GUESSED:
                return f"{who(actor)} named {who(target)} as {Character(detail).label}"
            case Happening.RIGHT:
                return f"right, for {counted(amount, 'point')}"
            case Happening.WRONG:
                return "wrong: a mistake"
            case Happening.BONUS:
                return (
                    f"{does(actor, 'score')} 1 point as the shepherd, for misleading {who(target)}"
                )
            case Happening.WINS:
                return does(actor, "win") if amount == 1 else f"{does(actor, 'share')} the win"
