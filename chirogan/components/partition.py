"""A skeleton shared out among a character's strokes, once their medians lie on it.

The skeleton is split at its junctions into branches. A run of strokes takes each branch whole or
not at all, so a median that is a little off moves no cut. Distances are in the pixels of a glyph of
the usual size.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from chirogan.components.structure import POINTS, Mask
from chirogan.glyphs.glyphset import SIZE
from chirogan.outlines import curves
from chirogan.outlines.contours import Floats, Points
from chirogan.outlines.registration import by_moments, points_of, register

GOOD_FIT = 5.0
_RING = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
_SQUARE = np.ones((3, 3), np.uint8)


class Cuts(NamedTuple):
    """For each run, how it comes away from the rest."""

    touches: NDArray[np.intp]
    """The junctions at which it meets the rest."""
    crosses: Mask
    """Whether its lines and the rest's both go on through one of them."""
    disputed: Floats
    """The most length that one branch has on the side that does not get it."""
    stray: Floats
    """How far its lines go from its medians, at most."""
    absent: Floats
    """How far its medians go from its lines, at most."""
    robbed: Floats
    """The largest share of another stroke's lines that goes with it."""
    lost: Floats
    """The largest share of one of its medians that has no line of its own."""
    stub: Floats
    """The shortest free end at any of those junctions. Either side could be its owner."""


def finer(medians: Points) -> Points:
    """With two more points between each two."""
    steps = np.diff(medians)[..., None] * (np.arange(3) / 3)
    inner = (medians[..., :-1, None] + steps).reshape(*medians.shape[:-1], -1)
    return np.concatenate([inner, medians[..., -1:]], -1)


