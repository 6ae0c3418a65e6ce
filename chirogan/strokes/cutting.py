"""A glyph cut into its strokes, which the paper did by hand.

The data's medians are registered to the glyph's skeleton. A pixel then goes to the nearest median,
and where strokes cross, to each of them.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from chirogan.errors import SourceError
from chirogan.glyphs.glyphset import INK_THRESHOLD, SIZE, Ink
from chirogan.networks.enet import skeletonize
from chirogan.outlines import curves
from chirogan.outlines.contours import Points, area, edges
from chirogan.outlines.registration import SPACING, points_of, register, spaced
from chirogan.strokes.hanzi import Character

DETAIL = 256  # the side of a glyph that is cut
# Distances are in the pixels of a glyph of the usual size.
FURTHER = 20  # that a median is drawn out, at most


def cut(ink: Ink, character: Character) -> list[Points | None]:
    """The contour of each stroke on a glyph's canvas, or None if no ink is found for it."""
    solid, scale = ink >= INK_THRESHOLD, len(ink) / SIZE
    if not solid.any():
        raise SourceError("the glyph shows no ink")
    pixels, skeleton = points_of(solid) / scale, points_of(skeletonize(ink[None])[0]) / scale
    lines = register(character.medians, skeleton[:: max(1, round(scale))])
    fine = [spaced(line, SPACING / 4) for line in lines]
    fine = [_drawn_out(line, solid, fine) for line in fine]
    depth = ndimage.distance_transform_edt(np.pad(solid, 1))[1:-1, 1:-1] / scale
    on_skeleton = depth[(skeleton.imag * scale).astype(int), (skeleton.real * scale).astype(int)]
    beyond = []
    for stroke, line in enumerate(fine):
        radii = on_skeleton[curves.squared_gaps(line, skeleton).argmin(1)]
        if others := fine[:stroke] + fine[stroke + 1 :]:  # a junction is wider than its strokes
            clear = curves.squared_gaps(line, np.concatenate(others)).min(1) > (2 * radii) ** 2
            if clear.any():
                radii = np.interp(np.arange(len(line)), np.flatnonzero(clear), radii[clear])
        beyond.append((np.sqrt(np.abs(curves.squared_gaps(pixels, line))) - radii).min(1))
    outside = np.array(beyond)
    masks = np.zeros((len(lines), *solid.shape), bool)
    masks[:, solid] = outside <= np.maximum(outside.min(0), 0)
    return [_contour(mask, ink) for mask in masks]


def _drawn_out(line: Points, solid: NDArray[np.bool_], lines: list[Points]) -> Points:
    """Soft matches shorten a median. Each end goes on through the ink, but not along another."""
    others = [each for each in lines if each is not line] or [np.array([-SIZE, -2 * SIZE], complex)]
    headings = curves.unit(np.concatenate(list(map(np.gradient, others))))
    for _ in range(2):
        heading = curves.unit(line[-1:] - line[-min(8, len(line))])
        ahead = line[-1] + heading * np.arange(1, FURTHER)
        x, y = (np.clip(v * len(solid) / SIZE, 0, len(solid) - 1) for v in (ahead.real, ahead.imag))
        near = curves.squared_gaps(ahead, np.concatenate(others)) < 9
        taken = (near & (np.abs(curves.dot(heading, headings)) > 0.8)).any(1)
        free = np.logical_and.accumulate(solid[y.astype(int), x.astype(int)] & ~taken).sum()
        line = np.append(line, ahead[: max(0, free - 3)])[::-1]
    return line


def _contour(mask: NDArray[np.bool_], ink: Ink) -> Points | None:
    grown = mask | (ndimage.maximum_filter(mask, 3) & (ink < INK_THRESHOLD))  # its soft edge
    found = edges(ndimage.gaussian_filter(ink * grown, 0.8))
    return curves.contours_of([max(found, key=area) * (SIZE / len(ink))])[0] if found else None
