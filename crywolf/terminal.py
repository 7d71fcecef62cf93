"""Playing in a terminal."""

from collections.abc import Callable, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from crywolf.sitting import Sitting, hint_for
from crywolf_core import load_policy
from crywolf_core.inputs.checks import shown
from crywolf_core.presentation.moderating import questions
from crywolf_core.presentation.scene import Choice, Item, Scene, in_words
from crywolf_core.presentation.showing import (
    choices,
    guide_of,
    legal_names,
    open_scene,
    seat_name,
    seat_scene,
)

_COMMANDS = "a number or an action's name; or rules, cards, table, log, hint, talk WORDS, quit"


class Terminal:
    def __init__(self, sitting: Sitting, adviser: str) -> None:
        self.sitting = sitting
        self.game = sitting.state.game
        self.guide = guide_of(self.game)
        self.adviser = adviser
        self.console = Console(markup=False, highlight=False, emoji=False)

    def play(self, save: Callable[[], None]) -> None:
        """Play to the end, saving before each question. Quitting raises EOFError."""
        sitting = self.sitting
        self.console.print(f"You are player {sitting.seat}. New to the game? Type: rules")
        self._say(sitting.log)
        while True:
            for moment in sitting.others_play():
                self._say(moment.lines)
            save()
            if sitting.state.is_over:
                break
            self._show_table()
            self._say(sitting.play(self._choose()).lines)
        scene = open_scene(sitting.state)
        self._draw(scene)
        self.console.print(scene.call, style="bold")

    def _choose(self) -> str:
        menu, legal = choices(self.sitting.view), legal_names(self.sitting.view)
        self._show_menu(menu)
        numbered = {str(number): choice for number, choice in enumerate(menu, 1)}
        while True:
            typed = self._ask(_COMMANDS)
            if typed in legal:
                return typed
            number, _, seat = typed.partition(" ")
            if number not in numbered:
                self.console.print(f"{shown(typed)} is not on the menu.")
            elif (action := self._aim(numbered[number], seat)) and self._is_meant(action):
                return action
            else:
                self._show_menu(menu)

    def _aim(self, choice: Choice, typed: str) -> str | None:
        """The choice's action, once it has a seat; None if the person goes back."""
        if not choice.seats:
            return choice.action
        seats = [str(seat) for seat in choice.seats]
        while typed not in seats:
            if typed:
                self.console.print(f"{shown(typed)} is not one of those seats.")
            typed = self._ask(f"{choice.item.label}: seat {', '.join(seats)}; or back")
            if typed == "back":
                return None
        return choice.action.format(typed)

    def _is_meant(self, action: str) -> bool:
        """A number is easily mistyped, so one that would harm the person is asked about."""
        question = questions(self.sitting.view).get(action)
        return question is None or self._ask(f"{question} yes or no") in ("yes", "y")

    def _ask(self, question: str) -> str:
        """The next line typed that is not a command."""
        commands: dict[str, Callable[[], None]] = {
            "rules": lambda: self._say(f"{each}\n" for each in self.guide.rules(self.game.options)),
            "cards": self._show_cards,
            "table": self._show_table,
            "log": lambda: self._say(self.sitting.log),
            "hint": self._show_hint,
        }
        while True:
            words = input(f"({question}) > ").split()
            typed = " ".join(words).lower()
            if typed in ("quit", "q", "exit"):
                raise EOFError
            if typed in commands:
                commands[typed]()
            elif typed.partition(" ")[0] == "talk":
                self._talk(" ".join(words[1:]))
            elif typed:
                return typed

    def _talk(self, text: str) -> None:
        try:
            self.sitting.room.say(self.sitting.seat, text)
        except ValueError as error:
            self.console.print(f"Nobody heard that: {error}.")
        else:
            self._say(self.sitting.log[-1:])

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.console.print(line)

    def _show_table(self) -> None:
        scene = seat_scene(self.sitting.view)
        self._draw(scene)
        if summary := self.sitting.feed.summary():
            self.console.print(" ".join(summary), style="italic")
        self.console.print(scene.goal)
        self.console.print(scene.prompt, style="bold")

    def _draw(self, scene: Scene) -> None:
        piles = [f"{pile.label}: {pile.count}" for pile in scene.piles]
        self.console.rule(Text("   ".join([scene.phase, *piles])))
        table = Table("Seat", "Cards", "In front", box=box.HORIZONTALS, show_edge=False)
        for place in scene.places:
            is_own = place.seat == self.sitting.seat
            name = ", ".join(filter(None, [place.name + " (you)" * is_own, place.title]))
            points = "{} of {} points".format(*place.meter) if place.meter else ""
            table.add_row(
                "\n".join(filter(None, [name, place.status])),
                in_words(place.cards),
                ", ".join(filter(None, [points, in_words(place.tokens)])),
                style="dim" if place.is_out else "bold" if is_own else "",
            )
        self.console.print(table)
        if hand := scene.places[self.sitting.seat].hand:
            self.console.print(f"Your hand: {in_words(hand)}")

    def _show_menu(self, menu: Sequence[Choice]) -> None:
        grid = Table.grid(padding=(0, 2))
        for number, choice in enumerate(menu, 1):
            seats = f"seat {' '.join(map(str, choice.seats))}" if choice.seats else ""
            grid.add_row(f"{number:>2}", _coloured(choice.item), seats, choice.item.note)
        self.console.print(grid)

    def _show_cards(self) -> None:
        for heading, items in self.guide.reference(self.game.options).items():
            self.console.rule(Text(heading))
            for item in items:
                self.console.print(_coloured(item), item.note)

    def _show_hint(self) -> None:
        try:
            hint = hint_for(self.sitting.view, load_policy(self.adviser, self.game))
        except (ValueError, OSError, ModuleNotFoundError) as error:
            self.console.print(f"No hint: {error}")
            return
        moves = ", ".join(
            name if odds is None else f"{name} ({odds:.0%})" for name, odds in hint.moves
        )
        self.console.print(f"{self.adviser} would play: {moves}")
        heading = "It believes" if hint.are_own_beliefs else "Exact odds"
        table = Table(heading, *self.guide.BELIEF_LABELS, box=None)
        for seat, row in enumerate(hint.beliefs):
            table.add_row(seat_name(self.game, seat), *(f"{chance:.0%}" for chance in row))
        self.console.print(table)


def _coloured(item: Item) -> Text:
    return Text.assemble((str(item), f"white on {item.colour}"))
