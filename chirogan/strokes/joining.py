"""Changed strokes placed back in their characters, so that joins stay joined and gaps stay open.

Each point of an edge knows the nearest place on another stroke. Where the two touched they are made
to move together, and where they faced each other across paper, they keep a share of that.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chirogan.outlines import curves
from chirogan.outlines.contours import Floats, Indices, Points
from chirogan.outlines.curves import dot

# Distances are in the pixels of a glyph of the usual size.
TOUCH = 0.3  # or nearer is a join
ACROSS = 1.5  # the same for edges that meet at right angles
OVERLAP = 0.5  # that a join keeps, if it had as much
KEPT, WIDE = 0.5, 5.0  # the share of a gap that stays, up to a gap this wide
NEAR = 16.0  # a gap under this may widen only a little, or the parts would read as two characters
FACING = -0.4  # the greatest cosine between the normals of two edges that face each other
FINE = 3  # places on another's edge for each of its points
SETTLING = (4.0, 8), (1.0, 5), (0.6, 3)  # how far a pull spreads, in stroke sizes, and its rounds


class Neighbours:
    def __init__(self, points: Points, bounds: Indices) -> None:
        """For the edges of all strokes. Each character's lie between two of the `bounds`."""
        self.normals = normals = curves.normals(points)
        self._count = count = points.shape[1]
        fine = curves.at(points, np.arange(count * FINE)[None] / FINE)
        nearest = np.zeros(points.shape, np.intp)
        for start, stop in pairwise(bounds):
            gaps = curves.squared_gaps(points[start:stop].ravel(), fine[start:stop].ravel())
            own = np.arange(stop - start)
            gaps.reshape(len(own), count, len(own), -1)[own, :, own] = np.inf
            nearest[start:stop] = (gaps.argmin(1) + start * count * FINE).reshape(-1, count)
        self._stroke, place = np.divmod(nearest, count * FINE)
        self._before, self._share = place // FINE, place % FINE / FINE
        self._alone = self._stroke == np.arange(len(points))[:, None]

        self.away = curves.unit(self.theirs(normals))
        """The other edge's normal."""
        between = points - self.theirs(points)
        self.gap = dot(between, self.away)
        """Negative within the other stroke."""
        aside = np.abs(dot(between, 1j * self.away))
        self.gap = np.where(aside > 2, np.abs(between), self.gap)
        self.gap[self._alone] = np.inf
        self.facing = dot(normals, self.away) < FACING
        # Where strokes cross, neither need have a point within the other.
        self.joined = self.gap < np.where(np.abs(dot(normals, self.away)) < -FACING, ACROSS, TOUCH)
        self.open = (self.gap >= TOUCH) & self.facing & ~self._alone
        self._room = np.where(self.open, self.gap - KEPT * np.minimum(self.gap, WIDE), np.inf)

    def theirs(self, values: NDArray[Any]) -> NDArray[Any]:
        """What each point's neighbour has of these."""
        a, b = (values[self._stroke, (self._before + n) % self._count] for n in (0, 1))
        return a + (b - a) * self._share

    def settled(self, points: Points, move: Points) -> Points:
        """The move, changed until joins move together and gaps neither close nor yawn.

        Strokes first shift as wholes, and bend only for what is left, which keeps them straight.
        """
        slack = np.where(self.open & (self.gap < NEAR), 0.5 + 0.2 * self.gap, np.inf)
        for reach, rounds in SETTLING:
            near = curves.nearness(points, reach * points.std(1, keepdims=True))
            for _ in range(rounds):
                apart = move - self.theirs(move)
                widening = dot(apart, self.away)
                excess = np.clip(widening, -0.6 * self._room, slack) - widening
                pull = np.where(self.joined, -apart, 0.6 * excess * self.away)
                active = curves.averaged(near, self.joined | (excess != 0)).real
                move = move + 0.6 * curves.averaged(near, pull) / (active + 0.002)
        return move

    def limited(self, move: Points, swell: Floats) -> Floats:
        """The swell, less what would close a gap, and more what a join needs to hold."""
        toward = np.maximum(-dot(self.normals, self.away), -FACING)
        drift = dot(move - self.theirs(move), self.away)
        theirs = self.theirs(swell)
        closing = np.maximum(swell * toward + theirs - drift - self._room, 0)

        cut = np.minimum(closing * _part(swell, theirs), np.maximum(swell, 0) + 0.3)
        rest = np.minimum(closing - cut, np.maximum(theirs, 0))
        for step in (0, 1):  # the other edge may have no point of its own that sees this one
            np.maximum.at(cut, (self._stroke, (self._before + step) % self._count), rest)
        swell = swell - np.maximum(cut, _smoothed(cut))

        slack = np.maximum(-self.gap - OVERLAP, 0)
        needed = (drift - self.theirs(swell) - slack) / toward
        holds = self.joined & self.facing
        return np.where(holds, np.maximum(swell, np.minimum(needed, 3)), swell)


def _part(own: Floats, other: Floats) -> Floats:
    own, other = np.maximum(own, 0) + 1e-3, np.maximum(other, 0) + 1e-3
    return own / (own + other)


def _smoothed(values: Floats) -> Floats:
    return 0.4 * (np.roll(values, 1, 1) + np.roll(values, -1, 1))
