"""The other methods' generators, each in TNet's place."""

from collections.abc import Iterable
from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.networks import layers
from chirogan.networks.settings import GeneratorSettings
from chirogan.networks.skeletons import Skeletons
from chirogan.networks.tnet import TNet, Transformed, UNetTNet


class NoTNet(TNet):
    @override
    def forward(self, y: Skeletons, style: Tensor) -> Transformed:
        return Transformed(y, y.image)


class StarGANTNet(TNet):
    """StarGAN's generator, which is CycleGAN's with the style as further input channels."""

    def __init__(self, settings: GeneratorSettings, styles: int, size: int) -> None:
        super().__init__()
        self.styles, self.patch = styles, settings.patch
        self.down = nn.Sequential(
            *layers.downsampling(settings, styles),
            layers.res_blocks(settings.widths[-1], settings.blocks),
        )
        self.up = nn.Sequential(*layers.upsampling(settings))

    @override
    def forward(self, y: Skeletons, style: Tensor) -> Transformed:
        folded = F.pixel_unshuffle(y.image, self.patch)
        content = self.down(layers.with_style(folded, style, self.styles))
        return Transformed(Skeletons(self.up(content).float().tanh()), content)


class RedrawingUNet(UNetTNet):
    """As in zi2zi, a U-Net with a style embedding at its narrowest. It starts near the identity."""

    def __init__(self, settings: GeneratorSettings, styles: int, size: int) -> None:
        super().__init__(settings, styles, size, outputs=settings.patch**2)
        self.patch = settings.patch

    @override
    def forward(self, y: Skeletons, style: Tensor) -> Transformed:
        content, maps = self.content_and_maps(y, style)
        return Transformed(Skeletons((y.image + F.pixel_shuffle(maps, self.patch)).tanh()), content)


class SeparateTNets(TNet):
    """One generator for each target style."""

    def __init__(self, generators: Iterable[TNet]) -> None:
        super().__init__()
        self.generators = nn.ModuleList(generators)

    @override
    def forward(self, y: Skeletons, style: Tensor) -> Transformed:
        image = torch.empty_like(y.image)
        for number, generator in enumerate(self.generators):
            if (own := style == number).any():
                image[own] = generator(Skeletons(y.image[own]), style[own]).skeletons.image
        return Transformed(Skeletons(image), y.image)
