import sys

import pytest
from typer.testing import CliRunner

from crywolf.cli import build_app


@pytest.fixture
def crywolf(tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives what it printed. Its errors are raised."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(command):
        result = CliRunner().invoke(build_app(), command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
