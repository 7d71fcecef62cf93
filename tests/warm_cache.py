"""Fills the compile cache in one process. `make test` runs it before the parallel tests."""

import gymnasium

from crywolf_core import game_names, load_policy, make_game
from crywolf_core.registry import policy_names


def warm(name):
    game = make_game(name, observe_beliefs=True, observe_history=1)
    state = game.new_state(seed=0)
    state.apply(state.legal_actions()[0])
    state.truth()
    view = state.view(state.current_player)
    view.sample(0)
    for policy in policy_names(game):
        load_policy(policy, game).act(view)
    envs = gymnasium.make_vec(f"{name.title()}-v{game.version}", num_envs=2)
    _, info = envs.reset(seed=0)
    envs.step(info["action_mask"].argmax(axis=1))
    game.batch(2, seed=0).random_actions()


if __name__ == "__main__":
    for name in game_names():
        warm(name)
