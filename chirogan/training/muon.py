"""Muon (Jordan et al. 2024) for the inner convolutions, and Adam for the rest. It is our addition.

torch's own Muon reads its rate on the host and takes one matrix at a time. This one takes all
kernels of a shape together, and can be replayed in a CUDA graph.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, override

import torch
from torch import Tensor

from chirogan.model import CPU_HAS_BF16

NARROWEST = 16  # channels in and out, for Muon to take a convolution
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
ROUNDS = 5
ADAM_RMS = 0.2  # of a usual update of Adam's, so that one rate serves both


def _matrix(kernel: Tensor) -> Tensor:
    """A view, since the networks are laid out channels last."""
    return kernel.permute(0, 2, 3, 1).flatten(1)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each with its singular values brought near to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    a, b, c = NEWTON_SCHULZ
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp_min(1e-7)
    if x.is_cuda or CPU_HAS_BF16:
        x = x.bfloat16()
    for _ in range(ROUNDS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class AdamWithMuon(torch.optim.Adam):
    """One optimizer with one rate and one state, so that a stage can treat it as Adam."""

    def __init__(self, parameters: Iterable[Tensor], **options: Any) -> None:
        super().__init__(parameters, **options)
        self._by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for kernel in self.param_groups[0]["params"]:
            if kernel.ndim == 4 and min(kernel.shape[:2]) >= NARROWEST:
                self._by_shape[kernel.shape].append(kernel)

    @override
    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        rate, (momentum, _) = (self.param_groups[0][key] for key in ("lr", "betas"))
        for kernels in self._by_shape.values():
            gradients, means = [], []
            for kernel in kernels:
                assert kernel.grad is not None
                gradients.append(_matrix(kernel.grad))
                kernel.grad = None  # Adam then passes over it
                if not (state := self.state[kernel]):
                    state["step"] = torch.zeros(())  # which loading looks for
                    state["momentum_buffer"] = torch.zeros_like(gradients[-1])
                means.append(state["momentum_buffer"])
            torch._foreach_lerp_(means, gradients, 1 - momentum)
            ahead = torch.stack(gradients).lerp_(torch.stack(means), momentum)
            moves = orthogonalised(ahead).float() * (rate * ADAM_RMS * max(ahead.shape[1:]) ** 0.5)
            torch._foreach_sub_(list(map(_matrix, kernels)), list(moves))
        return super().step(closure)
