"""Seats a language model, or any function from text to text."""

import atexit
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crywolf_baselines.text_agent.replies import read_action
from crywolf_core import Game, Policy, View, Views
from crywolf_core.engine.chance import below
from crywolf_core.inputs.checks import shown, whole_number
from crywolf_core.jit.records import Ints
from crywolf_core.presentation.scene import Place, in_words
from crywolf_core.presentation.showing import choices, guide_of, legal_names, seat_scene

Reply = Callable[[str], str]
_REQUEST = 'Choose one legal action. End your reply with "Action: " and its exact name.'


@dataclass
class Counts:
    """How often replies could not be read. A fallback is a random legal action."""

    decisions: int = 0
    retries: int = 0
    fallbacks: int = 0

    def __str__(self) -> str:
        return (
            f"{self.decisions} decisions, {self.retries} retries, "
            f"{self.fallbacks} fallbacks to a random legal action"
        )


# By the function's name, since an evaluation may load one function as many policies.
_TOTALS: dict[str, list[Counts]] = {}


class TextAgent(Policy):
    """Asks `reply` for each decision, again up to `retries` times, and then plays at random.

    A prompt holds the last `history_lines` of what the seat has seen, or all of it.
    """

    def __init__(
        self,
        game: Game,
        seed: int | None = 0,
        *,
        reply: Reply,
        retries: int = 1,
        history_lines: int | None = None,
    ) -> None:
        super().__init__(game, seed)
        if not callable(reply):
            raise TypeError(f"a text agent needs a function from str to str, not {shown(reply)}")
        if isinstance(reply, TextPlayer):
            retries, history_lines, reply = reply.retries, reply.history_lines, reply.reply
        self.reply = reply
        self.retries = whole_number("retries", retries, 0)
        if history_lines is not None:
            whole_number("history_lines", history_lines, 1)
        self.history_lines = history_lines
        self.name = getattr(reply, "__name__", type(reply).__name__)
        self.counts = Counts()
        _TOTALS.setdefault(self.name, []).append(self.counts)

    def act_batch(self, views: Views) -> Ints:
        keys = self.random_keys(views).tolist()
        return np.array(list(map(self._decide, views, keys)), np.int64)

    def _decide(self, view: View, key: int) -> int:
        legal = legal_names(view)
        self.counts.decisions += 1
        asked = first = prompt_for(view, self.history_lines)
        for attempt in range(1 + self.retries):
            self.counts.retries += attempt > 0
            answer = self.reply(asked)
            if not isinstance(answer, str):
                raise TypeError(f"{self.name} must return text, not {shown(answer)}")
            try:
                name = read_action(answer, view.game.actions, legal)
            except ValueError as problem:
                asked = f"{first}\n\nYour last reply could not be used: {problem}. {_REQUEST}"
            else:
                return view.game.actions.number(name, view.seat)
        return self._fall_back(view, answer, key)

    def _fall_back(self, view: View, answer: str, key: int) -> int:
        if not self.counts.fallbacks:
            message = f"{self.name} named no legal action in {shown(answer)}, and plays at random"
            warnings.warn(f"{message}; such fallbacks are counted", stacklevel=3)
        self.counts.fallbacks += 1
        legal = view.legal_actions()
        return legal[below(key, len(legal))]


@dataclass(frozen=True)
class TextPlayer:
    """A function from text to text, marked so that any game can load it as a policy."""

    reply: Reply
    retries: int = 1
    history_lines: int | None = None

    def __call__(self, prompt: str) -> str:
        return self.reply(prompt)

    def as_policy(self, game: Game, seed: int | None) -> TextAgent:
        return TextAgent(game, seed, reply=self)


def text_agent(reply: Reply, retries: int = 1, history_lines: int | None = None) -> TextPlayer:
    """A decorator, after which `module:function` is a policy's name."""
    return TextPlayer(reply, retries, history_lines)


def prompt_for(view: View, history_lines: int | None = None) -> str:
    """The rules, what the seat has seen, the table, and its legal actions."""
    game, guide, scene = view.game, guide_of(view.game), seat_scene(view)
    opening, *history = view.text().splitlines()
    if history_lines is not None and len(history) > history_lines:
        history = ["(Earlier events are left out.)", *history[-history_lines:]]
    sections = {"Rules": guide.rules(game.options)}
    for heading, items in guide.reference(game.options).items():
        sections[heading] = [f"{item}: {item.note}" for item in items]
    sections["What you have seen"] = history
    piles = [f"{pile.label}: {pile.count}. {pile.note}" for pile in scene.piles]
    sections["The table"] = [scene.phase, *piles, *map(_described, scene.places)]
    sections["Your decision"] = [opening, scene.goal, scene.prompt]
    sections["Legal actions"] = [
        f"{' | '.join(choice.names())}  ({choice.item.note or choice.item.label})"
        for choice in choices(view)
    ]
    blocks = ("\n".join([f"# {heading}", *lines]) for heading, lines in sections.items())
    return "\n\n".join([f"You are playing the board game {game.name.title()}.", *blocks, _REQUEST])


def _described(place: Place) -> str:
    facts = [
        place.title,
        place.status,
        "{} of {} points".format(*place.meter) if place.meter else "",
    ]
    for what, items in (("cards", place.cards), ("in front", place.tokens), ("hand", place.hand)):
        facts.append(f"{what}: {in_words(items)}" if items else "")
    return f"{place.name}: {'; '.join(filter(None, facts))}"


@atexit.register
def _report_totals() -> None:
    """A score that is partly a random player's must not pass unnoticed."""
    for name, each in _TOTALS.items():
        total = Counts(*map(sum, zip(*(vars(counts).values() for counts in each), strict=True)))
        if total.decisions:
            print(f"crywolf: the text agent {name} made {total}", file=sys.stderr)
