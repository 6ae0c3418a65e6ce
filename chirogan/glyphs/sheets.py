"""Pictures of glyphs."""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from chirogan.files import write_output
from chirogan.glyphs.charsets import code_point
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.glyphs.glyphset import Ink
from chirogan.glyphs.marks import marks

type Grid = NDArray[np.intp]
"""For each cell of a picture, the index of its glyph, or -1 for a gap."""


def to_picture(ink: Ink) -> Image.Image:
    """Black on white."""
    return Image.fromarray(255 - ink)


def contact_sheet(ink: Ink, columns: int = 20) -> Image.Image:
    """The glyphs in rows."""
    columns = min(columns, len(ink))
    size = ink.shape[-1]
    cells = np.pad(ink, [(0, -len(ink) % columns), (0, 0), (0, 0)])
    rows = cells.reshape(-1, columns, size, size).swapaxes(1, 2)
    return to_picture(rows.reshape(-1, columns * size))


def save_picture(picture: Image.Image, path: Path, *, generated: bool = True) -> None:
    write_output(path, png_of(picture, generated=generated))


def png_of(picture: Image.Image, kind: str | None = None, *, generated: bool = False) -> bytes:
    """One that has a `kind` is among many in a folder, and so is packed quickly."""
    info = marks(kind, generated=generated)
    picture.save(buffer := io.BytesIO(), "PNG", pnginfo=info, compress_level=1 if kind else 6)
    return buffer.getvalue()


@cache
def caption_font(size: float) -> ImageFont.FreeTypeFont:
    """It has Chinese too."""
    return ImageFont.truetype(SAMPLE_FONTS["kai"], size)


def captioned_rows(rows: Sequence[tuple[str, Ink]]) -> Image.Image:
    """Rows of glyphs, each with its caption to the left."""
    size = rows[0][1].shape[-1]
    font = caption_font(max(11, size // 6))
    margin = int(max(font.getlength(caption) for caption, _ in rows)) + size // 4
    sheet = Image.new(
        "L", (margin + size * max(len(ink) for _, ink in rows), size * len(rows)), 255
    )
    draw = ImageDraw.Draw(sheet)
    for index, (caption, ink) in enumerate(rows):
        draw.text((size // 8, (index + 0.5) * size), caption, 80, font, anchor="lm")
        sheet.paste(contact_sheet(ink, len(ink)), (margin, index * size))
    return sheet


def captioned_cells(cells: Sequence[tuple[str, Ink]], columns: int = 8) -> Image.Image:
    """Images of one shape in rows, each under its character's code point."""
    height, width = cells[0][1].shape
    gap, columns = max(16, height // 5), min(columns, len(cells))
    font = caption_font(gap * 0.7)
    shape = columns * (width + gap), -(-len(cells) // columns) * (height + gap)
    sheet = Image.new("L", shape, 255)
    draw = ImageDraw.Draw(sheet)
    for index, (char, ink) in enumerate(cells):
        left, top = index % columns * (width + gap), index // columns * (height + gap) + gap
        sheet.paste(to_picture(ink), (left, top))
        draw.text((left + gap // 2, top), code_point(char), 110, font, anchor="ls")
    return sheet
