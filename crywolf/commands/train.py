"""`crywolf train`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from crywolf.arguments import RUNS, Settings, assignments
from crywolf_core.inputs.checks import folded
from crywolf_core.inputs.extras import require


def train(
    config: Annotated[str, typer.Argument(help="A YAML file, or a bundled config's name.")],
    out: Annotated[
        Path | None, typer.Option(help="The run folder; runs/<config> by default.")
    ] = None,
    settings: Settings = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the run in that folder.")
    ] = False,
    check: Annotated[bool, typer.Option("--check", help="Only print the resolved config.")] = False,
) -> None:
    """Train a policy."""
    import yaml

    from crywolf.training_display import train_with_progress
    from crywolf_training.config import PPOConfig, RunConfig, find_config, read_settings

    path = find_config(config)
    given = read_settings(path, assignments("--set", settings))
    is_run_config = resume and path.name == "config.yaml"
    out = out or (path.parent if is_run_config else RUNS / path.stem)
    model: type[RunConfig] = PPOConfig
    if folded(given.get("trainer")) == "sb3":
        require("sb3_contrib", "sb3")
        from crywolf_training.sb3.config import SB3Config

        model = SB3Config
    checked = model.parse(given, path)
    if check:
        print(yaml.safe_dump(checked.model_dump(), sort_keys=False), end="")
        return
    if isinstance(checked, PPOConfig):
        train_with_progress(checked, out, resume)
    elif resume:
        raise ValueError("--resume continues only runs of the ppo trainer, not of sb3")
    else:
        require("crywolf_training.sb3.train", "sb3").train(checked, out)
    name = os.path.join(out, "")  # with the slash, it cannot be taken for a bot's name
    print(f"The policy is in {out}. Try: crywolf eval {name} --game {checked.game}")
