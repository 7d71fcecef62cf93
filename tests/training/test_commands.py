import json
import os
import subprocess
import sys

import pytest

SHORT = [
    "--set=steps=2000",
    "--set=games_per_iteration=16",
    "--set=workers=1",
    "--set=evaluation.games=4",
]


def crywolf(*arguments, cwd, without=(), env=None):
    hidden = "".join(f"sys.modules[{module!r}] = None; " for module in without)
    program = f"import sys; {hidden}from crywolf.cli import main; main()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, env={**os.environ, **(env or {})})
    errors = [line for line in done.stderr.decode().splitlines() if "compiling" not in line]
    return done.returncode, done.stdout.decode(), errors


@pytest.mark.parametrize(
    ("arguments", "without", "said"),
    [
        (["train", "wolf"], ["torch"], "`train` extra"),
        (["quickstart"], ["matplotlib"], "`train` extra"),
        (["export", "trained", "--game=wolf"], ["onnx"], "`onnx` extra"),
        (["train", "wolf", "--set=step=1"], [], "did you mean 'steps'"),
        (["train", "wlof"], [], "did you mean 'wolf'"),
        (["train", "wolf", "--out=used"], [], "used is not empty"),
        (["eval", "used", "--game=wolf"], [], "cut short"),
        (["export", "bayes", "--game=wolf"], [], "only a checkpoint"),
        (["exploit", "bayes", "--game=wolf", "--seats=town"], [], "seats"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(tmp_path, arguments, without, said):
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "policy.safetensors").write_text("precious")
    status, _, errors = crywolf(*arguments, cwd=tmp_path, without=without)
    assert status == 1
    assert len(errors) == 1
    assert said in errors[0]
    assert [path.name for path in tmp_path.rglob("*")] == ["used", "policy.safetensors"]
    assert (tmp_path / "used" / "policy.safetensors").read_text() == "precious"


@pytest.mark.slow
def test_quickstart_on_an_ascii_terminal_with_a_hangul_folder(tmp_path):
    out, terminal = tmp_path / "첫 학습", {"PYTHONIOENCODING": "ascii"}
    status, printed, errors = crywolf(
        "quickstart", "--out", out, "--games=20", *SHORT, cwd=tmp_path, env=terminal
    )
    assert status == 0, errors
    assert len(printed.splitlines()) <= 24
    assert "crywolf benchmark" in printed
    assert printed.count("heuristic") == 2
    for game in ("wolf", "salem"):
        assert (out / game / "learning_curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_best_response_exploits_random_witches(tmp_path):
    arguments = [
        "random",
        "--game=salem",
        "--players=5",
        "--seats=witches",
        "--steps=60000",
        "--games=500",
    ]
    settings = ["--set=workers=1", "--set=games_per_iteration=128", "--set=minibatch_size=256"]
    status, printed, errors = crywolf("exploit", *arguments, *settings, "--json", cwd=tmp_path)
    assert status == 0, errors
    assert json.loads(printed)["gain_ci95"][0] > 0
