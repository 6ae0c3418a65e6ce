"""RNet's generator G_R, which draws a style's strokes on a skeleton."""

from abc import ABC, abstractmethod
from itertools import pairwise
from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.networks import layers
from chirogan.networks.settings import GeneratorSettings
from chirogan.networks.unet import Decoder, Encoder

BLUR = 1.2  # a standard deviation in pixels
CRUMB = 3


class RNet(nn.Module, ABC):
    @abstractmethod
    def logits(self, y: Tensor, style: Tensor) -> Tensor:
        """The glyph before its tanh: half the log-odds of ink."""

    @override
    def forward(self, y: Tensor, style: Tensor) -> Tensor:
        """G_R(y, c), for skeleton images `y` and style indices."""
        return self.logits(y, style).tanh()

    def tidy(self, logits: Tensor) -> Tensor:
        """The logits whose sign is the finished glyph's ink."""
        return logits

    def finish(self, logits: Tensor) -> Tensor:
        """The glyph that a user gets."""
        return logits.tanh()

    def enlarged(self, logits: Tensor, size: int) -> Tensor:
        """The finished glyph on a larger canvas, with a smooth and sharp outline."""
        return _outlined(F.interpolate(self.tidy(logits), size, mode="bicubic"))


class PaperRNet(RNet):
    """Downsampling, four ResBlocks, and upsampling by SkipDeconvBlocks (Fig. 2, right)."""

    def __init__(self, settings: GeneratorSettings, styles: int) -> None:
        super().__init__()
        widths, self.styles, self.patch = settings.widths, styles, settings.patch
        self.downs = nn.ModuleList(layers.downsampling(settings, styles))
        self.middle = layers.res_blocks(widths[-1], settings.blocks)
        self.ups = nn.ModuleList(
            nn.Sequential(layers.conv_block(2 * a, a), layers.deconv_block(a, b))
            for a, b in pairwise(widths[::-1])
        )
        self.head = layers.to_image(settings)

    @override
    def logits(self, y: Tensor, style: Tensor) -> Tensor:
        x = layers.with_style(F.pixel_unshuffle(y, self.patch), style, self.styles)
        skips = []
        for down in self.downs:
            x = down(x)
            skips.append(x)
        x = self.middle(x)
        for up in self.ups:
            x = up(torch.cat([x, skips.pop()], dim=1))
        return self.head(x).float()


class CompactRNet(RNet):
    def __init__(self, settings: GeneratorSettings, styles: int, size: int) -> None:
        super().__init__()
        self.patch = settings.patch
        self.encoder = Encoder(settings, size)
        self.decoder = Decoder(settings, styles, outputs=self.patch**2)

    @override
    def logits(self, y: Tensor, style: Tensor) -> Tensor:
        # Starting from the skeleton itself, the network has only the difference to learn.
        return y + F.pixel_shuffle(self.decoder(self.encoder(y), style), self.patch)

    @override
    def tidy(self, logits: Tensor) -> Tensor:
        return _without_crumbs(_without_dither(logits))

    @override
    def finish(self, logits: Tensor) -> Tensor:
        return _outlined(self.tidy(logits))


def _outlined(logits: Tensor) -> Tensor:
    """The same outline with an edge one pixel wide, in place of a grey haze of odds."""
    padded = F.pad(logits.detach(), (1, 1, 1, 1), mode="replicate")
    dx = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2]
    dy = padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
    distance = logits / ((dx * dx + dy * dy).sqrt() / 2 + 1e-6)  # to the outline, in pixels
    return (2 * distance).clamp(-1, 1)


def _without_dither(logits: Tensor) -> Tensor:
    """Where RNet is unsure, the pixels of a patch disagree. Smooth those places, and no others."""
    places = torch.arange(logits.shape[-1], device=logits.device)
    offsets = (places[:, None] - places).abs()
    blur = torch.exp(-0.5 * (offsets.clamp_max(5) / BLUR) ** 2) * (offsets < 5)
    blur = blur / blur.sum(1, keepdim=True)
    smooth, sureness = (blur @ each @ blur.T for each in (logits, logits.abs()))
    return torch.lerp(logits, smooth, (2 - 2 * sureness).clamp(0, 1))


def _without_crumbs(logits: Tensor) -> Tensor:
    """Clear each square of CRUMB pixels a side that has only paper round it."""
    places = torch.arange(logits.shape[-1], device=logits.device)
    inner, outer = (((places[:, None] - places).abs() <= CRUMB // 2 + n).float() for n in (0, 1))
    ink = (logits > 0).float()
    within = inner @ ink @ inner
    alone = (within > 0) & (outer @ ink @ outer == within)
    return logits.masked_fill(inner @ alone.float() @ inner > 0, -1)


class NoRNet(RNet):
    """For the baselines whose TNet gives the glyph itself."""

    @override
    def logits(self, y: Tensor, style: Tensor) -> Tensor:
        return y

    @override
    def finish(self, logits: Tensor) -> Tensor:
        return logits
