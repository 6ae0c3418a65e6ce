"""Lines and quadratic Béziers through points: the stroke paper's section 4.4.

Between two corners an outline is a uniform quadratic B-spline, whose pieces meet halfway between
their control points. It is therefore smooth, and TrueType stores only the control points. The
splines of many glyphs are fitted at once, as one banded least-squares problem.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solveh_banded

from chirogan.outlines.contours import Contour, Floats, Indices, Loops, Points

ROUNDS = 3  # of splitting the pieces that stray
STEPS = 3  # of least squares in each round, between which the points slide along the curve
TURN = 1.3  # radians that one piece takes at first


class _Sections:
    """The stretches from each break to the next, both ends included, and their splines."""

    def __init__(self, loops: Loops, breaks: Indices) -> None:
        first, count = loops.first[breaks], loops.size[breaks]
        self.closes = np.append(first[1:] != first[:-1], True)
        following = np.roll(breaks, -1)
        following[self.closes] = breaks[np.roll(self.closes, 1)] + count[self.closes]
        sizes = following - breaks + 1
        self.starts, self.owner = sizes.cumsum() - sizes, np.arange(len(sizes)).repeat(sizes)
        self.lasts = self.starts + sizes - 1
        offset = (breaks - first - self.starts)[self.owner] + np.arange(len(self.owner))
        index = first[self.owner] + offset % count[self.owner]
        self.points = loops.points[index]
        self.pieces = np.ones(len(sizes), np.intp)
        self.u = (np.arange(len(index)) - self.starts[self.owner]) / (sizes - 1)[self.owner]
        """Each point's place on its spline, counted in pieces."""
        self._loops, self._index = loops, index

    def share_out(self) -> None:
        """Give each section as many pieces as its turning asks for."""
        loops, index = self._loops, self._index
        # Pieces crowd where the curve bends, with a density near the root of its curvature.
        heading = loops.points[loops.around(2)] - loops.points[loops.around(-2)]
        bend = np.abs(np.angle(heading[loops.around(1)] * heading.conj()))[index]
        inner = np.arange(len(index))
        bend[(inner - self.starts[self.owner] < 2) | (self.lasts[self.owner] - inner < 3)] = 0
        along = np.sqrt(bend + 0.02).cumsum()
        along -= along[self.starts][self.owner]
        turn = np.add.reduceat(np.maximum(bend - 0.03, 0), self.starts)
        self.pieces = 1 + (turn / TURN).astype(np.intp)
        self.u = along * (self.pieces / along[self.lasts])[self.owner]

    def fit(self, steps: int) -> Floats:
        """Set `controls`, and return each point's distance from its place on the curve."""
        pieces, owner = self.pieces, self.owner
        self.heads = (pieces + 2).cumsum() - (pieces + 2)  # each spline also has its two ends
        total, last = int((pieces + 2).sum()), pieces[owner] - 1
        ends = np.concatenate([self.heads, self.heads + pieces + 1])
        # A slight pull between neighbours settles a piece that has too few points.
        link = np.full(total, 1e-3)
        link[self.heads + pieces + 1] = 0
        for _ in range(steps):
            piece = np.minimum(self.u.astype(np.intp), last)
            t, self.row = self.u - piece, self.heads[owner] + piece
            before, after = 0.5 + 0.5 * (piece == 0), 0.5 + 0.5 * (piece == last)
            a, c = before * (1 - t) ** 2, after * t * t
            weights = a, 1 - a - c, c

            bands, sums = np.zeros((3, total)), np.zeros((total, 2))
            for i, weight in enumerate(weights):
                rows = self.row + i
                for j in range(i, 3):
                    bands[j - i] += np.bincount(rows, weight * weights[j], total)
                sums[:, 0] += np.bincount(rows, weight * self.points.real, total)
                sums[:, 1] += np.bincount(rows, weight * self.points.imag, total)
            bands[0] += link + np.roll(link, 1)
            bands[1] -= link
            fixed = self.points[np.concatenate([self.starts, self.lasts])]
            bands[0, ends] += 1e9
            sums[ends] += 1e9 * fixed.view(float).reshape(-1, 2)
            solved = solveh_banded(bands, sums, lower=True, check_finite=False)
            self.controls = solved[:, 0] + 1j * solved[:, 1]

            middle = self.controls[self.row + 1]
            back, forth = self.controls[self.row] - middle, self.controls[self.row + 2] - middle
            miss = self.points - (middle + a * back + c * forth)
            speed = 2 * (after * t * forth - before * (1 - t) * back)
            slide = (miss * speed.conj()).real / (speed.real**2 + speed.imag**2 + 1e-3)
            slide = np.clip(self.u + slide.clip(-0.25, 0.25), 0, last + 1) - self.u
            self.u += slide
        return np.abs(miss - slide * speed)

    def split(self, strays: NDArray[np.bool_]) -> bool:
        """Halve each piece that has a stray point, and enough points. Return whether any was."""
        total = len(self.controls)
        row = self.heads[self.owner] + np.minimum(
            self.u.astype(np.intp), self.pieces[self.owner] - 1
        )
        halved = (np.bincount(row, strays, total) > 0) & (np.bincount(row, minlength=total) >= 4)
        earlier = halved.cumsum() - halved
        t = self.u - (row - self.heads[self.owner])
        self.u += earlier[row] - earlier[self.heads][self.owner] + t * halved[row]
        self.pieces = self.pieces + np.add.reduceat(halved, self.heads, dtype=np.intp)
        return bool(halved.any())


def fit_arcs(loops: Loops, breaks: Indices) -> Points:
    """The control point of a single Bézier from each break to the next."""
    sections = _Sections(loops, breaks)
    sections.fit(steps=1)
    return sections.controls[sections.heads + 1]


def fit(loops: Loops, breaks: Indices, tolerance: float) -> list[Contour]:
    """A contour for each loop, which passes through its `breaks`. Each loop needs at least one.

    Pieces are added until no point is further off than `tolerance`, or ROUNDS have passed.
    """
    sections = _Sections(loops, breaks)
    sections.share_out()
    strays = sections.fit(STEPS) > tolerance
    for _ in range(ROUNDS):
        if not sections.split(strays):
            break
        strays = sections.fit(STEPS) > tolerance

    controls, heads, pieces = sections.controls, sections.heads, sections.pieces
    on_curve, kept = np.zeros(len(controls), bool), np.ones(len(controls), bool)
    on_curve[heads], kept[heads + pieces + 1] = True, False
    start = sections.points[sections.starts]
    chord = (sections.points[sections.lasts] - start)[sections.owner]
    aside = np.abs(((sections.points - start[sections.owner]) * chord.conj()).imag)
    straight = np.logical_and.reduceat(aside < 0.75 * tolerance * np.abs(chord), sections.starts)
    kept &= on_curve | ~straight.repeat(pieces + 2)
    bounds = kept.cumsum()[(heads + pieces + 1)[sections.closes]][:-1]
    return list(map(Contour, np.split(controls[kept], bounds), np.split(on_curve[kept], bounds)))
