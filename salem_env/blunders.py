"""The moves that throw a Tryal card or a life away, found from observations alone."""

import numpy as np

from crywolf_core.engine.layout import Layout
from crywolf_core.jit.records import Bools, Bytes, Mask
from salem_env.actions import AIMED, PLAIN, Aimed, Plain
from salem_env.cards import TRYALS, Card, Tryal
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
    marked[:, PLAIN + Aimed.POINT :: AIMED] = own_side & (pieces["phase"][:, Phase.DAWN, None] == 0)
    marked &= masks > 0
    marked &= (marked != masks).any(axis=1, keepdims=True)  # with no other move, it is no blunder
    return marked
