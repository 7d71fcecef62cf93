"""The moves that throw a Tryal card or a life away, found from observations alone."""

from typing import Any

import numpy as np

from crywolf_core.engine.layout import Layout
from crywolf_core.jit.records import Bools, Bytes, Mask
from salem_env.actions import AIMED, PLAIN, Aimed, Plain
from salem_env.cards import POINTS, RED, TRYALS, Card, Character, Tryal
from salem_env.state import Phase


def blunders(layout: Layout, observations: Bytes, masks: Mask) -> Bools:
    pieces, marked = layout.split(observations), np.zeros(masks.shape, np.bool_)
    is_safe = (pieces["has_gavel"][:, 0] > 0) | (pieces["front"][:, 0, Card.ASYLUM] > 0)
    is_last = pieces["face_down"][:, 0] == 1
    marked[:, Plain.CONFESS : Plain.CONFESS + TRYALS] = (is_safe | is_last)[:, None]
    marked[:, [Plain.CONFESS + Tryal.WITCH, Plain.REVEAL + Tryal.WITCH]] = True
    has_spare = (pieces["is_witch"] == 0) & (pieces["tryals"][:, Tryal.NOT_A_WITCH] > 0)
    marked[:, [Plain.CONFESS + Tryal.CONSTABLE, Plain.REVEAL + Tryal.CONSTABLE]] |= has_spare[
        :, None
    ]
    own_side = pieces["known_witch"] > 0
    own_side[:, 0] = True
    # At dawn the choice is of the Black Cat, which a witch may take as a bluff.
    is_night, partner = pieces["phase"][:, Phase.DAWN, None] == 0, _fatal_partner(pieces)
    marked[:, PLAIN + Aimed.POINT :: AIMED] = (own_side | partner) & is_night
    has_one_card, to_trial = (
        pieces["face_down"] == 1,
        pieces["threshold"] - pieces["points"].astype(int),
    )
    for card in RED:
        is_weakened = _has_ability(pieces, Character.COTTON_MATHER) & (card == Card.EVIDENCE)
        is_enough = np.where(is_weakened, 1, POINTS[card]) >= to_trial
        marked[:, PLAIN + Aimed.PLAY + card :: AIMED] = partner & has_one_card & is_enough
    marked &= masks > 0
    marked &= (marked != masks).any(axis=1, keepdims=True)  # with no other move, it is no blunder
    return marked


def _fatal_partner(pieces: dict[str, Any]) -> Bools:
    """By seat, whether the Matchmaker would make its death the observer's too."""
    holds = pieces["front"][:, :, Card.MATCHMAKER] > 0
    is_bound = holds[:, 0] & ~_has_ability(pieces, Character.MARY_WARREN)[:, 0]
    partner: Bools = holds & is_bound[:, None]
    partner[:, 0] = False
    return partner


def _has_ability(pieces: dict[str, Any], character: Character) -> Bools:
    has: Bools = pieces["abilities"][:, :, character - 1] > 0
    return has
