"""Installs the game in `thief/` for the tests of one module, and takes it away again."""

import configparser
import os
import sys
import tomllib
from pathlib import Path

import gymnasium
import pettingzoo
import pytest

from crywolf_core.registry import registered

PROJECT = Path(__file__).with_name("thief")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """What `pip install -e` leaves behind, in a folder of its own and with no build."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    site = tmp_path_factory.mktemp("site")
    info = site / f"{project['name'].replace('-', '_')}-{project['version']}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    entry_points = configparser.ConfigParser()
    entry_points.read_dict(project["entry-points"])
    with (info / "entry_points.txt").open("w") as file:
        entry_points.write(file)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        patch.syspath_prepend(PROJECT)
        patch.setenv("PYTHONPATH", f"{site}{os.pathsep}{PROJECT}", prepend=os.pathsep)
        registered.cache_clear()
        yield PROJECT
    registered.cache_clear()
    gymnasium.registry.pop("Thief-v0", None)
    getattr(pettingzoo, "aec_registry", {}).pop("crywolf/thief-v0", None)  # since 1.27
    for module in [name for name in sys.modules if name.partition(".")[0] == "thief_env"]:
        del sys.modules[module]
