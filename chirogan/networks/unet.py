"""The two halves of a small U-Net, from which the compact RNet and TNet are built.

The first layer folds each `patch` x `patch` square into channels. No layer then works at full
resolution, which is what makes these networks quick on a CPU.
"""

import math
from itertools import pairwise
from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.networks.layers import one_hot
from chirogan.networks.settings import GeneratorSettings

STYLE_GAIN = 8  # the few parameters that tell styles apart need to move faster than the rest


def conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, stride, padding=1)


def norm(width: int) -> nn.Module:
    return nn.GroupNorm(math.gcd(width // 2 or 1, width, 8), width)


def zeroed(layer: nn.Conv2d) -> nn.Conv2d:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def look_up(table: Tensor, style: Tensor) -> Tensor:
    """The rows that indices choose, or the mixtures of rows that codes weigh.

    It is a product either way, whose gradient is summed in the same order on every run.
    """
    return (style if style.is_floating_point() else one_hot(style, len(table))) @ table


def with_rows(network: nn.Module, styles: Tensor) -> dict[str, Tensor]:
    """A compact generator's weights for another list of styles, given as indices or codes."""
    return {
        name: look_up(weights, styles)
        if name.rpartition(".")[2] in ("modulation", "H")
        else weights
        for name, weights in network.state_dict().items()
    }


class Block(nn.Module):
    """A residual block. Given styles, it scales and shifts its channels for each."""

    def __init__(self, width: int, styles: int = 0) -> None:
        super().__init__()
        self.norm = norm(width)
        self.first, self.second = conv(width, width), zeroed(conv(width, width))
        self.modulation = nn.Parameter(torch.zeros(styles, 2 * width)) if styles else None

    @override
    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        h = self.first(self.norm(x))
        if self.modulation is not None and style is not None:
            scale, shift = (STYLE_GAIN * look_up(self.modulation, style))[..., None, None].chunk(
                2, 1
            )
            h = torch.addcmul(shift, h, 1 + scale)
        return x + self.second(F.silu(h))


class Encoder(nn.Module):
    """Images in; a feature map for each width out, each half the size of the one before."""

    def __init__(self, settings: GeneratorSettings, size: int, channels: int = 1) -> None:
        super().__init__()
        widths, self.shrink = settings.widths, settings.shrink
        self.fold = settings.patch // settings.shrink
        self.stem = conv(channels * self.fold**2, widths[0])
        # Learned codes of position, which start as coordinate channels.
        ramp = torch.linspace(-0.3, 0.3, size // settings.patch)
        self.rows = nn.Parameter(torch.randn(widths[0], 1, 1) * ramp[:, None])
        self.columns = nn.Parameter(torch.randn(widths[0], 1, 1) * ramp)
        self.downs = nn.ModuleList(conv(a, b, stride=2) for a, b in pairwise(widths))
        self.levels = nn.ModuleList(Block(width) for width in widths)

    @override
    def forward(self, images: Tensor) -> list[Tensor]:
        ink = images + 1  # paper is 0, like the padding
        if self.shrink > 1:
            ink = F.avg_pool2d(ink, 2 * self.shrink, self.shrink, (self.shrink + 1) // 2)
        x = self.stem(
            F.pixel_unshuffle(ink, self.fold).contiguous(memory_format=torch.channels_last)
        )
        features = [self.levels[0](x + (self.rows + self.columns).to(x.dtype))]
        for down, level in zip(self.downs, self.levels[1:], strict=True):
            features.append(level(down(features[-1])))
        return features


class Decoder(nn.Module):
    """The encoder's feature maps and a style in; `outputs` maps at the finest size out."""

    def __init__(self, settings: GeneratorSettings, styles: int, outputs: int) -> None:
        super().__init__()
        widths = settings.widths[::-1]
        self.ups = nn.ModuleList(nn.Conv2d(a, 4 * b, 1) for a, b in pairwise(widths))
        self.levels = nn.ModuleList(
            nn.ModuleList(Block(width, styles) for _ in range(settings.blocks)) for width in widths
        )
        self.head = nn.Sequential(norm(widths[-1]), zeroed(conv(widths[-1], outputs)))

    @override
    def forward(self, features: list[Tensor], style: Tensor | None) -> Tensor:
        x = features[-1]
        for depth, level in enumerate(self.levels):
            if depth:
                x = features[-1 - depth] + F.pixel_shuffle(self.ups[depth - 1](x), 2)
            for block in level.children():
                x = block(x, style)
        return self.head(x).float()
