"""A text set as one picture, in rows or in columns."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from chirogan.glyphs.charsets import visible
from chirogan.glyphs.glyphset import GlyphSet, Order
from chirogan.glyphs.sheets import Grid, contact_sheet, png_of

if TYPE_CHECKING:
    from chirogan.outlines.contours import Outline

LINE = 20
_STOPS = "，。、；：？！．·‧～,.;:?!%℃"


def lay_out(glyphs: GlyphSet, text: str | None, order: Order = "rows", line: int = LINE) -> Grid:
    """The text, in lines of at most `line` characters. With no text, all the glyphs."""
    lines = [list(each) for each in batched(range(len(glyphs)), line)]
    if text is not None:
        place = {char: index for index, char in enumerate(glyphs.chars)}
        shown = (
            "".join(c for c in each if c.isspace() or visible(c)) for each in text.splitlines()
        )
        lines = [[place.get(c, -1) for c in part] for each in shown for part in broken(each, line)]
    length = max(map(len, lines))
    grid = np.array([each + [-1] * (length - len(each)) for each in lines])
    return grid if order == "rows" else grid[::-1].T


def broken(text: str, line: int) -> Iterator[str]:
    """By the rules of Chinese: no line starts with a closing sign, or ends with an opening one."""
    start = 0
    while len(text) - start > line:
        ends = range(start + line, start, -1)
        end = next((end for end in ends if _may_part(text[end - 1], text[end])), start + line)
        yield text[start:end]
        start = end
    yield text[start:]


def _may_part(before: str, after: str) -> bool:
    closes = after in _STOPS or unicodedata.category(after) in ("Pe", "Pf")
    opens = unicodedata.category(before) in ("Ps", "Pi")
    return not (closes or opens or before + after in ("——", "……"))


def set_text(glyphs: GlyphSet, grid: Grid) -> Image.Image:
    cells = glyphs.ink[grid.ravel()]
    cells[grid.ravel() < 0] = 0
    return contact_sheet(cells, grid.shape[1])


def picture_of(
    glyphs: GlyphSet, grid: Grid, suffix: str, outlines: "Iterable[Outline] | None" = None
) -> bytes:
    """A PNG or an SVG file. Without `outlines`, the latter has the glyphs traced."""
    if suffix.lower() != ".svg":
        return png_of(set_text(glyphs, grid), generated=glyphs.generated)
    from chirogan.outlines import svg, tracing  # SciPy is slow to import

    return svg.set_text(
        outlines or tracing.trace(glyphs.ink), glyphs.labels, grid, glyphs.ink.shape[-1]
    )
