"""Which character an image shows, by a `labels.csv` or by its name."""

import csv
import os
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from chirogan.decoding import read_text
from chirogan.errors import SourceError
from chirogan.glyphs.charsets import is_hanzi, visible
from chirogan.glyphs.glyphset import IMAGE_SUFFIXES, Note

LABELS = "labels.csv"
COLUMNS = ("filename", "character")
_HEADINGS = {
    "filename": "filename file name image 文件名 文件 文件名称 图片 图片名 檔名 檔案 檔案名稱 圖片",
    "character": "character char label 汉字 字 字符 文字 标签 漢字 字元 標籤",
}
# A code point needs its prefix, since 4096 may as well be a serial number.
_NAME = re.compile(
    r"(?:(?:U\+|uni|u(?=[0-9]*[A-F]))([0-9A-F]{4,6})|(\S))(?:[\s_.(（-]+\d*[)）]?|\d*)",
    re.IGNORECASE,
)
_COPY = re.compile(r"\s*(?:-\s*|的)?(?:副本|拷贝|拷貝|复件|複製|\bcopy\b)", re.IGNORECASE)

type Labels = dict[Path, str]


def label_in_name(path: PurePath) -> str:
    """From `永.png`, `001_永.png`, `U+6C38.png`, `uni6C38.png` or `永/1.png`. Otherwise empty."""
    stem = _COPY.sub("", path.stem)
    hanzi = "".join(filter(is_hanzi, stem))
    # A folder's own name comes before a hanzi amid other text, as in `永/第1.png`.
    for name in (stem, path.parent.name, hanzi):
        if match := _NAME.fullmatch(name):
            digits, char = match.groups()
            if digits and int(digits, 16) <= sys.maxunicode:
                return as_label(chr(int(digits, 16)))
            if char and is_hanzi(char):
                return as_label(char)
    return ""


def as_label(text: str) -> str:
    """A compatibility ideograph, as Korean input gives, is the ordinary one."""
    return unicodedata.normalize("NFC", visible(text))


def labels_from_above(source: Path, files: Sequence[Path]) -> tuple[Labels, list[Note]]:
    """What the tables in the folders that hold `source` say about its files. The nearest wins."""
    whole = {Path(os.path.abspath(file)): file for file in files}  # noqa: PTH100, since links stay
    parents = Path(os.path.abspath(source)).parents  # noqa: PTH100
    labels: Labels = {}
    notes = []
    for folder in reversed(parents):
        if not os.access(table := folder / LABELS, os.R_OK):
            continue
        # A bare name counts only from the next folder up, and if it can mean no other image.
        nearest = folder == parents[0]
        others = (*folder.glob("*"), *folder.glob("*/*")) if nearest else ()
        rivals = [each for each in others if each.suffix.lower() in IMAGE_SUFFIXES]
        try:
            found, _ = read_labels(table, {*whole, *rivals}, bare_names=nearest)
        except SourceError as error:  # it may be about other things
            notes.append(Note("skipped", LABELS, str(error)))
            continue
        labels |= {whole[file]: label for file, label in found.items() if file in whole}
    return labels, notes


def read_labels(
    path: Path, files: Iterable[Path], *, bare_names: bool = True
) -> tuple[Labels, list[Note]]:
    """The labels that one table gives to `files`, and its lines that cannot be followed."""
    named: dict[str, set[Path]] = defaultdict(set)
    numbered: dict[str, set[Path]] = defaultdict(set)  # a spreadsheet turns 001 into 1
    folder = path.parent.parts
    for file in files:
        if file.parts[: len(folder)] == folder:
            relative = file.relative_to(path.parent)
            names = [relative.as_posix(), relative.with_suffix("").as_posix()]
            for name in [*names, file.name] if bare_names else names:
                named[_folded(name)].add(file)
            if bare_names and file.stem.isdecimal():
                numbered[file.stem.lstrip("0")].add(file)
    given: dict[Path, set[str]] = defaultdict(set)
    notes = []
    for line, row in _rows(path):
        name, label = (re.sub("^'(?=.)", "", row.get(column, "")) for column in COLUMNS)
        label, found = as_label(label), named.get(_folded(name), set())
        if not found and name.isdecimal():
            found = numbered[name.lstrip("0")]
        found = found & {path.parent / name} or found
        problem = ""
        if len(found) != 1:
            problem = f"{len(found)} images are named {name}" if found else f"no image named {name}"
        else:
            labels = given[next(iter(found))]
            labels.add(label if len(label) == 1 else "")
            if len(label) > 1:
                problem = f"{label} is not one character, so {name} has no label"
            elif len(labels) > 1:
                problem = f"an earlier line says otherwise, so {name} has no label"
        if problem:
            notes.append(Note("bad label", f"{path.name}, line {line}", problem))
    return {file: each.pop() if len(each) == 1 else "" for file, each in given.items()}, notes


def _folded(name: str) -> str:
    """Alike however Windows or macOS spell it."""
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").casefold()


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The numbered, filled rows below the header, with the separator that reveals one."""
    lines = re.split(r"\r\n?|\n", read_text(path))
    try:
        for separator in ",;\t":
            table = [[c.strip() for c in row] for row in csv.reader(lines, delimiter=separator)]
            for above, row in enumerate(table, 1):
                if places := _columns(row):
                    return [
                        (line, {name: cells[n] for name, n in places.items() if n < len(cells)})
                        for line, cells in enumerate(table[above:], above + 1)
                        if any(cells)
                    ]
    except csv.Error as error:
        raise SourceError(f"{path}: not CSV ({error})") from error
    raise SourceError(f"{path}: needs a header with the columns {' and '.join(COLUMNS)}")


def _columns(row: list[str]) -> dict[str, int] | None:
    """If this row is the header, the place of each of our columns."""
    cells = [cell.lower().replace(" ", "").replace("_", "") for cell in row]
    places = {
        column: [cells.index(word) for word in words.split() if word in cells]
        for column, words in _HEADINGS.items()
    }
    return {column: each[0] for column, each in places.items()} if all(places.values()) else None
