"""What Salem does at the limits of its record, which play seldom or never reaches."""

import pytest

import salem_env
from crywolf_core.engine.world import NOBODY
from engine.tables import walk
from salem_env.cards import Tryal
from salem_env.rules.night import constable
from salem_env.state import MAX_CONSPIRACIES, MAX_STEPS, Task

NOT = "not_a_witch"


def test_salem_is_truncated_at_its_last_remembered_conspiracy():
    game = salem_env.Game(num_players=4, characters=False)
    position = {"tryals": [[NOT], [NOT], [NOT], ["witch"]], "deck": ["conspiracy"]}
    state = game.new_state(0, position)
    state.record.board.summary.conspiracies = MAX_CONSPIRACIES - 1
    state.apply("draw")
    assert state.is_truncated
    assert not state.returns().any()


def test_counts_in_the_observation_stop_at_their_bound():
    game = salem_env.Game(num_players=4, characters=False)
    state = game.new_state(0, {"deck": ["alibi", "curse"]})
    state.record.board.players[0].draws = 31
    state.apply("draw")
    assert state.view(0).pieces()["draws"][0] == 31


def test_will_griggs_runs_out_of_uses():
    position = {"characters": ["will_griggs", "george_burroughs", None, None]}
    state = salem_env.Game(num_players=4).new_state(
        0, position | {"hands": [["alibi"] * 2, [], [], []]}
    )
    state.record.board.players[0].uses_left = 1
    state.apply("play alibi_as_witness 1")
    with pytest.raises(ValueError, match="is illegal"):
        state.apply("play alibi_as_witness 2")


def test_a_full_stack_raises_and_does_not_overrun():
    game = salem_env.Game(num_players=4, characters=False)
    state = game.new_state(0, {"hands": [["witness"], [], [], []]})
    board = state.record.board
    board.steps[MAX_STEPS - 1], board.depth = board.steps[board.depth - 1], MAX_STEPS
    with pytest.raises(OverflowError, match="nested too deeply"):
        state.apply("play witness 1")


def test_the_constable_is_whoever_holds_the_card_and_nobody_once_it_is_revealed():
    game, found = salem_env.Game(num_players=5, characters=False), set()
    for state in (state for seed in range(5) for state in walk(game, seed, "wary")):
        holders = [seat for seat in range(5) if state.record.minds[seat].tryals[Tryal.CONSTABLE]]
        in_play = bool(state.record.board.summary.constable_card)
        assert (constable(state.record) != NOBODY) == in_play
        assert [constable(state.record)] == (holders or [NOBODY])
        found.add(in_play)
    assert found == {True, False}


def test_a_task_without_a_rule_raises():
    state = salem_env.Game(num_players=4, characters=False).new_state(0, {})
    state.record.board.steps[0].kind = max(Task) + 1  # in place of the turn's end
    with pytest.raises(AssertionError, match="a task has no rule"):
        state.apply("draw")
