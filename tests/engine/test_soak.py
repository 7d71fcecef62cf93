"""A small soak, so that the large one is known to run."""

import pytest

import soak
from engine.tables import PACKAGES


@pytest.mark.slow
@pytest.mark.parametrize("name", PACKAGES)
def test_a_small_soak_finds_no_fault(name):
    counts, _ = soak.soak(name, 300_000, seed=0, trained=False, laps=1)
    assert counts["decisions"] >= 300_000
    assert counts["games"] > 1000
    assert counts["samples"] > 50
    if name == "salem":
        assert counts["covers"] > 1000
        assert counts["seats handed over"] > 10
