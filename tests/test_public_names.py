"""What a release showed its users is still there, and takes the arguments that it took."""

import inspect
import pkgutil
import re
from importlib.metadata import entry_points
from pathlib import Path

import gymnasium
import pytest
from typer.main import get_command
from typer.testing import CliRunner

import salem_env
import wolf_env
from crywolf.cli import build_app
from crywolf_baselines.arena import evaluate
from crywolf_baselines.text_agent import text_agent
from crywolf_core import load_policy, make_game
from crywolf_core.registry import policy_names

LINES = Path(__file__).with_name("public_names.txt").read_text("utf-8").splitlines()


def lines_like(pattern):
    return [found.groups() for line in LINES if (found := re.fullmatch(pattern, line))]


@pytest.mark.parametrize(("name", "listed"), lines_like(r"([\w.]+:[\w.]+)(?:\((.*)\))?"))
def test_a_name_takes_the_calls_that_it_took(name, listed):
    found = pkgutil.resolve_name(name)
    if listed is None:
        return
    signature = inspect.signature(found)
    signature = signature.replace(
        parameters=[each for each in signature.parameters.values() if each.name != "self"]
    )
    unnamed, _, rest = listed.rpartition("/, ")
    by_place = re.findall(r"\w+", listed.partition("*")[0])
    assert list(signature.parameters)[: len(by_place)] == by_place
    first = re.findall(r"\w+", unnamed)
    named = [each for each in rest.split(", ") if each and not each.startswith("*")]
    signature.bind(*first, **{each.rstrip("="): None for each in named})
    signature.bind(*first, **{each: None for each in named if not each.endswith("=")})
    assert "**" not in listed or "**" in str(signature)


def test_the_commands_have_their_flags():
    commands = get_command(build_app()).commands
    for name, flags in lines_like(r"crywolf (\w+) (.*)"):
        known = {flag for each in commands[name].params for flag in each.opts + each.secondary_opts}
        assert set(flags.split()) <= known, name


def test_help_and_a_missing_argument_work():
    """Each has broken under some pairing of Typer and Click."""
    app = build_app()
    for name in get_command(app).commands:
        assert CliRunner().invoke(app, [name, "--help"]).exit_code == 0, name
    assert "Missing" in CliRunner().invoke(app, ["eval", "random"]).output


def test_policies_and_entry_points_have_their_names():
    for game, names in lines_like(r"policies (\w+) (.*)"):
        assert set(names.split()) <= set(policy_names(make_game(game)))
    for group, names in lines_like(r"entry_points (\S+) (.*)"):
        assert set(names.split()) <= entry_points(group=group).names


@pytest.mark.parametrize("package", [wolf_env, salem_env], ids=lambda package: package.__name__)
def test_objects_have_their_attributes(package):
    game = package.Game()
    state = game.new_state(0)
    env = gymnasium.make(f"{package.__name__}:{game.name.title()}-v0", opponents="random").unwrapped
    aec = package.env()
    for each in (env, aec):
        each.reset(seed=0)
    objects = {
        "game": game,
        "layout": game.layout,
        "state": state,
        "view": state.view(0),
        "views": game.batch(1, seed=0).views(),
        "aec": aec,
        "env": env,
        "policy": load_policy("random", game),
        "agent": load_policy(text_agent(str), game),
        "result": evaluate("random", game, "random", games=2),
    }
    for kind, names in lines_like(r"attributes (\w+) (.*)"):
        assert [name for name in names.split() if not hasattr(objects[kind], name)] == [], kind
