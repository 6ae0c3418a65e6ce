"""Pages cut into a folder of glyphs. A second run keeps what the user has changed there."""

import hashlib
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count, repeat
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from PIL import Image

from chirogan.errors import ChiroganError, SourceError
from chirogan.files import is_ours, require_replaceable, require_unused, write_bytes, write_output
from chirogan.glyphs.charsets import stand_in
from chirogan.glyphs.glyphset import SIZE, GlyphSet, Ink, Note, Order
from chirogan.glyphs.marks import GLYPH
from chirogan.glyphs.sheets import contact_sheet, png_of, to_picture
from chirogan.scans.folders import PAGE, REPORT, SHEET, SHEET_GLYPHS, labels_table
from chirogan.scans.labels import LABELS, read_labels
from chirogan.scans.pages.found import Page
from chirogan.scans.pages.page import missing, notes_on, read_pages

RECORD, FORMAT_VERSION = ".chirogan-pages.json", 1


class PageFolder:
    """Its record has, for each page, the place of each glyph and the label that we gave it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._pages: dict[str, Any] = {}
        if (path / RECORD).exists():
            self._pages = _read_record(path / RECORD)
        else:
            require_unused(path)
        require_replaceable(path / SHEET, path / REPORT)
        self._labels: dict[str, str] = {}
        """Of every image in the folder, in the order of its table."""
        if (path / LABELS).exists():
            listed, notes = read_labels(path / LABELS, list(path.rglob("*.*")))
            if faults := [note for note in notes if not note.why.startswith("no image")]:
                raise SourceError(f"{path / faults[0].subject}: {faults[0].why}")
            self._labels = {f.relative_to(path).as_posix(): each for f, each in listed.items()}

    def cut(self, files: Sequence[Path], text: str | None, order: Order | None) -> GlyphSet:
        """Add the pages, or cut them anew. The result has the ink only of the first few glyphs."""
        result, places = GlyphSet("", np.empty((0, SIZE, SIZE), np.uint8)), set()
        shown: list[Ink] = []
        for file in files:
            for suffix, page in read_pages(file, str(file), text, order):
                if isinstance(page, Note):
                    result.notes.append(page)
                    continue
                if not page.glyphs:
                    why = "; ".join(page.skipped) or "shows no writing"
                    result.notes.append(Note("unreadable", f"{file}{suffix}", why))
                    continue
                with file.open("rb") as stream:
                    key = hashlib.file_digest(stream, "sha256").hexdigest() + suffix
                if key not in self._pages:
                    alone = len(files) == 1 and not suffix and not self._pages
                    folder = "" if alone else self._free_name(file.stem + suffix.replace("#", "-"))
                    self._pages[key] = {"folder": folder, "glyphs": {}}
                page, names = self._store(page, self._pages[key])
                result.chars += "".join(g.label or stand_in(g.ink.tobytes()) for g in page.glyphs)
                result.files += names
                result.notes += notes_on(page, f"{file}{suffix}", names)
                inks = (Image.fromarray(g.ink) for g in page.glyphs[: SHEET_GLYPHS - len(shown)])
                shown += [np.asarray(ink.resize((SIZE, SIZE))) for ink in inks]
                places |= set(page.places)
        if not shown:
            raise SourceError("; ".join(f"{n.subject}: {n.why}" for n in result.notes[:3]))
        result.ink = np.stack(shown)
        result.missing = missing(text or "", places)
        write_output(self.path / SHEET, png_of(contact_sheet(result.ink), "sheet"))
        write_output(self.path / REPORT, result.report().encode())
        return result

    def _free_name(self, stem: str) -> str:
        taken = {each.name.casefold() for each in self.path.glob("*")}
        names = (f"{stem}~{n}" if n > 1 else stem for n in count(1))
        return next(name for name in names if name.casefold() not in taken)

    def _store(self, page: Page, record: dict[str, Any]) -> tuple[Page, list[str]]:
        """Write the page's glyphs, but leave each place where the user has had a hand as it is."""
        folder, old = PurePosixPath(record["folder"]), record["glyphs"]
        require_replaceable(self.path / folder / PAGE)
        edited = {
            name: each
            for name, each in old.items()
            if not is_ours(self.path / name)
            or self._labels.get(name, each["label"]) != each["label"]
        }
        for name in old.keys() - edited.keys():
            (self.path / name).unlink()
            self._labels.pop(name, None)
        record["glyphs"], glyphs, names = dict(edited), [], []
        pictures = {}
        for glyph in page.glyphs:
            left, top, right, bottom = glyph.box
            here = (
                n for n, e in edited.items() if left <= e["x"] <= right and top <= e["y"] <= bottom
            )
            if name := next(here, None):
                if not (self.path / name).exists():
                    continue
                glyph = glyph._replace(label=self._labels.get(name, ""), doubted=False)
            else:
                options = (
                    str(folder / f"{glyph.name}{f'~{n}' if n > 1 else ''}.png") for n in count(1)
                )
                name = next(n for n in options if n not in edited and not (self.path / n).exists())
                pictures[self.path / name] = to_picture(glyph.ink)
                self._labels[name] = glyph.label
                place = {"x": (left + right) // 2, "y": (top + bottom) // 2}
                record["glyphs"][name] = {"label": glyph.label, **place}
            glyphs.append(glyph._replace(name=PurePosixPath(name).stem))
            names.append(name)
        page = page._replace(glyphs=glyphs)
        with ThreadPoolExecutor(4) as pool:
            packed = pool.map(png_of, pictures.values(), repeat(GLYPH))
            write_output(self.path / folder / PAGE, png_of(page.annotated(), "page"))
            list(pool.map(write_output, pictures, packed))
        self._save()
        return page, names

    def _save(self) -> None:
        table = self.path / LABELS
        if table.exists() and not is_ours(table):  # it may have columns of the user's own
            copies = (self.path / f".labels-{n}.csv" for n in count(1))
            table.rename(next(copy for copy in copies if not copy.exists()))
        write_output(table, labels_table(self._labels.items()))
        record = {"format_version": FORMAT_VERSION, "pages": self._pages}
        write_bytes(self.path / RECORD, json.dumps(record).encode())


def _read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        if (version := record["format_version"]) != FORMAT_VERSION:
            raise ChiroganError(
                f"{path.parent}: has format {version}, which needs a newer chirogan"
            )
        names = [
            name for page in record["pages"].values() for name in (page["folder"], *page["glyphs"])
        ]
        if not all(
            (path.parent / n).resolve().is_relative_to(path.parent.resolve()) for n in names
        ):
            raise ValueError
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ChiroganError(f"{path}: is damaged; name a new folder") from error
    return dict(record["pages"])
