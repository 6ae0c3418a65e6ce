"""How far apart two skeletons are. This is our addition; the paper has nothing like it.

They are compared by where their lines run in each of four directions, so that a horizontal is
drawn toward a horizontal and not toward whatever lies nearest.
"""

from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.networks.skeletons import Skeletons, displace

SIDE = 32  # of a direction map, whatever the size of the glyphs
BLURS = (0.6, 1.5, 3.0)  # standard deviations in cells: the wide ones reach, the narrow one aligns
MATCH = 0.4  # the share of a difference in total length, as a power, that a comparison forgives


def blur_matrix(
    sigma: float, rows: int, columns: int, device: torch.device | None = None
) -> Tensor:
    """B, for which `B @ maps @ B.T` blurs by `sigma` cells of a direction map, and resamples."""
    new, old = ((torch.arange(n, device=device) + 0.5) * SIDE / n for n in (rows, columns))
    weights = torch.exp(-0.5 * ((new[:, None] - old) / sigma) ** 2)
    weights = weights * (weights > 1e-6)  # subnormal numbers are slow on a CPU
    return weights / weights.sum(0).max()


def directions(y: Skeletons, flow: Tensor | None = None) -> Tensor:
    """The length of ENet's skeletons that runs in each direction, once moved by `flow`.

    The shape is (N, 4, SIDE, SIDE). Each point is a short piece of line, which the flow moves,
    turns and stretches. Filtering the drawn image instead would make a loss ripple with the pixel
    grid, and trap the flow at zero.
    """
    assert y.points is not None
    size, points = y.image.shape[-1], y.points
    with torch.autocast(points.device.type, enabled=False):
        tangents, lengths = _pieces(y.image, points.long())
        if flow is not None:
            ends = torch.cat([points - tangents, points + tangents], dim=1)
            tails, heads = displace(ends, flow, size).chunk(2, dim=1)
            points, tangents = (heads + tails) / 2, (heads - tails) / 2
        dx, dy = tangents.unbind(2)
        along = torch.stack([dx, (dx + dy) / 2**0.5, dy, (dx - dy) / 2**0.5], dim=1)
        # The stretch times cos⁴ of the angle to each direction. The four cos⁴ sum to 1.5.
        scale = lengths * (SIDE / size / 1.5) / (dx * dx + dy * dy + 1e-3) ** 1.5
        mass = along.square().square() * scale[:, None]
        fine = _splat(mass, (points + 0.5) * (2 * SIDE / size) - 0.5, 2 * SIDE)
        blur = blur_matrix(BLURS[0], SIDE, 2 * SIDE, points.device)
        return blur @ fine @ blur.T


def _pieces(image: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
    """Each pixel's unit tangent, by the structure tensor, and the length of line that it is."""
    half = F.pad(F.avg_pool2d(image, 2), (1, 1, 1, 1), value=-1)
    gx, gy = half[..., 1:-1, 2:] - half[..., 1:-1, :-2], half[..., 2:, 1:-1] - half[..., :-2, 1:-1]
    tensor = F.avg_pool2d(torch.cat([gy * gy - gx * gx, -2 * gx * gy], dim=1), 3, 1, 1)
    size, (x, y) = image.shape[-1], pixels.unbind(2)
    cell = (y // 2 * (size // 2) + x // 2)[:, None].expand(-1, 2, -1)
    cosine, sine = tensor.flatten(2).gather(2, cell).unbind(1)
    angle = torch.atan2(sine, cosine) / 2
    dx, dy = angle.cos(), angle.sin()

    index = y * size + x  # a short skeleton's points repeat, and each must count once
    repeats = image.new_zeros(len(image), size * size).scatter_add_(1, index, torch.ones_like(dx))
    lengths = 1 / (torch.maximum(dx.abs(), dy.abs()) * repeats.gather(1, index))
    return torch.stack([dx, dy], dim=2), lengths


def _splat(mass: Tensor, places: Tensor, side: int) -> Tensor:
    """Share each point's `mass` (N, C, K) among the four cells around its place (N, K, 2)."""
    places = places.mT.clamp(0, side - 1.001)
    corner = places.detach().floor()
    (fx, fy), (x, y) = (places - corner).unbind(1), corner.long().unbind(1)
    shares = torch.stack([(1 - fx) * (1 - fy), fx * (1 - fy), (1 - fx) * fy, fx * fy], dim=1)
    index = torch.cat([y * side + x + step for step in (0, 1, side, side + 1)], dim=1)
    values = (mass[:, :, None] * shares[:, None]).flatten(2)
    canvas = mass.new_zeros(*mass.shape[:2], side * side)
    return canvas.scatter_add_(2, index[:, None].expand_as(values), values).unflatten(
        2, (side, side)
    )


class Mismatch(nn.Module):
    """The squared difference of two sets of direction maps, summed over several blurs."""

    blurs: Tensor

    def __init__(self) -> None:
        super().__init__()
        further = [max(sigma**2 - BLURS[0] ** 2, 1e-4) ** 0.5 for sigma in BLURS]
        # A wide blur flattens the maps, so each is scaled to count more nearly alike.
        blurs = [blur_matrix(f, SIDE, SIDE) * s**0.25 for f, s in zip(further, BLURS, strict=True)]
        self.register_buffer("blurs", torch.stack(blurs)[:, None, None], persistent=False)

    @override
    def forward(self, maps: Tensor, target: Tensor, weight: Tensor | float = 1.0) -> Tensor:
        """`maps` is first scaled part of the way to the target's total length.

        With no scaling, a warp shrinks a glyph to a blot where the target style joins or omits
        strokes. With all of it, glyphs grow too large.
        """
        with torch.autocast(maps.device.type, enabled=False):
            maps = maps * (_sum(target) / _sum(maps))[:, None, None, None] ** MATCH
            blurred = self.blurs @ (maps - target) @ self.blurs.mT
            return (blurred.square() * weight).sum(0).mean()


def likeness(a: Tensor, b: Tensor) -> Tensor:
    """For each pair of maps: 1 if they are the same, and 0 if they do not overlap."""
    return 2 * _sum(a * b) / _sum(a * a + b * b)


def _sum(maps: Tensor) -> Tensor:
    return maps.sum(dim=(1, 2, 3))


def bending(flow: Tensor) -> Tensor:
    """The thin-plate energy of a flow: zero for any affine map, and alike on any grid."""
    dx, dy = flow.diff(dim=3), flow.diff(dim=2)
    second = (dx.diff(dim=3), dy.diff(dim=2), 2**0.5 * dx.diff(dim=2))
    return torch.stack([d.square().mean() for d in second]).sum() * (flow.shape[-1] / 2) ** 4
