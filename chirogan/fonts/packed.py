"""A glyph in TrueType's own bytes, which are small, and go into a font without further work."""

import struct
from typing import Any, NamedTuple, Self

import numpy as np
from fontTools.pens.reverseContourPen import ReverseContourPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib.tables._g_l_y_f import Glyph, GlyphCoordinates, flagOverlapSimple
from fontTools.ttLib.tables.ttProgram import Program

from chirogan.outlines.shapes import Shape, outline_of
from chirogan.outlines.svg import draw

type Box = tuple[int, int, int, int]


class Packed(NamedTuple):
    data: bytes
    advance: int

    @classmethod
    def of(cls, shape: Shape, *, overlapping: bool = False) -> Self:
        if not shape.outline:
            return cls(b"", shape.advance)
        points, on_curve = map(np.concatenate, zip(*shape.outline, strict=True))
        glyph = Glyph()
        glyph.coordinates = GlyphCoordinates()
        glyph.coordinates.array.frombytes(points.tobytes())  # pairs of doubles, as it keeps them
        glyph.flags = bytearray(on_curve)
        glyph.flags[0] |= flagOverlapSimple * overlapping
        glyph.endPtsOfContours = (np.cumsum([len(c.points) for c in shape.outline]) - 1).tolist()
        glyph.numberOfContours = len(shape.outline)
        glyph.program = Program()
        glyph.program.fromBytecode(b"")
        return cls(glyph.compile(None), shape.advance)

    def box(self) -> Box:
        return struct.unpack_from(">4h", self.data, 2) if self.data else (0, 0, 0, 0)

    def counts(self) -> tuple[int, int]:
        """Of its points and of its contours."""
        if not (contours := int.from_bytes(self.data[:2])):
            return 0, 0
        return 1 + struct.unpack_from(">H", self.data, 8 + 2 * contours)[0], contours

    def shape(self) -> Shape:
        (glyph := Glyph(self.data)).expand(None)
        return Shape(outline_of(glyph), self.advance)

    def charstring(self, private: Any = None, subroutines: Any = None) -> Any:
        """For a CFF table, which keeps the ink on the left."""
        pen = T2CharStringPen(self.advance - (private.nominalWidthX if private else 0), None)
        draw(self.shape().outline, ReverseContourPen(pen))
        return pen.getCharString(private, subroutines, optimize=False)
