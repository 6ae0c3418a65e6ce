"""A target for a warp, with or without labels. This is our addition; the paper has none.

Two skeletons are compared by where their lines run in each of four directions, so that a
horizontal is drawn toward a horizontal and not toward whatever lies nearest.

With labels, the target is the same character in the target style. Without them it is pieced
together: radicals recur, so for each of 13 windows some skeleton of the target style has much the
same part in the same place.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.datamodules.store import Store
from chirogan.networks.skeletons import Skeletons, displace

SIDE = 32  # of a direction map, whatever the size of the glyphs
BLURS = (0.6, 1.5, 3.0)  # standard deviations in cells: the wide ones reach, the narrow one aligns
BANK = 2048  # skeletons of each style among which parts are sought
GRID = 4  # windows are made of the blocks of this grid
REGISTRAR_WEIGHT = 100  # so that one weight of the bending suits the registrar and TNet alike
TOP = 6
TEMP = 0.1
KEYBLUR = 1.5


def directions(y: Skeletons, flow: Tensor | None = None) -> Tensor:
    """How much of ENet's skeletons runs in each direction, once moved by `flow`.

    The shape is (N, 4, SIDE, SIDE). Each point is a short piece of line, which the flow moves,
    turns and stretches, and which then adds a Gaussian to the maps. Filtering the drawn image
    instead would make the loss ripple with the pixel grid, and trap the flow at zero.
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
        shares = along.square().square() / (1.5 * (dx * dx + dy * dy + 1e-3)[:, None] ** 1.5)
        mass = shares * lengths[:, None] * (SIDE / size) / (2 * torch.pi * BLURS[0] ** 2)

        cells = torch.arange(SIDE, device=points.device) + 0.5
        gaps = (points.mT[:, :, None] + 0.5) * (SIDE / size) - cells[:, None]
        # The floor keeps subnormal numbers, which are slow on a CPU, out of the product.
        across, down = (gaps.square() / (-2 * BLURS[0] ** 2)).clamp_min(-20).exp().unbind(1)
        maps = (mass[:, :, None] * down[:, None]).flatten(1, 2) @ across.mT
        return maps.unflatten(1, (4, SIDE))


