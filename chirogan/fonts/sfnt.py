"""What a new font and a completed one share: units, glyphs, the cmap, notices and the file."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from fontTools.ttLib.tables._g_l_y_f import Glyph, GlyphCoordinates
from fontTools.ttLib.tables.ttProgram import Program

from chirogan.errors import ChiroganError
from chirogan.glyphs.fonts import Font
from chirogan.outlines.fitting import Contour, Outline

MAX_GLYPHS = 65_535
COPYRIGHT, LICENCE, LICENCE_URL = 0, 13, 14  # IDs in the name table
WINDOWS_ENGLISH = 3, 1, 0x409


class Frame(NamedTuple):
    """How the canvas of a glyph image lies in a font."""

    origin: complex
    """The pixel at the start of the baseline."""
    scale: float
    """Font units to a pixel."""

    def place(self, outline: Outline) -> Outline:
        """In whole units, with y up. Ink stays on the right, as TrueType wants."""
        return [
            Contour(((points - self.origin).conj() * self.scale).round(), on_curve)
            for points, on_curve in outline
        ]


def truetype_glyph(outline: Outline) -> Any:
    glyph = Glyph()
    if outline:
        points, on_curve = map(np.concatenate, zip(*outline, strict=True))
        glyph.coordinates = GlyphCoordinates()
        glyph.coordinates.array.frombytes(points.tobytes())  # pairs of doubles, as it keeps them
        glyph.flags = bytearray(on_curve)
        glyph.endPtsOfContours = (np.cumsum([len(each.points) for each in outline]) - 1).tolist()
        glyph.numberOfContours = len(outline)
        glyph.program = Program()
        glyph.program.fromBytecode(b"")
    glyph.recalcBounds(None)
    return glyph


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


def add_notices(font: TTFont, sources: Sequence[Font]) -> None:
    """Put the sources' copyright and licence notices after the font's own, each once."""
    names = font["name"]
    for name_id in (COPYRIGHT, LICENCE, LICENCE_URL):
        text = names.getDebugName(name_id) or ""
        for source in sources:
            theirs = source.tables().get("name")
            notices = [theirs and theirs.getDebugName(name_id)]
            if source.is_sample and name_id == LICENCE:
                notices.append((source.path.parent / "OFL.txt").read_text("utf-8"))
            # By paragraphs, since a source may be a font of ours with several notices in it.
            for paragraph in "\n\n".join(filter(None, notices)).split("\n\n"):
                if paragraph.strip() not in text:
                    text = f"{text}\n\n{paragraph}".strip()
        if text:
            names.setName(text, name_id, *WINDOWS_ENGLISH)


def file_of(font: TTFont, path: Path) -> bytes:
    """In the format that the name asks for."""
    flavor = path.suffix.lower().removeprefix(".")
    font.flavor = flavor if flavor.startswith("woff") else None
    buffer = io.BytesIO()
    font.save(buffer)
    return buffer.getvalue()
