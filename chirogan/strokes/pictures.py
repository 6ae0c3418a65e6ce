"""Strokes drawn as ink."""

from collections.abc import Mapping

import numpy as np

from chirogan.glyphs.glyphset import SIZE, GlyphSet, Ink
from chirogan.outlines import curves
from chirogan.outlines.contours import Points
from chirogan.outlines.filling import fill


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
