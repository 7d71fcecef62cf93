import signal
from pathlib import Path

import numpy as np
import pytest
import torch

import crywolf
from crywolf_baselines.exact.asking import Interview
from crywolf_baselines.neural.checkpoints import Checkpoint
from crywolf_baselines.neural.mixture import Mixture
from crywolf_core import Lineup, load_policy, make_game
from crywolf_core.errors import InputError
from crywolf_training import Algorithm
from crywolf_training.algorithms.psro import solve_meta_game
from crywolf_training.config import PPOConfig
from crywolf_training.ppo import predict
from crywolf_training.runs.run_folder import RunFolder
from crywolf_training.trainer import train
from training.rounds import SMALL, played

SHORT = SMALL | {"game": "wolf", "steps": 2500, "games_per_iteration": 10, "minibatch_size": 128}
BASELINES = ["ippo", "mappo", "mmd", "nashpg", "psro"]
MICRO = make_game("salem", endgame="micro")


def weights_of(folder):
    weights = Checkpoint.load(folder / "policy.safetensors").weights
    return b"".join(weights[name].tobytes() for name in sorted(weights))


class Mine(Algorithm):
    bonus = 1.0

    def record(self, step):
        return {"seat": step.views.seats}

    def reward(self, decisions):
        return self.bonus * (decisions.targets["seat"] == 2)

    def loss(self, batch, now):
        return {"policy_loss": (1, 1 - now.probs.amax(-1).mean())}


class AllSeeing(Algorithm):
    def critic_inputs(self, step):
        return step.world("deck"), step.truth


class Misshapen(Algorithm):
    method = "record"

    def record(self, step):
        return {"one": np.zeros(len(step.views) + (self.method == "record"))}

    def reward(self, decisions):
        return np.full(len(decisions), np.nan if self.method == "reward" else 0)

    def loss(self, batch, now):
        return {"bare": now.values.mean()}


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    import sys

    monkeypatch.setitem(sys.modules, "own", sys.modules[__name__])


def test_an_added_reward_reaches_the_returns_of_that_seats_earlier_decisions():
    _, plain, _ = played(game="wolf")
    _, paid, _ = played(game="wolf", algorithm="own:Mine", algorithm_settings={"bonus": "0.5"})
    decisions = paid.decisions
    same = decisions.trajectories[:, None] == decisions.trajectories
    still_to_make = np.triu(same).sum(axis=1)
    expected = 0.5 * still_to_make * (decisions.seats == 2)
    np.testing.assert_allclose(paid.returns - plain.returns, expected, atol=1e-4)


def test_a_term_can_replace_ppos_own(tmp_path):
    run = crywolf.train(SHORT, tmp_path, {"algorithm": "own:Mine", "learning_rate": 0.05})
    losses = [line["policy_loss"] for line in RunFolder(run).read_metrics()]
    assert 0 < losses[-1] < losses[0] / 2  # PPO's own is about 0 throughout
    assert not load_policy(run, make_game("wolf")).predicts_return


def test_a_critic_that_sees_the_deck_gives_the_values_and_is_trained():
    learner, experience, batch = played(5, game="salem", algorithm="own:AllSeeing")
    values = learner.critic(batch.targets)
    torch.testing.assert_close(values, batch.values)
    other = batch.targets | {"critic input 0": batch.targets["critic input 0"].flip(1)}
    assert not torch.allclose(learner.critic(other), values)
    learner.update(make_game("salem"), experience, 0.1, np.random.default_rng(0))
    errors = [
        (each - batch.returns).square().mean() for each in (learner.critic(batch.targets), values)
    ]
    assert errors[0] < errors[1]


@pytest.mark.parametrize(("name", "sees"), [("ppo", True), ("ippo", False), ("mmd", False)])
def test_only_a_critic_that_may_see_the_roles_depends_on_them(name, sees):
    learner, _, batch = played(game="wolf", algorithm=name)
    agent, may = learner.network.first, learner.algorithm.critic_sees_roles
    true, false = (
        predict(agent, None, may, each).values
        for each in (batch, batch._replace(truth=batch.truth.roll(1, 1)))
    )
    torch.testing.assert_close(true, batch.values, atol=5e-3, rtol=0)
    assert torch.equal(true, false) != sees
    assert ("belief_loss" in learner.terms(agent, batch)) == sees


