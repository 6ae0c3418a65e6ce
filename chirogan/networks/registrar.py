"""A training aid that lays one style's skeleton over another's of the same character."""

from typing import override

import torch
from torch import Tensor, nn

from chirogan.networks.settings import GeneratorSettings
from chirogan.networks.skeletons import Skeletons
from chirogan.networks.tnet import FLOW_GAIN, WarpTNet
from chirogan.networks.unet import Decoder, Encoder


class Registrar(nn.Module):
    """A warp like TNet's that also sees where the skeleton should end up.

    Its results have a foreign style's manner in the true glyph's place, as TNet's will at best.
    RNet learns from them to redraw such strokes instead of following them.
    """

    def __init__(self, settings: GeneratorSettings, size: int) -> None:
        super().__init__()
        self.encoder = Encoder(settings, size, channels=2)
        self.decoder = Decoder(settings, styles=0, outputs=2)

    @override
    def forward(self, moving: Skeletons, fixed: Skeletons, style: Tensor) -> Tensor:
        """The flow that lays `moving` over `fixed`, which is in `style`."""
        both = torch.cat([moving.image, fixed.image], dim=1)
        return FLOW_GAIN * self.decoder(self.encoder(both), None)


class RoteRegistrar(nn.Module):
    """A trained TNet soon knows a small set by heart, and need not see where it should go."""

    def __init__(self, settings: GeneratorSettings, styles: int, size: int) -> None:
        super().__init__()
        self.tnet = WarpTNet(settings, styles, size)

    @override
    def forward(self, moving: Skeletons, fixed: Skeletons, style: Tensor) -> Tensor:
        return self.tnet(moving, style).flow
