"""Folders of normalised glyphs: one black-on-white PNG each, and a `labels.csv`."""

import csv
from itertools import count
from pathlib import Path, PurePosixPath

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from chirogan.files import new_folder
from chirogan.glyphs.charsets import code_point
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.glyphs.images.labels import COLUMNS, LABELS
from chirogan.glyphs.sheets import contact_sheet, to_picture

REPORT, SHEET, PAGE = "report.txt", "sheet.png", "page.png"
SHEET_GLYPHS = 400
MARK, GLYPH = "chirogan", "glyph"  # in a PNG's text: it needs no cleaning, or else is no glyph


def write_folder(glyphs: GlyphSet, path: Path, page: Image.Image | None = None) -> None:
    """Write the glyphs with their labels, a contact sheet and a report: all of it or nothing."""
    with new_folder(path) as folder:
        names = _file_names(glyphs)
        for name, ink in zip(names, glyphs.ink, strict=True):
            _save(to_picture(ink), folder / name, GLYPH)
        # The byte-order mark makes spreadsheets read UTF-8, and the apostrophe keeps text as text.
        with (folder / LABELS).open("w", encoding="utf-8-sig", newline="") as file:
            rows = zip(names, glyphs.labels, strict=True)
            cells = [["'" * each.startswith(tuple("=+-@'\t\r")) + each for each in r] for r in rows]
            csv.writer(file).writerows([COLUMNS, *cells])
        _save(contact_sheet(glyphs.ink[:SHEET_GLYPHS]), folder / SHEET, "sheet")
        if page:
            _save(page, folder / PAGE, "page")
        (folder / REPORT).write_text(glyphs.report(), encoding="utf-8")


def _file_names(glyphs: GlyphSet) -> list[str]:
    """`a.jpg` gives `a.png`, and `A.gif` beside it `A~2.png`."""
    taken, names = {SHEET, PAGE}, []
    for file in glyphs.files or [f"{code_point(char)}.png" for char in glyphs.chars]:
        stem = PurePosixPath(file).with_suffix("")
        options = (f"{stem}{f'~{n}' * (n > 1)}.png" for n in count(1))
        names.append(next(name for name in options if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def _save(picture: Image.Image, path: Path, kind: str) -> None:
    text = PngInfo()
    text.add_text(MARK, kind)
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, compress_level=1, pnginfo=text)
