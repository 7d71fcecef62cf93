"""Wolf in few words, for a language model, whose every character is paid for."""

from collections.abc import Sequence

from crywolf_baselines.text_agent.briefing import Briefing, short_name, with_short_names
from crywolf_core import Game, View
from crywolf_core.engine.events import Event
from crywolf_core.jit.records import Seat
from crywolf_core.presentation.prose import counted
from crywolf_core.presentation.scene import Scene
from crywolf_core.presentation.showing import pieces_by_seat
from wolf_env.cards import (
    CARD_NAMES,
    DECKS,
    NO_TARGET,
    QUESTIONS_EACH,
    TARGETS,
    Character,
    Question,
    Token,
)
from wolf_env.options import FEWEST_SEATS, WolfOptions
from wolf_env.state import Happening

_ON_THE_TABLE = (Happening.ROUND, Happening.STANDING, Happening.BARRED, Happening.DEALT_QUESTION)


class WolfBriefing(Briefing):
    """It tells only this round. Each is a new deal, and the table has the scores."""

    explained = ("look", "ask", "declare", "name", "abstain")

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        assert isinstance(game.options, WolfOptions)
        self.options = game.options
        self.card_names = CARD_NAMES[self.options.advanced]

    def rules(self) -> dict[str, list[str]]:
        options, seats = self.options, self.game.num_seats
        deck = zip(self.card_names, DECKS[int(options.advanced), seats].tolist(), strict=True)
        cards = [name + f" x{count}" * (count > 1) for name, count in deck if count]
        clue = (
            'how it looks (dog_as_wolf looks "wolf"). The shepherd always leaves "wolf"'
            if options.advanced
            else '"unknown" if masked, else its name. The shepherd leaves "wolf" unless masked'
        )
        lines = [
            "A seat's identity is the higher of its 2 secret cards, dealt anew each round. The "
            f"cards, highest first: {', '.join(reversed(cards))}.",
            "; ".join(map(_seeks, reversed(Character))).capitalize() + ".",
            f"On your turn look, ask or (after {counted(options.min_turns, 'turn')}) declare.",
            f"Look: you see one of a seat's cards at random, and leave a public clue: {clue}.",
            f"Ask: spend one of your {QUESTIONS_EACH} questions; all hear the true answer. has_X "
            "asks if either card is X, and X_Y_Z if the identity is one of those.",
            "Declare: secretly name each seat you seek, or nobody, and sit out the round.",
            f"After {2 if seats == FEWEST_SEATS else 3} declarations or {options.max_laps} turns "
            "each, the rest name or abstain. All names right: 2 points if declared, else 1. "
            "Wrong: a mistake, and no declaring next round. The shepherd gets 1 for each hunter "
            "or dog who names as the wolf a seat with its false clue.",
            f"After {counted(options.rounds, 'round')} or anyone's second mistake, most points "
            "wins, then fewest mistakes.",
        ]
        if options.num_players < seats:
            lines.append(f"P{seats - 1} is a dummy, which cannot be asked.")
        return {"Rules": lines}

    def first_told(self, events: Sequence[Event]) -> int:
        rounds = (place for place, event in enumerate(events) if event.kind == Happening.ROUND)
        return max(rounds, default=0)

    def story(self, events: Sequence[Event], viewer: Seat) -> list[str]:
        lines: list[str] = []
        for event in events:
            actor, target = short_name(event.actor, viewer), short_name(event.target, viewer)
            if event.kind == Happening.DEALT:
                held = (self.card_names[card] for card in (event.detail, event.amount))
                lines.append(f"Your cards: {', '.join(held)}")
            elif event.kind == Happening.LOOK:
                lines.append(f"{actor}: look {target}, clue {Token(event.detail).label}")
            elif event.kind == Happening.SAW:
                lines.append(f"You saw {self.card_names[event.detail]}")
            elif event.kind == Happening.ASK:
                answer = "yes" if event.amount else "no"
                lines.append(f"{actor}: ask {target} {Question(event.detail).label}, {answer}")
            elif event.kind == Happening.FINAL_GUESSES:
                lines.append("Final guesses")
            elif event.kind not in _ON_THE_TABLE:
                lines += map(with_short_names, self.game.narrate([event], viewer))
        return lines

    def table(self, view: View, scene: Scene) -> list[str]:
        pieces = pieces_by_seat(view)
        standings = [
            f"{short_name(seat, view.seat)} {pieces['score'][seat]}/{pieces['mistakes'][seat]}"
            + " barred" * pieces["barred"][seat]
            for seat in range(self.game.num_players)
        ]
        return [f"{scene.phase}. Points/mistakes: {', '.join(standings)}"]


def _seeks(character: Character) -> str:
    sought = (Character(each).label for each in TARGETS[character] if each != NO_TARGET)
    return f"{character.label} seeks {', '.join(sought)}"
