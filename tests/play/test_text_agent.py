import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crywolf_baselines import load
from crywolf_baselines.text_agent.agent import Counts, TextAgent, prompt_for, text_agent
from crywolf_baselines.text_agent.replies import read_action
from crywolf_core import make_game
from crywolf_core.presentation.showing import legal_names
from play.tables import GAMES, nightfall

ACTIONS = make_game("salem", num_players=12).actions
LEGAL = [
    "draw",
    "end",
    "play evidence 1",
    "play evidence 11",
    "confess witch",
    "confess not_a_witch",
]


@pytest.fixture(autouse=True)
def no_summary_at_exit(monkeypatch):
    monkeypatch.setattr("crywolf_baselines.text_agent.agent._TOTALS", {})


def first_listed(prompt):
    line = prompt.split("# Legal actions\n")[1].splitlines()[0]
    return f"Let me think.\nAction: {line.split('  (')[0].split(' | ')[0]}"


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("  DRAW.\n", "draw"),
        ("**Play Evidence on Player 11**", "play evidence 11"),
        ('{"reason": "not draw, nor end", "action": "play_evidence_1"}', "play evidence 1"),
        ('{"action": "draw", "reason": "the end is near"}', "draw"),
        ("<think>draw? Action: end</think>I will play evidence 1", "play evidence 1"),
        ("I could draw or end.\nFinal answer:\n`end`\nThen I draw.", "end"),
        ("It is better to draw than to end.", "draw"),
        ("I won't draw. I'll confess Not a Witch", "confess not_a_witch"),
        ("confess witch\nBecause in the end a draw is bad", "confess witch"),
        ("Action: draw (the end is near)", "draw"),
    ],
)
def test_replies_are_read_tolerantly(reply, action):
    assert read_action(reply, ACTIONS, LEGAL) == action


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("", "no action"),
        ("I will not draw", "no action"),
        ("I withdraw, my friend", "no action"),
        ("<think>draw", "no action"),
        ("draw or end", "several"),
        ("play evidence 99, then end", "several"),
        ("play evidence 10", "not legal"),
    ],
)
def test_a_doubtful_reply_is_not_guessed_at(reply, problem):
    with pytest.raises(ValueError, match=problem):
        read_action(reply, ACTIONS, LEGAL)


@pytest.mark.parametrize("name", GAMES)
def test_every_name_reads_as_itself(name):
    actions = make_game(name).actions
    names = [actions.name(number, 0) for number in range(actions.size)]
    assert [read_action(f"Action: {each}", actions, names) for each in names] == names


@given(st.lists(st.text() | st.sampled_from([*LEGAL, "Action:", "\n", " not ", "</think>", " "])))
def test_any_reply_gives_a_legal_action_or_a_reason(parts):
    try:
        assert read_action("".join(parts), ACTIONS, LEGAL) in LEGAL
    except ValueError as error:
        assert str(error).endswith(("action", "actions", "not legal now"))


@pytest.mark.parametrize("name", GAMES)
def test_a_function_plays_a_whole_game_from_its_prompts(name):
    game = make_game(name, num_players=4)
    agent, others, state = (
        load(text_agent(first_listed), game),
        load("random", game),
        game.new_state(2),
    )
    while not state.is_over:
        seat = state.current_player
        state.apply((others if seat else agent).act(state.view(seat)))
    assert agent.counts == Counts(decisions=sum(seat == 0 for seat, _ in state.moves))


def test_the_prompt_has_rules_history_and_actions_but_no_secret():
    game = make_game("salem", num_players=5, characters=False)
    view, other = (game.new_state(1, nightfall(*seats)).view(0) for seats in ((1, 2), (4, 3)))
    prompt = prompt_for(view)
    assert prompt == prompt_for(other)
    assert "The town wins when" in prompt
    assert all(part in prompt for part in [*view.text().splitlines(), *legal_names(view)])
    assert view.text().splitlines()[1] not in prompt_for(view, history_lines=1)


def test_a_bad_reply_is_asked_again_and_then_counted():
    game, prompts = make_game("wolf"), []
    view, replies = game.new_state(1, {"start": 0}).view(0), iter(["declare", "look 3", "?", "?"])
    agent = TextAgent(game, reply=lambda prompt: prompts.append(prompt) or next(replies))
    assert view.action_name(agent.act(view)) == "look 3"
    assert '"declare" is not legal now' in prompts[1]
    with pytest.warns(UserWarning, match="plays at random"):
        assert agent.act(view) in view.legal_actions()
    assert agent.counts == Counts(decisions=2, retries=2, fallbacks=1)


def test_a_reply_that_is_not_text_is_the_users_mistake():
    game = make_game("wolf")
    with pytest.raises(TypeError, match="must return text"):
        TextAgent(game, reply=len).act(game.new_state(1, {"start": 0}).view(0))


@pytest.mark.slow
def test_eval_tells_of_the_fallbacks(tmp_path):
    (tmp_path / "model.py").write_text("def mumble(prompt):\n    return 'hmm'\n")
    command = "-m crywolf eval text:model:mumble --game wolf --against random --games 10 --json"
    done = subprocess.run(
        [sys.executable, *command.split()], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "the text agent mumble made" in done.stderr
    assert " 0 fallbacks" not in done.stderr
