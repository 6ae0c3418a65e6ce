"""What a user should check in a new font: a report, and a sheet of the most doubtful glyphs."""

import heapq
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from chirogan.files import write_output
from chirogan.glyphs import resemblance
from chirogan.glyphs.glyphset import GlyphSet, Ink, Note, counted
from chirogan.glyphs.sheets import captioned_cells, save_picture
from chirogan.metrics.flaws import count_specks

SHOWN = 120
SPECK = 0.1  # what each of up to three specks adds to a doubt, which is otherwise 1 less a cosine


@dataclass
class FontReport:
    """The characters of a font that was written, by where each came from."""

    made: str = ""
    written: str = ""
    """The user's own."""
    borrowed: str = ""
    """Punctuation, letters and digits, taken from a source font."""
    doubted: str = ""
    """The user's own that may not show their labels. They are among `written` all the same."""
    missing: str = ""
    """Asked for, but not in the font."""
    notes: list[Note] = field(default_factory=list)
    """Each file that was skipped or is in doubt."""

    def summary(self) -> str:
        added = {"made": self.made, "written": self.written, "borrowed": self.borrowed}
        counts = [f"{len(chars)} {kind}" for kind, chars in added.items() if chars]
        return ", ".join(counts + counted({"doubted": self.doubted, "missing": self.missing}))

    def text(self, ranked: str = "") -> str:
        lists = {
            "missing": self.missing,
            "written and included, but unlike their labels": self.doubted,
            "made, most doubtful first": ranked,
        }
        lines = (f"{title}: {chars}" for title, chars in lists.items() if chars)
        return "\n".join([self.summary(), *lines, *map(str, sorted(self.notes)), ""])


def sheet_file(font: Path) -> Path:
    return font.with_name(f"{font.name}.proof.png")


def report_file(font: Path) -> Path:
    return font.with_name(f"{font.name}.report.txt")


class Proofs:
    def __init__(self) -> None:
        self._doubts: dict[str, float] = {}
        self._worst: list[tuple[str, Ink]] = []

    def add(self, source: GlyphSet, made: Ink) -> None:
        doubts = 1 - resemblance.likeness(source.ink, made) + SPECK * count_specks(made).clip(0, 3)
        self._doubts |= dict(zip(source.chars, doubts.tolist(), strict=True))
        pairs = zip(source.chars, map(np.hstack, zip(source.ink, made, strict=True)), strict=True)
        self._worst = heapq.nlargest(SHOWN, [*self._worst, *pairs], lambda p: self._doubts[p[0]])

    def write(self, font: Path, report: FontReport) -> None:
        if self._worst:
            save_picture(captioned_cells(self._worst), sheet_file(font))
        ranked = "".join(sorted(self._doubts, key=self._doubts.__getitem__, reverse=True))
        write_output(report_file(font), report.text(ranked).encode())
