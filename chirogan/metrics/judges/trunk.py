"""InceptionV3 with its ImageNet weights, frozen. Both judges and KID read one pass through it."""

import hashlib
from pathlib import Path
from typing import NamedTuple, override

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.errors import ModelError
from chirogan.networks.moments import moments
from chirogan.networks.skeletons import to_signed

NAME = "inception_v3.tv_in1k"
SIZE = 128
BATCH = 32
TAP, CHANNELS = "Mixed_5d", 288  # the last layer with a cell every 8 pixels
GRID = 9
REACH = 1.7  # of the grid from the ink's mean, in standard deviations


class Features(NamedTuple):
    grid: Tensor
    """Shape (N, CHANNELS, GRID, GRID), laid over the ink, whatever its place and proportions."""
    texture: Tensor
    """The mean and the spread of each of those channels over the whole image."""
    pooled: Tensor
    """The last layer's mean."""


class Trunk(nn.Module):
    def __init__(self, weights: str | None = None) -> None:
        super().__init__()
        self.inception = _inception(weights).eval().requires_grad_(False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]

    def digest(self) -> str:
        digest = hashlib.sha256()
        for tensor in self.state_dict().values():
            digest.update(tensor.cpu().numpy().tobytes())
        return digest.hexdigest()

    @torch.no_grad()
    @override
    def forward(self, ink: Tensor) -> Features:
        """From bytes of shape (N, size, size)."""
        device = next(self.parameters()).device
        batches = (self._batch(part.to(device)) for part in ink.split(BATCH))
        return Features(*map(torch.cat, zip(*batches, strict=True)))

    def _batch(self, ink: Tensor) -> Features:
        images = F.interpolate(to_signed(ink), SIZE, mode="bilinear", antialias=True)
        x = (-images).expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)
        for name, layer in self.inception.named_children():
            x = layer(x)
            if name == TAP:
                tapped = x
        spread, mean = torch.std_mean(tapped, dim=(2, 3))
        grid = F.instance_norm(_over_ink(tapped, images), eps=0.1)  # takes out much of the style
        grid = grid.to(torch.half, memory_format=torch.channels_last)
        return Features(grid, torch.cat([mean, spread], dim=1), x)


def _over_ink(maps: Tensor, images: Tensor) -> Tensor:
    mean, spread = moments(images + 1e-6).unbind(1)  # a blank image counts as evenly inked
    steps = torch.linspace(-REACH, REACH, GRID, device=maps.device)
    offsets = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=2)
    pixels = mean[:, None, None] + offsets * spread[:, None, None]
    # The unpadded layers before the tap centre its 13 cells on the pixels 15, 23, ..., 111.
    return F.grid_sample(maps, (pixels - 63) / 48, padding_mode="border", align_corners=True)


def _inception(weights: str | None) -> nn.Module:
    if weights and not Path(weights).expanduser().is_file():
        raise ModelError(f"{weights}: no such file of InceptionV3's weights")
    try:
        network = timm.create_model(NAME, pretrained=not weights, num_classes=0)
        if weights:
            state = timm.models.load_state_dict(str(Path(weights).expanduser()))
            network.load_state_dict({name: state[name] for name in network.state_dict()})
    except Exception as error:  # the hub's clients and the file readers share no base
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
        if weights:
            raise ModelError(f"{weights}: not InceptionV3's weights ({cause})") from error
        raise ModelError(
            f"timm/{NAME} cannot be fetched ({cause}); name a copy with judges.weights=FILE"
        ) from error
    return network
