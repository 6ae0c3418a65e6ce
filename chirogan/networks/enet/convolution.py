"""ENet as the paper writes it: one convolution and one residual step for each mask."""

from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.networks.enet.masks import ANY, MASKS, PAPER, Mask, pass_limit


class MaskLayer(nn.Module):
    kernel: Tensor

    def __init__(self, mask: Mask) -> None:
        super().__init__()
        self.register_buffer("kernel", torch.tensor(mask.cells).float()[None, None])
        self.arbitrary = int((mask.cells == ANY).sum())
        self.erodes = mask.erodes

    @override
    def forward(self, x: Tensor) -> Tensor:
        padded = F.pad(x, (1, 1, 1, 1), value=PAPER)  # zeros would match neither colour
        match = F.relu(F.conv2d(padded, self.kernel) + self.arbitrary - 8)  # Eq. 4
        return x - 2 * match if self.erodes else x + 2 * match  # Eq. 5 and 6


class ENet(nn.Module):
    """Thins images of shape (N, 1, H, W), with ink 1 and paper -1, until nothing changes.

    This is the reference for `bitwise.thin`, which gives the same pixels hundreds of times sooner.
    """

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(*map(MaskLayer, MASKS))

    @override
    def forward(self, x: Tensor) -> Tensor:
        for _ in range(pass_limit(*x.shape[2:])):
            before, x = x, self.layers(x)
            if torch.equal(before, x):
                break
        return x
