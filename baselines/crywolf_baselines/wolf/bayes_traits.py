"""The traits of the Wolf bots that act on the posterior."""

from crywolf_baselines.traits import trait
from crywolf_core.jit.records import Record


class BayesTraits(Record):
    # What a look or a question is worth, beside what it tells of the first target.
    second_target: float = trait(1.0, "the worth of what it tells of the second target", 0, 99)
    curiosity: float = trait(0.2, "the worth of what it tells of the other identities", 0, 99)
    leaning: float = trait(0.0, "the extra worth of probing a likely target", -9, 9)
    asking: float = trait(0.9, "the worth of a question, which all hear, beside a look", 0, 99)
    framing: float = trait(0.3, "to the shepherd, the worth of a false wolf token", -99, 99)
    whim: float = trait(0.01, "the noise in those worths", 0, 99)
    # The race.
    rival_pace: float = trait(0.3, "the chance that a rival who may declare does so in a turn")
    rival_skill: float = trait(0.55, "the chance that a rival's declaration is right")
    rival_finals: float = trait(0.35, "the chance that a rival scores on a final guess")
    learning: float = trait(0.25, "the share of its doubt that it expects one more lap to remove")
    bar_cost: float = trait(0.4, "in points, what being barred in the next round costs", -9, 9)
    spread: float = trait(0.8, "in points, how much a round to come blurs the scores", 0.05, 9)
    boldness: float = trait(0.0, "what it adds to its confidence when it might declare", -1, 1)
    bold_in_last: float = trait(0.0, "the same again, in the last round", -1, 1)
    bold_to_close: float = trait(0.0, "the same again, if its declaring ends the round", -1, 1)
    bold_a_turn: float = trait(0.0, "the same again, for each turn that it has taken", -1, 1)
    final_boldness: float = trait(0.0, "what it adds to its confidence in a final guess", -1, 1)
