"""A new TrueType font, on the em square that Chinese fonts have in common."""

import re
import zlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables._g_l_y_f import flagOverlapSimple

from chirogan.errors import ChiroganError
from chirogan.fonts import sfnt
from chirogan.glyphs.fonts import EM, Font, sample_font
from chirogan.outlines.fitting import Contour, Outline

UNITS, ASCENT, DESCENT = 1000, 880, -120
LINE_GAP = 200
LONGEST_NAME = 31  # that Windows shows
_CODE_PAGES = {0, 18, 20}  # Latin, and both kinds of Chinese. Word wants them before it uses a font


def family_name(path: Path, name: str | None) -> str:
    family = " ".join((path.stem if name is None else name).split())
    if not 0 < len(family) <= LONGEST_NAME or not family.isprintable():
        raise ChiroganError(f"a font's name needs 1 to {LONGEST_NAME} characters; see --name")
    return family


class NewFont:
    suffix = ".ttf"

    def __init__(self, family: str, size: int) -> None:
        """`size` is the side in pixels of the images that the outlines come from."""
        self._family, scale = family, UNITS / (size * EM)
        centre = complex(UNITS, -(ASCENT + DESCENT)) / 2
        self._frame = sfnt.Frame(complex(size, size) / 2 - centre / scale, scale)
        self._glyphs: dict[str, tuple[Any, int]] = {}

    def add(self, char: str, outline: Outline, *, overlapping: bool = False) -> None:
        glyph = sfnt.truetype_glyph(self._frame.place(outline))
        if overlapping:
            glyph.flags[0] |= flagOverlapSimple
        self._glyphs[char] = glyph, UNITS

    def add_symbol(self, char: str, outline: Outline) -> None:
        """A comma or a letter that the user wrote. Its image does not show its size and its place
        on the line, so it is fitted into the box of the same character in `kai`."""
        self.add(char, outline)
        (drawn, _), model = self._glyphs[char], _copy(self._symbols, char)
        if not model or not model[0].numberOfContours:
            return
        (own_middle, own_size), (middle, size) = _box_of(drawn), _box_of(model[0])
        scale = max(size.real, size.imag) / max(own_size.real, own_size.imag)
        # A hand's letter may be wider than the type's, and then needs more room.
        further = max(0, round(own_size.real * scale - size.real)) if model[1] < UNITS else 0
        shift = middle + further / 2 - own_middle * scale
        placed = [Contour((p * scale + shift).round(), on) for p, on in self._frame.place(outline)]
        self._glyphs[char] = sfnt.truetype_glyph(placed), model[1] + further

    @cached_property
    def _symbols(self) -> TTFont:
        return sample_font("kai").symbols()

    def borrow(self, chars: Iterable[str], source: Font) -> str:
        """Copy those of the characters that `source` has, with their widths, and return them."""
        wanted, taken = [char for char in chars if char in source], ""
        tables = source.symbols()
        for char in wanted:
            if (copy := _copy(tables, char)) and (copy[0].numberOfContours or char.isspace()):
                self._glyphs[char], taken = copy, taken + char
        return taken

    def finish(self) -> TTFont:
        names = {char: sfnt.glyph_name(char) for char in sorted(self._glyphs)}
        entries = {".notdef": (_box(), UNITS)} | {names[c]: self._glyphs[c] for c in names}
        sfnt.require_room(len(entries))
        builder = FontBuilder(UNITS)
        font = builder.font
        builder.setupGlyphOrder(list(entries))
        builder.setupCharacterMap({})
        sfnt.map_characters(font, names)
        builder.setupGlyf({name: glyph for name, (glyph, _) in entries.items()})
        builder.setupHorizontalMetrics({n: (width, g.xMin) for n, (g, width) in entries.items()})
        top = max(ASCENT, *(glyph.yMax for glyph, _ in entries.values()))
        bottom = min(DESCENT, *(glyph.yMin for glyph, _ in entries.values()))
        builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT, lineGap=LINE_GAP)
        builder.setupOS2(
            version=4,
            fsType=0,
            fsSelection=0b1100_0000,  # regular, and spaced by the typographic metrics
            sTypoAscender=ASCENT,
            sTypoDescender=DESCENT,
            sTypoLineGap=LINE_GAP,
            usWinAscent=top,
            usWinDescent=-bottom,
        )
        font["OS/2"].setCodePageRanges(_CODE_PAGES)
        builder.setupNameTable(self._names(), mac=False)
        builder.setupPost(keepGlyphNames=False, underlinePosition=DESCENT, underlineThickness=50)
        font["gasp"] = newTable("gasp")
        font["gasp"].gaspRange = {0xFFFF: 0b1010}  # smooth at every size, since there are no hints
        return font

    def _names(self) -> dict[str, str]:
        ascii_name = re.sub("[^A-Za-z0-9]", "", self._family)[:40]
        if not self._family.isascii() or not ascii_name:  # the PostScript name must still differ
            ascii_name += f"Font{zlib.crc32(self._family.encode()):08X}"
        return {
            "familyName": self._family,
            "styleName": "Regular",
            "uniqueFontIdentifier": f"1.000;{ascii_name}-Regular",
            "fullName": f"{self._family} Regular",
            "version": "Version 1.000",
            "psName": f"{ascii_name}-Regular",
        }


def _copy(font: TTFont, char: str) -> tuple[Any, int] | None:
    """A character's own curves and its advance, in our units."""
    if not (name := font.getBestCmap().get(ord(char))):
        return None
    glyphs, scale = font.getGlyphSet(), UNITS / font["head"].unitsPerEm
    whole, pen = DecomposingRecordingPen(glyphs, reverseFlipped=True), TTGlyphPen(None)
    glyphs[name].draw(whole)
    quadratic = Cu2QuPen(pen, max_err=0.5, reverse_direction="glyf" not in font)
    whole.replay(TransformPen(quadratic, (scale, 0, 0, scale, 0, 0)))
    glyph = pen.glyph()
    glyph.recalcBounds(None)
    return glyph, round(glyphs[name].width * scale)


def _box_of(glyph: Any) -> tuple[complex, complex]:
    """Its middle and its size."""
    low, high = complex(glyph.xMin, glyph.yMin), complex(glyph.xMax, glyph.yMax)
    return (low + high) / 2, high - low


def _box() -> Any:
    """What a reader sees for a character that no font of theirs has. None is mapped to it."""
    pen = TTGlyphPen(None)
    for left, right, bottom, top in ((100, 900, -20, 780), (850, 150, 30, 730)):
        pen.moveTo((left, bottom))
        for point in ((left, top), (right, top), (right, bottom)):
            pen.lineTo(point)
        pen.closePath()
    return pen.glyph()
