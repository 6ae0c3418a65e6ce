"""A new TrueType font, on the em square that Chinese fonts have in common."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables._g_l_y_f import flagOverlapSimple

from chirogan.errors import ChiroganError
from chirogan.glyphs.fonts import EM, Font
from chirogan.outlines import sfnt
from chirogan.outlines.fitting import Outline
from chirogan.outlines.tracing import trace

UNITS, ASCENT, DESCENT = 1000, 880, -120
LINE_GAP = 200
LONGEST_NAME = 31  # that Windows shows
BORROWED_EM = 500  # pixels. Tracing is quicker than unpacking the outlines of a WOFF2 font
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

    def borrow(self, chars: Iterable[str], source: Font) -> str:
        """Trace those of the characters that `source` has, with their widths, and return them."""
        taken = ""
        for char, ink, origin, width in source.at_size(chars, BORROWED_EM):
            (outline,), frame = trace(ink[None]), sfnt.Frame(origin, UNITS / BORROWED_EM)
            if outline or char.isspace():
                glyph = sfnt.truetype_glyph(frame.place(outline))
                self._glyphs[char], taken = (glyph, round(width * frame.scale)), taken + char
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


def _box() -> Any:
    """What a reader sees for a character that no font of theirs has. None is mapped to it."""
    pen = TTGlyphPen(None)
    for left, right, bottom, top in ((100, 900, -20, 780), (850, 150, 30, 730)):
        pen.moveTo((left, bottom))
        for point in ((left, top), (right, top), (right, bottom)):
            pen.lineTo(point)
        pen.closePath()
    return pen.glyph()
