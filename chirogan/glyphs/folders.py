"""Folders of normalised glyphs: one black-on-white PNG each, and a `labels.csv`."""

import csv
import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from chirogan.errors import SourceError
from chirogan.files import new_folder
from chirogan.glyphs.charsets import code_point
from chirogan.glyphs.glyphset import GlyphSet, Ink, Source
from chirogan.glyphs.sheets import contact_sheet, to_picture

LABELS, REPORT, SHEET = "labels.csv", "report.txt", "sheet.png"
COLUMNS = ("filename", "character")
SHEET_GLYPHS = 400


def write_folder(glyphs: GlyphSet, path: Path) -> None:
    """Write the glyphs with their labels, a contact sheet and a report: all of it or nothing."""
    with new_folder(path) as folder:
        rows = [(f"{code_point(char)}.png", char) for char in glyphs.chars]
        for (name, _), ink in zip(rows, glyphs.ink, strict=True):
            to_picture(ink).save(folder / name, compress_level=1)
        # The byte-order mark makes spreadsheets read UTF-8, and the apostrophe keeps text as text.
        with (folder / LABELS).open("w", encoding="utf-8-sig", newline="") as file:
            cells = [(name, "'" * (char in "=+-@") + char) for name, char in rows]
            csv.writer(file).writerows([COLUMNS, *cells])
        contact_sheet(glyphs.ink[:SHEET_GLYPHS]).save(folder / SHEET)
        problems = [
            f"{kind}: {char} {code_point(char)}"
            for kind, chars in glyphs.problems().items()
            for char in chars
        ]
        report = "\n".join([glyphs.summary(), *problems, ""])
        (folder / REPORT).write_text(report, encoding="utf-8")


class GlyphFolder(Source):
    """A folder as `write_folder` leaves it. Only the files that its labels name are read."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._files = _read_labels(path / LABELS)

    def chars(self) -> str:
        return "".join(self._files)

    def digest(self) -> str:
        digest = hashlib.sha256()
        for char, file in self._files.items():
            digest.update(char.encode() + file.read_bytes())
        return digest.hexdigest()

    def _draw(self, chars: str, size: int) -> Iterator[tuple[Ink, bool] | None]:
        for char in chars:
            yield (_read_glyph(self._files[char], size), False) if char in self._files else None


def _read_labels(path: Path) -> dict[str, Path]:
    if not path.is_file():
        raise SourceError(f"{path.parent}: not a folder of glyphs, since it has no {LABELS}")
    files: dict[str, Path] = {}
    for line, row in _rows(path):
        name, label = (row.get(column, "") for column in COLUMNS)
        char = label.removeprefix("'") or label
        if len(char) != 1 or char in files:
            raise SourceError(f"{path}, line {line}: needs one character that no other line has")
        if not (path.parent / name).is_file():
            raise SourceError(f"{path}, line {line}: there is no file {name}")
        files[char] = path.parent / name
    return files


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The numbered, filled rows below the header, with the separator that reveals one."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
        for separator in ",;\t":
            table = [[c.strip() for c in row] for row in csv.reader(lines, delimiter=separator)]
            for above, row in enumerate(table, 1):
                header = [cell.lower() for cell in row]
                if set(header) >= set(COLUMNS):
                    below = enumerate(table[above:], above + 1)
                    return [(n, dict(zip(header, r, strict=False))) for n, r in below if any(r)]
    except (UnicodeError, csv.Error) as error:
        raise SourceError(f"{path}: not CSV in UTF-8 ({error})") from error
    raise SourceError(f"{path}: needs a header with the columns {' and '.join(COLUMNS)}")


def _read_glyph(path: Path, size: int) -> Ink:
    try:
        with Image.open(path) as image:
            if image.mode.startswith(("I", "F")):
                raise SourceError(f"{path}: not a normalised glyph, which has 8 bits a channel")
            paper = Image.new("RGBA", image.size, "white")
            grey = Image.alpha_composite(paper, image.convert("RGBA")).convert("L")
    except (OSError, Image.DecompressionBombError) as error:
        raise SourceError(f"{path}: cannot be read as an image ({error})") from error
    if grey.width != grey.height or np.median(np.asarray(grey)[[0, -1]]) < 255:
        raise SourceError(f"{path}: not a normalised glyph, which is square and on pure white")
    return 255 - np.asarray(grey.resize((size, size), Image.Resampling.LANCZOS))
