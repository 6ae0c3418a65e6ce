"""The last check of a completed font: what was in it before is still there, unchanged."""

import io
from collections.abc import Iterator
from typing import Any

from fontTools.ttLib import TTFont

from chirogan.errors import ChiroganError
from chirogan.glyphs.fonts import Font

# These decide how the glyphs are hinted, placed and chosen, and none has an entry for each glyph.
_WHOLE = ("cvt ", "fpgm", "prep", "gasp", "GDEF", "GPOS", "GSUB", "kern", "BASE", "VORG")


def require_unchanged(base: Font, data: bytes, added: str) -> None:
    """`data` is the new file. Only the characters of `added` may have another glyph in it."""
    if change := next(_changes(base.tables(), TTFont(io.BytesIO(data)), added), None):
        raise ChiroganError(f"{base.name}: completing would change {change}, so nothing is written")


def _changes(old: TTFont, new: TTFont, added: str) -> Iterator[str]:
    """Glyphs are compared by their numbers, since a font need not store their names."""
    for tag in filter(old.has_key, _WHOLE):
        if tag not in new or old.reader[tag] != new.reader[tag]:
            yield f"its table {tag}"
    if old["head"].unitsPerEm != new["head"].unitsPerEm or _subroutines(old) != _subroutines(new):
        yield "all its glyphs"
    for name, twin in zip(old.getGlyphOrder(), new.getGlyphOrder(), strict=False):
        if any(old[tag][name] != new[tag][twin] for tag in ("hmtx", "vmtx") if tag in old):
            yield f"the metrics of its glyph {name}"
        if not _same_outline(old, name, new, twin):
            yield f"the outline of its glyph {name}"
    mapped, replaced = new.getBestCmap(), set(map(ord, added))
    for code, name in old.getBestCmap().items():
        if code not in replaced and new.getGlyphID(mapped[code]) != old.getGlyphID(name):
            yield f"the glyph of {chr(code)}"


def _same_outline(old: TTFont, name: str, new: TTFont, twin: str) -> bool:
    """Hints and the stated bounding box included, which a rasteriser also reads."""
    if "glyf" not in old:
        a, b = (font["CFF "].cff[0].CharStrings for font in (old, new))
        return bool(a[name].bytecode == b[twin].bytecode)
    glyphs = (old["glyf"].glyphs[name], old["glyf"]), (new["glyf"].glyphs[twin], new["glyf"])
    first, second = (getattr(glyph, "data", None) for glyph, _ in glyphs)
    if first and second and first.rstrip(b"\0") == second.rstrip(b"\0"):
        return True
    for glyph, table in glyphs:  # WOFF2 packs the same points in other bytes
        glyph.expand(table)
    first, second = (glyph.compile(table, recalcBBoxes=False) for glyph, table in glyphs)
    return bool(first == second)


def _subroutines(font: TTFont) -> list[Any]:
    if "CFF " not in font:
        return []
    top = font["CFF "].cff[0]
    local = (getattr(each.Private, "Subrs", []) for each in getattr(top, "FDArray", [top]))
    return [[routine.bytecode for routine in each] for each in (top.GlobalSubrs, *local)]
