"""Pictures of glyphs."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from chirogan.glyphs.charsets import visible
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.glyphs.glyphset import GlyphSet, Ink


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


def set_text(glyphs: GlyphSet, text: str, columns: int = 20) -> Image.Image:
    """The text in rows, broken at its line ends and after `columns`. What is skipped is a gap."""
    lines = [[c for c in line if c.isspace() or visible(c)] for line in text.splitlines()]
    columns = min(columns, max(map(len, lines)))
    cells = []
    for line in lines:
        cells += line + [" "] * (-len(line) % columns if line else columns)
    return contact_sheet(glyphs.pick(cells), columns)


def captioned_rows(rows: Sequence[tuple[str, Ink]]) -> Image.Image:
    """Rows of glyphs, each with its caption to the left."""
    size = rows[0][1].shape[-1]
    font = ImageFont.truetype(SAMPLE_FONTS["kai"], max(11, size // 6))  # it has Chinese names too
    margin = int(max(font.getlength(caption) for caption, _ in rows)) + size // 4
    sheet = Image.new(
        "L", (margin + size * max(len(ink) for _, ink in rows), size * len(rows)), 255
    )
    draw = ImageDraw.Draw(sheet)
    for index, (caption, ink) in enumerate(rows):
        draw.text((size // 8, (index + 0.5) * size), caption, 80, font, anchor="lm")
        sheet.paste(contact_sheet(ink, len(ink)), (margin, index * size))
    return sheet
