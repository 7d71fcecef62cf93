"""What sharpens search in Wolf, where the base policy is a network with a sound critic."""

import numpy as np

from crywolf_baselines.neural.policy import NetworkPolicy
from crywolf_core import Batch, Policy, View
from crywolf_core.engine.world import IDLE, NOBODY
from crywolf_core.jit.records import Floats, Seat
from wolf_env.actions import AIMED, PLAIN, Plain
from wolf_env.cards import Character
from wolf_env.state import ABSTAINED, NAMED_NOBODY, NOT_NAMED, Decision


def guess_again(samples: Batch, actor: Seat, policy: Policy) -> None:
    """Let `policy` redo the guesses that `actor`'s rivals have sealed: a sample's are random."""
    guesses, decisions, identities = (
        samples.store.column("minds", name) for name in ("guess", "decision", "identity")
    )
    for seat in set(range(samples.game.num_players)) - {actor}:
        rows = np.flatnonzero(guesses[:, seat, 0] != NOT_NAMED)
        guesses[rows, seat] = NOT_NAMED
        for place, decision in enumerate((Decision.FIRST_NAME, Decision.SECOND_NAME)):
            if not len(rows):
                break
            decisions[rows, seat] = decision
            actions = policy.act_batch(samples.views(rows, seat))
            decisions[rows, seat] = IDLE
            named = (seat + (actions - PLAIN) // AIMED) % samples.game.num_seats
            named[actions == Plain.NAME_NOBODY] = NAMED_NOBODY
            named[actions == Plain.ABSTAIN] = ABSTAINED
            guesses[rows, seat, place] = named
            rows = rows[(named != ABSTAINED) & (identities[rows, seat] != Character.WOLF)]


def play_out_round(games: Batch, policy: NetworkPolicy, view: View) -> Floats:
    """Play to the viewer's first choice in a later round, and give the critic's value there.

    Later deals are mostly luck, which would drown the difference between two moves.
    """
    rounds = games.store.column("table", "summary", "round_number")
    this_round, values = view.pieces()["round_number"], np.zeros(len(games))
    while True:
        players = games.current_players
        arrived = (players == view.seat) & (rounds != this_round)
        if not len(rows := np.flatnonzero((players != NOBODY) & ~arrived)):
            break
        games.step(policy.act_batch(games.views(rows)), rows)
    if len(rows := np.flatnonzero(arrived)):
        values[rows] = policy.values(games.views(rows), games.truth(rows))
    return values
