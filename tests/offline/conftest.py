from benchmark.conftest import crywolf  # noqa: F401
