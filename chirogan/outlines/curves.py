"""Closed curves, many at once: complex arrays of shape (strokes, points), with y down.

A *contour* is a stroke's edge as POINTS evenly spaced points. A *shape* is its landmarks, each
followed by the control point of the quadratic Bézier that leads to the next. Both run clockwise.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chirogan.errors import SourceError
from chirogan.outlines.contours import Contour, Floats, Outline, Points, area

POINTS = 256
FINENESS = 6  # straight pieces that stand for a Bézier in the search for crossings
STRAIGHT = 2e-4  # of a stroke's length round: a control point this near its chord gives a line


def contours_of(curves: Sequence[Points]) -> Points:
    """Resample polygons, to the same points wherever they start and whichever way they run."""
    closed = []
    for curve in curves:
        start = int((curve * np.exp(-1j)).real.argmin())  # no drawn edge is likely to lie so
        curve = np.concatenate([curve[start:], curve[: start + 1]])
        inside = area(curve - curve[0])
        if not abs(inside) > 1e-9 * np.abs(curve - curve[0]).max() ** 2:
            raise SourceError("a stroke's outline encloses nothing")
        closed.append(curve if inside > 0 else curve[::-1])
    return np.array([_evenly(curve) for curve in closed])


def _evenly(closed: Points) -> Points:
    along = distances(closed)
    return np.interp(np.arange(POINTS) * (along[-1] / POINTS), along, closed)


def resampled(curve: Points) -> tuple[Points, Floats]:
    """A contour from the polygon's own first point, and each of its points' places on that."""
    closed = np.append(curve, curve[0])
    along = distances(closed)
    return _evenly(closed), along[:-1] * (POINTS / along[-1])


def spaced(line: Points, count: int) -> Points:
    """Evenly along an open line, from end to end."""
    along = distances(line)
    return np.interp(np.linspace(0, along[-1], count), along, line)


def distances(lines: Points) -> Floats:
    """From the first point, along the line."""
    return np.abs(np.diff(lines, prepend=lines[..., :1])).cumsum(-1)


def at(curves: NDArray[np.inexact], places: NDArray[Any]) -> Points:
    """Each curve's points at fractional indices, which wrap round."""
    whole = np.floor(places).astype(np.intp)
    a, b = (np.take_along_axis(curves, (whole + n) % curves.shape[1], 1) for n in (0, 1))
    return a + (b - a) * (places - whole)


def unit(vectors: Points) -> Points:
    return vectors / (np.abs(vectors) + 1e-12)


def dot(a: Points, b: Points) -> Floats:
    return a.real * b.real + a.imag * b.imag


def normals(curves: Points) -> Points:
    """Outward, and halving the angle at a corner."""
    ahead = unit(np.roll(curves, -1, -1) - curves)
    return -1j * unit(ahead + np.roll(ahead, 1, -1))


def spans(curves: Points) -> Floats:
    """The length of edge that each point stands for."""
    ahead = np.abs(np.roll(curves, -1, -1) - curves)
    return (ahead + np.roll(ahead, 1, -1)) / 2


def mean_width(curves: Points) -> Floats:
    """Twice the area over the perimeter, as a column."""
    twice = (curves.conj() * np.roll(curves, -1, -1)).imag.sum(-1, keepdims=True)
    return np.abs(twice) / spans(curves).sum(-1, keepdims=True)


def squared_gaps(a: Points, b: Points) -> NDArray[np.float32]:
    """Between each point of `a` and each of `b`, as one matrix product."""
    origin = a[..., :1]
    a, b = a - origin, b - origin
    left = np.stack([a.real, a.imag, dot(a, a), np.ones(a.shape)], -1, dtype=np.float32)
    right = np.stack([-2 * b.real, -2 * b.imag, np.ones(b.shape), dot(b, b)], -2, dtype=np.float32)
    return left @ right


def nearness(curves: Points, reach: Floats | float) -> NDArray[np.float32]:
    """For each curve, the matrix that averages over its edge within about `reach` of each point."""
    exponents = squared_gaps(curves / reach, curves / reach)
    weights = np.exp(-0.5 * np.minimum(exponents, 40)) * spans(curves)[:, None].astype(np.float32)
    return weights / weights.sum(2, keepdims=True)


def averaged(weights: NDArray[np.float32], vectors: NDArray[Any]) -> Points:
    pairs = weights @ np.stack([vectors.real, vectors.imag], -1, dtype=np.float32)
    return pairs[..., 0] + 1j * pairs[..., 1].astype(float)


def flattened(shapes: Points, pieces: int = FINENESS) -> Points:
    """The polygons that cut each Bézier into `pieces`."""
    t = np.arange(pieces) / pieces
    start, control = shapes[..., ::2, None], shapes[..., 1::2, None]
    points = (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t * t * np.roll(start, -1, -2)
    return points.reshape(*shapes.shape[:-1], -1)


def through(points: Points) -> Points:
    """The shapes for which `flattened(shapes, 2)` is `points`."""
    shapes, ends = points.copy(), points[..., ::2]
    shapes[..., 1::2] = 2 * points[..., 1::2] - (ends + np.roll(ends, -1, -1)) / 2
    return shapes


def outline(shapes: Points) -> Outline:
    """A contour for each: lines where the points lie on one, or else Béziers (section 4.4)."""
    start, control = shapes[:, ::2], shapes[:, 1::2]
    chord = np.roll(start, -1, 1) - start
    aside = np.abs(dot(control - start, 1j * unit(chord)))
    on_curve = np.arange(shapes.shape[1]) % 2 == 0
    kept = on_curve | (aside > STRAIGHT * np.abs(chord).sum(1, keepdims=True)).repeat(2, 1)
    return [Contour(shape[each], on_curve[each]) for shape, each in zip(shapes, kept, strict=True)]


def crossings(shapes: Points) -> NDArray[np.bool_]:
    """For each Bézier of each shape, whether the outline crosses it."""
    found = []
    for start in range(0, len(shapes), 32):
        part = shapes[start : start + 32]
        points = flattened(part - part[:, :1])
        left = 1j * (np.roll(points, -1, 1) - points)
        lines = np.stack([left.real, left.imag, -dot(left, points)], 2)
        closed = np.append(points, points[:, :1], 1)
        side = lines @ np.stack([closed.real, closed.imag, np.ones(closed.shape)], 1) > 0
        parted = side[..., 1:] != side[..., :-1]  # [i, j]: the line i parts the ends of the piece j
        count = points.shape[1]
        apart = (np.arange(count)[:, None] - np.arange(count) + 1) % count > 2
        found.append((parted & parted.mT & apart).reshape(len(part), -1, FINENESS * count).any(2))
    return np.concatenate(found)


def untangled(shapes: Points, safe: Points) -> Points:
    """Smooth out small loops. What still crosses itself retreats toward its `safe` shape."""
    shapes, safe = shapes.copy(), np.broadcast_to(safe, shapes.shape)
    left = np.arange(len(shapes))
    for retreat in (0, 0, 0, 0, 0.1, 0.1, 0.2, 0.3, 0.5, 0.5, 1):
        crossed = crossings(shapes[left])
        left, crossed = left[crossed.any(1)], crossed[crossed.any(1)].repeat(2, 1)
        if not len(left):
            break
        part = shapes[left]
        smooth = (np.roll(part, 1, 1) + 2 * part + np.roll(part, -1, 1)) / 4
        part = np.where(crossed | np.roll(crossed, 1, 1), smooth, part)
        shapes[left] = part + retreat * (safe[left] - part)
    return shapes
