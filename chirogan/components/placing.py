"""Where a donor goes in a glyph, and whether it keeps the character's structure there.

Distances are in the pixels of a glyph of the usual size.
"""

from typing import NamedTuple, Self

import cv2
import numpy as np

from chirogan.components.partition import finer
from chirogan.components.samples import SCALE
from chirogan.components.structure import Mask
from chirogan.glyphs.glyphset import SIZE, Ink
from chirogan.outlines import curves
from chirogan.outlines.contours import Points

SLACK = 3  # added to a spread, so that a level stroke's height is not stretched
STRETCH = 1.6  # along either axis, at most
ASTRAY = 13  # that a stroke may lie from where TNet has it, on average
THROUGH = 4  # that both strokes go on past a point, for them to cross there
JOINED, TORN = (
    2.5,
    7,
)  # the gap at a stroke's end where it joins another, and where it no longer does
CROWDED = 6  # of a donor's lines that may newly lie in other strokes' ink
MARGIN = 1


class Placement(NamedTuple):
    """A stretch along each axis and then a shift. Both have x as their real part."""

    stretch: complex
    shift: complex

    @classmethod
    def between(cls, own: Points, aim: Points) -> Self:
        """Halfway between matching the moments of two sets of medians, and matching their boxes."""
        both = np.stack([own, aim]).reshape(2, -1)
        pairs = np.stack([both.real, both.imag])
        low, high = pairs.min(2), pairs.max(2)
        centres = pairs.mean(2) / 2 + (low + high) / 4
        spreads = pairs.std(2) / 2 + (high - low) / 7 + SLACK
        stretch = spreads[:, 1] / spreads[:, 0]
        return cls(complex(*stretch), complex(*(centres[:, 1] - stretch * centres[:, 0])))

    def __call__(self, points: Points) -> Points:
        return points.real * self.stretch.real + 1j * self.stretch.imag * points.imag + self.shift

    def is_mild(self) -> bool:
        return all(1 / STRETCH < each < STRETCH for each in (self.stretch.real, self.stretch.imag))


def fits(placed: Points, run: Mask, medians: Points, planned: Points, width: float) -> bool:
    """Whether the run's strokes may lie at `placed`, among the others' `medians`.

    `planned` has all the strokes where TNet put them, which is taken to be the right structure.
    """
    if np.abs(placed - planned[run]).mean(1).max() > ASTRAY:
        return False
    if run.all():
        return True
    (gaps, crossings), (meant, planned_crossings) = (
        _relation(own, others, width)
        for own, others in ((placed, medians[~run]), (planned[run], planned[~run]))
    )
    if (crossings & ~planned_crossings).any():
        return False
    if ((meant.min((1, 3)) < JOINED) & (gaps.min((1, 3)) > TORN + width / 2)).any():
        return False
    steps = curves.distances(placed)[:, -1:] / gaps.shape[1]
    newly = (gaps.min((2, 3)) < width + 1) & (meant.min((2, 3)) > gaps.min((2, 3)) + width / 5)
    return bool((newly * steps).sum() <= CROWDED)


def _relation(own: Points, others: Points, width: float) -> tuple[np.ndarray, Mask]:
    """The gaps between all their points, and which strokes cross."""
    own, others = finer(own), finer(others)
    gaps = np.sqrt(np.abs(curves.squared_gaps(own.ravel(), others.ravel())))
    gaps = gaps.reshape(*own.shape, *others.shape)
    inner = [
        np.abs(lines[..., None] - lines[:, None, [0, -1]]).min(2) > THROUGH + width / 4
        for lines in (own, others)
    ]
    return gaps, ((gaps < 2.2) & inner[0][..., None, None] & inner[1]).any((1, 3))


class Piece(NamedTuple):
    """A donor's ink, cropped."""

    ink: Ink
    corner: complex
    widths: complex
    """Of its upright strokes, and of its level ones."""

    @classmethod
    def of(cls, ink: Ink, width: float) -> Self:
        x, y, across, down = cv2.boundingRect(ink)
        ink = ink[y : y + down, x : x + across]
        widths = (min(_thickness(each), 1.2 * width) for each in (ink, ink.T))
        return cls(ink.copy(), complex(x, y) / SCALE, complex(*widths))

    def box(self) -> Points:
        return np.array([0, complex(*self.ink.shape[::-1]) / SCALE]) + self.corner

    def draw(self, canvas: Ink, placement: Placement, weight: float) -> None:
        """Stretching changes the strokes' widths, so each edge is moved back to keep them.

        They end up `weight` times as wide as they were. Corners and ends keep their shapes.
        """
        (x, y), corner = (placement.stretch.real, placement.stretch.imag), placement(self.box())[0]
        across, down = (
            (weight - s) * w / 2 * SCALE for s, w in ((x, self.widths.real), (y, self.widths.imag))
        )
        start, rim = np.array([corner.real, corner.imag]) * SCALE, np.abs([across, down]) + 3
        low, high = (start - rim).clip(0), start + rim + np.multiply(self.ink.shape[::-1], (x, y))
        (left, top), (right, bottom) = low.astype(int), high.astype(int)
        area = canvas[top:bottom, left:right]
        shift = start - (left, top) + (np.array([x, y]) - 1) / 2
        ink = cv2.warpAffine(self.ink, np.column_stack([np.diag([x, y]), shift]), area.shape[::-1])
        np.maximum(area, _grown(_grown(ink, across, (1, -1)), down, (-1, 1)), out=area)


def _grown(ink: Ink, pixels: float, axis: tuple[int, int]) -> Ink:
    """On both sides along one axis. A blend of two whole steps gives a part of one."""
    whole, part = divmod(abs(pixels), 1)
    move = cv2.dilate if pixels > 0 else cv2.erode
    less, more = (
        move(ink, np.ones(2 * (int(whole) + n) + 1, np.uint8).reshape(axis)) for n in (0, 1)
    )
    return np.asarray(cv2.addWeighted(less, 1 - part, more, part, 0))


def within_canvas(box: Points, placement: Placement) -> Placement:
    """Shifted by as little as keeps the box on the canvas."""
    low, high = placement(box)
    x, y = (
        max(0, MARGIN - a) - max(0, b - SIZE + MARGIN)
        for a, b in ((low.real, high.real), (low.imag, high.imag))
    )
    return placement._replace(shift=placement.shift + complex(x, y))


def _thickness(ink: Ink) -> float:
    """A short length among the runs of ink along the rows."""
    flips = np.flatnonzero(np.diff(np.pad(ink >= 128, ((0, 0), (1, 1))).ravel()))
    return float(np.quantile(flips[1::2] - flips[::2], 0.3)) / SCALE if len(flips) else 0.0
