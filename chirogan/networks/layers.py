"""The blocks that the caption of the paper's Fig. 2 defines, with StarGAN's kernel sizes."""

from itertools import pairwise

import torch
from torch import Tensor, nn


def one_hot(style: Tensor, styles: int) -> Tensor:
    """The paper's style vector c. Unlike torch's function, this never waits for the GPU."""
    return (style[:, None] == torch.arange(styles, device=style.device)).float()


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

    def forward(self, x: Tensor) -> Tensor:
        return x + self.residual(x)


def res_blocks(width: int, count: int) -> nn.Module:
    return nn.Sequential(*(ResBlock(width) for _ in range(count)))


def downsampling(inputs: int, widths: list[int]) -> list[nn.Module]:
    halvings = (conv_block(a, b, 4, stride=2) for a, b in pairwise(widths))
    return [conv_block(inputs, widths[0], 7), *halvings]


def to_image(width: int) -> nn.Module:
    return nn.Conv2d(width, 1, 7, padding=3, bias=False)
