"""What a user should check in a new font: a report, and a sheet of the most doubtful glyphs."""

import heapq
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chirogan.files import replacing, write_bytes
from chirogan.glyphs import resemblance
from chirogan.glyphs.glyphset import GlyphSet, Ink, counted
from chirogan.glyphs.sheets import captioned_cells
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
    """The user's own that were passed over, since they do not resemble their labels."""
    missing: str = ""
    """Asked for, but not in the font."""

    def summary(self) -> str:
        added = {"made": self.made, "written": self.written, "borrowed": self.borrowed}
        counts = [f"{len(chars)} {kind}" for kind, chars in added.items() if chars]
        return ", ".join(counts + counted({"doubted": self.doubted, "missing": self.missing}))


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
            with replacing(sheet_file(font)) as file:
                captioned_cells(self._worst).save(file, "PNG")
        ranked = "".join(sorted(self._doubts, key=self._doubts.__getitem__, reverse=True))
        lists = {
            "missing": report.missing,
            "written, but unlike their labels and so passed over": report.doubted,
            "made, most doubtful first": ranked,
        }
        lines = [
            report.summary(),
            *(f"{title}: {chars}" for title, chars in lists.items() if chars),
        ]
        write_bytes(report_file(font), "\n".join([*lines, ""]).encode())
