"""The critic, which is one network for glyphs (D_R) and skeletons (D_T), and ours."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple, override

import torch
from torch import Tensor, nn

from chirogan.networks.settings import CriticSettings
from chirogan.networks.unet import Block, conv, norm


class CriticOutput(NamedTuple):
    realness: Tensor
    """D^adv: a score for each patch, of shape (N, 1, h, w)."""
    style: Tensor
    """D^cls: logits of shape (N, styles)."""
    features: tuple[Tensor, ...] = ()
    """What each layer of the trunk saw."""


class Critic(nn.Module):
    """StarGAN's PatchGAN and style classifier on one trunk.

    It has no normalisation, since the gradient penalty needs each score to depend on one image.
    """

    def __init__(self, settings: CriticSettings, styles: int, size: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(nn.PixelUnshuffle(settings.patch))
        for inputs, outputs in pairwise([settings.patch**2, *settings.widths]):
            self.trunk.extend([nn.Conv2d(inputs, outputs, 4, 2, padding=1), nn.LeakyReLU(0.01)])
        width = settings.widths[-1]
        self.adv = nn.Conv2d(width, 1, 3, padding=1, bias=False)
        self.cls = nn.Linear(width * (size // settings.stride()) ** 2, styles, bias=False)

    @override
    def forward(self, images: Tensor) -> CriticOutput:
        x, features = images, []
        for layer in self.trunk:
            x = layer(x)
            if isinstance(layer, nn.LeakyReLU):
                features.append(x)
        return CriticOutput(self.adv(x).float(), self.cls(x.flatten(1)).float(), tuple(features))


class StrokeClassifier(nn.Module):
    """Tells styles by the mean of its patches' votes, so the layout of a glyph gives it no help."""

    WIDTHS = (4, 24, 48, 48)
    GAIN = 4  # a mean over much blank paper would otherwise be slow to grow sure

    def __init__(self, styles: int) -> None:
        super().__init__()
        self.votes = nn.Sequential(nn.PixelUnshuffle(2))
        for inputs, outputs in pairwise(self.WIDTHS):
            self.votes.extend([nn.Conv2d(inputs, outputs, 4, 2, padding=1), nn.LeakyReLU(0.2)])
        self.votes.append(nn.Conv2d(self.WIDTHS[-1], styles, 1))

    @override
    def forward(self, images: Tensor) -> Tensor:
        ink = images + 1  # paper is 0, like the padding
        return self.GAIN * self.votes(ink).float().mean((2, 3))


class StyleCritic(nn.Module):
    """For each patch and each style, the log-odds that the patch is from a real glyph of it.

    Without its residual blocks, its norms and Muon, it stayed at chance for 1,000 steps.
    """

    WIDTHS = 32, 64

    def __init__(self, styles: int) -> None:
        super().__init__()
        fine, coarse = self.WIDTHS
        self.scores = nn.Sequential(
            *(nn.Conv2d(1, fine, 8, 4, padding=2), Block(fine)),
            *(nn.Conv2d(fine, coarse, 4, 2, padding=1), Block(coarse)),
            *(norm(coarse), nn.SiLU(), conv(coarse, styles)),
        )

    @override
    def forward(self, images: Tensor) -> Tensor:
        return self.scores(images + 1).float()


class SeparateCritics(nn.Module):
    """One critic for each style, as in CycleGAN."""

    def __init__(self, critics: Iterable[nn.Module]) -> None:
        super().__init__()
        self.critics = nn.ModuleList(critics)

    @override
    def forward(self, images: Tensor, style: Tensor) -> CriticOutput:
        """Each image goes to the critic of the style that it claims to have."""
        outputs = [critic(images[style == number]) for number, critic in enumerate(self.critics)]
        place = style.argsort(stable=True).argsort()
        realness, styles, _ = zip(*outputs, strict=True)
        return CriticOutput(torch.cat(realness)[place], torch.cat(styles)[place])
