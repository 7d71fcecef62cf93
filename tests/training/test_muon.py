import pytest
import torch

from crywolf_training.muon import Muon


@pytest.mark.parametrize("shape", [(24, 60), (60, 24), (32, 32)])
def test_it_takes_the_steps_of_torchs_muon(shape):
    dice = torch.Generator().manual_seed(0)
    ours, theirs = (torch.zeros(shape, requires_grad=True) for _ in range(2))
    optimisers = (
        Muon([ours], lr=0.01),
        torch.optim.Muon([theirs], lr=0.01, weight_decay=0, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(5):
        ours.grad = torch.randn(shape, generator=dice)
        theirs.grad = ours.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.05 * theirs.norm()  # theirs is rounded to bfloat16
