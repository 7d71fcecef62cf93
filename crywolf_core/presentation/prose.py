"""Small pieces of English that every game's text needs."""

from collections.abc import Iterable

from crywolf_core.jit.records import Seat


def listed(things: Iterable[str], joint: str = "and") -> str:
    """ "a", "a and b", "a, b and c"."""
    *others, last = things
    return f"{', '.join(others)} {joint} {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def players(seats: Iterable[Seat]) -> str:
    """ "player 1", "players 1 and 4"."""
    numbers = [str(seat) for seat in seats]
    return f"player{'s' if numbers[1:] else ''} {listed(numbers)}"


class Narrator:
    """Names seats as one viewer would hear them."""

    def __init__(self, viewer: Seat | None) -> None:
        self.viewer = viewer

    def who(self, seat: Seat) -> str:
        return "you" if seat == self.viewer else f"player {seat}"

    def whose(self, seat: Seat) -> str:
        return "your" if seat == self.viewer else f"{self.who(seat)}'s"

    def does(self, seat: Seat, verb: str) -> str:
        """A subject and its verb: "you look", "player 2 looks"."""
        if seat == self.viewer:
            return f"you {verb}"
        irregular = {"are": "is", "have": "has"}
        ending = "es" if verb.endswith(("s", "sh", "ch")) else "s"
        return f"{self.who(seat)} {irregular.get(verb, verb + ending)}"


def sentence(words: str) -> str:
    ending = "" if words.endswith((".", '"')) else "."
    return words[0].upper() + words[1:] + ending