def laid_on(skeleton: Mask, medians: Points, guess: Points | None = None) -> Points:
    """The best of up to three registrations, from `guess` and from the skeleton's moments."""
    aims = points_of(skeleton)[:: 2 * len(skeleton) // SIZE] * (SIZE / len(skeleton))
    usual = by_moments(medians, aims)
    starts = [(usual, 6), (usual, 12)] if guess is None else [(guess, 4), (usual, 6), (usual, 12)]
    best, least = medians, np.inf
    for start, blur in starts:
        lines = register(list(start), aims, np.geomspace(blur, 1.3, 14), placed=True, covering=True)
        laid = _lengthened(np.array([curves.spaced(line, POINTS) for line in lines]), aims)
        if (own := misfit(laid, aims)) < least:
            best, least = laid, own
        if least < GOOD_FIT:
            break
    return best


def misfit(medians: Points, skeleton: Points) -> float:
    """The mean squared distances from each to the other, summed."""
    gaps = np.abs(curves.squared_gaps(finer(medians).ravel(), skeleton))
    return float(gaps.min(0).mean() + gaps.min(1).mean())


def _lengthened(medians: Points, skeleton: Points) -> Points:
    """Soft matches shorten a median. Each end goes on over the line ahead that no median has."""
    free = skeleton[curves.squared_gaps(skeleton, finer(medians).ravel()).min(1) > 2.5**2]
    if not len(free):
        return medians
    ends = medians[:, [0, -1]]
    ahead = ends[..., None] + curves.unit(ends - medians[:, [1, -2]])[..., None] * np.arange(
        3, 24, 2
    )
    near = curves.squared_gaps(ahead.ravel(), free).min(1).reshape(ahead.shape) < 3**2
    steps = np.logical_and.accumulate(near, 2).sum(2, keepdims=True)
    tips = np.take_along_axis(np.dstack([ends, ahead]), (steps - 1).clip(0), 2)[..., 0]
    lines = np.column_stack([tips[:, 0], medians, tips[:, 1]])
    return np.array([curves.spaced(line, POINTS) for line in lines])


class Partition:
    def __init__(self, skeleton: Mask, medians: Points) -> None:
        self._scale = len(skeleton) / SIZE
        self.rows, self.columns = rows, columns = np.nonzero(skeleton)
        self.points = (columns + 1j * rows + (0.5 + 0.5j)) / self._scale
        padded = np.pad(skeleton, 1)
        ring = np.array([padded[rows + 1 + down, columns + 1 + right] for down, right in _RING])
        forks = ((ring & ~np.roll(ring, 1, 0)).sum(0) > 2) | (ring.sum(0) > 3)
        knots = np.zeros(skeleton.shape, np.uint8)
        knots[rows[forks], columns[forks]] = 1
        knots = cv2.dilate(knots, _SQUARE)
        branches, branch = cv2.connectedComponents((skeleton > knots).view(np.uint8))
        junctions, junction = cv2.connectedComponents(cv2.dilate(knots, _SQUARE))
        self._branch, self._junction = branch[rows, columns], junction[rows, columns]
        """Of each pixel. Zero is none."""
        self._meets = np.zeros((junctions, branches), np.float32)
        self._meets[self._junction, self._branch] = 1
        self._meets[0] = self._meets[:, 0] = 0

        lines = finer(medians)
        gaps = curves.squared_gaps(lines.ravel(), self.points)
        self._gaps = gaps.reshape(*lines.shape, -1)
        self._to_stroke = self._gaps.min(1)
        nearest = self._to_stroke.argmin(0)
        pairs = np.bincount(self._branch * len(lines) + nearest, minlength=branches * len(lines))
        self._lengths = pairs.reshape(branches, -1) / self._scale
        self._at_junctions, self._lengths[0] = self._lengths[0].copy(), 0
        self._median_lengths = curves.distances(medians)[:, -1] + 1e-6

    def _branches_of(self, runs: Mask) -> Mask:
        return 2 * runs @ self._lengths.T > self._lengths.sum(1)

    def pixels_of(self, runs: Mask) -> Mask:
        """Shape (runs, pixels). A junction's own pixels go with each run that meets there."""
        taken = self._branches_of(runs)
        met = taken @ self._meets.T > 0
        return np.where(self._branch > 0, taken[:, self._branch], met[:, self._junction])

    def touches(self, run: Mask) -> Iterator[tuple[Mask, bool]]:
        """The pixels of each junction that it shares with the rest, and whether it ends there."""
        taken = self._branches_of(run[None])[0]
        own, others = self._meets @ taken, self._meets @ ~taken
        for junction in np.flatnonzero(own * others):
            yield self._junction == junction, own[junction] < others[junction]

    def cuts(self, runs: Mask) -> Cuts:
        taken, pixels = self._branches_of(runs), self.pixels_of(runs)
        own, others = taken @ self._meets.T, ~taken @ self._meets.T
        inside = runs @ self._lengths.T
        stray, absent = np.full((2, len(runs)), np.inf)
        for number in np.flatnonzero(pixels.any(1)):
            strokes, lines = runs[number], pixels[number]
            stray[number] = self._to_stroke[strokes][:, lines].min(0).max()
            absent[number] = self._gaps[strokes][..., lines].min(2).max()
        shares = taken @ self._lengths / (self._lengths.sum(0) + 2)
        held = (taken @ self._lengths + self._at_junctions) / self._median_lengths
        ends = np.where(self._meets.sum(0) == 1, self._lengths.sum(1), np.inf)
        stubs = np.where(self._meets > 0, ends, np.inf).min(1)
        return Cuts(
            touches=((own > 0) & (others > 0)).sum(1),
            crosses=((own > 1) & (others > 1)).any(1),
            disputed=np.minimum(inside, self._lengths.sum(1) - inside).max(1),
            stray=np.sqrt(np.abs(stray)),
            absent=np.sqrt(np.abs(absent)),
            robbed=(shares * ~runs).max(1),
            lost=((1 - held) * runs).max(1),
            stub=np.where((own > 0) & (others > 0), stubs, np.inf).min(1),
        )
