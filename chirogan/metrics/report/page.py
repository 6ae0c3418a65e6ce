"""The HTML report: one file, which holds its pictures."""

import base64
from importlib.resources import files
from typing import NamedTuple

import jinja2
import numpy as np
from PIL import Image

from chirogan.glyphs.charsets import is_label
from chirogan.glyphs.glyphset import Ink
from chirogan.glyphs.sheets import captioned_rows, contact_sheet, png_of
from chirogan.metrics.evaluator import Evaluator
from chirogan.metrics.report.results import Results
from chirogan.metrics.report.tables import by_direction, tables
from chirogan.metrics.scores import Direction, Scores

SHEET_GLYPHS = 12
WORST = 24
FAULTS = {
    "blank": "blank",
    "cer": "another character",
    "ocr_error": "misread",
    "ser": "another style",
    "specks": "specks",
    "broken": "broken",
}


class Figure(NamedTuple):
    caption: str
    source: str


class Page:
    """Keeps a few of each model's glyphs, so that the rest can be let go."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._chars = {
            each: evaluator.scored_chars(each)[:SHEET_GLYPHS] for each in evaluator.translations
        }
        self._samples: dict[Direction, list[tuple[str, Ink]]] = {}
        self._worst: list[tuple[str, list[Figure]]] = []

    def add(self, name: str, scores: Scores) -> None:
        ranked = []
        for direction, glyphs in scores.drawn.items():
            if len(glyphs):
                row = name, glyphs.pick(self._chars[direction])
                self._samples.setdefault(direction, []).append(row)
            for char in glyphs.chars:
                values = scores.of_glyph(direction, char)
                faults = [words for metric, words in FAULTS.items() if values.get(metric)]
                remarks = [f"IoU {values['iou']:.2f}"] if "iou" in values else []
                ranked.append(
                    (-len(faults), values.get("iou", 1), direction, char, remarks + faults)
                )
        figures = []
        for _, _, direction, char, remarks in sorted(ranked)[:WORST]:
            source, truth = (self._evaluator.sets[style] for style in direction)
            ink = np.concatenate([s.pick(char) for s in (source, scores.drawn[direction], truth)])
            caption = ", ".join(
                [f"{char if is_label(char) else ''} {'→'.join(direction)}", *remarks]
            )
            figures.append(Figure(caption, _inline(contact_sheet(ink))))
        self._worst.append((name, figures))

    def html(self, results: Results) -> str:
        sheets = []
        for direction in sorted(self._samples, key=lambda d: "/".join(d) not in results["tasks"]):
            source, truth = (
                self._evaluator.sets[s].pick(self._chars[direction]) for s in direction
            )
            sheet = captioned_rows(
                [("source", source), *self._samples[direction], ("truth", truth)]
            )
            sheets.append(Figure("→".join(direction), _inline(sheet)))
        template = (files(__package__) / "page.html").read_text("utf-8")
        return jinja2.Template(template, autoescape=True).render(
            tables=tables(results),
            sheets=sheets,
            worst=self._worst,
            details=[by_direction(row) for row in results["rows"]],
        )


def _inline(picture: Image.Image) -> str:
    return f"data:image/png;base64,{base64.b64encode(png_of(picture)).decode()}"
