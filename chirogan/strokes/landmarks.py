"""Section 4.1: corners, points between them, and the Béziers' control points.

All samples get the same landmarks. Their corners are carried over to a mean contour, and each place
where enough of them gather becomes a landmark, also for the samples that are smooth there.
"""

from typing import NamedTuple

import numpy as np

from chirogan.errors import SourceError
from chirogan.outlines import contours as edges
from chirogan.outlines import curves
from chirogan.outlines.contours import Floats, Indices, Loops, Points
from chirogan.outlines.curves import POINTS, at
from chirogan.outlines.fitting import fit_arcs
from chirogan.strokes.matching import best_starts, match, normalised

COUNT = 24  # landmarks on the edge
LIMITS = 4, 64
THRESHOLD = 135.0  # degrees: a mean angle under this is a corner
REACHES = range(1, 11)  # the 1- to 10-angles
VOTES = 0.15  # the share of the samples that must have a corner
SNAP = 2.0  # points by which a landmark moves to lie on its own stroke's corner
VOTERS = 100  # samples that choose the landmarks, at most
_PER_ARC = 6  # points that a Bézier is fitted to


class Landmarks(NamedTuple):
    contours: Points
    places: Floats
    """Shape (strokes, landmarks): rising indices into each contour, which may wrap round."""

    def shapes(self) -> Points:
        """The paper's vectors X: each landmark, and after it its control point."""
        lengths = np.diff(self.places, append=self.places[:, :1] + POINTS)
        places = self.places[..., None] + lengths[..., None] * np.arange(_PER_ARC) / _PER_ARC
        points = at(self.contours, places.reshape(len(places), -1))
        controls = fit_arcs(Loops.stacked(points), np.arange(0, points.size, _PER_ARC))
        ends = points[:, ::_PER_ARC]
        return np.stack([ends, controls.reshape(ends.shape)], 2).reshape(len(ends), -1)


def corners(contours: Points, threshold: float = THRESHOLD) -> tuple[Indices, Indices]:
    """The stroke and the point of each."""
    loops = Loops.stacked(contours)
    turning = np.abs(edges.turning(loops, REACHES))
    return np.divmod(edges.peaks(loops, turning, np.radians(180 - threshold), apart=4), POINTS)


def find_landmarks(contours: Points, count: int = COUNT, threshold: float = THRESHOLD) -> Landmarks:
    """Corresponding landmarks on strokes of one type. The first lies at the stroke's head."""
    if not LIMITS[0] <= count <= LIMITS[1]:
        raise SourceError(f"a stroke takes {LIMITS[0]} to {LIMITS[1]} landmarks, not {count}")
    if not 0 < threshold < 180:
        raise SourceError(f"a corner's threshold is an angle from 0 to 180, not {threshold:g}")
    voters = normalised(contours[:: -(-len(contours) // VOTERS)])
    guide = _mean_contour(voters)
    matched = match(voters, guide)

    votes = np.zeros(POINTS)
    for stroke, point in zip(*corners(voters, threshold), strict=True):
        away = (matched[stroke] - point + POINTS / 2) % POINTS - POINTS / 2
        apart = (np.arange(POINTS) - np.abs(away).argmin() + POINTS // 2) % POINTS - POINTS // 2
        votes += np.exp(-0.5 * (apart / 2.5) ** 2) / len(voters)
    chosen = edges.peaks(Loops.stacked(guide[None]), votes, VOTES, apart=4)
    chosen = chosen[(chosen > 3) & (chosen < POINTS - 3)]
    chosen = np.append(0, np.sort(chosen[np.argsort(-votes[chosen])[: count // 2]]))
    return locate(contours, guide, _between(chosen, at(voters, matched), count), threshold)


def locate(
    contours: Points, guide: Points, places: Floats, threshold: float = THRESHOLD
) -> Landmarks:
    """The landmarks that answer to these `places` on the guide."""
    matched = match(contours, guide) - np.arange(POINTS)
    found = places + at(matched, places[None]).real
    stroke, point = corners(contours, threshold)
    away = (point[:, None] - found[stroke] + POINTS / 2) % POINTS - POINTS / 2
    nearest = np.abs(away).argmin(1)
    shift = away[np.arange(len(away)), nearest]
    room = np.diff(found, append=found[:, :1] + POINTS)
    room = np.minimum(room, np.roll(room, 1, 1))[stroke, nearest]
    found[stroke, nearest] += shift * (np.abs(shift) < np.minimum(SNAP, room / 2))
    return Landmarks(contours, found)


def ends(contour: Points) -> tuple[int, int]:
    """The head and the tail: where the edge folds onto itself. The head is the upper left one."""
    steps, half = np.arange(POINTS // 2), POINTS // 2
    folded = contour[(steps[:, None] + steps) % POINTS] - contour[steps[:, None] - steps]
    fold = int(np.abs(folded).sum(1).argmin())
    turning = edges.turning(Loops.stacked(contour[None]), range(4, 17))
    near = np.arange(-12, 13)
    windows = ((start + near) % POINTS for start in (fold, fold + half))
    tips = (int(each[(turning[each] - 0.01 * np.abs(near)).argmax()]) for each in windows)
    head, tail = sorted(tips, key=lambda tip: 0.75 * contour[tip].real + contour[tip].imag)
    return head, tail


def _mean_contour(contours: Points) -> Points:
    rolled = at(contours, best_starts(contours, contours[0])[:, None] + np.arange(POINTS))
    guide = rolled[np.abs(rolled - rolled.mean(0)).sum(1).round(6).argmin()]
    for _ in range(2 if len(contours) > 1 else 0):
        guide, _places = curves.resampled(at(contours, match(contours, guide)).mean(0))
    return np.roll(guide, -ends(guide)[0])


def _between(chosen: Indices, samples: Points, count: int) -> Floats:
    """Add points between the corners, the more densely the more the samples bend there."""
    heading = np.roll(samples, -3, 1) - np.roll(samples, 3, 1)
    bend = np.abs(np.angle(np.roll(heading, -1, 1) * heading.conj())).mean(0)
    along = np.append(0, np.sqrt(bend + 0.01).cumsum())
    bounds = along[np.append(chosen, POINTS)]
    lengths, pieces = np.diff(bounds), np.ones(len(chosen), int)
    while pieces.sum() < count:
        pieces[(lengths / (pieces + 0.5)).argmax()] += 1
    marks = np.interp(np.arange(count), np.append(0, pieces.cumsum()), bounds)
    return np.interp(marks, along, np.arange(POINTS + 1))
