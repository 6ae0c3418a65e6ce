"""Losses that the paper does not have: ours, and the baselines'."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.losses.paper import Terms
from chirogan.networks.critic import CriticOutput
from chirogan.networks.layers import one_hot


def ink_entropy(logits: Tensor, x: Tensor) -> Tensor:
    """The cross-entropy of the ink, where the drawn glyph is `logits.tanh()`."""
    return F.binary_cross_entropy_with_logits(2 * logits, (x + 1) / 2)


def feature_distance(drawn: CriticOutput, truth: CriticOutput) -> Tensor:
    """After pix2pixHD: the L1 distance in each of the critic's layers, summed.

    Each is in units of the true glyph's spread there, since the critic's scale drifts.
    """
    distances = [
        (a.float() - b).abs().mean((1, 2, 3)) / (b.float().std((1, 2, 3)) + 1e-6)
        for a, b in zip(drawn.features, truth.features, strict=True)
    ]
    return torch.stack(distances).sum(0).mean()


def disbelief(scores: Tensor, style: Tensor) -> Tensor:
    """The logistic loss of taking each patch for its style. `scores` has a channel for each."""
    return F.softplus(-(scores * one_hot(style, scores.shape[1])[..., None, None]).sum(1)).mean()


def least_squares_critic_terms(
    output: CriticOutput, style: Tensor, *, alpha: float, beta: float
) -> Terms:
    """For baselines: LSGAN in place of Eq. 7, from a output on the reals and then the fakes."""
    on_real, on_fake = output.realness.chunk(2)
    return {
        "least_squares": (alpha / 2, (on_real - 1).square().mean() + on_fake.square().mean()),
        "cls": (beta, F.cross_entropy(output.style[: len(style)], style)),
    }


class LossTerm(nn.Module):
    """The base of a user's own term of a generator's loss. It is logged under its class's name.

    Its `forward(batch, fakes)` gets the step's `Batch` and what the stage's `generate` made of it,
    and returns a scalar.
    """

    def __init__(self, weight: float = 1.0) -> None:
        super().__init__()
        self.weight = weight
