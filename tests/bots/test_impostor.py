"""`impostor:BASE` shows BASE only townspeople's views, and keeps its Witch cards."""

import numpy as np
import pytest

from crywolf_baselines.salem.impostor import Impostor
from crywolf_core import Policy, load_policy, make_game
from crywolf_core.lineup import Lineup
from salem_env.cards import Tryal
from salem_env.state import Phase


class Confessor(Policy):
    """Gives up a card whenever it can, and checks each view against its batch."""

    seen = 0

    def act_batch(self, views):
        actions = []
        for view, observation, beliefs in zip(
            views, views.observations, views.beliefs(), strict=True
        ):
            assert np.array_equal(view.observation, observation)
            assert np.array_equal(view.beliefs(), beliefs)
            assert beliefs[view.seat, 0] == 0 or view.pieces()["phase"][Phase.DRAFT]
            assert not view.pieces()["tryals"][Tryal.WITCH]
            legal = view.legal_actions()
            actions.append(next((a for a in legal if "confess" in view.action_name(a)), legal[0]))
        self.seen += len(views)
        return np.array(actions)


def test_the_base_sees_only_townspeople_and_every_move_is_legal():
    game = make_game("salem", num_players=5, observe_beliefs=True, observe_history=4)
    base = Confessor(game)
    lineup = Lineup(game.batch(8, 0, autoreset=False, keep_events=True), [Impostor(game, 0, base)])
    lineup.reset()
    lineup.play()
    assert base.seen > 200


def test_it_points_as_bayes_and_otherwise_plays_the_base_on_the_cover():
    game = make_game("salem")
    impostor = load_policy("impostor:heuristic", game)
    base, bayes = load_policy("heuristic", game), load_policy("bayes", game)
    state, key, covered = game.new_state(1), 0, 0
    while not state.is_over:
        view, key = state.view(state.current_player), key + 1
        views, cover = view.as_views(key), view.cover()
        expected = bayes.act_batch(views)[0]
        if cover.action_mask.any() and not cover.pieces()["is_witch"].any():
            wish = base.act_batch(cover.as_views(key))[0]
            expected = wish if view.action_mask[wish] else expected
            covered += view.has_cover()
        assert impostor.act_batch(views)[0] == expected
        state.apply(int(expected))
    assert covered


def test_it_is_held_out_with_its_base_and_refuses_other_games():
    game = make_game("salem")
    assert load_policy("impostor:liar", game).held_out
    assert not load_policy("impostor:bayes", game).held_out
    with pytest.raises(ValueError, match="plays salem, not wolf"):
        load_policy("impostor:bayes", make_game("wolf"))
