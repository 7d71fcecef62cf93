"""The learner: masked PPO, or imitation, with a belief head and a pull toward a slow copy."""

from collections import defaultdict

import numpy as np
import torch
from torch.nn import functional

from crywolf_baselines.neural.network import IMPOSSIBLE, Network
from crywolf_core.jit.records import Floats, Ints
from crywolf_training.config import PPOConfig
from crywolf_training.model import as_tensors, named_weights
from crywolf_training.ranks import Ranks
from crywolf_training.rollouts import Experience
from crywolf_training.routines import FINAL_LEARNING_RATE


class Learner:
    def __init__(self, config: PPOConfig, weights: Floats, ranks: Ranks) -> None:
        self.config, self.ranks, self.device = config, ranks, ranks.device(config.device)
        self.weights = torch.tensor(weights, device=self.device, requires_grad=True)
        self.slow_copy = self.weights.detach().clone()
        self.optimiser = torch.optim.Adam([self.weights], eps=1e-6)

    def numpy_weights(self) -> Floats:
        return self.weights.detach().cpu().numpy().copy()

    def update(
        self,
        network: Network,
        experience: Experience,
        progress: float,
        imitating: bool,
        rng: np.random.Generator,
    ) -> dict[str, float]:
        """Learn from one iteration's experience, `progress` of the way through the run."""
        config, count = self.config, len(experience.advantages)
        learning_rate = config.learning_rate * (1 - progress * (1 - FINAL_LEARNING_RATE))
        self.optimiser.param_groups[0]["lr"] = learning_rate
        ent_coef = config.ent_coef + progress * (config.final_ent_coef - config.ent_coef)
        coefs = {
            "policy_loss": 1.0,
            "value_loss": config.vf_coef,
            "belief_loss": config.belief_coef,
        }
        coefs |= {"entropy": -(config.imitation.ent_coef if imitating else ent_coef)}
        coefs |= {"slow_copy_kl": config.kl_coef}
        # Every rank must take as many steps, whatever its own games gave it.
        minibatches = max(round(self.ranks.total(count) / config.minibatch_size), 1)
        seen = defaultdict(list)
        for _ in range(config.update_epochs):
            order = np.resize(rng.permutation(count), max(count, 2 * minibatches))
            for chosen in np.array_split(order, minibatches):
                terms = self._terms(network, experience, chosen, imitating)
                loss = torch.stack(
                    [coefs[name] * terms[name] for name in coefs if name in terms]
                ).sum()
                self._descend(loss)
                for name, term in terms.items():
                    seen[name].append(term.item())
        self.slow_copy.lerp_(self.weights.detach(), 1.0 if imitating else config.slow_copy_rate)
        if not self.weights.isfinite().all():
            raise ValueError(
                "training diverged: the weights are no longer finite; lower learning_rate"
            )
        return {name: float(np.mean(values)) for name, values in seen.items()}

    def _terms(
        self, network: Network, experience: Experience, chosen: Ints, imitating: bool
    ) -> dict[str, torch.Tensor]:
        def pick(array: np.typing.NDArray[np.generic]) -> torch.Tensor:
            return torch.from_numpy(array[chosen]).to(self.device)

        config, decisions = self.config, experience.decisions
        inputs = as_tensors(network.features(decisions.observations[chosen]), self.device)
        weights, truth = named_weights(network, self.weights), pick(decisions.truth).float()
        outputs = network.forward(weights, inputs)
        barred = (1 - pick(decisions.masks).float()) * IMPOSSIBLE
        log_probs = (outputs.logits + barred).log_softmax(-1)
        probs = (outputs.logits + barred).softmax(-1)
        log_prob = log_probs.gather(1, pick(decisions.actions)[:, None])[:, 0]
        advantages = pick(experience.advantages)
        returns = advantages + pick(decisions.values)
        terms = {
            "entropy": -(probs * log_probs).sum(-1).mean(),
            "value_loss": functional.mse_loss(network.value(weights, outputs, truth), returns),
            "belief_loss": _belief_loss(network, outputs.belief_logits, truth),
        }
        if imitating:
            return {**terms, "policy_loss": -log_prob.mean()}

        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        log_ratio = log_prob - pick(decisions.log_probs)
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip_coef, 1 + config.clip_coef)
        terms["policy_loss"] = -torch.min(ratio * advantages, clipped * advantages).mean()
        terms["approx_kl"] = (ratio - 1 - log_ratio).mean().detach()
        if config.kl_coef:
            slow = network.forward(named_weights(network, self.slow_copy), inputs).logits
            terms["slow_copy_kl"] = (
                (probs * (log_probs - (slow + barred).log_softmax(-1))).sum(-1).mean()
            )
        return terms

    def _descend(self, loss: torch.Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        assert self.weights.grad is not None
        self.ranks.average(self.weights.grad)
        torch.nn.utils.clip_grad_norm_(self.weights, self.config.max_grad_norm)
        self.optimiser.step()


def _belief_loss(network: Network, logits: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """The log-loss a seat."""
    if network.game.beliefs_are_exclusive:
        return -(logits.swapaxes(1, 2).log_softmax(1) * truth.swapaxes(1, 2)).sum(1).mean()
    return functional.binary_cross_entropy_with_logits(logits, truth) * truth.shape[-1]