def _pieces(image: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
    """Each pixel's unit tangent, by the structure tensor, and the length of line that it is."""
    half = F.pad(F.avg_pool2d(image, 2), (1, 1, 1, 1), value=-1)
    gx, gy = half[..., 2:] - half[..., :-2], half[..., 2:, :] - half[..., :-2, :]
    gx, gy = gx[..., 1:-1, :], gy[..., 1:-1]
    tensor = F.avg_pool2d(torch.cat([gy * gy - gx * gx, -2 * gx * gy], dim=1), 3, 1, 1)
    size, (x, y) = image.shape[-1], pixels.unbind(2)
    cell = (y // 2 * (size // 2) + x // 2)[:, None].expand(-1, 2, -1)
    cosine, sine = tensor.flatten(2).gather(2, cell).unbind(1)
    angle = torch.atan2(sine, cosine) / 2
    tangents = torch.stack([angle.cos(), angle.sin()], dim=2)

    index = y * size + x  # a short skeleton's points repeat, and each must count once
    repeats = image.new_zeros(len(image), size * size).scatter_add(1, index, torch.ones_like(angle))
    return tangents, 1 / (tangents.abs().amax(2) * repeats.gather(1, index))


def _blur(sigma: float, side: int = SIDE) -> Tensor:
    """A matrix B for which `B @ maps @ B.T` is a Gaussian blur, resampled to `side`."""
    centres = (torch.arange(side) + 0.5) * SIDE / side - 0.5
    weights = torch.exp(-0.5 * ((centres[:, None] - torch.arange(SIDE)) / sigma) ** 2)
    weights[weights < 1e-6] = 0
    return weights / weights.sum(1).max()


class Mismatch(nn.Module):
    """The squared difference of two sets of direction maps, summed over several blurs."""

    blurs: Tensor

    def __init__(self) -> None:
        super().__init__()
        # A wide blur flattens the maps, so each is scaled to count about alike.
        further = [max(sigma**2 - BLURS[0] ** 2, 1e-4) ** 0.5 for sigma in BLURS]
        blurs = torch.stack([_blur(f) * s**0.25 for f, s in zip(further, BLURS, strict=True)])
        self.register_buffer("blurs", blurs[:, None, None], persistent=False)

    def forward(self, maps: Tensor, target: Tensor, weight: Tensor | float = 1.0) -> Tensor:
        with torch.autocast(maps.device.type, enabled=False):
            blurred = self.blurs @ (maps - target) @ self.blurs.mT
            return (blurred.square() * weight).sum(0).mean()


def _windows() -> Tensor:
    """Shape (13, GRID, GRID): the four halves, and nine squares of a quarter of the area."""
    whole, half = slice(None), GRID // 2
    spans = [slice(start, start + half) for start in (0, GRID // 4, half)]
    boxes = [(rows, columns) for rows in spans for columns in spans]
    boxes += [box for side in spans[::2] for box in ((whole, side), (side, whole))]
    windows = torch.zeros(len(boxes), GRID, GRID)
    for window, box in zip(windows, boxes, strict=True):
        window[box] = 1
    return windows


class Parts(nn.Module):
    """A bank of each style's training skeletons, searched window by window."""

    maps: Tensor
    keys: Tensor
    energy: Tensor
    windows: Tensor
    shrink: Tensor

    def __init__(self, store: Store, size: int) -> None:
        super().__init__()
        self.register_buffer("windows", _windows(), persistent=False)
        self.register_buffer("shrink", _blur(KEYBLUR, SIDE // 2), persistent=False)
        count = min(BANK, int(store.sizes.max()))
        chunks = store.spread(count).flatten().split(32)
        maps = torch.cat(
            [directions(Skeletons.draw(store.points(chunk), size)).cpu() for chunk in chunks]
        )
        keys = self._keys(maps)
        self.register_buffer("maps", maps.half().unflatten(0, (-1, count)), persistent=False)
        self.register_buffer("keys", keys.mT.contiguous(), persistent=False)
        self.register_buffer("energy", self._by_window(keys.square().sum(2)), persistent=False)

    def _keys(self, maps: Tensor) -> Tensor:
        """Blurred maps cut into blocks: shape (blocks, N, values in a block)."""
        small = self.shrink @ maps @ self.shrink.T
        blocks = small.unflatten(2, (GRID, -1)).unflatten(4, (GRID, -1))
        return blocks.permute(2, 4, 0, 1, 3, 5).reshape(GRID**2, len(maps), -1)

    def _by_window(self, by_block: Tensor) -> Tensor:
        return torch.tensordot(self.windows.flatten(1), by_block, dims=1)

    @torch.no_grad()
    def forward(self, maps: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """The maps pieced together from the best parts, and the trust that each cell deserves."""
        with torch.autocast(maps.device.type, enabled=False):
            keys, rows = self._keys(maps), torch.arange(len(maps), device=maps.device)
            styles = len(self.maps)
            products = (keys @ self.keys).unflatten(2, (styles, -1))[:, rows, style]
            energy = self.energy.unflatten(1, (styles, -1))[:, style]
            energy = energy + self._by_window(keys.square().sum(2))[..., None]
            # A squared distance as a share of the energy: 0 for a copy, 1 for no overlap.
            distance = 1 - 2 * self._by_window(products) / (energy + 1e-3)
            nearest, index = distance.topk(min(TOP, distance.shape[2]), largest=False)
            votes = (-nearest / TEMP).permute(1, 0, 2).flatten(1).softmax(1)  # (N, windows x TOP)

            cells = self.windows.repeat_interleave(index.shape[2], dim=0)
            cells = F.interpolate(cells[None], size=SIDE)[0]
            trust = votes[:, :, None, None, None] * cells[:, None]
            parts = self.maps[style[:, None], index.permute(1, 0, 2).flatten(1)]
            total = trust.sum(1)
            target = (trust * parts).sum(1) / total.clamp_min(1e-12)
            return target, total / total.mean(dim=(1, 2, 3), keepdim=True)


def bending(flow: Tensor) -> Tensor:
    """The thin-plate energy of a flow: zero for any affine map, and alike on any grid."""
    dx, dy = flow.diff(dim=3), flow.diff(dim=2)
    second = (dx.diff(dim=3), dy.diff(dim=2), 2**0.5 * dx.diff(dim=2))
    return torch.stack([d.square().mean() for d in second]).sum() * (flow.shape[-1] / 2) ** 4
