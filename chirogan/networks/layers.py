"""The blocks that the caption of the paper's Fig. 2 defines, with StarGAN's kernel sizes."""

from itertools import pairwise
from typing import override

import torch
from torch import Tensor, nn

from chirogan.networks.settings import GeneratorSettings


def one_hot(style: Tensor, styles: int) -> Tensor:
    """The paper's style vector c. Unlike torch's function, this never waits for the GPU."""
    return (style[:, None] == torch.arange(styles, device=style.device)).float()


def with_style(images: Tensor, style: Tensor, styles: int) -> Tensor:
    """The images with c as further channels."""
    c = one_hot(style, styles)[..., None, None]
    return torch.cat([images, c.expand(-1, -1, *images.shape[2:])], dim=1)


def _instance_norm(channels: int) -> nn.Module:
    return nn.GroupNorm(channels, channels)  # affine InstanceNorm, and quicker than that class


def conv_block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride) // 2, bias=False)
    return nn.Sequential(conv, _instance_norm(outputs), nn.ReLU())


def deconv_block(inputs: int, outputs: int, kernel: int = 4, padding: int = 1) -> nn.Module:
    deconv = nn.ConvTranspose2d(inputs, outputs, kernel, 2, padding, bias=False)
    return nn.Sequential(deconv, _instance_norm(outputs), nn.ReLU())


class ResBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        last = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.residual = nn.Sequential(conv_block(width, width), last, _instance_norm(width))

    @override
    def forward(self, x: Tensor) -> Tensor:
        return x + self.residual(x)


def res_blocks(width: int, count: int) -> nn.Module:
    return nn.Sequential(*(ResBlock(width) for _ in range(count)))


def _outer_kernel(patch: int) -> int:
    return 7 if patch == 1 else 3  # folded cells reach as far with a smaller one


def downsampling(settings: GeneratorSettings, styles: int = 0) -> list[nn.Module]:
    """For an image with its patches folded into channels, and `styles` channels more."""
    widths, patch = settings.widths, settings.patch
    halvings = (conv_block(a, b, 4, stride=2) for a, b in pairwise(widths))
    return [conv_block(patch**2 + styles, widths[0], _outer_kernel(patch)), *halvings]


def upsampling(settings: GeneratorSettings) -> list[nn.Module]:
    return [*(deconv_block(a, b) for a, b in pairwise(settings.widths[::-1])), to_image(settings)]


def to_image(settings: GeneratorSettings) -> nn.Module:
    patch = settings.patch
    conv = nn.Conv2d(settings.widths[0], patch**2, _outer_kernel(patch), padding="same", bias=False)
    return nn.Sequential(conv, nn.PixelShuffle(patch))
