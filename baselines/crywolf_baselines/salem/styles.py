"""Salem's held-out opponents, which no trainer may play against."""

from crywolf_baselines.salem.bayes import Bayes
from crywolf_baselines.salem.heuristic import Heuristic


class Reckless(Heuristic):
    """Plays whatever it holds at once, goes for the kill, and never confesses."""

    held_out = True
    style = Heuristic.style_with(
        strike_with=1, spend_with=1, finishing=4, mercy=0, harm_at=0, confessing=0, confess_slope=0
    )


class Timid(Heuristic):
    """Keeps quiet, spares the weak, confesses when it can, and plays only to force a trial."""

    held_out = True
    style = Heuristic.style_with(
        strike_with=6,
        spend_with=14,
        leftovers=0,
        finishing=0,
        mercy=3,
        harm_at=0.6,
        confessing=1,
        talking=0,
        distancing=0,
    )


class Grudge(Heuristic):
    """Accuses, denounces and kills whoever has wronged it."""

    held_out = True
    style = Heuristic.style_with(grudge=1.0, following=0.1, talking=0.6)


class Liar(Bayes):
    """Says something false every turn, on either side, and bluffs hard as a witch."""

    held_out = True
    style = Bayes.style_with(talking=1, lying=1, distancing=0.7, cat_on_witch=0.7, confessing=1)


class Passive(Bayes):
    """As a witch it only draws, and leaves the work to the night. In the town it is `bayes`."""

    held_out = True
    style = Bayes.style_with(idling=(0, 1))
