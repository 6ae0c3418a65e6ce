"""Muon for the inner convolutions, and Adam for the rest. This is our addition."""

from collections.abc import Iterable
from typing import Any, override

import torch
from torch import Tensor

NARROWEST = 16  # channels in and out, for Muon to take a convolution


def _matrix(kernel: Tensor) -> Tensor:
    """A view, since the networks are laid out channels last."""
    return kernel.permute(0, 2, 3, 1).flatten(1)


class AdamWithMuon(torch.optim.Adam):
    """One optimizer with one rate and one state, so that a stage can treat it as Adam."""

    def __init__(self, parameters: Iterable[Tensor], **options: Any) -> None:
        super().__init__(parameters, **options)
        self._kernels = {
            kernel: _matrix(kernel.data)
            for kernel in self.param_groups[0]["params"]
            if kernel.ndim == 4 and min(kernel.shape[:2]) >= NARROWEST
        }
        self._muon = torch.optim.Muon(
            [{"params": list(self._kernels.values())}],
            weight_decay=0,
            momentum=options["betas"][0],
            adjust_lr_fn="match_rms_adamw",
        )

    @override
    def step(self, closure: Any = None) -> Any:
        for kernel, matrix in self._kernels.items():
            assert kernel.grad is not None
            matrix.grad, kernel.grad = _matrix(kernel.grad), None  # Adam then passes over it
            self._muon.state[matrix] = self.state[kernel]
            self.state[kernel].setdefault("step", torch.zeros(()))  # which loading looks for
        self._muon.param_groups[0]["lr"] = float(self.param_groups[0]["lr"])
        self._muon.step()
        return super().step(closure)
