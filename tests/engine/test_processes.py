"""What needs a process of its own: imports, the compile cache, workers and the compiler off."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.digest import digest

TESTS = Path(__file__).parents[1]
NOTICE = "crywolf: compiling"


def run(*arguments, folder=TESTS, **settings):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "0"} | settings
    command = [sys.executable, *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stderr
    return done


def test_importing_a_game_loads_no_torch_plotting_or_web_library():
    script = "import sys, wolf_env, salem_env; print(*sys.modules)"
    loaded = {name.partition(".")[0] for name in run("-c", script).stdout.split()}
    heavy = {
        "torch",
        "matplotlib",
        "PIL",
        "pygame",
        "tensorboard",
        "fastapi",
        "uvicorn",
        "starlette",
    }
    assert "wolf_env" in loaded
    assert not loaded & (heavy | {"crywolf_baselines", "crywolf_training", "crywolf"})


@pytest.mark.slow
def test_the_same_seeds_give_the_same_games_cold_warm_and_with_the_compiler_off(tmp_path):
    cold, warm = (run("-m", "engine.digest", "250", NUMBA_CACHE_DIR=str(tmp_path)) for _ in "12")
    off = run("-m", "engine.digest", "250", NUMBA_DISABLE_JIT="1", PYTHONHASHSEED="7")
    assert cold.stdout == warm.stdout == off.stdout == digest(250, with_views=False) + "\n"
    assert cold.stderr.count(NOTICE) == 1
    assert NOTICE not in warm.stderr


@pytest.mark.slow
def test_the_same_seeds_give_the_same_games_on_a_processor_without_wide_vectors(tmp_path):
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    plainest = run("-m", "engine.digest", "250", **settings)
    assert plainest.stdout == digest(250, with_views=False) + "\n"


@pytest.mark.slow
def test_beliefs_and_samples_are_the_same_with_the_compiler_off():
    off = run("-m", "engine.digest", "100", "views", NUMBA_DISABLE_JIT="1")
    assert off.stdout == digest(100, with_views=True) + "\n"


TOY_RULES = """
from crywolf_core.compiler import kernel
from toy_env.cards import worth

@kernel
def score(cards):
    return worth() * cards
"""
TOY_CARDS = """
from crywolf_core.compiler import kernel
from toy_env.values import POINTS

@kernel
def worth():
    return POINTS
"""
PRINT_SCORE = ("-B", "-c", "from toy_env.rules import score; print(score(10))")


@pytest.fixture
def toy(tmp_path):
    """A package whose kernel uses a constant from two imports away."""
    package = tmp_path / "toy_env"
    package.mkdir()
    files = {"__init__": "", "rules": TOY_RULES, "cards": TOY_CARDS, "values": "POINTS = 3"}
    for name, source in files.items():
        (package / f"{name}.py").write_text(source)
    return package


@pytest.mark.slow
def test_the_cache_notices_a_change_in_an_imported_file(toy):
    first, again = (run(*PRINT_SCORE, folder=toy.parent) for _ in "12")
    (toy / "values.py").write_text("POINTS = 7")
    changed = run(*PRINT_SCORE, folder=toy.parent)
    assert [done.stdout.strip() for done in (first, again, changed)] == ["30", "30", "70"]
    assert [NOTICE in done.stderr for done in (first, again, changed)] == [True, False, True]


@pytest.mark.slow
@pytest.mark.parametrize("has_home", [True, False])
def test_a_read_only_install_caches_in_the_home_folder_or_not_at_all(toy, has_home):
    # A file where a folder should be stops even root, whom permissions do not.
    (toy / "__pycache__").write_text("")
    home = str(toy.parent / "home" if has_home else toy / "__pycache__")
    settings = {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    first, again = (run(*PRINT_SCORE, folder=toy.parent, **settings) for _ in "12")
    assert first.stdout == again.stdout == "30\n"
    assert (NOTICE in again.stderr) != has_home


WORKERS = """
import hashlib, multiprocessing, sys
import salem_env

def play(seed):
    batch = salem_env.Game().batch(128, seed=seed, threads=2)
    for _ in range(50):
        batch.step(batch.random_actions())
    return hashlib.sha256(batch.observations.tobytes()).hexdigest()

if __name__ == "__main__":
    expected = [play(1), play(2)]
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        assert pool.map_async(play, [1, 2]).get(600) == expected
    print(len(set(expected)))
"""


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_run_after_the_parent_has_stepped_a_threaded_batch(method, tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    assert run("workers.py", method, folder=tmp_path).stdout == "2\n"
