"""Learning curves, drawn from runs' metrics."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from crywolf_core.inputs.files import write_atomically
from crywolf_training.run_folder import RunFolder


def draw_curves(panels: Mapping[str, Sequence[RunFolder]], path: Path) -> None:
    """One panel a title, with each of its runs' gains over par and their 95% intervals."""
    figure = Figure(figsize=(5.5 * len(panels), 3.6), layout="constrained")
    for axes, (title, runs) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        for run in runs:
            lines = [
                line for line in run.read_metrics() if any(k.startswith("gain/") for k in line)
            ]
            steps = [line["steps"] / 1e6 for line in lines]
            for name in [
                key.removeprefix("gain/")
                for line in lines[:1]
                for key in line
                if key.startswith("gain/")
            ]:
                gain, low, high = (
                    [line[f"{k}/{name}"] for line in lines]
                    for k in ("gain", "gain_low", "gain_high")
                )
                axes.plot(steps, gain, marker=".", label=f"{run.path.name} against {name}")
                axes.fill_between(steps, low, high, alpha=0.15)
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.set(
            title=title, xlabel="millions of decisions", ylabel="gain over par, with 95% interval"
        )
        if axes.get_legend_handles_labels()[0]:
            axes.legend(frameon=False, fontsize="small")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=90)
    write_atomically(path, picture.getvalue())
