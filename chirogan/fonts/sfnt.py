"""What a new font and a completed one share: glyph names, the cmap, metrics and the file."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from fontTools.misc.arrayTools import unionRect
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable

from chirogan.errors import ChiroganError
from chirogan.fonts.packed import Packed

MAX_GLYPHS = 65_535


def glyph_name(char: str) -> str:
    return f"uni{ord(char):04X}" if ord(char) <= 0xFFFF else f"u{ord(char):X}"


def require_room(glyphs: int) -> None:
    if glyphs > MAX_GLYPHS:
        raise ChiroganError(
            f"a font holds at most {MAX_GLYPHS:,} glyphs, and this needs {glyphs:,}"
        )


def map_characters(font: TTFont, names: dict[str, str]) -> None:
    """Add to every Unicode subtable that can hold them, and add one that holds all if none does."""
    cmap, added = font["cmap"], {ord(char): name for char, name in names.items()}
    if max(added) > 0xFFFF and not any(table.format == 12 for table in cmap.tables):
        full = CmapSubtable.newSubtable(12)
        full.platformID, full.platEncID, full.language = 3, 10, 0
        full.cmap = dict(font.getBestCmap())
        cmap.tables.append(full)
    for table in cmap.tables:
        if table.isUnicode() and table.format in (4, 12):
            table.cmap |= {c: n for c, n in added.items() if c <= 0xFFFF or table.format == 12}


def add_metrics(
    font: TTFont, glyphs: Mapping[str, Packed], vertical: tuple[int, int] | None
) -> None:
    """Each glyph's, and the extremes that other tables state. `vertical` has the advance in a
    column and the height of its origin.

    fontTools would unpack every glyph for this, and would move one whose box is stated loosely.
    """
    for name, glyph in glyphs.items():
        left, _, _, top = glyph.box()
        font["hmtx"][name] = glyph.advance, left
        if vertical:
            font["vmtx"][name] = vertical[0], vertical[1] - top
    rows = np.array(
        [(*g.box(), *g.counts(), g.advance - g.box()[2]) for g in glyphs.values() if g.data]
    )
    left, bottom, *_, spare = rows.min(0).tolist()
    _, _, right, top, points, contours, _ = rows.max(0).tolist()
    _widen(font["head"], xMin=left, yMin=bottom, xMax=right, yMax=top)
    sides = {"minLeftSideBearing": left, "minRightSideBearing": spare}
    widest = max(glyph.advance for glyph in glyphs.values())
    _widen(font["hhea"], xMaxExtent=right, advanceWidthMax=widest, **sides)
    if vertical:
        height, origin = vertical
        sides = {
            "minTopSideBearing": origin - top,
            "minBottomSideBearing": height - origin + bottom,
        }
        _widen(font["vhea"], yMaxExtent=origin - bottom, **sides)
    if "CFF " in font:
        about = font["CFF "].cff.topDictIndex[0]
        about.FontBBox = list(unionRect(about.FontBBox, (left, bottom, right, top)))
    else:
        _widen(font["maxp"], maxPoints=points, maxContours=contours)


def _widen(table: Any, **extremes: int) -> None:
    for name, value in extremes.items():
        further = min if "min" in name.lower() else max
        setattr(table, name, further(getattr(table, name), value))


def file_of(font: TTFont, path: Path) -> bytes:
    """In the format that the name asks for."""
    flavor = path.suffix.lower().removeprefix(".")
    font.flavor = flavor if flavor.startswith("woff") else None
    buffer = io.BytesIO()
    font.save(buffer)
    return buffer.getvalue()
