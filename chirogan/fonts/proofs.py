"""What a user should check in a new font: a report, and a sheet of the most doubtful glyphs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from chirogan.files import write_output
from chirogan.fonts.draft import Glyph
from chirogan.glyphs import resemblance
from chirogan.glyphs.charsets import code_point
from chirogan.glyphs.doubts import DOUBTED
from chirogan.glyphs.glyphset import Ink, Note, Source, counted
from chirogan.glyphs.sheets import captioned_cells, save_picture
from chirogan.metrics.flaws import count_specks
from chirogan.outlines.shapes import Frame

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
    """Punctuation, letters and digits that were copied from a font."""
    doubted: str = ""
    """The user's own that may not show their labels. They are among `written` all the same."""
    missing: str = ""
    """Asked for, but not in the font."""
    notes: list[Note] = field(default_factory=list)
    """Each file that was skipped or is in doubt."""
    to_write: str = ""
    """Characters whose components would serve the most of the strokes that the networks drew."""
    lettered: str = ""
    """The other signs: drawn in the style, or built from written ones."""
    alternated: str = ""
    """Those that have alternates."""
    licences: list[str] = field(default_factory=list)
    """Sentences that say which bind the font, and why."""
    kept: int = 0
    """The characters that the draft had already."""

    def add(self, char: str, glyph: Glyph, *, alternates: bool) -> None:
        if glyph.origin == "written":
            self.written += char
            used = glyph.files[:1] or (code_point(char),)
            self.doubted += char * any(n.kind == DOUBTED and n.subject in used for n in glyph.notes)
        elif glyph.origin == "borrowed":
            self.borrowed += char
        elif glyph.doubt is None:
            self.lettered += char
        else:
            self.made += char
            self.composed += char * (glyph.origin == "composed")
        self.notes += glyph.notes
        if alternates:
            self.alternated += char * (len(glyph.forms) > 1)
        else:
            self.notes += (
                Note("skipped", f, f"another image of {char} is used") for f in glyph.files[1:]
            )

    def counts(self) -> dict[str, Any]:
        kinds = {"written": self.written, "composed": self.composed, "drawn": self._drawn()}
        kinds["signs"] = self.borrowed + self.lettered
        return {kind: len(chars) for kind, chars in kinds.items()} | {"missing": self.missing}

    def summary(self) -> str:
        added = {"made": self.made, "written": self.written, "signs": self.borrowed + self.lettered}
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
            "signs copied from a font": self.borrowed,
            "signs drawn in the style, or built from yours": self.lettered,
            "with alternates": self.alternated,
            "composed with your own components": self.composed,
            "drawn by the networks alone": self._drawn() if self.composed else "",
            "made, most doubtful first": ranked,
        }
        lines = (f"{title}: {chars}" for title, chars in lists.items() if chars)
        return "\n".join(
            [self.summary(), *self.licences, *lines, *map(str, sorted(self.notes)), ""]
        )


def sheet_file(font: Path) -> Path:
    return font.with_name(f"{font.name}.proof.png")


def report_file(font: Path) -> Path:
    return font.with_name(f"{font.name}.report.txt")


def doubts_of(source: Ink, made: Ink) -> list[float]:
    doubts = 1 - resemblance.likeness(source, made) + SPECK * count_specks(made).clip(0, 3)
    return list(doubts.round(4).tolist())


def most_doubtful(glyphs: Mapping[str, Glyph]) -> str:
    """The hanzi that were made, from the worst to the best."""
    doubts = {char: glyph.doubt for char, glyph in glyphs.items() if glyph.doubt is not None}
    return "".join(sorted(doubts, key=doubts.__getitem__, reverse=True))


def write_proofs(
    font: Path,
    report: FontReport,
    glyphs: Mapping[str, Glyph],
    sources: Sequence[Source],
    frame: Frame,
    size: int,
) -> None:
    """The sheet shows each outline as the font has it, beside its source."""
    ranked, cells = most_doubtful(glyphs), {}
    for number, source in enumerate(sources):
        chars = "".join(char for char in ranked[:SHOWN] if glyphs[char].basis == str(number))
        for char, plain in zip(chars, source.glyphs(chars, size).pick(chars), strict=True):
            shape = glyphs[char].forms[glyphs[char].worst].shape()
            cells[char] = np.hstack([plain, frame.ink(shape, size)])
    if cells:
        save_picture(captioned_cells([(c, cells[c]) for c in ranked[:SHOWN]]), sheet_file(font))
    write_output(report_file(font), report.text(ranked).encode())
