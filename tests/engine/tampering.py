"""Shows every bot observations and masks that no game gives. Run it with NUMBA_DISABLE_JIT=1.

Plain Python raises IndexError wherever compiled code would reach outside an array.
"""

import contextlib
import warnings

import numpy as np

from crywolf_core import load_policy, make_game
from wolf_env.cards import Card, Token

# A refusal, or arithmetic that gives an infinity or a NaN in compiled code.
HARMLESS = ValueError, AssertionError, ArithmeticError


def changed(observation, high, rng):
    yield np.zeros_like(observation)
    yield high
    for share in (0.01, 0.03, 0.1, 0.5):
        noise = rng.integers(0, high, endpoint=True, dtype=np.uint8)
        yield np.where(rng.random(len(high)) < share, noise, observation)


def looked_at_endlessly(game, observation):
    """So many tokens that the weight of every deal rounds to 0."""
    observation = observation.copy()
    pieces = game.layout.split(observation)
    pieces["cards"][0] = 0
    pieces["cards"][0, [Card.SHEPHERD, Card.WOLF]] = 1
    pieces["tokens"][1:, 1:, Token.SHEEP] = game.layout.piece("tokens").high
    pieces["seen"][1:, Card.SHEEP] = game.layout.piece("seen").high
    return observation


def tamper(game, rng):
    bots = [load_policy(name, game) for name in ("random", "heuristic", "bayes")]
    batch, high, answered = game.batch(1, seed=0), game.layout.high, 0
    for step in range(60):
        true = batch.observations[0]
        shown = list(changed(true, high, rng)) if step % 3 == 0 else []
        if game.name == "wolf" and step == 0:
            shown.append(looked_at_endlessly(game, true))
        for observation in shown:
            views = batch.views()
            views.observations[0] = observation
            views.action_masks[0] ^= rng.random(game.num_actions) < rng.choice([0, 0.2])
            for bot in bots:
                with contextlib.suppress(*HARMLESS):
                    bot.act_batch(views)
                    answered += 1
        batch.step(batch.random_actions())
    return answered


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    games = make_game("wolf", num_players=8), make_game("salem", num_players=5)
    print(*(tamper(game, np.random.default_rng(0)) for game in games))
