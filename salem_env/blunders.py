"""The moves that throw a Tryal card or a life away, found from observations alone."""

import numpy as np

from crywolf_core.engine.layout import Layout
from crywolf_core.jit.records import Bools, Bytes, Mask
from salem_env.actions import Plain
from salem_env.cards import TRYALS, Card, Tryal


def blunders(layout: Layout, observations: Bytes, masks: Mask) -> Bools:
    pieces, marked = layout.split(observations), np.zeros(masks.shape, np.bool_)
    is_safe = (pieces["has_gavel"][:, 0] > 0) | (pieces["front"][:, 0, Card.ASYLUM] > 0)
    is_last = pieces["face_down"][:, 0] == 1
    marked[:, Plain.CONFESS : Plain.CONFESS + TRYALS] = (is_safe | is_last)[:, None]
    marked[:, [Plain.CONFESS + Tryal.WITCH, Plain.REVEAL + Tryal.WITCH]] = True
    marked &= masks > 0
    marked &= (marked != masks).any(axis=1, keepdims=True)  # with no other move, it is no blunder
    return marked
