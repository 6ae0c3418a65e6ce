"""A style taken from a few of its glyphs, in place of a learned label. This is our addition.

A compact generator looks a style up in tables that have a row for each. Here the rows are a basis,
and an encoder says how much of each row a style has. Once that code is known, multiplying it into
the tables gives an ordinary generator of one style.
"""

from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.networks.settings import GeneratorSettings
from chirogan.networks.unet import Encoder

CODE_LENGTH = 0.5  # a label's is 1, but it moves only one row


class StyleEncoder(nn.Module):
    """It needs no labels, and takes any count of glyphs in any order."""

    def __init__(self, settings: GeneratorSettings, size: int, code: int) -> None:
        super().__init__()
        hidden = 2 * settings.widths[-1]
        self.trunk = Encoder(settings, size, channels=2)
        self.of_glyph = nn.Sequential(nn.Linear(sum(settings.widths), hidden), nn.SiLU())
        self.of_style = nn.Sequential(
            nn.LayerNorm(hidden), nn.Linear(hidden, hidden), nn.SiLU(), nn.Linear(hidden, code)
        )

    @override
    def forward(self, x: Tensor, y: Tensor, shown: Tensor) -> Tensor:
        """A code for each row of `shown`, which marks its references among glyphs `x`.

        `y` holds their skeletons' images.
        """
        maps = self.trunk(torch.cat([x, y], dim=1))
        pooled = torch.cat([F.silu(each).float().mean((2, 3)) for each in maps], dim=1)
        with torch.autocast(x.device.type, enabled=False):
            mean = shown.float() @ self.of_glyph(pooled) / shown.sum(1, keepdim=True)
            return CODE_LENGTH * F.normalize(self.of_style(mean))


class Referenced[Generator: nn.Module](nn.Module):
    """A generator with the encoder that gives its codes. They learn together."""

    def __init__(self, generator: Generator, encoder: StyleEncoder) -> None:
        super().__init__()
        self.generator, self.encoder = generator, encoder
