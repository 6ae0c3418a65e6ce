"""Glyphs from TTF, OTF, TTC, WOFF and WOFF2 fonts.

A font gets one scale and one origin, so its glyphs keep their relative size and place. Both come
from a fixed sample of the font's own hanzi, and so do not depend on the text that is drawn.
"""

import hashlib
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import gb2312, is_hanzi
from chirogan.glyphs.glyphset import Ink, Source

SAMPLE_FONTS = {
    name: Path(__file__).parents[1] / "data" / "fonts" / f"{name}.woff2"
    for name in ("kai", "song", "round", "brush", "running")
}
EM = 116 / 128  # the em, as a share of the canvas
PROBES = 128  # glyphs that fix a font's origin


class Font(Source):
    """One face of a font file."""

    def __init__(self, path: Path, face: int = 0) -> None:
        self._face = face
        self._placements: dict[int, tuple[ImageFont.FreeTypeFont, tuple[int, int]]] = {}
        self.name = path.stem if path in SAMPLE_FONTS.values() else str(path)
        try:
            self._data = path.read_bytes()
            with TTFont(io.BytesIO(self._data), fontNumber=face, lazy=True) as font:
                # fontTools leaves out the characters that map to the missing-glyph box.
                self._mapped = frozenset(map(chr, font.getBestCmap() or ()))
        except Exception as error:  # a damaged table can raise nearly anything
            raise SourceError(f"{path}: cannot be read as a font ({error})") from error

    def chars(self) -> str:
        return "".join(sorted(filter(is_hanzi, self._mapped)))

    def digest(self) -> str:
        return f"{hashlib.sha256(self._data).hexdigest()}#{self._face}"

    def _draw(self, chars: str, size: int) -> Iterator[tuple[Ink, bool] | None]:
        try:
            font, (x, y) = self._placement(size)
            for char in chars:
                if char not in self._mapped:
                    yield None
                    continue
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
