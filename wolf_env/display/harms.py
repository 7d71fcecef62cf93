"""What a person is asked before giving a name that they can see to be wrong."""

import numpy as np

from crywolf_core.presentation.moderating import Harm
from crywolf_core.presentation.showing import legal_names, seat_name
from crywolf_core.view import View
from wolf_env.blunders import suspects
from wolf_env.display.guide import target_to_name

_COST = "A wrong guess is a mistake."


def wrong_names(view: View) -> dict[str, Harm]:
    target, legal = target_to_name(view), legal_names(view)
    found = suspects(view.game.layout, view.observation[None])
    harms = {}
    for seat in np.flatnonzero(np.roll(~found.may_be[0], view.seat)).tolist():
        if f"name {seat}" in legal:
            question = (
                f"{seat_name(view.game, seat)} cannot be a {target.label}, by the cards that you "
                f"saw and the answers given. {_COST} Name that seat anyway?"
            )
            harms[f"name {seat}"] = Harm("names a seat that is ruled out", question)
    if found.somebody_is[0]:
        certain = np.flatnonzero(np.roll(found.must_be[0], view.seat)).tolist()
        who = seat_name(view.game, certain[0]) if certain else "Every card is dealt, so some seat"
        question = f"{who} must be a {target.label}. {_COST} Name nobody anyway?"
        harms["name nobody"] = Harm("names nobody when somebody must be", question)
    return harms
