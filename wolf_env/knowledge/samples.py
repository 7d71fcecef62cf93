"""What a searcher may ask of a batch of sampled games."""

from collections.abc import Callable

import numpy as np

from crywolf_core.batch import Batch
from crywolf_core.engine.world import IDLE
from crywolf_core.jit.records import Ints, Seat
from crywolf_core.view import Views
from wolf_env.actions import Plain
from wolf_env.cards import Character
from wolf_env.state import ABSTAINED, NAMED_NOBODY, NOT_NAMED, Decision


def guess_again(samples: Batch, viewer: Seat, choose: Callable[[Views], Ints]) -> None:
    """Let `choose` redo the guesses that `viewer`'s rivals have sealed: a sample's are random."""
    game, minds = samples.game, samples.store.column("minds")
    guesses, decisions, identities = minds["guess"], minds["decision"], minds["identity"]
    for seat in set(range(game.num_players)) - {viewer}:
        rows = np.flatnonzero(guesses[:, seat, 0] != NOT_NAMED)
        guesses[rows, seat] = NOT_NAMED
        for place, decision in enumerate((Decision.FIRST_NAME, Decision.SECOND_NAME)):
            if not len(rows):
                break
            decisions[rows, seat] = decision
            kinds, places_up = game.actions.split(choose(samples.views(rows, seat)))
            decisions[rows, seat] = IDLE
            named = (seat + places_up) % game.num_seats
            named[kinds == Plain.NAME_NOBODY] = NAMED_NOBODY
            named[kinds == Plain.ABSTAIN] = ABSTAINED
            guesses[rows, seat, place] = named
            rows = rows[(named != ABSTAINED) & (identities[rows, seat] != Character.WOLF)]


def round_numbers(games: Batch) -> Ints:
    """The round that each game is in, from 1."""
    rounds: Ints = games.store.column("board", "summary", "round_number").copy()
    return rounds
