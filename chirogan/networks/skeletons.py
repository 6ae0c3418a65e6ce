"""Skeletons as the networks see them: an image of 4-pixel lines, and the points behind it.

A warp that resampled the image would thin and thicken its lines. Ours moves the points of the
one-pixel skeleton and draws them again, so every line keeps its width.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional as F

from chirogan.networks.enet import WIDTH


def to_signed(ink: Tensor) -> Tensor:
    """Bytes of shape (N, H, W) as the networks' images: (N, 1, H, W), paper -1 and ink 1."""
    return ink[:, None].float() / 127.5 - 1


def to_ink(images: Tensor) -> Tensor:
    """The inverse of `to_signed`."""
    return ((images[:, 0].float() + 1) * 127.5).round().to(torch.uint8)


class Pixels(NamedTuple):
    """One-pixel skeletons as lists of their pixels, at about a kilobyte each."""

    coordinates: Tensor
    """Shape (all pixels, 2): x and y as bytes, one skeleton after another."""
    counts: Tensor

    @classmethod
    def of(cls, thin: Tensor) -> Self:
        """From booleans of shape (N, H, W), at most 256 pixels a side."""
        found = thin.nonzero()
        counts = torch.bincount(found[:, 0], minlength=len(thin))
        return cls(found[:, 1:].flip(1).to(torch.uint8), counts)

    def starts(self) -> Tensor:
        return self.counts.cumsum(0) - self.counts

    def take(self, starts: Tensor, counts: Tensor, length: int) -> Tensor:
        """Points of shape (N, length, 2). A short skeleton repeats, which draws the same lines."""
        steps = torch.arange(length, device=counts.device)
        return self.coordinates[starts[:, None] + steps % counts[:, None]]


class Skeletons(NamedTuple):
    image: Tensor
    """Shape (N, 1, H, W), in [-1, 1]."""
    points: Tensor | None = None
    """Shape (N, K, 2): x and y in pixels. A TNet that redraws the image has none."""
    style: int | None = None
    """The style that they came from, if known. Only the moment baseline may read it."""

    @classmethod
    def draw(cls, points: Tensor, size: int) -> Self:
        """Stamp a soft square on each point. On whole pixels this is ENet's widening exactly."""
        points = points.float()
        offsets = torch.arange(WIDTH + 1, device=points.device) - (WIDTH - 1) // 2
        cells = points.detach().floor()[..., None] + offsets  # (N, K, 2, WIDTH + 1)
        centre = points[..., None] + (WIDTH + 1) % 2 / 2
        cover = ((WIDTH + 1) / 2 - (cells - centre).abs()).clamp(0, 1)
        cover = cover * ((cells >= 0) & (cells < size))
        x, y = cells.long().clamp(0, size - 1).unbind(2)
        stamps = (cover[:, :, 1, :, None] * cover[:, :, 0, None, :]).flatten(1)
        index = (y[..., :, None] * size + x[..., None, :]).flatten(1)
        canvas = stamps.new_zeros(len(points), size * size).scatter_reduce(1, index, stamps, "amax")
        return cls(canvas.view(-1, 1, size, size) * 2 - 1, points)

    @classmethod
    def of(cls, thin: Tensor) -> Self:
        """From ENet's booleans of shape (N, H, W), none of them blank."""
        pixels = Pixels.of(thin)
        points = pixels.take(pixels.starts(), pixels.counts, int(pixels.counts.max()))
        return cls.draw(points, thin.shape[-1])

    def warp(self, flow: Tensor) -> Self:
        """Move the points by a coarse flow of shape (N, 2, h, w), in half-widths of the canvas."""
        assert self.points is not None
        size = self.image.shape[-1]
        return self.draw(displace(self.points, flow, size), size)


def displace(points: Tensor, flow: Tensor, size: int) -> Tensor:
    grid = (points[:, :, None] + 0.5) * (2 / size) - 1
    moves = F.grid_sample(flow.float(), grid, padding_mode="border", align_corners=False)
    return points + moves[..., 0].transpose(1, 2) * (size / 2)


def shifted(x: Tensor, points: Tensor, chance: Tensor, reach: int) -> tuple[Tensor, Tensor]:
    """Each glyph and its points, moved by the whole pixels that its two `chance`s choose."""
    size, starts = x.shape[-1], (chance * (2 * reach + 1)).long().clamp_max(2 * reach)
    columns, rows = (starts[..., None] + torch.arange(size, device=x.device)).unbind(1)
    each = torch.arange(len(x), device=x.device)[:, None, None]
    padded = F.pad(x[:, 0], (reach,) * 4, value=-1)
    moved = padded[each, rows[:, :, None], columns[:, None]]
    return moved[:, None], points + (reach - starts)[:, None]
