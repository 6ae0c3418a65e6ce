"""A trained model: the two generators and all that is needed to use them, in one file."""

import hashlib
import json
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, override
from zipfile import BadZipFile

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.modules.module import register_module_parameter_registration_hook

from chirogan import plugins
from chirogan.components.samples import pack_samples, unpack_samples
from chirogan.errors import ConfigError, ModelError
from chirogan.files import MODEL_FILE, PACKAGED, write_bytes
from chirogan.glyphs.glyphset import GlyphSet, Ink
from chirogan.model_settings import ModelSettings
from chirogan.networks.build import build_rnet, build_tnet
from chirogan.networks.enet import skeletonize
from chirogan.networks.skeletons import Skeletons, to_ink, to_signed
from chirogan.networks.tnet import Transformed
from chirogan.translating import Translator

if TYPE_CHECKING:
    from chirogan.components.drawing import StyleNetworks

PRETRAINED = Path(__file__).parent / "data" / "pretrained.safetensors"
# The version also fixes what the settings leave unsaid: the layers, the em, ENet and its width.
# Version 2 adds samples. A file without any is still written as version 1.
FORMAT_VERSION = 2
_SAMPLES = "samples/"  # before a style's name, among the file's tensors
DAMAGE = (
    *(AttributeError, ConfigError, LookupError, RuntimeError, TypeError, ValueError),
    *(BadZipFile, EOFError, safetensors.SafetensorError),
)
# Older releases of torch cannot tell.
CPU_HAS_BF16 = bool(
    hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get("avx512_bf16")
)


class Steps(NamedTuple):
    """A translation step by step. Each is bytes of shape (N, size, size), with ink at 255."""

    skeleton: Tensor
    transformed: Tensor
    result: Tensor


class Model(nn.Module, Translator):
    """Translates characters into the styles that it was trained on."""

    ink_offset: Tensor
    """For each style, what a translation adds to RNet's logits to give strokes their weight."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.settings = settings
        self.rnet = build_rnet(settings.rnet, len(settings.styles), settings.size)
        self.tnet = build_tnet(settings.tnet, len(settings.styles), settings.size)
        self.base = Model(settings.base) if settings.base else None
        self.samples, self._composers = {}, {}
        self.register_buffer("ink_offset", torch.zeros(len(settings.styles)))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]

    @property
    def device(self) -> torch.device:
        return self.ink_offset.device

    @property
    def uses_skeletons(self) -> bool:
        """False for the baselines that turn glyphs straight into glyphs."""
        return self.settings.rnet.kind != "none"

    @property
    @override
    def batch_size(self) -> int:
        return 16 if self.device.type == "cpu" else 512

    @override
    def digest(self) -> str:
        digest = hashlib.sha256()
        for weights in self.state_dict().values():
            digest.update(weights.cpu().contiguous().numpy().tobytes())
        return digest.hexdigest()

    @override
    def networks_of(self, style: str) -> "StyleNetworks":
        from chirogan.components.drawing import StyleNetworks

        if self.base and style not in self.settings.styles:
            return self.base.networks_of(style)
        index = self.settings.styles.index(style)

        @torch.no_grad()
        def transform(skeletons: Tensor) -> Transformed:
            styles = torch.full((len(skeletons),), index, device=self.device)
            return self.tnet(Skeletons.of(skeletons.to(self.device)), styles)

        @torch.no_grad()
        def render(points: Tensor) -> NDArray[np.float32]:
            y = Skeletons.draw(points, self.settings.size).image
            logits = self._logits(y, index, CPU_HAS_BF16) + self.ink_offset[index]
            return self.rnet.tidy(logits)[:, 0].cpu().numpy()

        return StyleNetworks(transform, render, self.batch_size)

    def _logits(self, y: Tensor, index: int, bf16: bool) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            return self.rnet.logits(y, torch.full((len(y),), index, device=self.device))

    def translate_steps(self, glyphs: GlyphSet, *, style: str) -> Ink:
        """The skeletons, the transformed skeletons and the results of a few glyphs, stacked."""
        known = self._redraws(glyphs, style)
        steps = np.stack([0 * glyphs.ink, 0 * glyphs.ink, glyphs.ink])
        if known.any():
            made = self.steps(torch.from_numpy(glyphs.ink[known]), style)
            steps[:, known] = torch.stack(made).cpu().numpy()
        return steps

    @override
    def draw_batch(
        self,
        ink: Ink,
        style: str,
        source_style: str | None,
        transform: bool,
        exact: bool,
        size: int,
    ) -> Ink:
        bf16 = CPU_HAS_BF16 and not exact
        steps = self.steps(torch.from_numpy(ink), style, source_style, transform, bf16, size)
        return steps.result.cpu().numpy()

    @torch.no_grad()
    def steps(
        self,
        ink: Tensor,
        style: str,
        source_style: str | None = None,
        transform: bool = True,
        bf16: bool = False,
        size: int = 0,
    ) -> Steps:
        """ENet, TNet and RNet on one batch with no blank glyph. A larger `size` is the result's."""
        self.require(style)
        own = self.settings.styles
        if self.base and style not in own:
            return self.base.steps(ink, style, source_style, transform, bf16, size)
        index, source = own.index(style), own.index(source_style) if source_style in own else None
        ink = ink.to(self.device)
        y = Skeletons.of(skeletonize(ink)) if self.uses_skeletons else Skeletons(to_signed(ink))
        styles = torch.full((len(ink),), index, device=self.device)
        y_hat = self.tnet(y._replace(style=source), styles).skeletons if transform else y
        logits = self._logits(y_hat.image, index, bf16)
        if transform:
            logits = logits + self.ink_offset[index]
        larger = size > self.settings.size
        result = self.rnet.enlarged(logits, size) if larger else self.rnet.finish(logits)
        return Steps(*map(to_ink, (y.image, y_hat.image, result)))

    @torch.no_grad()
    def offset_for(self, y: Skeletons, index: int, area: float) -> float:
        """The `ink_offset` that gives the translations of `y` into that style this mean area."""
        style = torch.full((len(y.image),), index, device=self.device)
        logits = self.rnet.logits(self.tnet(y, style).skeletons.image, style)
        paper, offset = max(1, logits.numel() - round(area * len(logits))), 0.0
        for _ in range(3):  # since tidying itself depends on the offset
            offset -= float(self.rnet.tidy(logits + offset).flatten().kthvalue(paper).values)
        return offset

    def save(self, path: str | os.PathLike[str], dtype: torch.dtype = torch.float32) -> None:
        """Write the model file. `torch.float16` halves it, and rounds the weights."""
        write_bytes(Path(path), self.to_bytes(dtype))

    @override
    def to_bytes(self, dtype: torch.dtype = torch.float32) -> bytes:
        tensors = {
            name: each.to("cpu", dtype).contiguous() for name, each in self.state_dict().items()
        }
        for style, samples in self.samples.items():
            stored = bytearray(pack_samples(samples))
            tensors[_SAMPLES + style] = torch.frombuffer(stored, dtype=torch.uint8)
        version = FORMAT_VERSION if self.samples or self.settings.tuned_on else 1
        header = json.dumps({"format_version": version, **self.settings.header()})
        return safetensors.torch.save(tensors, {"chirogan": header})


