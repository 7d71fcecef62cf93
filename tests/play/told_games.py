"""Replays with beliefs, talk and notes, for the tests of the replay page."""

from crywolf_core import load_policy, make_game
from crywolf_core.replay import Replay
from crywolf_core.talk import Utterance

MARKUP = '</script><img src=x onerror="alert(1)"> & <b>bold</b>'
REASONING = f"Player 1 is too quiet.\n{MARKUP}\n" + "So I look there first. " * 60


def believing_game(name, believer="bayes"):
    """Wolf with a dummy, where all only look at it and abstain, and report `believer`'s beliefs."""
    state = make_game("wolf", num_players=4, max_laps=2, rounds=2).new_state(1)
    policy, beliefs = load_policy(believer, state.game), {}
    while not state.is_over:
        beliefs[len(state.moves)] = policy.beliefs(state.view(state.current_player).as_views(0))[0]
        state.apply("abstain" if state.record.board.summary.closing else "look 4")
    return Replay.of(state, [name] * 4, beliefs)


def talking_game():
    state = make_game("wolf", max_laps=2, rounds=1).new_state(1, {"start": 0})
    talk = []
    speech = {0: [(0, MARKUP)], 1: [(3, "I am a sheep."), (1, "늑대다!")]}
    while not state.is_over:
        public = len(state.events(secrets=False))
        talk += [Utterance(public, *said) for said in speech.get(len(state.moves), ())]
        state.apply(state.legal_actions()[-1])
    talk.append(Utterance(len(state.events(secrets=False)), 2, "Good game."))
    notes = {0: {"reasoning": REASONING}, 5: {"<i>plan</i>": "Keep looking."}}
    return Replay.of(state, talk=talk, notes=notes, names=["<u>Ann</u>", "", "", "", ""])
