"""Glyphs and their ENet skeletons, extracted once and kept on disk."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from filelock import FileLock
from torch import Tensor

from chirogan.files import write_bytes
from chirogan.glyphs.charsets import is_label
from chirogan.glyphs.glyphset import GlyphSet, Source
from chirogan.glyphs.resemblance import doubt_labels
from chirogan.networks.enet import skeletonize
from chirogan.networks.skeletons import Pixels

VERSION = 2  # raise it when drawing, ENet or the packing below gives other bytes


@dataclass
class Extracted:
    """One source's glyphs, in the source's order."""

    key: str
    chars: str
    missing: str
    blank: str
    doubted: Tensor
    """For each glyph, whether it fails to resemble its label."""
    glyphs: Tensor
    """Shape (N, size, size / 2): sixteen greys, two pixels to a byte."""
    skeletons: Pixels

    def pick(self, chars: Iterable[str]) -> GlyphSet:
        """One glyph of each: the first that is not doubted, if there is one."""
        order = self.doubted.argsort(stable=True).flip(0).tolist()
        text, place = "".join(dict.fromkeys(chars)), {self.chars[index]: index for index in order}
        return GlyphSet(text, unpack_glyphs(self.glyphs[[place[char] for char in text]]).numpy())

    def pairable(self) -> list[str]:
        """Each glyph's character if that may pair it with another, or else the empty string."""
        doubts = zip(self.chars, self.doubted.tolist(), strict=True)
        return [char * (is_label(char) and not doubted) for char, doubted in doubts]


def pack_glyphs(ink: Tensor) -> Tensor:
    return (ink[..., ::2] & 0xF0) | (ink[..., 1::2] >> 4)


def unpack_glyphs(packed: Tensor) -> Tensor:
    return torch.stack([packed >> 4, packed & 0x0F], dim=-1).flatten(-2) * 17


def extract(source: Source, text: str, size: int, folder: Path) -> Extracted:
    """Read from the cache, filling it first if need be. Other processes wait for the first."""
    key = hashlib.sha256(json.dumps([VERSION, source.digest(), text, size]).encode()).hexdigest()
    path = folder / f"{key[:32]}.safetensors"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        try:
            return _read(path, key)
        except (FileNotFoundError, safetensors.SafetensorError):  # a damaged entry is made again
            _write(path, source, text, size)
    return _read(path, key)


def _write(path: Path, source: Source, text: str, size: int) -> None:
    notes = {"chars": "", "missing": "", "blank": ""}
    parts = []
    for glyphs in source.parts(text, size, every=True):
        notes = {name: chars + getattr(glyphs, name) for name, chars in notes.items()}
        ink = torch.from_numpy(glyphs.ink)
        doubted = torch.zeros(len(ink), dtype=torch.bool)
        doubted[doubt_labels(glyphs, source)] = True
        parts.append((doubted, pack_glyphs(ink), *Pixels.of(skeletonize(ink))))
    columns = map(torch.cat, zip(*parts, strict=True))
    tensors = dict(zip(("doubted", "glyphs", "coordinates", "counts"), columns, strict=True))
    write_bytes(path, safetensors.torch.save(tensors, notes))


def _read(path: Path, key: str) -> Extracted:
    with safetensors.safe_open(path, "pt") as file:
        skeletons = Pixels(file.get_tensor("coordinates"), file.get_tensor("counts"))
        tensors = {name: file.get_tensor(name) for name in ("doubted", "glyphs")}
        return Extracted(key, skeletons=skeletons, **tensors, **file.metadata())
