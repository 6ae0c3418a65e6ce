"""What a user should check in a new font: a report, and a sheet of the most doubtful glyphs."""

import heapq
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from chirogan.files import write_output
from chirogan.glyphs import resemblance
from chirogan.glyphs.glyphset import GlyphSet, Ink, Note, Origin, counted
from chirogan.glyphs.sheets import captioned_cells, save_picture
from chirogan.metrics.flaws import count_specks

SHOWN = 120
SPECK = 0.1  # what each of up to three specks adds to a doubt, which is otherwise 1 less a cosine


@dataclass
class FontReport:
    """The characters of a font that was written, by where each came from."""

    made: str = ""
    composed: str = ""
    """Those among `made` that have the user's own components. The networks drew the others."""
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
    to_write: str = ""
    """Characters whose components would serve the most of the strokes that the networks drew."""

    def add(self, char: str, origin: Origin) -> None:
        if origin == "written":
            self.written += char
        else:
            self.made += char
        if origin == "composed":
            self.composed += char

    def summary(self) -> str:
        added = {"made": self.made, "written": self.written, "borrowed": self.borrowed}
        counts = [f"{len(chars)} {kind}" for kind, chars in added.items() if chars]
        if self.composed:
            counts[0] += f" ({len(self.composed)} of them with your own components)"
        return ", ".join(counts + counted({"doubted": self.doubted, "missing": self.missing}))

    def _drawn(self) -> str:
        composed = set(self.composed)
        return "".join(char for char in self.made if char not in composed)

    def text(self, ranked: str = "") -> str:
        lists = {
            "missing": self.missing,
            "written and included, but unlike their labels": self.doubted,
            "worth writing next": self.to_write,
            "written": self.written,
            "composed with your own components": self.composed,
            "drawn by the networks alone": self._drawn() if self.composed else "",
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
        made = set(report.made)
        self._worst = [each for each in self._worst if each[0] in made]
        if self._worst:
            save_picture(captioned_cells(self._worst), sheet_file(font))
        ranked = "".join(sorted(report.made, key=self._doubts.__getitem__, reverse=True))
        write_output(report_file(font), report.text(ranked).encode())
