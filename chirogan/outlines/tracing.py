"""Glyph images to outlines."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from chirogan.glyphs.glyphset import SIZE, Ink
from chirogan.outlines import contours
from chirogan.outlines.contours import Outline
from chirogan.outlines.fitting import fit

TOLERANCE = 0.42  # pixels, at the usual size. It grows as the root of a larger one
CORNER = 0.88  # radians of turning, as the mean over REACHES
REACHES = (1, 2, 3)
BATCH = 16  # glyphs whose points stay in a core's cache


def trace(ink: Ink) -> Iterator[Outline]:
    """The outline of each glyph, in its pixels, with y down. A blank glyph has no contour."""
    tolerance = TOLERANCE * max(1, ink.shape[-1] / SIZE) ** 0.5
    for start in range(0, len(ink), BATCH):
        curves = [contours.edges(glyph) for glyph in ink[start : start + BATCH]]
        fitted = iter(
            _fit([curve for each in curves for curve in each], tolerance) if any(curves) else []
        )
        yield from (list(islice(fitted, len(each))) for each in curves)


def _fit(curves: list[contours.Points], tolerance: float) -> Outline:
    loops = contours.Loops.of(curves)
    turning = np.abs(contours.turning(loops, REACHES))
    corners = contours.peaks(loops, turning, CORNER, apart=2)
    # A loop with no corner starts where it is straightest, where a join shows least.
    smooth = np.setdiff1d(loops.first, loops.first[corners])
    joins = [first + turning[first : first + loops.size[first]].argmin() for first in smooth]
    breaks = np.union1d(corners, np.array(joins, np.intp))
    return fit(contours.sharpened(loops, corners), breaks, tolerance)
