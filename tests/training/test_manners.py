import numpy as np
import pytest
import torch

from crywolf_baselines.benchmark.studies.measures import Observed
from crywolf_baselines.salem.manners import RED_PLAYS, against_its_words, senseless
from crywolf_core import make_game
from crywolf_core.errors import InputError
from crywolf_training.algorithms.manners import by_target, sincere
from salem_env.actions import Aimed
from salem_env.cards import Statement
from training.rounds import played

SALEM = make_game("salem")
SUSPECT = Aimed.SAY + Statement.SUSPECT
AMONG_BOTS = {"self_play": 0, "opponents": {"random": 1, "heuristic": 1}, "whole_side": 0}


def test_the_fairness_term_compares_a_hosts_honest_guests_with_its_honest_seats():
    _, experience, _ = played(game="salem", fairness={"coef": 0.2}, population=AMONG_BOTS)
    decisions = experience.decisions
    guests, hosts = decisions.targets["guests_and_hosts"].transpose(1, 0, 2)
    is_dead = SALEM.layout.split(decisions.observations)["alive"] == 0
    is_out = (SALEM.sides_in(decisions.truth) == 1) | is_dead
    assert guests.any() and not (guests + hosts)[is_out].any()
    assert not (guests[decisions.held].any() or hosts[~decisions.held].any() or hosts[:, 0].any())
    assert set(decisions.held.sum(axis=1)[guests.any(axis=1)]) == {4, 5, 6}
    np.testing.assert_allclose(guests.sum(axis=1), hosts.sum(axis=1), atol=1e-5)
    kinds = decisions.targets["kinds"]
    assert set(kinds[~is_out[:, :1] & (guests > 0)]) == {1, 2}
    assert not kinds[is_out[:, 0]].any()


def test_each_kind_of_guest_has_a_weight_that_follows_its_own_treatment():
    learner, _, batch = played(game="salem", fairness={"coef": 0.2}, population=AMONG_BOTS)
    met = {"guests/1": 2, "hosts/1": 1, "guests/2": 1, "hosts/2": 2}
    learner.algorithms[0].after_update({f"hostility_at_{key}": met[key] for key in met})
    unmet, hunted, spared, _ = weights = learner.algorithms[0].state["weights"]
    assert spared < 0 < unmet == 0.2 < hunted
    terms = learner.terms(learner.network.first, batch)
    gaps = [
        (terms[f"hostility_at_guests/{kind}"][1] - terms[f"hostility_at_hosts/{kind}"][1]).item()
        for kind in range(4)
    ]
    assert terms["unfairness"][1].item() == pytest.approx(weights @ gaps, abs=1e-7)
    assert all(gaps[:3])
    for _ in range(50):
        learner.algorithms[0].after_update({})
    np.testing.assert_allclose(learner.algorithms[0].state["weights"], weights)


@pytest.mark.parametrize("term", [{"fairness": {"coef": 1}}, {"as_guest": {"hiding_coef": 1}}])
def test_a_term_about_guests_is_refused_in_pure_self_play(term):
    with pytest.raises(InputError, match=r"need population\.opponents"):
        played(game="salem", **term)


def test_red_cards_go_against_its_words_only_in_the_turn_of_the_statement():
    game = make_game("salem", characters=False)
    state, seen, actions = game.new_state(seed=3), [], []
    while not state.view(state.current_player).action_mask[0]:
        state.apply(state.legal_actions()[-1])
    seat = state.current_player
    for move in f"say suspect {(seat + 2) % 7}", "draw":
        seen.append(state.view(seat))
        actions.append(game.actions.number(move, seat))
        state.apply(move)
    seen.append(seen[0])  # as at its next turn, in which it has not spoken
    looks = Observed(
        game, np.array([v.observation for v in seen]), np.array([v.action_mask for v in seen])
    )
    marks = looks.aimed(against_its_words(looks, np.array([*actions, 0]), np.array([1, 2, 2]))[1])
    assert not marks[[0, 2]].any()
    assert marks[1][:, RED_PLAYS].all(axis=1).tolist() == [places != 2 for places in range(7)]


def test_sincerity_changes_whom_it_names_and_not_how_often_it_speaks_or_attacks():
    chances = torch.zeros(2, SALEM.num_actions)
    chances[:, 0] = 0.2
    aimed = by_target(SALEM, chances)
    aimed[:, 1, SUSPECT], aimed[:, 2, RED_PLAYS[0]], aimed[:, 3, RED_PLAYS[0]] = 0.4, 0.3, 0.1
    masks = chances > 0
    by_target(SALEM, masks)[0, 1:, SUSPECT] = True
    spoken_of, in_keeping = torch.zeros(2, *masks.shape, dtype=torch.bool)
    by_target(SALEM, spoken_of)[1, 2:4, RED_PLAYS[0]] = True
    by_target(SALEM, in_keeping)[1, 3, RED_PLAYS[0]] = True
    before, after = by_target(SALEM, sincere(SALEM, chances, masks, spoken_of, in_keeping))
    np.testing.assert_allclose(before[1:4, SUSPECT], [0, 0.3, 0.1], atol=1e-6)
    np.testing.assert_allclose(before[1:4, RED_PLAYS[0]], [0, 0.3, 0.1], atol=1e-6)
    np.testing.assert_allclose(after[1:4, RED_PLAYS[0]], [0, 0, 0.4], atol=1e-6)


def test_a_teacher_is_heeded_only_by_guests_and_teaches_nothing_senseless():
    as_guest = {"teacher": "trained-v2", "honest_coef": 0.25, "hiding_coef": 2}
    population = AMONG_BOTS | {"alone": 0.3}
    _, experience, _ = played(40, game="salem", as_guest=as_guest, population=population)
    decisions = experience.decisions
    seen = Observed(SALEM, decisions.observations[:, : SALEM.layout.size], decisions.masks)
    heeded, taught = decisions.targets["heeded"], decisions.targets["taught"]
    is_witch, seats = SALEM.sides_in(decisions.truth)[:, 0] == 1, decisions.held.sum(axis=1)
    is_honest = ~is_witch & (seen.pieces["alive"][:, 0] > 0)
    assert set(heeded[is_witch & (seats < 4)]) == {2}
    assert set(heeded[is_honest & (seats == 1)]) == {0.25}
    assert set(heeded[(seats >= 4) | is_honest & (seats > 1)]) == {0}
    np.testing.assert_allclose(taught.sum(axis=1), 1, atol=1e-4)
    assert not taught[decisions.masks == 0].any()
    assert (taught * senseless(seen)).sum(axis=1).mean() < 1e-3
