"""A character's medians laid on a glyph's skeleton.

They are drawn onto it by soft matches that mind direction, under a Gaussian-process prior by which
strokes move first all together and then each by itself. Distances are in the pixels of a glyph of
the usual size.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from chirogan.outlines import curves
from chirogan.outlines.contours import Floats, Indices, Points

SPACING = 3.0  # of the points on a median
BLURS = np.geomspace(7, 1.3, 24)  # how far a match reaches in each round
WHOLE, PART, OWN = 35.0, 16.0, 22.0  # how far a point drags all strokes, near ones and its own
HEADING = 3.0  # the cost of a match at right angles


def points_of(mask: NDArray[np.bool_]) -> Points:
    rows, columns = np.nonzero(mask)
    return columns + 1j * rows + (0.5 + 0.5j)


def spaced(line: Points, spacing: float = SPACING) -> Points:
    return curves.spaced(line, max(3, round(curves.distances(line)[-1] / spacing)))


def by_moments(points: Points, aims: Points) -> Points:
    """Moved and stretched to the mean and the spread of `aims`."""
    own, theirs = (np.stack([each.real, each.imag], -1).reshape(-1, 2) for each in (points, aims))
    moved = (own - own.mean(0)) * (theirs.std(0) + 2) / (own.std(0) + 2) + theirs.mean(0)
    return (moved[:, 0] + 1j * moved[:, 1]).reshape(points.shape)


def register(
    medians: list[Points],
    skeleton: Points,
    blurs: Floats = BLURS,
    *,
    placed: bool = False,
    covering: bool = False,
) -> list[Points]:
    """Unless the medians are roughly `placed` already, they start from the skeleton's moments.

    With `covering` they spread over all its lines. That reaches a stroke which is far from its
    usual place, but can drag them astray where strokes have unusual lengths.
    """
    lines = list(map(spaced, medians))
    owner = np.arange(len(lines)).repeat([len(line) for line in lines])
    start = np.concatenate(lines) if placed else by_moments(np.concatenate(lines), skeleton)
    offsets = skeleton[:, None] - skeleton
    axes = curves.unit(
        (offsets**2 * (curves.squared_gaps(skeleton, skeleton) < 16)).sum(1)
    )  # headings, doubled
    covariance, (before, after) = _prior(start, owner), _neighbours(owner)
    points, aims = start, np.stack([skeleton.real, skeleton.imag], 1, dtype=np.float32)
    for blur in blurs.tolist():
        headings = curves.unit(points[after] - points[before]) ** 2
        # Between unit numbers, a quarter of the squared gap is half of 1 less the cosine.
        cost = curves.squared_gaps(points, skeleton) / (2 * blur**2)
        cost += HEADING / 4 * curves.squared_gaps(headings, axes)
        odds = _balanced(np.exp(-np.minimum(cost, 30)), *((1, 1e-8) if covering else (0.8, 1e-3)))
        trust = odds.sum(1)
        pulls = odds @ aims / (trust[:, None] + 1e-12) - start.view(float).reshape(-1, 2)
        _, solved, _ = lapack.dposv(covariance + np.diag(4 * blur**2 / (trust + 1e-6)), pulls)
        points = start + covariance @ solved @ np.array([1, 1j])
    return np.split(points, np.flatnonzero(np.diff(owner)) + 1)


def _prior(start: Points, owner: Indices) -> Floats:
    """The covariance of the points' moves."""
    gaps, same = np.abs(start[:, None] - start) ** 2, owner[:, None] == owner

    def within(reach: float) -> Floats:
        return np.exp(-np.minimum(gaps / (2 * reach**2), 30))

    arms = start - same @ start / same.sum(1)
    shift_and_stretch = 10 + 0.03 * curves.dot(arms[:, None], arms)
    own = shift_and_stretch + 10 * within(OWN) + within(OWN / 4)
    return 25 * within(WHOLE) + 15 * within(PART) + same * own


def _neighbours(owner: Indices) -> tuple[Indices, Indices]:
    """Of each point on its own median."""
    place = np.arange(len(owner))
    return place - (np.diff(owner, prepend=-1) == 0), place + (np.diff(owner, append=-1) == 0)


def _balanced(odds: NDArray[np.float32], power: float, slack: float) -> NDArray[np.float32]:
    """Sinkhorn's scaling, so that two medians do not settle on one line."""
    rows, share = np.ones(len(odds), np.float32), len(odds) / odds.shape[1]
    for _ in range(4):
        columns = (share / (rows @ odds + slack)) ** power
        rows = 1 / (odds @ columns + slack)
    return rows[:, None] * odds * columns
