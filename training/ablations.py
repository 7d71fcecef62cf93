"""The manual's seeds and ablations: `python training/ablations.py [FOLDER]`. It can be resumed."""

import sys
from pathlib import Path
from typing import Any

from crywolf_baselines.arena import evaluate, headline_seats
from crywolf_training.config import load_config
from crywolf_training.curves import draw_curves
from crywolf_training.run_folder import RunFolder
from crywolf_training.trainer import train

SHORT = {"steps": 1_500_000, "workers": 1, "games_per_iteration": 256, "evaluation.times": 5}
SHORTER_IMITATION = {"wolf": {}, "salem": {"imitation.steps": 200_000}}
SEEDS = {f"seed {seed}": {"seed": seed} for seed in range(3)}
ABLATIONS: dict[str, dict[str, Any]] = {
    "no belief loss": {"belief_coef": 0},
    "belief input": {"network.beliefs": True},
    "league": {
        "league": {"snapshots": 0.5, "snapshot_every": 200_000, "opponents": {"heuristic": 1}}
    },
    "constant entropy 0.01": {"ent_coef": 0.01},
}
DEALS = {"wolf": 4000, "salem": 1000}


def run(game: str, name: str, changes: dict[str, Any], out: Path) -> RunFolder:
    config = load_config(game, {**SHORT, **SHORTER_IMITATION[game], **changes})
    folder, table = train(config, out / game / name, resume=True), config.make_game()
    cells = [game, name]
    for against in ("heuristic", "bayes"):
        result = evaluate(folder.path, table, against, headline_seats(table), DEALS[game])
        cells.append(f"{result.gain:+.3f} ± {result.gain_ci95[1] - result.gain:.3f}")
    print(f"| {' | '.join(cells)} |", flush=True)
    return folder


if __name__ == "__main__":
    out = Path(sys.argv[1] if sys.argv[1:] else "runs/ablations")
    panels = {game.title(): [run(game, *seed, out) for seed in SEEDS.items()] for game in DEALS}
    draw_curves(panels, out / "learning_curves.png")
    for ablation in ABLATIONS.items():
        run("wolf", *ablation, out)
