"""Folders of normalised glyphs: one black-on-white PNG each, and a `labels.csv`."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath

from PIL import Image

from chirogan.files import new_folder
from chirogan.glyphs.charsets import code_point
from chirogan.glyphs.glyphset import GlyphSet, Ink
from chirogan.glyphs.marks import GLYPH
from chirogan.glyphs.sheets import contact_sheet, png_of, to_picture
from chirogan.scans.labels import COLUMNS, LABELS

REPORT, SHEET, PAGE = "report.txt", "sheet.png", "page.png"
SHEET_GLYPHS = 400


def write_folder(parts: GlyphSet | Iterable[GlyphSet], path: Path) -> GlyphSet:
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
        (folder / LABELS).write_bytes(labels_table(zip(names, glyphs.labels, strict=True)))
        _save(contact_sheet(glyphs.ink), folder / SHEET, "sheet", glyphs.generated)
        (folder / REPORT).write_text(glyphs.report(), encoding="utf-8")
    return glyphs


def labels_table(rows: Iterable[tuple[str, str]]) -> bytes:
    """The byte-order mark makes spreadsheets read UTF-8, and an apostrophe keeps text as text."""
    cells = [[re.sub(r"^(?=[-=+@'\t\r])", "'", each) for each in row] for row in rows]
    csv.writer(text := io.StringIO()).writerows([COLUMNS, *cells])
    return text.getvalue().encode("utf-8-sig")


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
    path.write_bytes(png_of(picture, kind, generated=generated))
