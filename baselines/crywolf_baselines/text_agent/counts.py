"""What a text agent has done and what it has cost."""

import atexit
import sys
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

_LOCK = threading.Lock()
#: By the model's name, since an evaluation loads one model as many policies.
_TOTALS: defaultdict[str, Counter[str]] = defaultdict(Counter)


def _aside() -> Any:
    return field(default=0, compare=False)


@dataclass
class Counts:
    """A fallback is a random legal action. Two are equal if their first three counts are."""

    decisions: int = 0
    retries: int = 0
    fallbacks: int = 0
    forced: int = _aside()
    beliefs: int = _aside()
    belief_retries: int = _aside()
    belief_fallbacks: int = _aside()
    calls: int = _aside()
    reused: int = _aside()
    resent: int = _aside()
    cut_off: int = _aside()
    failed_calls: int = _aside()
    prompt_characters: int = _aside()
    prompt_tokens: int = _aside()
    cached_tokens: int = _aside()
    completion_tokens: int = _aside()

    def add(self, model: str, /, **amounts: int) -> None:
        with _LOCK:
            _TOTALS[model].update(amounts)
            for name, amount in amounts.items():
                setattr(self, name, getattr(self, name) + amount)

    def __str__(self) -> str:
        return (
            f"{self.decisions} decisions, {self.retries} retries, "
            f"{self.fallbacks} fallbacks to a random legal action"
        )


@atexit.register
def _report_totals() -> None:
    """A score that is partly a random player's must not pass unnoticed, in any command."""
    for name, amounts in _TOTALS.items():
        total = Counts(**amounts)
        cost = f"{total.calls:,} replies"
        if total.reused:
            cost += f", {total.reused:,} of them from the log"
        if total.prompt_tokens:
            cost += f"; {total.prompt_tokens:,} tokens in and {total.completion_tokens:,} out"
        print(f"crywolf: the text agent {name} made {total} ({cost})", file=sys.stderr)
