"""Binary images packed eight to a byte, so that one bitwise operation acts on a whole batch.

Each byte holds the same pixel of eight images. Rows follow one another with a byte of paper
between them, and planes with a row of paper between them, so "the neighbour above and to the
left of every pixel" is just the same flat array, begun a little earlier.

The arrays are NumPy's or torch's. Both spell these operations alike, so the code that runs
on a GPU is the code that runs on the CPU.
"""

import importlib
from types import ModuleType
from typing import Any

import numpy as np

Array = Any  # a NumPy array or a torch tensor


def namespace(array: Array) -> ModuleType:
    return np if isinstance(array, np.ndarray) else importlib.import_module("torch")


class Planes:
    """A batch of packed images. `planes[dy, dx]` is every pixel's neighbour at that offset."""

    def __init__(self, like: Array, count: int, height: int, width: int) -> None:
        self.xp = namespace(like)
        self.height, self.width = height, width
        row, margin = width + 1, width + 2
        length = count * (height + 1) * row
        flat = self.xp.zeros(length + 2 * margin, dtype=self.xp.uint8, device=like.device)
        starts = {(dy, dx): margin + dy * row + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1)}
        self._shifted = {offset: flat[start : start + length] for offset, start in starts.items()}
        self.bits = self._shifted[0, 0]
        self.grid = self.bits.reshape(count, height + 1, row)

    def __getitem__(self, offset: tuple[int, int]) -> Array:
        return self._shifted[offset]

    def blank(self) -> "Planes":
        """Paper of the same size."""
        return Planes(self.bits, len(self.grid), self.height, self.width)

    def _place_values(self) -> Array:
        return 1 << self.xp.arange(8, dtype=self.xp.uint8, device=self.bits.device)[:, None, None]

    @classmethod
    def pack(cls, images: Array) -> "Planes":
        """Pack booleans of shape (N, H, W)."""
        count, height, width = images.shape
        planes = cls(images, -(-count // 8), height, width)
        xp = planes.xp
        eights = xp.zeros(
            (len(planes.grid), 8, height, width), dtype=xp.uint8, device=images.device
        )
        eights.reshape(-1, height, width)[:count] = images.view(xp.uint8)
        eights *= planes._place_values()
        planes.grid[:, :height, :width] = eights.sum(1, dtype=xp.uint8)
        return planes

    def unpack(self) -> Array:
        """Booleans of shape (N, H, W), with N rounded up to a multiple of eight."""
        pixels = self.grid[:, None, : self.height, : self.width] | 0  # without the margins
        return ((pixels & self._place_values()) != 0).reshape(-1, self.height, self.width)
