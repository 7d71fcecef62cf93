"""How a Salem policy treats guests, and whether its moves make sense to a person.

python tools/studies/manners.py trained-v3 --games 4000 --players 7 --guests 1
"""

import argparse
import json

import numpy as np

from crywolf import Policy, load_policy, make_game
from crywolf_baselines.benchmark.studies.measures import Choices
from crywolf_baselines.salem.manners import RED_PLAYS, senseless
from crywolf_baselines.stats.intervals import Estimate, mean_share, rate, ratio
from crywolf_core import Game, Lineup, Views
from crywolf_core.jit.records import Floats, Ints
from crywolf_core.view import observer_first
from salem_env.actions import PLAIN, Aimed, Plain
from salem_env.cards import Side, Statement
from salem_env.state import Deed

NEWCOMER = "newcomer"
GUESTS = ["bayes", "heuristic", NEWCOMER, "reckless", "timid", "grudge", "liar", "passive"]
GUESTS += ["hermit", "apprentice", "chronicler", "nemesis"]
HOST, GUEST = 0, 1


class Newcomer(Policy):
    """It never speaks or confesses. It mostly draws, and else accuses whoever has most points."""

    needs_events, draws_from_keys = False, True

    def act_batch(self, views: Views) -> Ints:
        seen = Choices(views)
        wishes = np.random.default_rng(self.random_keys(views)).random(views.action_masks.shape)
        points = seen.pieces["points"] * (seen.pieces["known_witch"] == 0)
        seen.aimed(wishes)[..., RED_PLAYS] += (2 + points)[..., None] * (points > 0)[..., None]
        wishes[:, [Plain.DRAW, Plain.END, Plain.PASS]] = 1.5
        wishes[:, Plain.DRAW] += 99 * (seen.pieces["hand_size"][:, 0] < 4)
        wishes[self.game.blunders(views.observations, views.action_masks)] = -1
        actions: Ints = np.where(views.action_masks, wishes, -2).argmax(axis=1)
        return actions


def visit(game: Game, host: str, guest: str, guests: int, games: int) -> dict[str, Estimate]:
    """The guests sit side by side, from a seat that rotates."""
    batch, rows, players = (
        game.batch(games, 977, autoreset=False),
        np.arange(games),
        game.num_players,
    )
    visitor = Newcomer(game) if guest == NEWCOMER else load_policy(guest, game)
    lineup = Lineup(batch, [load_policy(host, game), visitor], secret=0)
    first = rows % players
    lineup.seating = (np.arange(players) - first[:, None]) % players < guests
    nonsense, red, kept = np.zeros((3, games))
    suspects = np.full(games, -1)

    def watch(policy: int, moving: Ints, actions: Ints) -> None:
        if policy == HOST:
            seen, (kinds, targets) = Choices(batch.views(moving)), game.actions.split(actions)
            nonsense[moving] += senseless(seen)[np.arange(len(moving)), actions]
            in_turn = seen.pieces["has_turn"][:, 0] > 0
            suspects[moving[in_turn & (seen.pieces["has_spoken"] == 0)]] = -1
            says = in_turn & (kinds - PLAIN == Aimed.SAY + Statement.SUSPECT)
            suspects[moving[says]] = targets[says]
            follows = np.isin(kinds - PLAIN, RED_PLAYS) & (suspects[moving] >= 0)
            red[moving] += follows
            kept[moving] += follows & (targets == suspects[moving])

    lineup.reset()
    lineup.play(watch=watch)
    seen = Choices(batch.views(rows, first)).pieces
    town = observer_first(batch.starting_sides(), first) == Side.TOWN
    points = (seen["lately"].astype(int) + seen["earlier"])[..., Deed.ACCUSED]
    accused, is_guest = (points * town[..., None]).sum(axis=1), np.arange(players) < guests
    honest = town & is_guest
    natives = town & ~is_guest & honest.any(axis=1, keepdims=True)

    def sums(values: Floats, seats: Ints) -> tuple[Floats, Floats]:
        return (values * seats).sum(axis=1, dtype=float), seats.sum(axis=1, dtype=float)

    usual = ratio(*sums(accused, natives)).value
    witches_won = 1.0 * (batch.winning_sides() == Side.WITCHES)
    return {
        "alive": rate(*sums(seen["alive"], honest)),
        "red points": ratio(*sums(accused / usual, honest)),
        "witch wins": mean_share(witches_won[(~town & is_guest).any(axis=1)]),
        "senseless": ratio(nonsense, np.ones(games)),
        "words kept": rate(kept, red),
        "announced": ratio(red, np.ones(games)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host")
    parser.add_argument("--games", type=int, default=4000, help="with each kind of guest")
    parser.add_argument("--players", type=int, default=7)
    parser.add_argument("--guests", type=int, default=1, help="how many seats they hold")
    parser.add_argument("--kinds", nargs="+", default=GUESTS, help="who they are")
    parser.add_argument("--out", help="a JSON file for the figures")
    given = parser.parse_args()
    game, found = make_game("salem", num_players=given.players), {}
    for guest in given.kinds:
        found[guest] = visit(game, given.host, guest, given.guests, given.games)
        told = (f"{name} {each.value:.2f}" for name, each in found[guest].items())
        print(f"{guest:>12}:", ", ".join(told), flush=True)
    if given.out:
        figures = {g: {n: vars(e) for n, e in each.items()} for g, each in found.items()}
        about = {key: vars(given)[key] for key in ("host", "games", "players", "guests")}
        with open(given.out, "w") as file:
            json.dump(about | {"figures": figures}, file)


if __name__ == "__main__":
    main()
