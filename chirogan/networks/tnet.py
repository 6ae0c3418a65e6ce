"""TNet's generator G_T(y, c) = F(E(y), H(c)), which gives a skeleton a style's structure."""

from abc import ABC, abstractmethod
from typing import NamedTuple, override

import torch
from torch import Tensor, nn

from chirogan.networks import layers
from chirogan.networks.settings import GeneratorSettings
from chirogan.networks.skeletons import Skeletons
from chirogan.networks.unet import Decoder, Encoder, look_up

FLOW_GAIN = 0.02  # so that one step of the optimizer moves a point by far less than a pixel


class Transformed(NamedTuple):
    skeletons: Skeletons
    content: Tensor
    """E(y), of the input."""
    flow: Tensor | None = None


class TNet(nn.Module, ABC):
    @abstractmethod
    @override
    def forward(self, y: Skeletons, style: Tensor) -> Transformed:
        """G_T(y, c). It is not told the source's style."""


class PaperTNet(TNet):
    """Redraws the skeleton (Fig. 2, middle)."""

    def __init__(self, settings: GeneratorSettings, styles: int, size: int) -> None:
        super().__init__()
        widths, self.styles = settings.widths, styles
        deep, shallow = widths[-1], widths[0]
        self.E = nn.Sequential(
            nn.PixelUnshuffle(settings.patch),
            *layers.downsampling(settings),
            layers.res_blocks(deep, settings.blocks),
        )
        self.H = nn.Sequential(
            layers.deconv_block(styles, shallow, size // settings.stride() // 4, padding=0),
            layers.deconv_block(shallow, shallow),
            layers.deconv_block(shallow, shallow),
        )
        self.F = nn.Sequential(
            layers.conv_block(deep + shallow, deep),
            layers.res_blocks(deep, settings.blocks),
            *layers.upsampling(settings),
        )

    @override
    def forward(self, y: Skeletons, style: Tensor) -> Transformed:
        content = self.E(y.image)
        c = layers.one_hot(style, self.styles)[..., None, None]
        image = self.F(torch.cat([content, self.H(c)], dim=1)).float().tanh()
        return Transformed(Skeletons(image), content)


class UNetTNet(TNet):
    """E, H and F as a small U-Net, which gives `outputs` numbers for each patch."""

    def __init__(self, settings: GeneratorSettings, styles: int, size: int, outputs: int) -> None:
        super().__init__()
        side = size // settings.stride()
        self.E = Encoder(settings, size)
        self.H = nn.Parameter(0.3 * torch.randn(styles, settings.widths[-1] * side**2))
        self.F = Decoder(settings, styles, outputs)

    def content_and_maps(self, y: Skeletons, style: Tensor) -> tuple[Tensor, Tensor]:
        *skips, content = self.E(y.image)
        styled = content + look_up(self.H, style).view(content.shape)
        return content, self.F([*skips, styled], style)


class WarpTNet(UNetTNet):
    """Moves the skeleton's points by a smooth flow.

    It starts as the identity, which a redrawing network needs most of a small budget to learn,
    and it can neither drop a stroke nor add one.
    """

    def __init__(self, settings: GeneratorSettings, styles: int, size: int) -> None:
        super().__init__(settings, styles, size, outputs=2)

    @override
    def forward(self, y: Skeletons, style: Tensor) -> Transformed:
        content, maps = self.content_and_maps(y, style)
        flow = FLOW_GAIN * maps
        return Transformed(y.warp(flow), content, flow)