def model_file(path: str | os.PathLike[str] | None) -> Path:
    file = Path(PRETRAINED if path in (None, PACKAGED) else str(path)).expanduser()
    return file / MODEL_FILE if file.is_dir() else file


def load(
    path: str | os.PathLike[str] | None = None, device: str = "cpu", imports: Iterable[str] = ()
) -> Model:
    """Open a run folder, a model file or `pretrained`, the default. No code in it is run.

    `device` is one of torch's, or `auto` for a CUDA GPU where there is one. A model with a
    user's own generator needs that class among `imports`, as `mine.py:Mine`.
    """
    plugins.import_classes(imports)
    file = model_file(path)
    if not file.is_file():
        raise ModelError(f"{file}: no such model; `chirogan train` writes one when it finishes")
    return from_bytes(file.read_bytes(), file).to(device_named(device))


def from_bytes(data: bytes, file: Path) -> Model:
    """The inverse of `Model.to_bytes`. `file` is what an error names."""
    try:
        length = int.from_bytes(data[:8], "little")
        header = json.loads(json.loads(data[8 : 8 + length])["__metadata__"]["chirogan"])
        if (version := header.pop("format_version")) not in (1, FORMAT_VERSION):
            raise ModelError(f"{file}: has format {version}, which needs a newer chirogan")
        settings, tensors = ModelSettings.parse(header), safetensors.torch.load(data)
        stored_samples = {
            name.removeprefix(_SAMPLES): unpack_samples(tensors.pop(name).numpy().tobytes())
            for name in list(tensors)
            if name.startswith(_SAMPLES)
        }
        with at_most(sum(each.numel() for each in tensors.values())):
            model = Model(settings)
        model.load_state_dict(tensors)
        model.samples = stored_samples
    except DAMAGE as error:
        raise ModelError(f"{file}: not a chirogan model, or a damaged one") from error
    return model.eval()


def device_named(name: str) -> str:
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if name in ("cuda", "mps") and not getattr(torch, name).is_available():
        raise ModelError(f"this machine has no device {name}")
    return name


@contextmanager
def at_most(weights: int) -> Iterator[None]:
    """Stop this thread from building more weights than a file holds, before they take memory."""
    thread = threading.get_ident()

    def count(module: nn.Module, name: str, parameter: nn.Parameter) -> None:
        nonlocal weights
        if threading.get_ident() == thread and getattr(module, name, None) is None:
            weights -= parameter.numel()
            if weights < 0:
                raise ValueError("its settings ask for more weights than it holds")

    with register_module_parameter_registration_hook(count):
        yield
