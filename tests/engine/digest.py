"""Print a digest of some seeded games. Every process must print the same, however it compiles."""

import hashlib
import sys
import warnings

import salem_env
import wolf_env
from engine.habits import Habit

GAMES = (
    wolf_env.Game(num_players=4),
    wolf_env.Game(num_players=8, advanced=True, max_laps=30, min_turns=12, rounds=2),
    salem_env.Game(num_players=5),
    salem_env.Game(num_players=12, rules="second_edition", extra_witch=True),
)


def digest(steps, with_views):
    total = hashlib.sha256()
    for game in GAMES:
        batch, players = game.batch(2, seed=1692, keep_events=True), Habit(game, "wary")
        for step in range(steps):
            rewards, *_ = batch.step(players.act_batch(batch.views()))
            for array in (batch.observations, batch.action_masks, rewards, batch.random_actions()):
                total.update(array.tobytes())
            if with_views and step % 50 == 49:
                view = batch.views()[0]
                total.update(view.beliefs().round(6).tobytes() + view.sample(step).text().encode())
        total.update(batch.state(0).text().encode())
    return total.hexdigest()


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)  # how NumPy reports an overflow
    print(digest(int(sys.argv[1]), "views" in sys.argv))
