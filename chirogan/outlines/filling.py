"""Polygons drawn as ink."""

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw

from chirogan.glyphs.glyphset import SIZE, Ink
from chirogan.outlines import curves
from chirogan.outlines.contours import Points, area

OVERSAMPLING = 4


def fill(polygons: Iterable[Points], size: int = SIZE) -> Ink:
    """Polygons on the canvas of a glyph of the usual size, as an image of any.

    One that runs anticlockwise is a hole in the larger ones.
    """
    image = Image.new("L", (size * OVERSAMPLING,) * 2)
    draw = ImageDraw.Draw(image)
    areas = ((area(np.append(each, each[0])), each) for each in polygons)
    for inside, polygon in sorted(areas, key=lambda pair: -abs(pair[0])):
        # Pillow also paints the pixels on the edge, so that goes half a pixel in.
        points = polygon * (image.width / SIZE) - 0.5 * np.sign(inside) * curves.normals(polygon)
        draw.polygon(points.view(float).tolist(), 255 * (inside > 0))
    return np.asarray(image.reduce(OVERSAMPLING))