@pytest.mark.parametrize(("name", "term"), [("mmd", "reverse_kl"), ("nashpg", "reference_kl")])
def test_a_penalty_is_the_divergence_of_the_new_policy_from_the_old(name, term):
    learner, _, batch = played(200, game="wolf", algorithm=name)
    agent = learner.network.first
    old = predict(agent, None, False, batch)
    with torch.no_grad():
        agent.layers["aimed"].bias.normal_(generator=torch.Generator().manual_seed(0))
    new = predict(agent, None, False, batch)
    divergence = (new.probs * (new.log_probs - old.log_probs)).sum(-1).mean().item()
    assert divergence > 0.05
    assert learner.terms(agent, batch)[term][1].item() == pytest.approx(divergence, rel=0.1)


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_resumes_to_the_unbroken_run(tmp_path, name):
    own = {"nashpg": {"outer_iterations": 3}, "psro": {"epochs": 3, "simulations": 64}}
    settings = {"algorithm": name, "algorithm_settings": own.get(name, {}), "table_sizes": [5, 4]}
    config = PPOConfig.parse({"format_version": 3, **SHORT, **settings, "steps": 1200})
    pressed = []

    def press(steps, _metrics):
        if steps > 500 and not pressed:
            pressed.append(steps)
            signal.raise_signal(signal.SIGINT)

    whole = train(config, tmp_path / "whole").path
    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path / "broken", report=press)
    assert pressed[0] < 1200
    assert weights_of(train(config, tmp_path / "broken", resume=True).path) == weights_of(whole)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"algorithm": "mmdd"}, "mmd"),
        ({"algorithm": "own:played"}, "subclass of crywolf_training.Algorithm"),
        ({"algorithm": "mmd", "algorithm_settings.kl": 1}, "mmd has no 'kl'"),
        ({"algorithm": "mmd", "algorithm_settings.kl_coef": "much"}, "should be like 0.05"),
        ({"algorithm": "psro", "population.learners": {"spy": {}}}, "its own opponents"),
        ({"words_coef": 1}, "not defined for wolf"),
    ],
)
def test_a_bad_algorithm_is_refused_before_anything_is_written(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        crywolf.train(SHORT, tmp_path / "run", settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("method", ["record", "reward", "loss"])
def test_a_misshapen_answer_names_its_method(tmp_path, method):
    settings = {"algorithm": "own:Misshapen", "algorithm_settings.method": method}
    with pytest.raises(InputError, match=f"Misshapen.{method} must return"):
        crywolf.train(SHORT, tmp_path, settings)


def test_the_example_trains_and_is_aided_since_it_reads_the_posterior(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    from unsuspected import Unsuspected

    config = SHORT | {"game": "salem", "steps": 100, "games_per_iteration": 2}
    plain = crywolf.train(config, tmp_path / "plain")
    paid = crywolf.train(config | {"algorithm": Unsuspected}, tmp_path / "paid")
    assert weights_of(plain) != weights_of(paid)
    aided = [load_policy(run, make_game("salem")).reads_posterior for run in (plain, paid)]
    assert aided == [False, True]


def test_each_seat_keeps_the_member_that_it_drew_and_draws_by_itself():
    game, met = make_game("wolf"), {}

    class Member(crywolf.Policy):
        def act_batch(self, views):
            for place in zip(views.rows.tolist(), views.seats.tolist(), strict=True):
                met.setdefault(place, set()).add(self.seed)
            return load_policy("random", game).act_batch(views)

    batch = game.batch(200, 0, autoreset=False)
    Lineup(batch, [Mixture([Member(game, 0), Member(game, 1)], [0.25, 0.75])]).play()
    assert {len(members) for members in met.values()} == {1}
    drawn = np.array([min(met[place]) for place in sorted(met)]).reshape(200, -1)
    assert drawn.mean() == pytest.approx(0.75, abs=0.04)
    assert abs(np.corrcoef(drawn[:, 0], drawn[:, 1])[0, 1]) < 0.2


def test_a_mixtures_exact_score_is_what_its_games_give():
    game = make_game("salem", endgame="tiny")
    members = [load_policy(name, game) for name in ("solved", "random")]
    mixture, batch = Mixture(members, [0.5, 0.5]), game.batch(20_000, 0, autoreset=False)
    score = crywolf.exact_score(mixture, game)
    Lineup(batch, [mixture]).play()
    assert not score.is_estimate
    assert (batch.winning_sides() == 0).mean() == pytest.approx(score.self_play, abs=0.01)
    assert Interview(mixture, game).stated_table() is None


def test_the_meta_solver_finds_the_policy_that_beats_the_others():
    game = make_game("wolf")
    policies = [load_policy(name, game) for name in ("random", "bayes", "heuristic")]
    assert solve_meta_game(game, policies, 800, np.random.default_rng(0))[1] > 0.9


def test_a_stored_mixture_is_a_policy_and_is_not_taken_for_one_network(tmp_path):
    file = Path(__file__).parents[1] / "formats" / "policy-v3.safetensors"
    policy = load_policy(file, MICRO)
    assert isinstance(policy, Mixture)
    assert crywolf.exact_score(policy, MICRO).guaranteed == pytest.approx(0.19923, abs=1e-4)
    with pytest.raises(InputError, match="not a network like"):
        crywolf.train(SHORT | {"game": "salem", "start_from": str(file)}, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_finds_an_equilibrium_of_micro(tmp_path, name):
    """Even play has a NashConv of 0.125 and guarantees 3/16. A silent town guarantees 1/4."""
    settings = {"algorithm": name, "options.endgame": "micro", "steps": 120_000}
    score = crywolf.exact_score(crywolf.train("baseline_tiny", tmp_path, settings), MICRO)
    print(name, score.nash_conv, score.guaranteed)
    assert score.nash_conv < 0.03
    assert score.guaranteed > 0.24
