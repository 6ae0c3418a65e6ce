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
        self._shifted = {
            (dy, dx): flat[margin + dy * row + dx :][:length]
            for dy in (-1, 0, 1)
            for dx in (-1, 0, 1)
        }
        self.bits = self._shifted[0, 0]
        self.grid = self.bits.reshape(count, height + 1, row)

    def __getitem__(self, offset: tuple[int, int]) -> Array:
        return self._shifted[offset]

    def blank(self, count: int | None = None) -> "Planes":
        """Paper of the same size."""
        count = len(self.grid) if count is None else count
        return Planes(self.bits, count, self.height, self.width)

    def holding(self, bits: Array) -> "Planes":
        """New planes of the same size that hold a copy of `bits`."""
        planes = self.blank()
        planes.bits[:] = bits
        return planes

    @classmethod
    def pack(cls, images: Array) -> "Planes":
        """Pack booleans of shape (N, H, W)."""
        count, height, width = images.shape
        planes = cls(images, -(-count // 8), height, width)
        xp = planes.xp
        packed = xp.zeros_like(planes.grid[:, :height, :width])
        for bit in range(8):
            chosen = images[bit::8].view(xp.uint8)
            packed[: len(chosen)] |= chosen * (1 << bit)
        planes.grid[:, :height, :width] = packed
        return planes

    def unpack(self, out: Array) -> None:
        """Write the first `len(out)` images to `out`."""
        pixels = self.grid[:, : self.height, : self.width]
        for bit in range(8):
            chosen = out[bit::8]
            chosen[:] = (pixels[: len(chosen)] & (1 << bit)) != 0
