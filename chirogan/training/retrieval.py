"""A target for a warp without labels, pieced together from other characters.

Radicals recur. So for each of 13 windows on a skeleton, some skeletons of the target style have
much the same part in the same place, and show how that style would write it.
"""

from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.datamodules.store import Store
from chirogan.losses.guide import SIDE, blur_matrix, directions
from chirogan.networks.skeletons import Skeletons

BANK = 2048  # skeletons of each style among which parts are sought
GRID = 4  # windows are made of the blocks of this grid
TOP = 4  # parts averaged in each window
TEMPERATURE = 0.1  # of the softmax that prefers the closer ones
KEY_BLUR = 1.25  # in cells of a direction map


def _windows() -> Tensor:
    """Shape (13, GRID, GRID): nine squares of a quarter of the area, and the four halves."""
    whole, half = slice(None), GRID // 2
    spans = [slice(start, start + half) for start in (0, GRID // 4, half)]
    boxes = [(rows, columns) for rows in spans for columns in spans]
    boxes += [box for side in spans[::2] for box in ((whole, side), (side, whole))]
    windows = torch.zeros(len(boxes), GRID, GRID)
    for window, box in zip(windows, boxes, strict=True):
        window[box] = 1
    return windows


class PartRetrieval(nn.Module):
    """A bank of each style's training skeletons, searched window by window."""

    windows: Tensor
    shrink: Tensor
    maps: Tensor
    keys: Tensor
    energy: Tensor

    def __init__(self, store: Store, size: int) -> None:
        super().__init__()
        self.count = min(BANK, int(store.sizes[store.taught].max()))
        self._keep(windows=_windows(), shrink=blur_matrix(KEY_BLUR, SIDE // 2, SIDE))
        chunks = store.spread(self.count).flatten().split(32)
        maps = torch.cat([directions(Skeletons.draw(store.points(c), size)).cpu() for c in chunks])
        keys = self._keys(maps)
        self._keep(maps=maps, keys=keys.mT.contiguous(), energy=self._sum(keys.square().sum(2)))

    def _keep(self, **buffers: Tensor) -> None:
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

    def _keys(self, maps: Tensor) -> Tensor:
        """Blurred maps cut into blocks: shape (blocks, N, values in a block)."""
        small = self.shrink @ maps @ self.shrink.T
        blocks = small.unflatten(2, (GRID, -1)).unflatten(4, (GRID, -1))
        return blocks.permute(2, 4, 0, 1, 3, 5).reshape(GRID**2, len(maps), -1)

    def _sum(self, by_block: Tensor) -> Tensor:
        """From blocks to windows, along the first axis."""
        return torch.tensordot(self.windows.flatten(1), by_block, dims=1)

    @torch.no_grad()
    @override
    def forward(self, maps: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """The maps pieced together from the best parts, and the trust that each cell deserves."""
        with torch.autocast(maps.device.type, enabled=False):
            keys, rows = self._keys(maps), torch.arange(len(maps), device=maps.device)
            products = (keys @ self.keys).unflatten(2, (-1, self.count))[:, rows, style]
            energy = self.energy.unflatten(1, (-1, self.count))[:, style]
            energy = energy + self._sum(keys.square().sum(2))[..., None]
            alike = 2 * self._sum(products) / (energy + 1e-3)  # as `guide.likeness`, by window
            best, index = alike.transpose(0, 1).topk(min(TOP, self.count))  # (N, windows, TOP)
            votes = (best / TEMPERATURE).flatten(1).softmax(1).view(best.shape)

            index = (index + style[:, None, None] * self.count).flatten(0, 1)
            parts = F.embedding_bag(
                index, self.maps.flatten(1), mode="sum", per_sample_weights=votes.flatten(0, 1)
            )
            cells = F.interpolate(self.windows[:, None], size=SIDE)
            total = (parts.view(len(maps), -1, *maps.shape[1:]) * cells).sum(1)
            trust = torch.tensordot(votes.sum(2), cells, dims=1)
            return total / trust, trust / trust.mean(dim=(1, 2, 3), keepdim=True)
