"""New designs made from a font: reshaped, thickened, worn like a scan, or redrawn with a pen.

Glyphs are floats of shape (designs, glyphs, size, size), with ink at 1. Most of what is drawn at
random is drawn once for a design. Distances are in the pixels of a glyph of the usual size.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from chirogan.glyphs.glyphset import SIZE

PEN_REACH = 5  # pixels that a pen's mark reaches from its centre, at most
PEN_BLUR = 1.8  # of the steps in a skeleton, which a pen does not make


class Variation:
    def __init__(self, ink: Tensor, generator: torch.Generator) -> None:
        self.ink, self._generator = ink, generator
        self._scale = ink.shape[-1] / SIZE

    def _uniform(self, low: float, high: float) -> Tensor:
        chance = torch.rand(len(self.ink), 1, 1, 1, generator=self._generator, device=self._device)
        return low + (high - low) * chance

    def _sometimes(self, share: float) -> Tensor:
        return self._uniform(0, 1) < share

    def _noise(self, cells: int, *, per_glyph: bool = True) -> Tensor:
        """Smooth, with a spread of about 1, and `cells` bumps a side."""
        shape = len(self.ink), self.ink.shape[1] if per_glyph else 1, cells, cells
        coarse = torch.randn(shape, generator=self._generator, device=self._device)
        return F.interpolate(coarse, self.ink.shape[-2:], mode="bicubic", align_corners=True)

    @property
    def _device(self) -> torch.device:
        return self.ink.device

    def _apply(self, chosen: Tensor, changed: Tensor) -> None:
        self.ink = torch.where(chosen.view(-1, 1, 1, 1), changed.clamp(0, 1), self.ink)

    def redraw_with_pen(self, chosen: Tensor, pixels: Tensor) -> None:
        """Trace the skeletons' `pixels` (designs, glyphs, K, 2) with a nib of changing pressure."""
        size = self.ink.shape[-1]
        index = pixels[..., 1] * size + pixels[..., 0]

        def at(maps: Tensor) -> Tensor:
            return maps.flatten(2).gather(2, index)[..., None]

        thin = torch.zeros_like(self.ink).flatten(2).scatter_(2, index, 1).view(self.ink.shape)
        near, places = _blurred(thin, PEN_BLUR), torch.arange(size, device=self._device)
        x, y = (at(_blurred(thin * p, PEN_BLUR)) / at(near) for p in (places, places[:, None]))
        # A line's end has half the skeleton around it that its middle has.
        inside = (at(_blurred(thin, 4 * self._scale)) * 11 * self._scale).clamp_max(1)
        pressure = 1 + self._uniform(0, 0.2) * at(self._noise(10)).clamp(-1.5, 1.5)
        radius = self._uniform(0.25, 1.35).exp() * self._scale * pressure
        radius = (radius * inside ** self._uniform(0, 0.9)).clamp(1.1, PEN_REACH - 1)

        steps = torch.arange(-PEN_REACH, PEN_REACH + 1, device=self._device)
        columns, rows = (
            (centre.round() + each).clamp(0, size - 1)
            for centre, each in zip((x, y), torch.cartesian_prod(steps, steps).T, strict=True)
        )
        dx, dy, angle = columns - x, rows - y, self._uniform(0, torch.pi)
        broad = 1 + self._uniform(0, 0.6) * self._sometimes(0.4)
        along, across = dx * angle.cos() + dy * angle.sin(), dy * angle.cos() - dx * angle.sin()
        marks = radius + 0.5 - torch.hypot(along / broad, across)
        cells = (rows * size + columns).long().flatten(2)
        drawn = (
            torch.zeros_like(thin).flatten(2).scatter_reduce_(2, cells, marks.flatten(2), "amax")
        )
        self._apply(chosen, drawn.view(thin.shape))

    def thicken(self, chosen: Tensor) -> None:
        """By up to a pixel on each side. Thinning would break hairlines."""
        wider = _extreme(self.ink)
        self._apply(chosen, torch.minimum(self.ink + self._uniform(0.2, 1) * wider, wider))

    def reshape(self, chosen: Tensor, by_hand: Tensor) -> None:
        """Give another size, width and slant. By hand each glyph also strays, and is centred."""
        size, hand = self.ink.shape[-1], by_hand.view(-1, 1, 1, 1)
        places = (torch.arange(size, device=self._device) + 0.5) * (2 / size) - 1
        x, y = places, places[:, None]
        lean, rise = (self._uniform(-0.08, 0.2) * self._sometimes(0.5) for _ in range(2))
        stray, grid = self._uniform(0.1, 1) * hand, []
        for axis, aim in ((2, x + lean * y), (3, y + rise * x)):
            shrink = (0.99 + 0.33 * self._uniform(0, 1) ** 2) * (1 + 0.05 * stray * self._noise(1))
            moves = self._uniform(0, 2) * self._noise(3, per_glyph=False)
            moves = moves + stray * (2.5 * self._noise(4) + self._noise(8))
            inked = self.ink.amax(axis) > 0.5
            ends = torch.where(inked, places, 1).amin(2) + torch.where(inked, places, -1).amax(2)
            grid.append(aim * shrink + moves * (2 / SIZE) + hand * ends[..., None, None] / 2)
        flat = self.ink.flatten(0, 1)[:, None]
        sampled = F.grid_sample(
            flat, torch.stack(grid, -1).flatten(0, 1), "bicubic", align_corners=False
        )
        self._apply(chosen, sampled.view(self.ink.shape))

    def wear(self, chosen: Tensor) -> None:
        """Round the corners and roughen the edges, as paper and a scan do."""
        soft = _blurred(self.ink, 0.8)
        grain = sum(self._uniform(0, 1) ** 2 * self._noise(cells) for cells in (24, 64))
        level = (self._uniform(0.35, 0.5) + 0.1 * grain).clamp(0.15, 0.75) * _extreme(soft)
        self._apply(chosen, (soft - level.clamp_min(0.2)) * self._uniform(1.8, 3) + 0.5)
        self.ink = self.ink * (self.ink > 0.15)


def _extreme(ink: Tensor) -> Tensor:
    return F.max_pool2d(ink, 3, 1, 1)


def _blurred(images: Tensor, sigma: float) -> Tensor:
    places = torch.arange(images.shape[-1], device=images.device)
    blur = torch.exp(-0.5 * ((places[:, None] - places) / sigma) ** 2)
    blur = blur * (blur > 1e-4) / blur.sum(1).max()
    return blur @ images @ blur
