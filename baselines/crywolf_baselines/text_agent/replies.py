"""Reading the action in a language model's reply."""

import functools
import re
import unicodedata
from collections.abc import Collection

from crywolf_core.actions import Actions

MAX_REPLY_CHARACTERS = 20_000  # of a longer reply, the end is read

_MARKER = re.compile(r"\b(?:action|answer|move|choice)\b[\"'*_` ]{0,6}[:=]")
_CLAUSE_END = re.compile(r"[,.;(]|\bbecause\b")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_FILLERS = {"a", "an", "the", "at", "on", "player", "seat", "p", "card", "i"}
_DENIAL = re.compile(r"\b(?:not|never|cannot|cant|dont|wont|shouldnt|wouldnt|than|avoid)( to)? $")


def read_action(reply: str, actions: Actions, legal: Collection[str]) -> str:
    """The one legal action that `reply` names. A ValueError tells the model what was wrong."""
    text = unicodedata.normalize("NFKC", reply[-MAX_REPLY_CHARACTERS:]).lower()
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    *reasoning, conclusion = _MARKER.split(text)
    lines = [words for line in conclusion.splitlines() if (words := _plain(line))]
    names = _pattern(actions.plain + actions.targeted)
    if reasoning:
        first_clause = _plain(_CLAUSE_END.split(conclusion)[0])
        lines = [first_clause] if names.fullmatch(first_clause) else lines[:1]
    # A line that is nothing but an action outranks those that the prose around it mentions.
    found = {line for line in lines if names.fullmatch(line)} or {
        match[0]
        for line in lines
        for match in names.finditer(line)
        if not _DENIAL.search(line[max(match.start() - 20, 0) : match.start()])
    }
    if len(found) != 1:
        raise ValueError("it names several actions" if found else "it names no action")
    wanted = found.pop()
    for name in legal:
        if _plain(name) == wanted:
            return name
    raise ValueError(f'"{wanted[:60]}" is not legal now')


def _plain(text: str) -> str:
    """Words and numbers alone: "Look at **player_2**." is "look 2"."""
    words = _WORD.findall(re.sub(r"['\u2019]", "", text))
    return " ".join(word for word in words if word not in _FILLERS)


@functools.cache
def _pattern(templates: tuple[str, ...]) -> re.Pattern[str]:
    """Any action's name with any number for its seat, so that a wrong seat is not overlooked."""
    spelled = (_plain(template.format(0)).replace("0", r"\d+") for template in templates)
    return re.compile(rf"\b(?:{'|'.join(sorted(spelled, key=len, reverse=True))})\b")
