"""An image, or a folder of images, as a source. One bad file never costs the rest."""

import hashlib
import os
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import NamedTuple, override

import numpy as np
from PIL import Image

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import is_label, stand_in, visible
from chirogan.glyphs.folders import GLYPH, MARK, REPORT
from chirogan.glyphs.glyphset import (
    IMAGE_SUFFIXES,
    INK_THRESHOLD,
    PART,
    SIZE,
    GlyphSet,
    Note,
    Source,
)
from chirogan.glyphs.images.cutouts import Cutout, cut_out
from chirogan.glyphs.images.labels import LABELS, label_in_name, read_labels
from chirogan.glyphs.images.reading import read_picture
from chirogan.glyphs.images.scale import Scale

VERSION = 4  # raise it when the same files would give other glyphs
PROBES = 128  # images that fix a set's scale
DETAIL = 1536  # pixels of an image's side that are kept, at most
_STRAYS = ("thumbs.db", "desktop.ini", "__macosx", LABELS, REPORT)


class Scan(NamedTuple):
    cutout: Cutout
    frame: float


type Read = Scan | Image.Image | Note | None
"""A scan; a glyph that we normalised before; why there is neither; or None for our own sheets."""


class Images(Source):
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._root = path if path.is_dir() else path.parent
        found = list(_walk(path)) if path.is_dir() else [path]
        self.files = [file for file in found if file.suffix.lower() in IMAGE_SUFFIXES]
        if not self.files:
            raise SourceError(f"{path}: holds no images")
        self._notes = [
            Note("skipped", self._relative(file), "is not named as an image")
            for file in found
            if file.suffix.lower() not in IMAGE_SUFFIXES and file.name.lower() not in _STRAYS
        ]
        self._labels = {file: label_in_name(file.relative_to(self._root)) for file in self.files}
        listed: list[Path] = []
        for table in (file for file in found if file.name.lower() == LABELS):
            labels, notes = read_labels(table, self.files)
            self._labels |= labels
            self._notes += notes
            listed += labels
        self.files = list(dict.fromkeys(listed + self.files))  # in the tables' order
        self._probes: dict[Path, Read] = dict.fromkeys(self.files[:: -(-len(self.files) // PROBES)])
        """The sample that fixes the scale, with each one's result once it has been read."""

    @override
    def chars(self) -> str:
        return "".join(dict.fromkeys(self._chars[file] for file in self.files))

    @override
    def digest(self) -> str:
        content = "".join(self._chars[file] + self._hashes[file].hex() for file in self.files)
        return hashlib.sha256(f"{VERSION}{content}".encode()).hexdigest()

    @override
    def glyphs(self, text: str | None = None, size: int = SIZE, *, every: bool = False) -> GlyphSet:
        if text is None:
            return GlyphSet.joined(list(self.parts(None, size)))
        order = {char: n for n, char in enumerate(dict.fromkeys(visible(text)))}
        files = [file for file in self.files if self._chars[file] in order]
        files.sort(key=lambda file: order[self._chars[file]])
        result = self._gather(files, size, every)
        drawn = set(result.chars)
        result.missing = "".join(char for char in order if char not in drawn and is_label(char))
        return result

    @override
    def parts(
        self, text: str | None = None, size: int = SIZE, *, every: bool = False
    ) -> Iterator[GlyphSet]:
        if text is not None:
            yield from super().parts(text, size, every=every)
            return
        for start in range(0, len(self.files), PART):
            part = self._gather(self.files[start : start + PART], size, every=True)
            part.notes[:0] = self._notes * (not start)
            yield part

    def _gather(self, files: Sequence[Path], size: int, every: bool) -> GlyphSet:
        result = GlyphSet("", np.empty((len(files), size, size), np.uint8))
        for file, read in zip(files, self._read_all(files), strict=True):
            char, name = self._chars[file], self._relative(file)
            if read is None or (not every and result.chars.endswith(char)):
                continue
            if isinstance(read, Note):
                result.notes.append(read)
                continue
            if isinstance(read, Scan):
                result.ink[len(result)] = self._scale.place(*read, size)
                if read.cutout.clipped:
                    result.notes.append(Note("clipped", name, "the ink runs off its edge"))
            else:
                result.ink[len(result)] = np.asarray(read.resize((size, size)))
            if result.ink[len(result)].max() < INK_THRESHOLD:
                result.notes.append(Note("blank", name, "shows no ink"))
                continue
            result.chars += char
            result.files.append(name)
        result.ink = result.ink[: len(result)]
        return result

    @cached_property
    def _hashes(self) -> dict[Path, bytes]:
        return {file: _hash(file) for file in self.files}

    @cached_property
    def _chars(self) -> dict[Path, str]:
        return {file: char or stand_in(self._hashes[file]) for file, char in self._labels.items()}

    @cached_property
    def _scale(self) -> Scale:
        """From a fixed sample, so that a glyph does not depend on the text that is asked for."""
        scans = [each for each in self._read_all(list(self._probes)) if isinstance(each, Scan)]
        return Scale.of([scan.cutout.extent for scan in scans], [scan.frame for scan in scans])

    def _read_all(self, files: Sequence[Path]) -> Iterator[Read]:
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            for part in batched(files, 64):
                with warnings.catch_warnings(action="ignore"):  # Pillow's, about what we report
                    batch = list(pool.map(self._read, part))
                yield from batch

    def _read(self, file: Path) -> Read:
        read = self._probes.get(file) or self._clean(file)
        if file in self._probes:
            self._probes[file] = read
        return read

    def _clean(self, file: Path) -> Read:
        try:
            picture, shrunk = read_picture(file, DETAIL)
        except SourceError as error:
            return Note("unreadable", self._relative(file), str(error))
        if (kind := picture.info.get(MARK)) and kind != GLYPH:
            return None
        if kind and picture.width == picture.height:
            return picture.convert("L").point(lambda value: 255 - value)
        if not (cutout := cut_out(picture)):
            return Note("blank", self._relative(file), "shows no ink")
        if cutout.is_page:
            why = "shows many characters; cut it up with `chirogan glyphs --page`"
            return Note("skipped", self._relative(file), why)
        return Scan(cutout._replace(pixel=cutout.pixel * shrunk), max(picture.size) * shrunk)

    def _relative(self, file: Path) -> str:
        return os.fsencode(file.relative_to(self._root).as_posix()).decode(errors="replace")


def _walk(folder: Path) -> Iterator[Path]:
    """Outer folders first, so that a table of labels further in has the last word."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if f[0] != "." and f.lower() not in _STRAYS)
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")


def _hash(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except OSError:  # reading it as an image will say why
        return b""
