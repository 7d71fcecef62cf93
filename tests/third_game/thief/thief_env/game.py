"""Thief, joined to the core."""

from collections.abc import Sequence
from dataclasses import dataclass

import crywolf_core
from crywolf_core.engine import Engine
from crywolf_core.options import Options, option
from crywolf_core.presentation.prose import Narrator, sentence
from thief_env import knowledge, rules
from thief_env.state import MAX_SEATS, Deeds, Happening, ThiefWorld

LINES = {
    Happening.STEALS: ("steal", "the coin"),
    Happening.PASSES: ("search", "nobody"),
    Happening.SEARCHES: ("search", "{target}"),
    Happening.FINDS: ("find", "{found}"),
    Happening.ACCUSES: ("accuse", "{target}"),
    Happening.UNMASKED: ("are", "the thief"),
    Happening.WINS: ("have", "won"),
}


@dataclass(frozen=True, kw_only=True)
class ThiefOptions(Options):
    num_players: int = option(4, "the number of players", range(3, MAX_SEATS + 1))


class Game(crywolf_core.Game):
    """One player has secretly stolen a coin.

    In turn, each player may search another, and alone learns what is there. Then each accuses
    another. Those who accuse the thief share the win. If nobody does, the thief wins.
    """

    name = "thief"
    version = 0
    options_type = ThiefOptions
    observation_parts = (knowledge.TablePart, knowledge.SeatPart, Deeds)
    plain_actions = rules.PLAIN_NAMES
    targeted_actions = rules.AIMED_NAMES
    event_kinds = Happening
    event_bounds = (1, 1)
    belief_names = ("thief",)
    beliefs_are_exclusive = False
    engine = Engine(
        __name__,
        ThiefWorld,
        start=rules.start,
        apply=rules.apply,
        mark_legal=rules.mark_legal,
        encode=knowledge.encode,
        write_truth=knowledge.write_truth,
        write_beliefs=knowledge.write_beliefs,
        evidence_digest=knowledge.evidence_digest,
        imagine=knowledge.imagine,
    )

    def narrate(self, events: Sequence[crywolf_core.Event], viewer: int | None) -> list[str]:
        names, lines = Narrator(viewer), []
        for event in events:
            verb, rest = LINES[Happening(event.kind)]
            found = "the coin" if event.detail else "nothing"
            rest = rest.format(target=names.who(event.target), found=found)
            lines.append(sentence(f"{names.does(event.actor, verb)} {rest}"))
        return lines
