"""Wolf's held-out opponents, which no trainer may play against."""

from crywolf_baselines.wolf.bayes import Bayes
from crywolf_baselines.wolf.heuristic import Heuristic


class Reckless(Bayes):
    """Deduces well, but declares at its first chance and never abstains."""

    held_out = True
    style = Bayes.style_with(boldness=1.0, final_boldness=1.0)


class Timid(Bayes):
    """Asks before it looks, never sets out to frame, and guesses only when nearly sure."""

    held_out = True
    style = Bayes.style_with(
        boldness=-0.35, bold_a_turn=0.0, final_boldness=-0.4, asking=3.0, framing=0.0
    )


class Framer(Bayes):
    """Frames a new seat each turn as the shepherd, and never asks, so that this does not show."""

    held_out = True
    style = Bayes.style_with(framing=10.0, asking=0.0)


class Grudge(Heuristic):
    """Probes whoever probed it, and takes them for the wolf."""

    held_out = True
    style = Heuristic.style_with(grudge=3.0)


class Gullible(Heuristic):
    """Believes every wolf token, and would rather ask than look for itself."""

    held_out = True
    style = Heuristic.style_with(credulity=200.0, asking=0.9, framing=0.0, guess_at=0.1)
