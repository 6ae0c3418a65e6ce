"""Outlines in a font's units, with y up, on the em square that Chinese fonts have in common."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

from chirogan.glyphs.fonts import EM
from chirogan.glyphs.glyphset import SIZE, Ink
from chirogan.glyphs.takes import Take
from chirogan.outlines import svg
from chirogan.outlines.contours import Contour, Outline, Points
from chirogan.outlines.filling import fill

UNITS, ASCENT, DESCENT = 1000, 880, -120
MIDDLE = complex(UNITS, ASCENT + DESCENT) / 2


class Shape(NamedTuple):
    """A glyph of a font. Ink is on the right of each contour, as TrueType wants."""

    outline: Outline
    advance: int = UNITS

    @classmethod
    def copied(cls, font: TTFont, char: str) -> Self | None:
        """A character's own curves and its advance, unless the font lacks it or leaves it blank."""
        if not (name := font.getBestCmap().get(ord(char))):
            return None
        glyphs, scale = font.getGlyphSet(), UNITS / font["head"].unitsPerEm
        whole, pen = DecomposingRecordingPen(glyphs, reverseFlipped=True), TTGlyphPen(None)
        glyphs[name].draw(whole)
        quadratic = Cu2QuPen(pen, max_err=0.5, reverse_direction="glyf" not in font)
        whole.replay(TransformPen(quadratic, (scale, 0, 0, scale, 0, 0)))
        outline = outline_of(pen.glyph())
        return (
            cls(outline, round(glyphs[name].width * scale)) if outline or char.isspace() else None
        )

    def box(self) -> tuple[complex, complex]:
        """The lower left corner of its points, and the upper right."""
        points = np.concatenate([each.points for each in self.outline] or [np.zeros(1, complex)])
        low, high = (complex(end(points.real), end(points.imag)) for end in (np.min, np.max))
        return low, high

    def middle(self) -> complex:
        return sum(self.box()) / 2

    def mapped(self, move: Callable[[Points], Points]) -> Self:
        return self._replace(outline=[Contour(move(p).round(), on) for p, on in self.outline])

    def scaled(self, factor: float) -> Self:
        return self.mapped(lambda points: points * factor)._replace(
            advance=round(self.advance * factor)
        )

    def shifted(self, shift: complex) -> Self:
        return self.mapped(lambda points: points + shift)

    def varied(self, char: str, take: Take, *, freehand: bool) -> Self:
        middle, reach = self.middle(), 0.4 * self.advance
        return self.mapped(
            lambda p: middle + reach * take.varied(char, (p - middle) / reach, freehand=freehand)
        )

    def centred(self, x: float = UNITS / 2) -> Self:
        """A full em wide, with the middle of its ink at `x`."""
        return self.shifted(x - self.middle().real)._replace(advance=UNITS)


def outline_of(glyph: Any) -> Outline:
    """That of a simple TrueType glyph."""
    if not glyph.numberOfContours:
        return []
    points = np.frombuffer(glyph.coordinates.array, complex)
    on_curve, ends = np.frombuffer(glyph.flags, np.uint8) & 1 > 0, np.add(glyph.endPtsOfContours, 1)
    outline = []
    for own, on in zip(np.split(points, ends[:-1]), np.split(on_curve, ends[:-1]), strict=True):
        if not on.any():
            own, on = np.append(((own[0] + own[-1]) / 2).round(), own), np.append(True, on)
        first = int(on.argmax())
        outline.append(
            Contour(np.roll(own, -first), np.roll(on, -first)) if first else Contour(own, on)
        )
    return outline


class Frame(NamedTuple):
    """How the canvas of a glyph image lies in a font."""

    origin: complex
    """The pixel at the start of the baseline."""
    scale: float
    """Font units to a pixel."""
    size: int
    """The side of the canvas."""
    advance: int = UNITS

    @classmethod
    def usual(cls, size: int) -> Self:
        scale = UNITS / (size * EM)
        return cls(complex(size, size) / 2 - MIDDLE.conjugate() / scale, scale, size)

    def place(self, outline: Outline) -> Shape:
        shape = Shape(outline, self.advance)
        return shape.mapped(lambda points: (points - self.origin).conj() * self.scale)

    def on_canvas(self, shape: Shape) -> Outline:
        """The inverse of `place`."""
        return [Contour(p.conj() / self.scale + self.origin, on) for p, on in shape.outline]

    def ink(self, shape: Shape, size: int = 0) -> Ink:
        polygons = svg.polygons(svg.path_data(self.on_canvas(shape)))
        return fill([each * (SIZE / self.size) for each in polygons], size or self.size)
