"""A second look at a glyph that does not read as its line did. A neighbour may hold its radical."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from chirogan.outlines.contours import Points
from chirogan.scans.pages.lines import Anchor

TORN = 1e-3  # the lone glyph's odds of what its line read, below which it is looked at
ENOUGH = 0.05  # the odds of both, after a move. Any stray dot changes them a few times over
BLOTS = 3  # that may change sides
MOST = 12  # glyphs of a page that are looked at

type Odds = NDArray[np.float32]


def mend(
    anchors: Sequence[Anchor],
    glyphs: list[Points],
    alone: Odds,
    read: Callable[[Sequence[Points]], Odds],
) -> None:
    """Move blots between neighbours where both then read better, and update their odds."""
    readings = {
        n: a.odds.argmax() for n, a in enumerate(anchors) if a.odds is not None and not a.is_sign
    }
    torn = [n for n, best in readings.items() if alone[n, best] < TORN * anchors[n].sureness ** 2]
    for one in sorted(torn, key=lambda n: -anchors[n].sureness)[:MOST]:
        for other in (one - 1, one + 1):
            if other not in readings or anchors[other].line != anchors[one].line:
                continue
            toward = anchors[one].heading * (one - other)
            options = [(np.append(glyphs[one], a), b) for a, b in _gifts(glyphs[other], toward)]
            odds = read([points for pair in options for points in pair])
            gains = odds[::2, readings[one]] * odds[1::2, readings[other]]
            now = alone[one, readings[one]] * alone[other, readings[other]]
            if options and gains.max() > ENOUGH > now:
                best = np.flatnonzero(gains > 0.9 * gains.max())[-1]
                glyphs[one], glyphs[other] = options[best]
                alone[[one, other]] = odds[2 * best : 2 * best + 2]


def _gifts(points: Points, toward: complex) -> Iterator[tuple[Points, Points]]:
    """The blots that lie furthest that way, one more each time, and the rest."""
    corner = complex(points.real.min(), points.imag.min())
    x, y = (points - corner).real.astype(int), (points - corner).imag.astype(int)
    solid = np.zeros((y.max() + 1, x.max() + 1), np.uint8)
    solid[y, x] = 1
    blots = cv2.connectedComponents(solid)[1][y, x] - 1
    places = np.bincount(blots, (points / toward).real) / np.bincount(blots)
    for count in range(1, min(BLOTS + 1, len(places))):
        given = np.isin(blots, places.argsort()[-count:])
        yield points[given], points[~given]
