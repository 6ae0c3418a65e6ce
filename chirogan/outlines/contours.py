"""The edges of the ink to a fraction of a pixel, and their corners."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from contourpy import LineType, contour_generator
from numpy.typing import NDArray

from chirogan.glyphs.glyphset import INK_THRESHOLD, Ink

type Points = NDArray[np.complex128]
"""x + iy, with y down. The first pixel spans 0 to 1."""
type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]

SMALLEST = 2.0  # the area in pixels of a blot or a hole that is traced
FEWEST = 8  # points of a loop


class Contour(NamedTuple):
    """As TrueType has it. It starts on the curve."""

    points: Points
    on_curve: NDArray[np.bool_]


type Outline = list[Contour]


class Loops(NamedTuple):
    """Closed curves, one after another in one array, so that NumPy can take them all at once."""

    points: Points
    first: Indices
    """For each point, the index of its loop's first."""
    size: Indices
    """For each point, how many its loop has."""

    @classmethod
    def of(cls, curves: Sequence[Points], spacing: float = 1.0) -> Self:
        """Resample each evenly. A curve ends with its first point again."""
        joined, ends = np.concatenate(curves), np.cumsum([len(curve) for curve in curves])
        along = np.append(0, np.abs(np.diff(joined)).cumsum())
        begin = along[np.append(0, ends[:-1])]
        lengths = along[ends - 1] - begin
        counts = np.maximum(FEWEST, np.round(lengths / spacing).astype(np.intp))
        first, count = (counts.cumsum() - counts).repeat(counts), counts.repeat(counts)
        share = (np.arange(len(first)) - first) / count
        places = begin.repeat(counts) + share * lengths.repeat(counts)
        return cls(np.interp(places, along, joined), first, count)

    @classmethod
    def stacked(cls, curves: Points) -> Self:
        """From the rows of an array, as they are."""
        count, size = curves.shape
        return cls(
            curves.ravel(), (size * np.arange(count)).repeat(size), np.full(curves.size, size)
        )

    def around(self, steps: int, of: Indices | None = None) -> Indices:
        """The index that lies `steps` further along its loop from each point, or from some."""
        if of is None:
            return self.first + (np.arange(len(self.first)) + steps - self.first) % self.size
        return self.first[of] + (of + steps - self.first[of]) % self.size[of]


def edges(glyph: Ink) -> list[Points]:
    """Marching squares. Seen on the page, each curve keeps the ink on its right."""
    generator = contour_generator(z=np.pad(glyph, 1), line_type=LineType.Separate)
    lines = generator.lines(INK_THRESHOLD - 0.5)
    curves = (np.asarray(line).view(np.complex128)[:, 0] - (0.5 + 0.5j) for line in lines)
    return [curve for curve in curves if abs(area(curve)) >= SMALLEST]


def area(curve: Points) -> float:
    """Positive around ink, and negative around a hole."""
    return float(np.vdot(curve[:-1], curve[1:]).imag / 2)


def turning(loops: Loops, reaches: Sequence[int]) -> NDArray[np.float64]:
    """180° less the mean of each point's k-angles, in radians, and positive where it is convex."""
    points = loops.points
    angles = (
        np.angle((points[loops.around(k)] - points) * (points - points[loops.around(-k)]).conj())
        for k in reaches
    )
    return sum(angles, np.zeros(len(points))) / len(reaches)


def peaks(loops: Loops, values: NDArray[np.float64], least: float, apart: int) -> Indices:
    """The points where `values` exceeds `least`, and all within `apart` steps."""
    found = np.flatnonzero(values > least)
    for steps in range(1, apart + 1):
        before, after = (values[loops.around(each, found)] for each in (-steps, steps))
        found = found[(values[found] > before) & (values[found] >= after)]
    return found


def sharpened(loops: Loops, corners: Indices) -> Loops:
    """Pixels round a corner off. This puts it back where its two sides would meet."""
    a, b, c, d = (loops.points[loops.around(steps, corners)] for steps in (-3, -1, 1, 3))
    inward, outward = b - a, c - d
    with np.errstate(divide="ignore", invalid="ignore"):
        meeting = b + inward * ((c - b) * outward.conj()).imag / (inward * outward.conj()).imag
    points = loops.points.copy()
    points[corners] = np.where(np.abs(meeting - points[corners]) < 0.9, meeting, points[corners])
    return loops._replace(points=points)
