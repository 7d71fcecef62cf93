"""The names that a player can see to be wrong.

Only the evidence about one seat is used, so that being asked to confirm solves nothing for anyone.
"""

import functools
import itertools

from crywolf_core.jit.records import Seat
from crywolf_core.presentation.moderating import Harm
from crywolf_core.presentation.showing import legal_names, pieces_by_seat, seat_name
from crywolf_core.view import View
from wolf_env.cards import CARDS, DECKS, RISING_VALUE, Character, Question, answer, identity_of
from wolf_env.display.guide import target_to_name

_COST = "A wrong guess is a mistake."


def wrong_names(view: View) -> dict[str, Harm]:
    target, legal = target_to_name(view), legal_names(view)
    identities = _possible_identities(view)
    harms = {}
    for seat, possible in identities.items():
        name = seat_name(view.game, seat)
        if target not in possible and f"name {seat}" in legal:
            question = (
                f"{name} cannot be a {target.label}, by the cards that you saw and the answers "
                f"given. {_COST} Name that seat anyway?"
            )
            harms[f"name {seat}"] = Harm("names a seat that is ruled out", question)
    certain = [seat for seat, possible in identities.items() if possible == {target}]
    if certain or target == RISING_VALUE[-1]:
        who = seat_name(view.game, certain[0]) if certain else "Every card is dealt, so some seat"
        question = f"{who} must be a {target.label}. {_COST} Name nobody anyway?"
        harms["name nobody"] = Harm("names nobody when somebody must be", question)
    return harms


def _possible_identities(view: View) -> dict[Seat, set[Character]]:
    pieces, seats = pieces_by_seat(view), view.game.num_seats
    unheld = (DECKS[pieces["advanced"], seats] - pieces["cards"][view.seat]).tolist()
    pairs = itertools.combinations_with_replacement(range(CARDS), 2)
    hands = [hand for hand in pairs if all(unheld[card] >= hand.count(card) for card in hand)]

    def identities(seat: Seat) -> set[Character]:
        seen = {card for card, count in enumerate(pieces["seen"][seat]) if count}
        replies = enumerate((pieces["said_no"][seat], pieces["said_yes"][seat]))
        said = {(q, bool(yes)) for yes, row in replies for q, count in enumerate(row) if count}
        fitting = [hand for hand in hands if seen.issubset(hand) and said <= _answers(*hand)]
        return set(map(Character, {identity_of(*hand) for hand in fitting}))

    return {seat: identities(seat) for seat in range(seats) if seat != view.seat}


@functools.cache
def _answers(first: int, second: int) -> set[tuple[int, bool]]:
    return {(int(question), answer(int(question), first, second)) for question in Question}
