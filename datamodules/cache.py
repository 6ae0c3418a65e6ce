"""Glyphs and their ENet skeletons, extracted once and kept on disk."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from torch import Tensor

from chirogan.glyphs.doubts import doubt_labels
from chirogan.glyphs.fonts import RASTERISER
from chirogan.glyphs.glyphset import GlyphSet, Note, Source
from chirogan.networks.enet import skeletonize
from chirogan.networks.skeletons import Pixels
from chirogan.tensor_cache import Entry, read_entry, write_entry

VERSION = 4  # raise it when drawing, cleaning, ENet or the packing below gives other bytes


@dataclass
class Extracted:
    """One source's glyphs, in the source's order."""

    key: str
    """Of its entry in the cache."""
    chars: str
    missing: str
    blank: str
    notes: list[Note]
    glyphs: Tensor
    """Shape (N, size, size / 2): sixteen greys, two pixels to a byte."""
    skeletons: Pixels

    def pick(self, chars: Iterable[str]) -> GlyphSet:
        """The first glyph of each."""
        place = {char: index for index, char in reversed(list(enumerate(self.chars)))}
        text = "".join(dict.fromkeys(chars))
        return GlyphSet(text, unpack_glyphs(self.glyphs[[place[char] for char in text]]).numpy())


def pack_glyphs(ink: Tensor) -> Tensor:
    return (ink[..., ::2] & 0xF0) | (ink[..., 1::2] >> 4)


def unpack_glyphs(packed: Tensor) -> Tensor:
    return torch.stack([packed >> 4, packed & 0x0F], dim=-1).flatten(-2) * 17


def identity(source: Source, text: str, size: int) -> str:
    """What a run was trained on. Stored runs hold this hash, so its formula has to stay."""
    return hashlib.sha256(json.dumps([2, source.digest(), text, size]).encode()).hexdigest()


def extract(
    source: Source, text: str, size: int, folder: Path, *, doubts: bool = True
) -> Extracted:
    """Read from the cache, filling it first if need be. Other processes wait for the first."""
    parts = [VERSION, RASTERISER, identity(source, text, size), list(source.file_chars())]
    parts += [] if doubts or source.is_sample else ["unchecked"]
    key = hashlib.sha256(json.dumps(parts).encode()).hexdigest()
    path = folder / f"{key[:32]}.safetensors"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        tensors, about = read_entry(path) or write_entry(path, *_drawn(source, text, size, doubts))
    notes = [*source.notes, *(Note(*each) for each in about.pop("notes"))]
    skeletons = Pixels(tensors["coordinates"], tensors["counts"])
    return Extracted(key, notes=notes, glyphs=tensors["glyphs"], skeletons=skeletons, **about)


def _drawn(source: Source, text: str, size: int, doubts: bool) -> Entry:
    about: dict[str, Any] = {"chars": "", "missing": "", "blank": "", "notes": []}
    parts = []
    for glyphs in source.parts(text, size, every=True):
        if doubts:
            doubt_labels(glyphs, source)
        about = {name: value + getattr(glyphs, name) for name, value in about.items()}
        ink = torch.from_numpy(glyphs.ink)
        parts.append((pack_glyphs(ink), *Pixels.of(skeletonize(ink))))
    del about["notes"][: len(source.notes)]  # those are about files that the key leaves out
    columns = map(torch.cat, zip(*parts, strict=True))
    return dict(zip(("glyphs", "coordinates", "counts"), columns, strict=True)), about
