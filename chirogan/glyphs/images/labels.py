"""Which character an image shows, by a `labels.csv` or by its name."""

import csv
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePath

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import is_hanzi, visible
from chirogan.glyphs.glyphset import Note

LABELS = "labels.csv"
COLUMNS = ("filename", "character")
# A code point needs its prefix, since 4096 may as well be a serial number.
_NAME = re.compile(
    r"(?:(?:U\+|uni|u(?=[0-9]*[A-F]))([0-9A-F]{4,6})|(\S))(?:[\s_.(（-]+\d*[)）]?|\d*)",
    re.IGNORECASE,
)


def label_in_name(path: PurePath) -> str:
    """From `永.png`, `永_2.png`, `U+6C38.png`, `uni6C38.png` or `永/1.png`. Otherwise empty."""
    for name in (path.stem, path.parent.name):
        if match := _NAME.fullmatch(name):
            digits, char = match.groups()
            if digits and int(digits, 16) <= sys.maxunicode:
                return visible(chr(int(digits, 16)))
            if char and is_hanzi(char):
                return char
    return ""


def read_labels(path: Path, files: Sequence[Path]) -> tuple[dict[Path, str], list[Note]]:
    """The labels that one table gives to `files`, and its lines that cannot be followed."""
    named: dict[str, set[Path]] = defaultdict(set)
    folder = path.parent.parts
    for file in files:
        if file.parts[: len(folder)] == folder:
            relative = file.relative_to(path.parent)
            for name in (relative.as_posix(), relative.with_suffix("").as_posix(), file.name):
                named[_folded(name)].add(file)
    given: dict[Path, set[str]] = defaultdict(set)
    notes = []
    for line, row in _rows(path):
        name, label = (re.sub("^'(?=.)", "", row.get(column, "")) for column in COLUMNS)
        label, found = visible(label), named.get(_folded(name), set())
        found = found & {path.parent / name} or found
        problem = ""
        if len(found) != 1:
            problem = f"{len(found) or 'no'} image{'s' * bool(found)} named {name}"
        else:
            labels = given[next(iter(found))]
            labels.add(label if len(label) == 1 else "")
            if len(label) > 1:
                problem = f"{label} is not one character, so {name} has no label"
            elif len(labels) > 1:
                problem = f"an earlier line says otherwise, so {name} has no label"
        if problem:
            notes.append(Note("bad label", f"{path.name}, line {line}", problem))
    return {file: "".join(each) * (len(each) == 1) for file, each in given.items()}, notes


def _folded(name: str) -> str:
    """Alike however Windows or macOS spell it."""
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").casefold()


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
