"""Outlined characters (双钩), as copybooks print them for tracing, filled in."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

WIDEST = 0.24  # of the character's extent: the inside of a stroke, unlike that of 口
OUTLINE = 0.93  # of the ink has to lie between a stroke's inside and the paper


def insides(solid: NDArray[np.bool_], line: float) -> NDArray[np.bool_] | None:
    """The paper within the strokes, if the ink is nothing but their outlines, `line` wide."""
    regions, count = ndimage.label(np.pad(~solid, 1, constant_values=True))
    if count < 2:
        return None
    reach = 2 * round(line + 0.5) + 1
    inside, paper = np.zeros_like(regions, bool), regions == regions[0, 0]
    for side in (inside, paper, inside, paper, inside):  # each line that is crossed changes sides
        known = inside | paper
        met = np.unique(regions[ndimage.maximum_filter(known, reach + 2) & ~known])
        side |= np.isin(regions, met[met > 0])
        between = ndimage.maximum_filter(inside, reach) & ndimage.maximum_filter(paper, reach)
        if not len(met[met > 0]):
            break
    if between[1:-1, 1:-1][solid].mean() < OUTLINE:
        return None
    extent = max(np.ptp(np.flatnonzero(solid.any(axis))) for axis in (0, 1))
    width = 2 * ndimage.distance_transform_edt(inside).max()
    return inside[1:-1, 1:-1] if 1.5 * line < width < WIDEST * extent else None
