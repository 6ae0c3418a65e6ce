"""What the benchmarks share. The tests borrow the measures of pictures."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from chirogan.glyphs.charsets import gb2312, split_of
from chirogan.glyphs.glyphset import INK_THRESHOLD, SIZE, GlyphSet, Ink
from chirogan.outlines.contours import Points
from chirogan.outlines.filling import fill

if TYPE_CHECKING:  # torch is slow to import
    from chirogan.metrics.evaluator import Evaluator
    from chirogan.metrics.scores import Scores

STYLES = ("kai", "song", "round", "brush")
FINE = 4  # times the size at which a font is drawn, so that hinting moves nothing


def chars_of(split: str) -> str:
    return "".join(char for char in gb2312() if split_of(char) == split)


def iou(a: Ink, b: Ink) -> np.ndarray:
    """Of each pair of images."""
    a, b = a >= INK_THRESHOLD, b >= INK_THRESHOLD
    return (a & b).sum((-2, -1)) / (a | b).sum((-2, -1))


def drawn(
    font: Path | IO[bytes], text: str, em: int = 116, origin: tuple[float, float] = (6, 108.08)
) -> Ink:
    """By FreeType. The defaults are a new font's place: 12% of its em lies below the baseline."""
    face, images = ImageFont.truetype(font, em * FINE, layout_engine=ImageFont.Layout.BASIC), []
    for char in text:
        image = Image.new("L", (SIZE * FINE,) * 2)
        ImageDraw.Draw(image).text((origin[0] * FINE, origin[1] * FINE), char, 255, face, "ls")
        images.append(np.asarray(image.reduce(FINE)))
    return np.stack(images)


def touching(polygons: Iterable[Points]) -> np.ndarray:
    """For each pair of a character's strokes."""
    masks = [fill([polygon], 256) >= 100 for polygon in polygons]
    grown = [ndimage.maximum_filter(mask, 3) for mask in masks]
    return np.array([(grown[a] & masks[b]).any() for a, b in combinations(range(len(masks)), 2)])


def evaluator_on(full: "Evaluator", text: str, *, reader: bool = True) -> "Evaluator":
    """The same examiners, on some of the characters."""
    sets = {style: GlyphSet(text, each.pick(text)) for style, each in full.sets.items()}
    assert full.judges and full.reader
    return type(full)(sets, full.judges, full.reader if reader else None, thorough=True)


def print_row(name: str, scores: "Scores", metrics: Sequence[str]) -> None:
    """Over all its directions. Shares are in per cent, and KID is times 1,000."""
    totals, scales = scores.over(scores.directions), {"iou": 1, "kid": 1000}
    cells = (f"{totals[each]['value'] * scales.get(each, 100):.3g}" for each in metrics)
    print(f"| {name} |", " | ".join(cells), "|", flush=True)
