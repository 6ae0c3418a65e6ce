"""Glyphs from TTF, OTF, TTC, WOFF and WOFF2 fonts.

A font gets one scale and one origin, so its glyphs keep their relative size and place. Both come
from a fixed sample of the font's own hanzi, and so do not depend on the text that is drawn.
"""

import hashlib
import io
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import override

import numpy as np
import PIL
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import gb2312, is_hanzi, visible
from chirogan.glyphs.cmaps import add_unicode_map, mapped_chars
from chirogan.glyphs.glyphset import INK_THRESHOLD, SIZE, GlyphSet, Ink, Notice, Source

SAMPLE_FONTS = {
    name: Path(__file__).parents[1] / "data" / "fonts" / f"{name}.woff2"
    for name in ("kai", "song", "round", "brush", "running")
}
# Stored runs know those files by their hashes, so further glyphs have files of their own.
SIGN_FONTS = {name: path.with_stem(f"{name}-signs") for name, path in SAMPLE_FONTS.items()}
RARE = SAMPLE_FONTS["kai"].with_stem("kai-rare")
RASTERISER = f"{PIL.__version__}-{ImageFont.core.freetype2_version}"  # a cache's key needs it
EM = 116 / 128  # the em, as a share of the canvas
PROBES = 128  # glyphs that fix a font's origin


def digest_of(data: bytes, face: int = 0) -> str:
    return f"{hashlib.sha256(data).hexdigest()}#{face}"


