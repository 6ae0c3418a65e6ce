"""Folders of normalised glyphs: one black-on-white PNG each, and a `labels.csv`."""

import csv
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath

from PIL import Image

from chirogan.files import new_folder
from chirogan.glyphs.charsets import code_point
from chirogan.glyphs.glyphset import GlyphSet, Ink
from chirogan.glyphs.marks import GLYPH, marks
from chirogan.glyphs.sheets import contact_sheet, to_picture
from chirogan.scans.labels import COLUMNS, LABELS

REPORT, SHEET, PAGE = "report.txt", "sheet.png", "page.png"
SHEET_GLYPHS = 400


def write_folder(
    parts: GlyphSet | Iterable[GlyphSet], path: Path, page: Image.Image | None = None
) -> GlyphSet:
    """Write the glyphs with their labels, a contact sheet and a report: all of it or nothing.

    The result lists them all, but keeps the ink only of those on the sheet.
    """
    with new_folder(path) as folder:
        names: list[str] = []
        taken, kept = {SHEET, PAGE}, []
        for part in [parts] if isinstance(parts, GlyphSet) else parts:
            kept.append(replace(part, ink=part.ink[: max(0, SHEET_GLYPHS - len(names))].copy()))
            for name, ink in zip(_file_names(part, taken), part.ink, strict=True):
                save_glyph(ink, folder / name, part.generated)
                names.append(name)
        glyphs = GlyphSet.joined(kept)
        # The byte-order mark makes spreadsheets read UTF-8, and the apostrophe keeps text as text.
        with (folder / LABELS).open("w", encoding="utf-8-sig", newline="") as file:
            rows = zip(names, glyphs.labels, strict=True)
            cells = [[re.sub(r"^(?=[-=+@'\t\r])", "'", each) for each in row] for row in rows]
            csv.writer(file).writerows([COLUMNS, *cells])
        _save(contact_sheet(glyphs.ink), folder / SHEET, "sheet", glyphs.generated)
        if page:
            _save(page, folder / PAGE, "page")
        (folder / REPORT).write_text(glyphs.report(), encoding="utf-8")
    return glyphs


def _file_names(glyphs: GlyphSet, taken: set[str]) -> list[str]:
    """`a.jpg` gives `a.png`, and `A.gif` beside it `A~2.png`."""
    names = []
    for file in glyphs.files or [f"{code_point(char)}.png" for char in glyphs.chars]:
        stem = PurePosixPath(file).with_suffix("")
        options = (f"{stem}~{n}.png" if n > 1 else f"{stem}.png" for n in count(1))
        names.append(next(name for name in options if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def save_glyph(ink: Ink, path: Path, generated: bool = False) -> None:
    _save(to_picture(ink), path, GLYPH, generated)


def _save(picture: Image.Image, path: Path, kind: str, generated: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, compress_level=1, pnginfo=marks(kind, generated=generated))
