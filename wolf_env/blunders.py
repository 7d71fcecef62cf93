"""The names that a player can see to be wrong, found from observations alone.

Only the evidence about one seat is used, so that being warned of them solves nothing for anyone.
"""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np

from crywolf_core.engine.layout import Layout
from crywolf_core.jit.records import Bools, Bytes, Ints, Mask
from wolf_env.actions import AIMED, PLAIN, Aimed, Plain
from wolf_env.cards import CARDS, DECKS, RISING_VALUE, TARGETS, Question, answer, identity_of
from wolf_env.state import Decision


class Suspects(NamedTuple):
    """By observation, and then by seat from the observer: who can be what it is to name."""

    may_be: Bools
    must_be: Bools
    somebody_is: Bools


def blunders(layout: Layout, observations: Bytes, masks: Mask) -> Bools:
    found, marked = suspects(layout, observations), np.zeros(masks.shape, np.bool_)
    marked[:, PLAIN + Aimed.NAME :: AIMED] = ~found.may_be
    marked[:, Plain.NAME_NOBODY] = found.somebody_is
    return marked & (masks > 0)


def suspects(layout: Layout, observations: Bytes) -> Suspects:
    pieces = layout.split(observations)
    is_second = pieces["decision"][:, Decision.SECOND_NAME - Decision.TURN]
    targets = TARGETS[pieces["identity"].argmax(axis=1), is_second]
    fitting, is_target = _fitting_hands(pieces), _hands().identity == targets[:, None, None]
    must_be = ~(fitting & ~is_target).any(axis=2)
    must_be[:, 0] = False
    # Every card is dealt, and whoever holds the highest is that character.
    somebody_is = must_be.any(axis=1) | (targets == RISING_VALUE[-1])
    return Suspects((fitting & is_target).any(axis=2), must_be, somebody_is)


def _fitting_hands(pieces: dict[str, Any]) -> Bools:
    """`[n, seats, hands]`: the hands that agree with the deck, the cards seen and the answers."""
    hands, seats = _hands(), pieces["seen"].shape[1]
    unheld = DECKS[pieces["advanced"], seats] - pieces["cards"][:, 0]
    denied = (pieces["seen"] > 0) @ (hands.copies == 0).T
    denied |= (pieces["said_yes"] > 0) @ ~hands.says_yes.T
    denied |= (pieces["said_no"] > 0) @ hands.says_yes.T
    fitting: Bools = ~denied & (unheld[:, None, None] >= hands.copies).all(axis=3)
    return fitting


class _Hands(NamedTuple):
    copies: Ints  # by hand and card
    says_yes: Bools  # by hand and question
    identity: Ints


@functools.cache
def _hands() -> _Hands:
    hands = list(itertools.combinations_with_replacement(range(CARDS), 2))
    return _Hands(
        np.array([np.bincount(hand, minlength=CARDS) for hand in hands]),
        np.array([[answer(int(question), *hand) for question in Question] for hand in hands]),
        np.array([identity_of(*hand) for hand in hands]),
    )
