"""Straight sides, sharp corners and flat ends for RNet's strokes, in a style that is cut so.

RNet rounds every corner that it is unsure of. The long, nearly straight stretches of its outline
are sure, so they are kept and drawn out to where they meet.
"""

import cmath
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np

from chirogan.components.samples import SCALE, Sample
from chirogan.glyphs.glyphset import Ink
from chirogan.outlines.contours import Loops, Points, edges, peaks, turning

# In stroke widths: how far a side may bow, its least length, and how far a corner may be drawn out.
BOW, SHORTEST, REACH = 0.1, 0.7, 0.55
STUB = 0.27  # what lies further than this from both sides is a short stroke, and no corner
TIP = 0.1  # that a flat end lies short of a round one, for the same ink
END = -0.85  # the cosine between the two sides of a stroke's end, at most
TRIALS, SQUARE, PLUMB = 12, 0.68, 0.4
LEAN = 0.14  # radians by which a side is set level or upright, at most


class _Side(NamedTuple):
    first: int
    last: int
    """The places of its ends on the contour."""
    middle: complex
    heading: complex

    def level_with(self, point: complex) -> complex:
        return self.middle + self.heading * ((point - self.middle) / self.heading).real


class Corners(NamedTuple):
    """What a style's outlines are like."""

    square: bool
    plumb: bool
    """Whether most sides are exactly level or upright."""

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        """It is square if most of its outward turning is made at once, in near right angles."""
        trials = samples[:: len(samples) // TRIALS + 1]
        if not (curves := [curve for sample in trials for curve in edges(sample.ink)]):
            return cls(False, False)
        loops = Loops.of(curves)
        reach = max(4, round(0.4 * SCALE * np.mean([sample.width for sample in trials])))
        near, far = (turning(loops, [each]) for each in (2, reach))
        corners = peaks(loops, near, 0.9, apart=2)
        right = corners[(far[corners] < 2) & (far[corners] - near[corners] < 0.5)]
        chords = loops.points[loops.around(4)] - loops.points
        exact = np.abs(np.angle(chords**4)) / 4 < 0.01
        share = float(far[right].sum() / (far.clip(0).sum() / reach))
        return cls(share > SQUARE, float(exact.mean()) > PLUMB)


def squared(ink: Ink, width: float, plumb: bool = False) -> Ink:
    canvas = np.zeros(np.multiply(ink.shape, 4), np.uint8)
    polygons = [
        np.fromiter(_corners(curve[:-1], SCALE * width, plumb), complex) for curve in edges(ink)
    ]
    sixteenths = [(64 * each - (8 + 8j)).view(float).reshape(-1, 2) for each in polygons]
    cv2.fillPoly(canvas, [each.round().astype(np.int32) for each in sixteenths], 255, shift=4)
    return np.asarray(cv2.resize(canvas, ink.shape, interpolation=cv2.INTER_AREA), np.uint8)


def _corners(curve: Points, width: float, plumb: bool) -> Iterator[complex]:
    pairs = np.stack([curve.real, curve.imag], 1, dtype=np.float32)
    kept = cv2.approxPolyDP(pairs, BOW * width, True).view(np.complex64).ravel()
    places = np.flatnonzero(np.isin(pairs.view(np.complex64).ravel(), kept)).tolist()
    sides, twice = [], np.tile(curve, 3)
    for first, last in zip(places, [*places[1:], places[0] + len(curve)], strict=True):
        if abs(twice[last] - twice[first]) > SHORTEST * width and (eighth := (last - first) // 8):
            inner = twice[first + eighth : last - eighth + 1]
            chord = complex(inner[len(inner) // 2 :].mean() - inner[: len(inner) // 2].mean())
            axis = 1j ** round(cmath.phase(chord) / (np.pi / 2))
            heading = (
                axis if plumb and abs(cmath.phase(chord / axis)) < LEAN else chord / abs(chord)
            )
            sides.append(_Side(first, last, complex(inner.mean()), heading))
    if len(sides) < 2:
        yield from curve
        return
    for a, b in zip(sides, [*sides[1:], sides[0]], strict=True):
        between = twice[a.last : b.first + 1 + (len(curve) if b is sides[0] else 0)]
        turn = b.heading / a.heading
        if turn.real < END and len(between) > 2:
            tip = between[(between / (a.heading - b.heading)).real.argmax()]
            ends = [side.level_with(tip - TIP * width * a.heading) for side in (a, b)]
            if abs(ends[0] - ends[1]) < 1.5 * width:
                yield from ends
                continue
        elif abs(turn.imag) > 0.05:
            meeting = a.middle - a.heading * ((b.middle - a.middle) / b.heading).imag / turn.imag
            gaps = np.abs(between - meeting)
            aside = np.abs([((between - each.middle) / each.heading).imag for each in (a, b)]).min(
                0
            )
            if (
                gaps.min() < REACH * width
                and gaps.max() < 1.5 * width
                and aside.max() < STUB * width
            ):
                yield meeting
                continue
        yield from (a.level_with(between[0]), *between[2:-2], b.level_with(between[-1]))
