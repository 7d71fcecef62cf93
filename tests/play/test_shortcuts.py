"""What a room does to save time gives the same answers as the long way."""

import asyncio

import pytest

from crywolf.room.players import PolicyPlayer
from crywolf_core import load_policy, make_game
from crywolf_core.presentation.reading import Reading, reading

pytestmark = pytest.mark.parametrize("name", ["wolf", "salem"])


def assert_reads_as(read, record):
    if isinstance(read, Reading):
        for field in record.dtype.names:
            assert_reads_as(getattr(read, field), record[field])
    elif record.dtype.names:
        for each, same in zip(read, record, strict=True):
            assert_reads_as(each, same)
    else:
        assert read == record.tolist()


def test_a_reading_has_every_field_of_its_record(name):
    state = make_game(name).new_state(1)
    for _ in range(10):
        state.apply(state.legal_actions()[0])
    view = state.view(1)
    assert_reads_as(reading(view), view.record)


def test_one_pass_of_a_network_gives_both_its_move_and_its_beliefs(name):
    state = make_game(name).new_state(1)
    plain, seated = (load_policy("trained", state.game) for _ in range(2))
    forward, passes = seated.forward, []
    seated.forward = lambda *inputs: passes.append(1) or forward(*inputs)
    player = PolicyPlayer(seated, lambda: 7)
    for count in range(1, 11):
        view = state.view(state.current_player)
        move, views = asyncio.run(player.decide(view, [])), view.as_views(7)
        assert (move.action, len(passes)) == (plain.act_batch(views)[0], count)
        assert (move.beliefs == plain.beliefs(views)[0]).all()
        state.apply(move.action)
