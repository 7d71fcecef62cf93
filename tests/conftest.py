"""Settings that every test shares."""

import os

from hypothesis import HealthCheck, settings

os.environ.setdefault("OMP_NUM_THREADS", "1")

# The same cases in every run, and no clock: a first call may compile for a minute.
settings.register_profile(
    "crywolf",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("crywolf")
