"""The moment baseline: a TNet that only scales and shifts. Any learned one has to beat it."""

from typing import override

import torch
from torch import Tensor

from chirogan.networks.skeletons import Skeletons
from chirogan.networks.tnet import TNet, Transformed


def moments(images: Tensor) -> Tensor:
    """The mean and the spread of each image's ink, along x and y: shape (N, 2, 2)."""
    ink = images[:, 0] + 1
    profiles = torch.stack([ink.sum(1), ink.sum(2)], dim=1)
    profiles = profiles / profiles.sum(2, keepdim=True)
    places = torch.arange(images.shape[-1], device=images.device)
    mean = (profiles * places).sum(2)
    spread = (profiles * (places - mean[..., None]).square()).sum(2).sqrt()
    return torch.stack([mean, spread], dim=1)


class MomentTNet(TNet):
    """Maps the source style's average mean and spread to the target style's.

    Unlike a learned TNet it is told the source's style. Mapping each glyph's own moments would
    not need that, but makes flat characters square, and is a much weaker baseline. A source in an
    unknown style is taken to have the mean of all styles' averages.
    """

    averages: Tensor
    """Each style's average `moments`."""

    def __init__(self, styles: int) -> None:
        super().__init__()
        self.register_buffer("averages", torch.ones(styles, 2, 2))

    @override
    def forward(self, y: Skeletons, style: Tensor) -> Transformed:
        assert y.points is not None
        own = (self.averages.mean(0) if y.style is None else self.averages[y.style])[None]
        goal = self.averages[style]
        # Lines of even width lie half a pixel beyond their points.
        points = (y.points + 0.5 - own[:, :1]) / own[:, 1:] * goal[:, 1:] + goal[:, :1] - 0.5
        return Transformed(Skeletons.draw(points, y.image.shape[-1]), own)
