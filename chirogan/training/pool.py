"""The history pool (Shrivastava et al. 2017), which shows a critic old fakes beside new ones."""

from typing import override

import torch
from torch import Tensor, nn


class HistoryPool(nn.Module):
    """Each place in the batch has a column of past fakes to itself.

    No two fakes can then want one slot, so a swap needs no branch and no word from the device,
    and ranks that share out a batch hold between them the very pool of a single process.
    """

    images: Tensor
    filled: Tensor

    def __init__(self, depth: int, columns: int, size: int) -> None:
        super().__init__()
        self.register_buffer("images", torch.zeros(depth, columns, 1, size, size))
        self.register_buffer("filled", torch.zeros(depth, columns, 1, 1, 1, dtype=torch.bool))

    @override
    def forward(self, fakes: Tensor, chance: Tensor) -> Tensor:
        """Where `chance` is under a half, store the fake and return the one that it replaces."""
        depth = len(self.images)
        if not depth:
            return fakes
        slot = (2 * depth * chance).long().clamp_max(2 * depth - 1) % depth
        place = slot, torch.arange(len(fakes), device=fakes.device)
        swap = (chance < 0.5)[:, None, None, None]
        old, filled = self.images[place], self.filled[place]
        self.images[place] = torch.where(swap, fakes, old)
        self.filled[place] = filled | swap
        return torch.where(swap & filled, old, fakes)
