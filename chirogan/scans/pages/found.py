"""What is found on a page: each glyph at the page's own resolution, with its label."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from chirogan.glyphs.glyphset import SIZE, Ink
from chirogan.glyphs.ocr import HEIGHT
from chirogan.glyphs.sheets import caption_font
from chirogan.outlines.contours import Points
from chirogan.scans.cutouts import Box, stroke_width
from chirogan.scans.ink import Coverage
from chirogan.scans.pages.cutting import extent_of, middle_of
from chirogan.scans.scale import LARGEST, USUAL, widened

MARGIN = 1.35  # the side of the OCR's picture of a glyph, over its extent
SHOWN = 1600  # pixels of a side of `page.png`


class Found(NamedTuple):
    name: str
    """Its line and its place in that line, as `03-12`."""
    label: str
    guess: str
    """What the OCR takes it for."""
    doubted: bool
    box: Box
    ink: Ink
    """A square on which the page's usual character is as large as in the sample fonts."""


class Page(NamedTuple):
    picture: Image.Image
    glyphs: list[Found]
    places: list[int]
    """Those of the text's characters that it shows."""
    skipped: tuple[str, ...] = ()
    """What else there is to say about it."""

    def annotated(self) -> Image.Image:
        """A box around each glyph, with its name and label. A doubtful one is orange."""
        zoom = SHOWN / max(self.picture.size)
        pixels = cv2.resize(
            np.asarray(self.picture),
            None,
            fx=zoom,
            fy=zoom,
            interpolation=cv2.INTER_AREA if zoom < 0.5 else cv2.INTER_LINEAR,
        )
        picture = Image.fromarray(pixels)
        boxes = (
            np.reshape([each.box for each in self.glyphs], (-1, 4))
            * picture.width
            / self.picture.width
        )
        height = max(12, round(np.median(boxes[:, 3] - boxes[:, 1]) / 4)) if len(boxes) else 12
        draw, font = ImageDraw.Draw(picture), caption_font(height)
        for glyph, box in zip(self.glyphs, boxes.tolist(), strict=True):
            colour = "blue" if glyph.label and not glyph.doubted else "orangered"
            draw.rectangle(box, outline=colour, width=max(1, height // 10))
            words = f"{glyph.name} {glyph.label or '?'}"
            draw.text(box[:2], words, colour, font, "ld", stroke_width=2, stroke_fill="white")
        return picture


def framed(
    ink: Coverage, points: Points, tilt: complex, extent: float, centre: complex | None = None
) -> tuple[Box, Ink]:
    """A glyph's box and image. A sign keeps its place around `centre`; a hanzi is centred."""
    offset = 0 if centre is None else middle_of(points / tilt) - centre / tilt
    reach = extent_of(points / tilt) + 2 * max(abs(offset.real), abs(offset.imag))
    side = max(extent / USUAL, reach / LARGEST)
    image = lifted(ink, points, tilt, side, centre, zoom=max(1, SIZE * USUAL / extent))
    if (solid := image > 127).any():
        image = widened(image, stroke_width(solid), len(image))
    x, y = points.real, points.imag
    return (int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1), image


def lifted(
    ink: Coverage,
    points: Points,
    tilt: complex,
    side: float,
    centre: complex | None = None,
    zoom: float = 1,
) -> Ink:
    """These pixels alone, with their soft edge, upright on a square of this `side`."""
    x, y = points.real.astype(int), points.imag.astype(int)
    left, top = max(0, x.min() - 2), max(0, y.min() - 2)
    patch = ink[top : y.max() + 3, left : x.max() + 3]
    own = np.zeros(patch.shape, np.uint8)
    own[y - top, x - left] = 1
    patch = patch * (own | (cv2.dilate(own, np.ones((3, 3))) & (patch <= 0.5)))
    size, u = max(2, round(side * zoom)), tilt / zoom
    centre = middle_of(points / tilt) * tilt if centre is None else centre
    corner = centre - complex(left, top) - u * (1 + 1j) * (size - 1) / 2
    matrix = np.array([[u.real, -u.imag, corner.real], [u.imag, u.real, corner.imag]])
    image = cv2.warpAffine(
        patch, matrix, (size, size), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC
    )
    return np.asarray(255 * ((image - 0.5) * zoom**0.5 + 0.5).clip(0, 1), np.uint8)


def thumbnails(ink: Coverage, glyphs: Sequence[Points], tilt: complex, extent: float) -> Ink:
    """As the OCR reads a lone glyph."""
    sides = (MARGIN * max(extent_of(points), 0.8 * extent) for points in glyphs)
    images = (lifted(ink, points, tilt, side) for points, side in zip(glyphs, sides, strict=True))
    small = [cv2.resize(image, (HEIGHT, HEIGHT), interpolation=cv2.INTER_AREA) for image in images]
    return np.array(small, np.uint8).reshape(-1, HEIGHT, HEIGHT)
