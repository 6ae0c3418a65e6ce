"""The networks' settings. The training schema composes them, and a model file stores them."""

from dataclasses import dataclass, field

from chirogan.errors import ConfigError
from chirogan.limits import at_least, within

KINDS = {
    "rnet": ("compact", "paper", "none"),
    "tnet": ("compact", "paper", "none", "moments", "stargan", "unet"),
    "critic": ("paper",),
}


@dataclass
class GeneratorSettings:
    kind: str = "paper"
    """`compact` (ours), `paper` (its Fig. 2), `none`, or your own class as `mine.py:Mine`. A TNet
    may also be a baseline's: `moments`, `stargan` or `unet`. With no RNet there is no ENet either,
    and TNet turns glyphs into glyphs."""
    widths: list[int] = field(default_factory=lambda: [64, 128, 256], metadata=within(1, 2048))
    """Channels at each resolution, finest first."""
    blocks: int = field(default=4, metadata=within(1, 32))
    """Residual blocks: at each of the decoder's resolutions in a U-Net, or else in a row."""
    patch: int = field(default=1, metadata=at_least(1))
    """Pixels a side that are first folded into one cell."""
    shrink: int = field(default=1, metadata=at_least(1))
    """A U-Net first blurs and shrinks its input by this factor, which divides `patch`."""
    separate: bool = False
    """One TNet and one critic for each style, as in CycleGAN."""

    def learns(self) -> bool:
        return self.kind not in ("none", "moments")

    def stride(self) -> int:
        """The side in pixels of a cell of the coarsest feature map."""
        return self.patch << len(self.widths) - 1


@dataclass
class CriticSettings:
    kind: str = "paper"
    """Or your own class, as `mine.py:Mine`."""
    widths: list[int] = field(
        default_factory=lambda: [64 << layer for layer in range(6)], metadata=within(1, 4096)
    )
    """Channels after each 4x4 convolution of stride 2."""
    patch: int = field(default=1, metadata=at_least(1))
    """Pixels a side that are first folded into channels, which saves the costliest layers."""

    def stride(self) -> int:
        return self.patch << len(self.widths)


def check_generators(rnet: GeneratorSettings, tnet: GeneratorSettings, size: int) -> None:
    """Raise ConfigError unless they can draw glyphs of this size."""
    # The paper's style decoder H starts from a quarter of the coarsest feature map.
    strides = rnet.stride(), tnet.stride() * (4 if tnet.kind == "paper" else 1)
    for name, network, stride in zip(("rnet", "tnet"), (rnet, tnet), strides, strict=True):
        if size % stride:
            raise ConfigError(
                f"data.size={size} must be a multiple of {stride} for networks.{name}"
            )
        if network.patch % network.shrink:
            raise ConfigError(f"networks.{name}.shrink must divide networks.{name}.patch")
    if tnet.kind == "compact" and size // tnet.patch < 3:
        raise ConfigError("networks.tnet.patch must be at most a third of data.size")
