"""The paper's losses, Eq. 7 to 18, each under its number.

A loss with several parts is given as `Terms`: for each name a weight and a value.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from chirogan.networks.critic import CriticOutput

type Terms = dict[str, tuple[float, Tensor]]
type CriticFn = Callable[[Tensor], CriticOutput]


def total(terms: Terms) -> Tensor:
    return torch.stack([weight * value for weight, value in terms.values()]).sum()


def gradient_penalty(critic: CriticFn, real: Tensor, fake: Tensor, mix: Tensor) -> Tensor:
    """The expectation in Eq. 7. As in StarGAN, D is here the sum of the patches' scores."""
    between = torch.lerp(fake, real, mix[:, None, None, None]).requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).realness.sum(), between, create_graph=True)
    return (slope.float().flatten(1).norm(dim=1) - 1).square().mean()


def critic_terms(
    critic: CriticFn,
    real: Tensor,
    style: Tensor,
    fake: Tensor,
    mix: Tensor,
    *,
    alpha: float,
    beta: float,
    penalty: float,
) -> Terms:
    """Eq. 13 for D_R, and Eq. 17 for D_T."""
    output = critic(torch.cat([real, fake]))
    on_real, on_fake = output.realness.chunk(2)
    return {
        "wasserstein": (-alpha, on_real.mean() - on_fake.mean()),  # Eq. 7
        "penalty": (alpha * penalty, gradient_penalty(critic, real, fake, mix)),  # Eq. 7
        "cls": (beta, F.cross_entropy(output.style[: len(real)], style)),  # Eq. 9
    }


def fooling_terms(output: CriticOutput, style: Tensor, *, alpha: float, beta: float) -> Terms:
    """What a generator owes to the critic's output on its fakes."""
    return {
        "adv": (alpha, -output.realness.mean()),  # Eq. 8
        "cls": (beta, F.cross_entropy(output.style, style)),  # Eq. 10
    }


def renderer_terms(
    output: CriticOutput | None,
    style: Tensor,
    x: Tensor,
    drawn: Tensor,
    *,
    alpha: float,
    beta: float,
    rec: float,
) -> Terms:
    """Eq. 12, for G_R. `drawn` is its attempt at the glyph `x`."""
    terms = fooling_terms(output, style, alpha=alpha, beta=beta) if output else {}
    return terms | {"rec": (rec, F.l1_loss(drawn, x))}  # Eq. 11


def cycle_terms(
    y: Tensor, restored: Tensor, e_y: Tensor, e_y_hat: Tensor, *, cycle: float, content: float
) -> Terms:
    """With `fooling_terms`, Eq. 16 for G_T."""
    return {
        "cycle": (cycle, F.l1_loss(restored, y)),  # Eq. 14
        "content": (content, F.l1_loss(e_y_hat.float(), e_y.float())),  # Eq. 15
    }


def joint_terms(stage_one: Terms, rendered: Terms) -> Terms:
    """Eq. 18. Its three new terms have the form of Eq. 12, with D_R on x̂ and x' against x."""
    return stage_one | {f"glyph_{name}": term for name, term in rendered.items()}
