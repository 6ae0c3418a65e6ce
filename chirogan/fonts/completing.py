"""Glyphs added to an existing font. They go at its end, so that its other tables stay true."""

from functools import reduce
from itertools import count
from statistics import median_low, mode
from typing import Any

from fontTools.misc.arrayTools import intRect, unionRect
from fontTools.pens.reverseContourPen import ReverseContourPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont

from chirogan.errors import SourceError
from chirogan.fonts import sfnt
from chirogan.glyphs.fonts import Font
from chirogan.outlines.fitting import Outline
from chirogan.outlines.svg import draw

# Each is read by the count or the names of the glyphs, so it has to be read before they change.
_BY_GLYPH = ("cmap", "hmtx", "vmtx", "post", "hdmx", "LTSH", "glyf", "CFF ")

type Box = tuple[int, int, int, int]


class CompletedFont:
    def __init__(self, base: Font, size: int) -> None:
        """New glyphs get the place and the size at which the model saw the font's own."""
        font = self._font = base.tables()
        if "fvar" in font or "CFF2" in font:
            raise SourceError(f"{base.name}: is a variable font; complete a static instance of it")
        if not base.chars() or not ("glyf" in font or "CFF " in font):
            raise SourceError(f"{base.name}: has no outlines of hanzi for new ones to match")
        # Recomputing a box that the font states loosely would move that glyph.
        font.recalcBBoxes = False
        self.suffix = ".ttf" if "glyf" in font else ".otf"
        em, origin = base.em_and_origin(size)
        self._frame = sfnt.Frame(complex(*origin), font["head"].unitsPerEm / em)
        for tag in filter(font.has_key, _BY_GLYPH):
            font[tag]
        font["cmap"].ensureDecompiled()
        cmap = font.getBestCmap()
        self._hanzi = [cmap[ord(char)] for char in base.chars()]
        self._width = mode(font["hmtx"][name][0] for name in self._hanzi)
        self._outlines: dict[str, Outline] = {}

    def add(self, char: str, outline: Outline) -> None:
        self._outlines[char] = self._frame.place(outline)

    def finish(self) -> TTFont:
        font, order = self._font, list(self._font.getGlyphOrder())
        sfnt.require_room(len(order) + len(self._outlines))
        chars = sorted(self._outlines)
        names = dict(zip(chars, self._new_names(chars, set(order)), strict=True))
        vertical = self._vertical() if "vmtx" in font else None
        if "glyf" in font:
            shapes = {names[char]: sfnt.truetype_glyph(self._outlines[char]) for char in chars}
            font["glyf"].glyphs |= shapes
            boxes = {name: (g.xMin, g.yMin, g.xMax, g.yMax) for name, g in shapes.items()}
            points, contours = zip(*(g.getMaxpValues() for g in shapes.values()), strict=True)
            _widen(font["maxp"], maxPoints=max(points), maxContours=max(contours))
        else:
            boxes = {names[c]: self._add_charstring(names[c], self._outlines[c]) for c in chars}
        font.setGlyphOrder([*order, *boxes])
        self._widen_extents(reduce(unionRect, boxes.values()), vertical)

        for name, (left, _, _, top) in boxes.items():
            font["hmtx"][name] = self._width, left
            if vertical:
                font["vmtx"][name] = vertical[0], vertical[1] - top
            if "LTSH" in font:
                font["LTSH"].yPels[name] = 1
        if "hdmx" in font:
            share = self._width / font["head"].unitsPerEm
            font["hdmx"].hdmx = {
                pixels: dict(widths) | dict.fromkeys(boxes, min(255, round(pixels * share)))
                for pixels, widths in font["hdmx"].hdmx.items()
            }
        if "DSIG" in font:  # a signature of what the font was
            del font["DSIG"]
        sfnt.map_characters(font, names)
        if "OS/2" in font:
            os2 = font["OS/2"]
            own = os2.getUnicodeRanges()
            os2.setUnicodeRanges(own | os2.recalcUnicodeRanges(font))
        return font

    def _widen_extents(self, box: Box, vertical: tuple[int, int] | None) -> None:
        """The tables that state the font's extremes, for new glyphs that lie within `box`."""
        font, (left, bottom, right, top) = self._font, box
        _widen(font["head"], xMin=left, yMin=bottom, xMax=right, yMax=top)
        sides = {"minLeftSideBearing": left, "minRightSideBearing": self._width - right}
        _widen(font["hhea"], xMaxExtent=right, **sides)
        if vertical:
            height, origin = vertical
            above, reach = origin - top, origin - bottom
            sides = {"minTopSideBearing": above, "minBottomSideBearing": height - reach}
            _widen(font["vhea"], yMaxExtent=reach, **sides)
        if "CFF " in font:
            self._top_dict().FontBBox = list(unionRect(self._top_dict().FontBBox, box))

    def _top_dict(self) -> Any:
        return self._font["CFF "].cff.topDictIndex[0]

    def _new_names(self, chars: list[str], taken: set[str]) -> list[str]:
        if "CFF " in self._font and hasattr(self._top_dict(), "ROS"):
            free = (name for name in (f"cid{n:05}" for n in count(1)) if name not in taken)
            return [next(free) for _ in chars]
        names = []
        for name in map(sfnt.glyph_name, chars):
            while name in taken:  # by a blank glyph, which other tables may refer to
                name += ".new"
            names.append(name)
        return names

    def _vertical(self) -> tuple[int, int]:
        """The usual hanzi's advance in a column, and the height of its origin."""
        font, origins = self._font, []
        for name in self._hanzi[:: len(self._hanzi) // 32 + 1]:
            if "glyf" in font:
                top = getattr(font["glyf"][name], "yMax", None)
            else:
                top = (self._top_dict().CharStrings[name].calcBounds(None) or [None])[-1]
            origins += [] if top is None else [top + font["vmtx"][name][1]]
        height = mode(font["vmtx"][name][0] for name in self._hanzi)
        return height, round(median_low(origins or [font["hhea"].ascent]))

    def _add_charstring(self, name: str, outline: Outline) -> Box:
        """Return its bounding box."""
        top_dict = self._top_dict()
        strings = top_dict.CharStrings
        model, selector = strings.getItemAndSelector(self._hanzi[len(self._hanzi) // 2])
        pen = T2CharStringPen(self._width - model.private.nominalWidthX, None)
        draw(outline, ReverseContourPen(pen))  # PostScript keeps the ink on the left
        string = pen.getCharString(model.private, top_dict.GlobalSubrs)
        strings.charStrings[name] = len(strings.charStringsIndex)
        strings.charStringsIndex.append(string)
        top_dict.charset = [*top_dict.charset, name]
        if hasattr(top_dict, "ROS"):
            top_dict.FDSelect.append(selector)
            top_dict.CIDCount = max(top_dict.CIDCount, int(name.removeprefix("cid")) + 1)
        return intRect(string.calcBounds(None) or (0, 0, 0, 0))


def _widen(table: Any, **extremes: int) -> None:
    for name, value in extremes.items():
        further = min if "min" in name.lower() else max
        setattr(table, name, further(getattr(table, name), value))
