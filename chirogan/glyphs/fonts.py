"""Glyphs from TTF, OTF, TTC, WOFF and WOFF2 fonts.

A font gets one scale and one origin, so its glyphs keep their relative size and place. Both come
from a fixed sample of the font's own hanzi, and so do not depend on the text that is drawn.
"""

import hashlib
import io
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import override

import numpy as np
import PIL
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import gb2312, is_hanzi, visible
from chirogan.glyphs.cmaps import add_unicode_map, mapped_chars
from chirogan.glyphs.glyphset import INK_THRESHOLD, SIZE, GlyphSet, Ink, Source

SAMPLE_FONTS = {
    name: Path(__file__).parents[1] / "data" / "fonts" / f"{name}.woff2"
    for name in ("kai", "song", "round", "brush", "running")
}
# Unpacking all the outlines of `kai` takes seconds, so its punctuation has a small file too.
SYMBOLS = SAMPLE_FONTS["kai"].with_name("kai-symbols.woff2")
RASTERISER = f"{PIL.__version__}-{ImageFont.core.freetype2_version}"  # a cache's key needs it
EM = 116 / 128  # the em, as a share of the canvas
PROBES = 128  # glyphs that fix a font's origin


class Font(Source):
    """One face of a font file."""

    def __init__(self, path: Path, face: int = 0) -> None:
        self.path, self._face, self.is_sample = path, face, path in SAMPLE_FONTS.values()
        self._placements: dict[int, tuple[ImageFont.FreeTypeFont, tuple[int, int]]] = {}
        self.name = path.stem if self.is_sample else f"{path}#{face}" if face else str(path)
        self.notes = []
        try:
            self._data = path.read_bytes()
            self._digest = f"{hashlib.sha256(self._data).hexdigest()}#{face}"
            font = self.tables()
            if not font.getBestCmap() and add_unicode_map(font):
                font.recalcBBoxes = False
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

    def symbols(self) -> TTFont:
        """Tables that hold at least its characters other than hanzi."""
        return TTFont(SYMBOLS) if self.path == SAMPLE_FONTS["kai"] else self.tables()

    def __contains__(self, char: str) -> bool:
        return char in self._mapped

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
                char = asked if asked in self._mapped else unicodedata.normalize("NFC", asked)
                if char not in self._mapped:
                    yield None
                    continue
                font, (x, y) = self._placement(size)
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
        return ImageFont.truetype(
            io.BytesIO(self._data), em, self._face, layout_engine=ImageFont.Layout.BASIC
        )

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


@cache
def sample_font(name: str) -> Font:
    return Font(SAMPLE_FONTS[name])
