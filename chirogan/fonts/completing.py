"""Glyphs added to an existing font. They go at its end, so that its other tables stay true."""

from collections.abc import Mapping, Sequence
from itertools import count
from statistics import median_low, mode
from typing import Any

from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph

from chirogan.errors import SourceError
from chirogan.fonts import sfnt
from chirogan.fonts.licences import merged
from chirogan.fonts.naming import ENGLISH
from chirogan.fonts.packed import Packed
from chirogan.glyphs.fonts import Font
from chirogan.glyphs.glyphset import Notice
from chirogan.outlines.shapes import Frame

# Each is read by the count or the names of the glyphs, so it has to be read before they change.
_BY_GLYPH = ("cmap", "hmtx", "vmtx", "post", "hdmx", "LTSH", "glyf", "CFF ")


class CompletedFont:
    def __init__(self, base: Font, size: int) -> None:
        """New glyphs get the place and the size at which the model saw the font's own."""
        self.base, font = base, base.tables()
        self._font = font
        if "fvar" in font or "CFF2" in font:
            raise SourceError(f"{base.name}: is a variable font; complete a static instance of it")
        if not base.chars() or not ("glyf" in font or "CFF " in font):
            raise SourceError(f"{base.name}: has no outlines of hanzi for new ones to match")
        # Recomputing a box that the font states loosely would move that glyph.
        font.recalcBBoxes = font.recalcTimestamp = False
        self.suffix = ".ttf" if "glyf" in font else ".otf"
        for tag in filter(font.has_key, _BY_GLYPH):
            font[tag]
        font["cmap"].ensureDecompiled()
        cmap = font.getBestCmap()
        self._hanzi = [cmap[ord(char)] for char in base.chars()]
        self._width = mode(font["hmtx"][name][0] for name in self._hanzi)
        em, origin = base.em_and_origin(size)
        self.frame = Frame(complex(*origin), font["head"].unitsPerEm / em, size, self._width)

    def finish(self, glyphs: Mapping[str, Packed], notices: Sequence[Notice]) -> TTFont:
        """The first of `notices` is the font's own."""
        font, order = self._font, list(self._font.getGlyphOrder())
        sfnt.require_room(len(order) + len(glyphs))
        chars = sorted(glyphs)
        names = dict(zip(chars, self._new_names(chars, set(order)), strict=True))
        added = {names[char]: glyphs[char] for char in chars}
        vertical = self._vertical() if "vmtx" in font else None
        for name, glyph in added.items():
            if "glyf" in font:
                font["glyf"].glyphs[name] = Glyph(glyph.data)
            else:
                self._add_charstring(name, glyph)
        font.setGlyphOrder([*order, *added])
        sfnt.add_metrics(font, added, vertical)
        for number, text in merged(notices).items():
            font["name"].setName(text, number, 3, 1, ENGLISH)
        if "LTSH" in font:
            font["LTSH"].yPels |= dict.fromkeys(added, 1)
        if "hdmx" in font:
            share = self._width / font["head"].unitsPerEm
            font["hdmx"].hdmx = {
                pixels: dict(widths) | dict.fromkeys(added, min(255, round(pixels * share)))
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

    def _add_charstring(self, name: str, glyph: Packed) -> None:
        top_dict = self._top_dict()
        strings = top_dict.CharStrings
        model, selector = strings.getItemAndSelector(self._hanzi[len(self._hanzi) // 2])
        string = glyph.charstring(model.private, top_dict.GlobalSubrs)
        strings.charStrings[name] = len(strings.charStringsIndex)
        strings.charStringsIndex.append(string)
        top_dict.charset = [*top_dict.charset, name]
        if hasattr(top_dict, "ROS"):
            top_dict.FDSelect.append(selector)
            top_dict.CIDCount = max(top_dict.CIDCount, int(name.removeprefix("cid")) + 1)
