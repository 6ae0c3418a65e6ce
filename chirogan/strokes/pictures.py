"""Strokes drawn as ink."""

from collections.abc import Iterable, Mapping

import numpy as np
from PIL import Image, ImageDraw

from chirogan.glyphs.glyphset import SIZE, GlyphSet, Ink
from chirogan.outlines import curves
from chirogan.outlines.contours import Points

OVERSAMPLING = 4


def fill(polygons: Iterable[Points], size: int = SIZE) -> Ink:
    """Polygons on the canvas of a glyph of the usual size, as an image of any."""
    image = Image.new("L", (size * OVERSAMPLING,) * 2)
    draw = ImageDraw.Draw(image)
    for polygon in polygons:
        # Pillow also inks the pixels on the edge, so that goes half a pixel in.
        points = polygon * (image.width / SIZE) - 0.5 * curves.normals(polygon)
        draw.polygon(points.view(float).tolist(), 255)
    return np.asarray(image.reduce(OVERSAMPLING))


def each(shapes: Points, size: int = SIZE) -> Ink:
    """An image of each stroke."""
    return np.array([fill([polygon], size) for polygon in curves.flattened(shapes)])


def glyphs(characters: Mapping[str, Points], missing: str = "", size: int = SIZE) -> GlyphSet:
    """An image of each character's strokes together."""
    ink = np.array([fill(curves.flattened(c), size) for c in characters.values()], np.uint8)
    return GlyphSet("".join(characters), ink.reshape(-1, size, size), missing, generated=True)


def beside(mean: Points, shapes: Points) -> Points:
    """A model's shapes on the canvas, at its mean's scale if they fit, so that longer is longer."""
    reach = max(1.4 * np.abs(mean).max(), 1.03 * np.abs(curves.flattened(shapes).view(float)).max())
    return (shapes / reach + (1 + 1j)) * (SIZE / 2)


def fitted(points: Points) -> Points:
    """All the points scaled and shifted alike, to fill most of the canvas."""
    low, high = (complex(end(points.real), end(points.imag)) for end in (np.min, np.max))
    scale = 0.85 * SIZE / max((high - low).real, (high - low).imag)
    return (points - (low + high) / 2) * scale + complex(SIZE, SIZE) / 2
