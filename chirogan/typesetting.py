"""A text set as one picture, in rows or in columns."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from chirogan.files import write_output
from chirogan.glyphs.charsets import visible
from chirogan.glyphs.glyphset import GlyphSet, Order
from chirogan.glyphs.sheets import Grid, contact_sheet, save_picture

if TYPE_CHECKING:
    from chirogan.outlines.contours import Outline

LINE = 20


def lay_out(glyphs: GlyphSet, text: str | None, order: Order = "rows") -> Grid:
    """The text, broken at its line ends and after LINE characters. With no text, all the glyphs."""
    lines = [list(range(len(glyphs)))]
    if text is not None:
        place = {char: index for index, char in enumerate(glyphs.chars)}
        lines = [
            [place.get(char, -1) for char in line if char.isspace() or visible(char)]
            for line in text.splitlines()
        ]
    length, cells = min(LINE, max(map(len, lines))), []
    for line in lines:
        cells += line + [-1] * (-len(line) % length if line else length)
    grid = np.reshape(cells, (-1, length))
    return grid if order == "rows" else grid[::-1].T


def set_text(glyphs: GlyphSet, grid: Grid) -> Image.Image:
    cells = glyphs.ink[grid.ravel()]
    cells[grid.ravel() < 0] = 0
    return contact_sheet(cells, grid.shape[1])


def save_text(
    glyphs: GlyphSet,
    path: Path,
    text: str | None = None,
    order: Order = "rows",
    outlines: "Iterable[Outline] | None" = None,
) -> None:
    """One PNG or SVG file. Without `outlines`, the latter has the glyphs traced."""
    grid = lay_out(glyphs, text, order)
    if path.suffix.lower() == ".svg":
        from chirogan.outlines import svg, tracing  # SciPy is slow to import

        outlines = outlines or tracing.trace(glyphs.ink)
        write_output(path, svg.set_text(outlines, glyphs.labels, grid, glyphs.ink.shape[-1]))
    else:
        save_picture(set_text(glyphs, grid), path, generated=glyphs.generated)
