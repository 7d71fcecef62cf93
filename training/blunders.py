"""Count a policy's blunders: `python training/blunders.py POLICY [--game NAME] [--games N]`.

A blunder is a move that a person would be asked to confirm, made when a safe move was legal. The
policy holds every seat of each game, with the game's default options.
"""

import argparse
import collections
from dataclasses import dataclass

import numpy as np

from crywolf_core import Game, game_names, load_policy, make_game
from crywolf_core.jit.records import Ints
from crywolf_core.lineup import Lineup
from crywolf_core.presentation.moderating import avoidable_harms


@dataclass(frozen=True)
class Blunders:
    by_game: Ints
    made: collections.Counter[str]  # by kind
    chances: collections.Counter[str]  # the decisions at which that kind could be made


def count_blunders(name: str, game: Game, games: int, seed: int = 0) -> Blunders:
    policy = load_policy(name, game, seed)
    batch = game.batch(games, seed, autoreset=False, keep_events=policy.needs_events)
    found = Blunders(np.zeros(games, np.int64), collections.Counter(), collections.Counter())

    def watch(_policy: int, rows: Ints, actions: Ints) -> None:
        for row, view, action in zip(rows, batch.views(rows), actions.tolist(), strict=True):
            harms = avoidable_harms(view)
            found.chances.update({harm.kind for harm in harms.values()})
            if harm := harms.get(view.action_name(action)):
                found.made[harm.kind] += 1
                found.by_game[row] += 1

    lineup = Lineup(batch, [policy], [name])
    lineup.reset()
    lineup.play(watch=watch)
    return found


def report(found: Blunders) -> str:
    games = len(found.by_game)
    margin = 1.96 * found.by_game.std(ddof=1) / games**0.5
    lines = [f"{found.by_game.mean():.2f} ± {margin:.2f} blunders a game (95%, {games} games)"]
    lines += [f"  {kind}: {found.made[kind]} of {n}" for kind, n in sorted(found.chances.items())]
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy")
    parser.add_argument("--game", choices=game_names(), help="by default, every game")
    parser.add_argument("--games", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.games < 2:
        parser.error("--games must be at least 2, for an interval")
    for each in [given.game] if given.game else game_names():
        try:
            blunders = count_blunders(given.policy, make_game(each), given.games, given.seed)
        except ValueError as error:
            parser.error(str(error))
        print(f"{given.policy} in {each}: {report(blunders)}", flush=True)
