"""The base model: it has seen many designs, and makes a `Model` of a new one from its glyphs."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from chirogan.errors import ModelError
from chirogan.files import write_bytes
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.model import DAMAGE, Model, at_most
from chirogan.model_settings import ModelSettings
from chirogan.networks.critic import Critic
from chirogan.networks.enet import skeletonize
from chirogan.networks.references import CODE_LENGTH, Referenced, StyleEncoder
from chirogan.networks.rnet import CompactRNet
from chirogan.networks.settings import CriticSettings, GeneratorSettings
from chirogan.networks.skeletons import Skeletons, to_signed
from chirogan.networks.tnet import WarpTNet
from chirogan.networks.unet import with_rows

BASE = Path(__file__).parent / "data" / "base.safetensors"
BASE_FILE = "base.safetensors"
FORMAT_VERSION = 1
REFERENCES = 64  # more would hardly move the mean of their features
_STEP = ".step"  # after a kernel's name: what one unit of its bytes is worth, in each row


@dataclass
class BaseModelSettings:
    size: int
    code: int
    rnet: GeneratorSettings
    tnet: GeneratorSettings
    critic: CriticSettings
    encoder_widths: list[int]


class BaseModel(nn.Module):
    """It keeps its critic's features too, for tuning on a user's samples."""

    def __init__(self, settings: BaseModelSettings) -> None:
        super().__init__()
        self.settings, size, code = settings, settings.size, settings.code
        encoder = GeneratorSettings(widths=settings.encoder_widths, patch=settings.rnet.patch)
        self.rnet = Referenced(
            CompactRNet(settings.rnet, code, size), StyleEncoder(encoder, size, code)
        )
        self.tnet = Referenced(
            WarpTNet(settings.tnet, code, size), StyleEncoder(encoder, size, code)
        )
        self.critic = Critic(settings.critic, 1, size)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]

    def start_from(self, model: Model) -> None:
        """Take up a trained model's generators. Its styles become the first rows of the basis."""
        rows = torch.eye(self.settings.code, len(model.settings.styles)) / CODE_LENGTH
        for own, theirs in ((self.rnet, model.rnet), (self.tnet, model.tnet)):
            own.generator.load_state_dict(with_rows(theirs, rows))

    def model_of(self, styles: Mapping[str, GlyphSet]) -> Model:
        """An ordinary model of these styles, each from its glyphs alone."""
        own = self.settings
        chars = {name: "".join(dict.fromkeys(filter(None, g.labels))) for name, g in styles.items()}
        model = Model(ModelSettings(list(styles), own.size, own.rnet, own.tnet, chars))
        self.lend_to(model, [torch.from_numpy(glyphs.ink) for glyphs in styles.values()])
        return model.eval()

    @torch.no_grad()
    def lend_to(self, model: Model, glyphs: list[Tensor]) -> None:
        """Give `model` these generators, with each of its styles as that style's glyphs show it."""
        shown = list(map(self._references, glyphs))
        for own, theirs in ((self.rnet, model.rnet), (self.tnet, model.tnet)):
            codes = torch.cat([own.encoder(*each) for each in shown])
            theirs.load_state_dict(with_rows(own.generator, codes))

    def _references(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What a style encoder takes."""
        spread = torch.linspace(0, len(ink) - 1, min(len(ink), REFERENCES)).round().long()
        ink = ink[spread].to(next(self.parameters()).device)
        y = Skeletons.of(skeletonize(ink)).image
        return to_signed(ink), y, y.new_ones(1, len(ink))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Kernels are rounded to bytes, which makes the file a quarter of the size."""
        tensors = {}
        for name, weights in self.state_dict().items():
            tensors[name] = weights.cpu().contiguous()
            if weights.ndim > 1:
                rows = tensors[name].flatten(1)
                step = tensors[name + _STEP] = rows.abs().amax(1, keepdim=True) / 127 + 1e-12
                tensors[name] = (rows / step).round().to(torch.int8).view(weights.shape)
        header = json.dumps({"format_version": FORMAT_VERSION, **asdict(self.settings)})
        write_bytes(Path(path), safetensors.torch.save(tensors, {"chirogan-base": header}))


def base_file(path: str | os.PathLike[str] | None) -> Path:
    file = Path(path or BASE).expanduser()
    file = file / BASE_FILE if file.is_dir() else file
    if not file.is_file():
        raise ModelError(f"{file}: no such base model; `chirogan train base` writes one")
    return file


def load_base(path: str | os.PathLike[str] | None = None) -> BaseModel:
    """Open a base model's file or its run folder, by default the package's."""
    file = base_file(path)
    try:
        with safetensors.safe_open(file, "pt") as stored:
            header = json.loads(stored.metadata()["chirogan-base"])
        if (version := header.pop("format_version")) != FORMAT_VERSION:
            raise ModelError(f"{file}: has format {version}, which needs a newer chirogan")
        header |= {name: GeneratorSettings(**header[name]) for name in ("rnet", "tnet")}
        settings = BaseModelSettings(**header | {"critic": CriticSettings(**header["critic"])})
        tensors = safetensors.torch.load_file(file)
        for name in [name for name in tensors if name + _STEP in tensors]:
            rounded = tensors[name]
            tensors[name] = (rounded.flatten(1) * tensors.pop(name + _STEP)).view(rounded.shape)
        with at_most(sum(each.numel() for each in tensors.values())):
            base = BaseModel(settings)
        base.load_state_dict(tensors)
    except DAMAGE as error:
        raise ModelError(f"{file}: not a chirogan base model, or a damaged one") from error
    return base.eval().requires_grad_(False)