class Font(Source):
    """One face of a font file."""

    def __init__(self, path: Path, face: int = 0) -> None:
        self.path, self._face, self.is_sample = path, face, path in SAMPLE_FONTS.values()
        self._placements: dict[int, tuple[ImageFont.FreeTypeFont, tuple[int, int]]] = {}
        self._faces: dict[int, ImageFont.FreeTypeFont] = {}
        self.name = path.stem if self.is_sample else f"{path}#{face}" if face else str(path)
        self.notes = []
        try:
            self._data = path.read_bytes()
            self._digest = digest_of(self._data, face)
            font = self.tables()
            if not font.getBestCmap() and add_unicode_map(font):
                font.recalcBBoxes = font.recalcTimestamp = False
                font.save(buffer := io.BytesIO())
                self._data, self._face = buffer.getvalue(), 0
            self._mapped = mapped_chars(font) if font.getBestCmap() else frozenset()
        except Exception as error:  # a damaged table can raise nearly anything
            raise SourceError(f"{path}: cannot be read as a font ({error})") from error
        if not self._mapped:
            raise SourceError(f"{path}: its character map (cmap) is empty, damaged or for symbols")

    def tables(self) -> TTFont:
        """A copy of its own for the caller, which reads each table when it is first used."""
        return TTFont(io.BytesIO(self._data), fontNumber=self._face)

    def em_and_origin(self, size: int) -> tuple[float, tuple[int, int]]:
        """In the pixels of a glyph of this size."""
        font, origin = self._placement(size)
        return font.size, origin

    @cached_property
    def sign_tables(self) -> TTFont:
        """Tables that hold at least its characters other than hanzi."""
        return TTFont(SIGN_FONTS[self.name]) if self.is_sample else self.tables()

    @override
    def notice(self) -> Notice:
        names = self.tables().get("name")
        family, owner, licence, url = (
            (names and names.getDebugName(number)) or "" for number in (1, 0, 13, 14)
        )
        if self.is_sample:
            licence = f"{licence}\n\n{self.path.with_name('OFL.txt').read_text('utf-8')}".strip()
        name = f"the sample font {self.name}" if self.is_sample else family or self.path.name
        return Notice(name, owner, licence, url)

    def _holder(self, char: str) -> "Font | None":
        """The file that has the character."""
        return self if char in self._mapped else None

    def __contains__(self, char: str) -> bool:
        return self._holder(char) is not None

    @override
    def chars(self) -> str:
        return "".join(sorted(filter(is_hanzi, self._mapped)))

    @override
    def digest(self) -> str:
        return self._digest

    @override
    def glyphs(self, text: str | None = None, size: int = SIZE, *, every: bool = False) -> GlyphSet:
        chars = "".join(dict.fromkeys(self.chars() if text is None else visible(text)))
        ink = np.empty((len(chars), size, size), np.uint8)
        kept, missing, blank, clipped = "", "", "", ""
        for char, drawn in zip(chars, self._draw(chars, size), strict=True):
            if drawn is None:
                missing += char
            elif drawn[0].max() < INK_THRESHOLD:
                blank += char
            else:
                ink[len(kept)] = drawn[0]
                kept += char
                clipped += char if drawn[1] else ""
        return GlyphSet(kept, ink[: len(kept)], missing, blank, clipped)

    def _draw(self, chars: str, size: int) -> Iterator[tuple[Ink, bool] | None]:
        """For each character its image and whether that is clipped, or None if it is missing."""
        try:
            for asked in chars:
                char = asked if asked in self else unicodedata.normalize("NFC", asked)
                if len(char) > 1 or not (holder := self._holder(char)):
                    yield None
                    continue
                own, (x, y) = self._placement(size)
                font = holder._open(round(own.size))
                # Drawn with a one-pixel frame: ink on the frame shows that the canvas clips it.
                image = Image.new("L", (size + 2, size + 2))
                ImageDraw.Draw(image).text((x + 1, y + 1), char, 255, font, anchor="ls")
                framed = np.asarray(image)
                frame = max(framed[:: size + 1].max(), framed[:, :: size + 1].max())
                yield framed[1:-1, 1:-1], frame > 127
        except OSError as error:
            raise SourceError(f"{self.name}: cannot be drawn ({error})") from error

    def _placement(self, size: int) -> tuple[ImageFont.FreeTypeFont, tuple[int, int]]:
        """The face at this size, and the origin that centres its median ink box."""
        if size not in self._placements:
            em = round(size * EM)
            font = self._open(em)
            centre, reach = self._measure(font)
            if reach > size / 2:  # the font overflows its em
                font = self._open(max(1, int(em * size / 2 / reach)))
                centre, _ = self._measure(font)
            x, y = (round(size / 2 - c) for c in centre)
            self._placements[size] = font, (x, y)
        return self._placements[size]

    def _open(self, em: int) -> ImageFont.FreeTypeFont:
        # The basic engine applies no OpenType substitution, which could draw another character.
        if em not in self._faces:
            self._faces[em] = ImageFont.truetype(
                io.BytesIO(self._data), em, self._face, layout_engine=ImageFont.Layout.BASIC
            )
        return self._faces[em]

    def _measure(self, font: ImageFont.FreeTypeFont) -> tuple[list[float], float]:
        """The centre of the median ink box, and how far from it nine glyphs in ten reach."""
        common = [char for char in gb2312() if char in self._mapped]
        candidates = common or list(self.chars()) or sorted(self._mapped)
        stride = max(1, len(candidates) // PROBES)
        boxes: list[tuple[int, ...]] = []
        for start in range(stride):  # a later round only where most glyphs are blank
            for char in candidates[start::stride]:
                mask, offset = font.getmask2(char, "L", anchor="ls")
                if box := mask.getbbox():
                    boxes.append(tuple(np.add(box, offset * 2)))
            if len(boxes) >= PROBES // 2:
                break
        if not boxes:
            raise SourceError(f"{self.name}: the font has no glyph with ink")
        corners = np.reshape(boxes, (-1, 2, 2))
        centre = np.median(corners, axis=0).mean(axis=0)
        return centre.tolist(), float(np.quantile(np.abs(corners - centre).max(axis=(1, 2)), 0.9))


class _Kai(Font):
    """With its signs and its rare hanzi, whose files are opened when one is asked for."""

    @cached_property
    def _rare(self) -> Font:
        return Font(RARE)

    @cached_property
    def _signs(self) -> Font:
        return Font(SIGN_FONTS["kai"])

    @override
    def _holder(self, char: str) -> Font | None:
        return super()._holder(char) or (self._rare if is_hanzi(char) else self._signs)._holder(
            char
        )

    @override
    def chars(self) -> str:
        return "".join(sorted(super().chars() + self._rare.chars()))


@cache
def sample_font(name: str) -> Font:
    return (_Kai if name == "kai" else Font)(SAMPLE_FONTS[name])
