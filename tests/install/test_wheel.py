"""The built wheel, in a new environment outside the checkout."""

import json
import os
import re
import subprocess
import sys
import venv
import zipfile
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ["crywolf", "crywolf_core", "wolf_env", "salem_env"]
PACKAGES += ["baselines/crywolf_baselines", "training/crywolf_training"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
pytestmark = pytest.mark.slow


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def data_and_sources(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if "__pycache__" not in path.parts and path.name[0] != "."]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, so that both are whole."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_package_file_and_the_configs(wheel):
    configs = (ROOT / "configs").rglob("*.yaml")
    expected = {f"crywolf_training/{p.relative_to(ROOT).as_posix()}" for p in configs}
    for package in (ROOT / name for name in PACKAGES):
        expected |= {p.relative_to(package.parent).as_posix() for p in data_and_sources(package)}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_it_plays_without_torch_and_trains_scores_and_serves_with_the_extras(wheel, tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    python, crywolf = (tmp_path / "venv" / "bin" / name for name in ("python", "crywolf"))
    install = python, "-m", "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt"
    project = tmp_path / "project"
    for name in ("training", "baselines", "configs"):
        (project / name).mkdir(parents=True)
        (project / name / "__init__.py").write_text("raise SystemExit('the user has their own')")

    run(*install, wheel)
    assert "torch" not in run(python, "-m", "pip", "list")
    score = run(crywolf, "eval", "trained", "--game=wolf", "--games=200", "--json", cwd=project)
    assert json.loads(score)["gain_ci95"][0] > 0

    run(*install, f"{wheel}[train,web]")
    short = "--game=wolf", "--out=run", "--games=20", "--set=steps=20000", "--set=workers=1"
    printed = run(
        python, "-m", "crywolf", "quickstart", *short, "--set=evaluation.times=2", cwd=project
    )
    assert "heuristic" in printed
    assert {"policy.safetensors", "learning_curve.png"} <= set(os.listdir(project / "run"))

    small = "--track=wolf-5", "--scale=0.01", "--strength-only"
    assert "headline" in run(crywolf, "benchmark", "run", *small, cwd=project)

    command = crywolf, "serve", "--port=0", "--against=run"
    with subprocess.Popen(command, cwd=project, env=ENVIRONMENT, stdout=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline().decode())[0]
            script = re.search(r'src="/?(\S+\.js)"', urlopen(address).read().decode())[1]
            assert urlopen(f"{address}/{script}").headers.get_content_type() == "text/javascript"
            room = json.dumps({"game": "wolf", "against": "run", "shared": False}).encode()
            request = Request(f"{address}/api/rooms", room, {"Content-Type": "application/json"})
            assert "token" in json.load(urlopen(request))
        finally:
            server.terminate()
