"""A glyph cut into its strokes, which the paper did by hand.

The data's medians are drawn onto the glyph's skeleton by soft matches, first all together and then
each stroke by itself. A pixel goes to the nearest median, and where strokes cross, to each of them.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from chirogan.errors import SourceError
from chirogan.glyphs.glyphset import INK_THRESHOLD, SIZE, Ink
from chirogan.networks.enet import skeletonize
from chirogan.outlines.contours import Indices, Points, area, edges
from chirogan.outlines.fitting import Floats
from chirogan.strokes import curves
from chirogan.strokes.hanzi import Character

DETAIL = 256  # the side of a glyph that is cut
# Distances are in the pixels of a glyph of the usual size.
SPACING = 3.0  # of the points on a median
BLURS = np.geomspace(7, 1.3, 24)  # how far a match reaches in each round
WHOLE, OWN = 35.0, 22.0  # how far a point drags all strokes with it, and its own
FURTHER = 20  # that a median is drawn out, at most
HEADING = 3.0  # the cost of a match at right angles


def cut(ink: Ink, character: Character) -> list[Points | None]:
    """The contour of each stroke on a glyph's canvas, or None if no ink is found for it."""
    solid, scale = ink >= INK_THRESHOLD, len(ink) / SIZE
    if not solid.any():
        raise SourceError("the glyph shows no ink")
    pixels, skeleton = _points(solid) / scale, _points(skeletonize(ink[None])[0]) / scale
    lines = list(map(_spaced, character.medians))
    owner = np.arange(len(lines)).repeat([len(line) for line in lines])
    medians = _register(np.concatenate(lines), owner, skeleton[:: max(1, round(scale))])

    fine = [_spaced(medians[owner == stroke], SPACING / 4) for stroke in range(len(lines))]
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


def _points(mask: NDArray[np.bool_]) -> Points:
    rows, columns = np.nonzero(mask)
    return columns + 1j * rows + (0.5 + 0.5j)


def _spaced(line: Points, spacing: float = SPACING) -> Points:
    return curves.spaced(line, max(3, round(curves.distances(line)[-1] / spacing)))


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


def _register(medians: Points, owner: Indices, skeleton: Points) -> Points:
    offsets = skeleton[:, None] - skeleton
    axes = curves.unit((offsets**2 * (np.abs(offsets) < 4)).sum(1))  # headings, doubled
    pairs, aims = (each.view(float).reshape(-1, 2) for each in (medians, skeleton.copy()))
    stretch = (aims.std(0) + 2) / (pairs.std(0) + 2)
    start = ((pairs - pairs.mean(0)) * stretch + aims.mean(0)).view(complex)[:, 0]

    gaps, same = np.abs(start[:, None] - start) ** 2, owner[:, None] == owner
    covariance = 25 * np.exp(-gaps / (2 * WHOLE**2)) + same * (
        5 * np.exp(-gaps / (2 * OWN**2)) + 0.4 * np.exp(-gaps / (2 * (OWN / 4) ** 2))
    )
    breaks, points = np.flatnonzero(np.diff(owner)) + 1, start
    for blur in BLURS:
        headings = np.concatenate([np.gradient(line) for line in np.split(points, breaks)])
        askew = (1 - curves.dot(curves.unit(headings)[:, None] ** 2, axes)) / 2
        cost = curves.squared_gaps(points, skeleton) / (2 * blur**2) + HEADING * askew
        odds = _balanced(np.exp(-np.minimum(cost, 30)))
        trust = odds.sum(1)
        noise = np.diag(4 * blur**2 / (trust + 1e-6))
        pulls = odds @ skeleton / (trust + 1e-12) - start
        solved = np.linalg.solve(covariance + noise, pulls.view(float).reshape(-1, 2))
        points = start + (covariance @ solved).view(complex)[:, 0]
    return points


def _balanced(odds: Floats) -> Floats:
    """Sinkhorn's scaling with some slack, so that two medians do not settle on one line."""
    rows, share = np.ones(len(odds)), len(odds) / odds.shape[1]
    for _ in range(6):
        columns = (share / (rows @ odds + 1e-3)) ** 0.8
        rows = 1 / (odds @ columns + 1e-3)
    return rows[:, None] * odds * columns


def _contour(mask: NDArray[np.bool_], ink: Ink) -> Points | None:
    grown = mask | (ndimage.maximum_filter(mask, 3) & (ink < INK_THRESHOLD))  # its soft edge
    found = edges(ndimage.gaussian_filter(ink * grown, 0.8))
    return curves.contours_of([max(found, key=area) * (SIZE / len(ink))])[0] if found else None
