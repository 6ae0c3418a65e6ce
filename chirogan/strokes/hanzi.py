"""Make Me a Hanzi's data: for each stroke of a character, an outline and a median."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import is_hanzi
from chirogan.glyphs.fonts import EM
from chirogan.glyphs.glyphset import SIZE
from chirogan.outlines.contours import Points
from chirogan.outlines.svg import polygons
from chirogan.strokes.curves import contours_of

SAMPLE = Path(__file__).parents[1] / "data" / "strokes" / "sample.jsonl"
LICENCE = SAMPLE.with_name("ARPHICPL.TXT")
_CENTRE, _UNITS = complex(512, 388), 1024  # of its em, with y up


class Character(NamedTuple):
    """On the canvas of a glyph of the usual size."""

    contours: Points
    medians: list[Points]


class HanziData:
    def __init__(self, path: str | Path | None = None) -> None:
        """Open npm's `hanzi-writer-data` folder, a `graphics.txt`, or by default our sample."""
        self.path, self.is_sample = Path(path or SAMPLE).expanduser(), not path
        self._entries: dict[str, Any]
        if self.path.is_dir():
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
        if char not in self:
            hint = "; the package has only a sample, so name the full set with --data"
            where = "the stroke data" if self.is_sample else self.path
            raise SourceError(f"{where} lacks {char}{hint * self.is_sample}")
        entry = self._entries[char]
        try:
            entry = json.loads(entry.read_bytes()) if isinstance(entry, Path) else entry
            outlines, medians = zip(*_strokes(entry), strict=True)
            return Character(contours_of(outlines), list(medians))
        except (ValueError, TypeError, LookupError, RecursionError, SourceError) as error:
            raise SourceError(
                f"{self.path}: the strokes of {char} are damaged ({error})"
            ) from error


def _strokes(entry: dict[str, Any]) -> Iterator[tuple[Points, Points]]:
    for path, median in zip(entry["strokes"], entry["medians"], strict=True):
        line = np.array(median, float) @ np.array([1, 1j])
        yield _on_canvas(max(polygons(path), key=len)), _on_canvas(line)


def _on_canvas(points: Points) -> Points:
    return (points - _CENTRE).conj() * (SIZE * EM / _UNITS) + complex(SIZE, SIZE) / 2
