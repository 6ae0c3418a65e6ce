"""A training aid that lays one style's skeleton over another's of the same character."""

import torch
from torch import Tensor, nn

from chirogan.networks.settings import GeneratorSettings
from chirogan.networks.tnet import FLOW_GAIN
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

    def forward(self, moving: Tensor, fixed: Tensor) -> Tensor:
        """The flow that lays the skeleton images `moving` over `fixed`."""
        return FLOW_GAIN * self.decoder(self.encoder(torch.cat([moving, fixed], dim=1)), None)
