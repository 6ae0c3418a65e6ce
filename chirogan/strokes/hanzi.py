"""Make Me a Hanzi's data: for each stroke of a character, an outline and a median."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import is_hanzi
from chirogan.glyphs.fonts import EM
from chirogan.glyphs.glyphset import SIZE
from chirogan.outlines.contours import Points
from chirogan.outlines.curves import contours_of
from chirogan.outlines.svg import polygons
from chirogan.strokes.table import TABLE, Table

LICENCE = TABLE.with_name("ARPHICPL.TXT")
CREDIT = (
    "That data is from Make Me a Hanzi, which took it from fonts that are Copyright (C) 1999 "
    "Arphic Technology Co., Ltd. It is under the Arphic Public License: see ARPHICPL.TXT."
)
_CENTRE, _UNITS = complex(512, 388), 1024  # of its em, with y up


class Character(NamedTuple):
    """On the canvas of a glyph of the usual size."""

    contours: Points
    medians: list[Points]


class HanziData:
    def __init__(self, path: str | Path | None = None) -> None:
        """Open npm's `hanzi-writer-data` folder, a `graphics.txt`, or by default our copy."""
        self.path = Path(path or TABLE).expanduser()
        self._entries: Mapping[str, Any]
        if not path:
            self._entries = Table()
        elif self.path.is_dir():
            files = sorted(self.path.glob("?.json"))
            self._entries = {file.stem: file for file in files}
        else:
            try:
                lines = map(json.loads, filter(bytes.strip, self.path.read_bytes().splitlines()))
                self._entries = {e["character"]: e for e in lines if "character" in e}
            except (OSError, ValueError, TypeError, RecursionError) as error:
                raise SourceError(f"{self.path}: not Make Me a Hanzi's data ({error})") from error
        self.chars = "".join(c for c in self._entries if len(str(c)) == 1 and is_hanzi(c))
        if not self.chars:
            raise SourceError(f"{self.path}: holds no character's strokes, such as 永.json")

    def __contains__(self, char: str) -> bool:
        return char in self._entries

    def __getitem__(self, char: str) -> Character:
        with self._entry(char) as entry:
            outlines = [_on_canvas(max(polygons(path), key=len)) for path in entry["strokes"]]
            if len(medians := _medians(entry)) != len(outlines):
                raise ValueError("each needs an outline and a median")
            return Character(contours_of(outlines), medians)

    def medians(self, char: str) -> list[Points]:
        """Much quicker than the whole character."""
        with self._entry(char) as entry:
            return _medians(entry)

    @contextmanager
    def _entry(self, char: str) -> Iterator[dict[str, Any]]:
        if char not in self:
            raise SourceError(f"the stroke data lacks {char}")
        entry = self._entries[char]
        try:
            yield json.loads(entry.read_bytes()) if isinstance(entry, Path) else entry
        except (ValueError, TypeError, LookupError, RecursionError, SourceError) as error:
            raise SourceError(
                f"{self.path}: the strokes of {char} are damaged ({error})"
            ) from error


def _medians(entry: dict[str, Any]) -> list[Points]:
    return [_on_canvas(np.array(line, float) @ np.array([1, 1j])) for line in entry["medians"]]


def _on_canvas(points: Points) -> Points:
    return (points - _CENTRE).conj() * (SIZE * EM / _UNITS) + complex(SIZE, SIZE) / 2
