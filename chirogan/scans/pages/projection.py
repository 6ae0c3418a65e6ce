"""A second source of boxes: the gaps in the ink's shadows, for even rows or columns.

The OCR's detector misses some lines of rubbings and of large brush writing. These need no reading.
"""

import numpy as np
from numpy.typing import NDArray

from chirogan.glyphs.glyphset import Order
from chirogan.outlines.contours import Points
from chirogan.scans.masks import Mask
from chirogan.scans.pages.lines import Anchor

SKEW = 8  # degrees either way

type Span = tuple[int, int]


def projected_anchors(points: Points, order: Order) -> tuple[list[Anchor], float]:
    """From the pixels of ink, each character's anchor, and their usual extent."""
    heading = _tilt(points[:: len(points) // 50_000 + 1]) * (1 if order == "rows" else 1j)
    turned = points / heading
    corner = complex(turned.real.min(), turned.imag.min())
    x, y = ((each + 0.5).astype(int) for each in ((turned - corner).real, (turned - corner).imag))
    solid = np.zeros((y.max() + 1, x.max() + 1), bool)
    solid[y, x] = True
    cells = [(number, *cell) for number, line in enumerate(_cells(solid)) for cell in line]
    anchors = [
        Anchor((corner + complex(sum(along), sum(across)) / 2) * heading, heading, line)
        for line, across, along in cells
    ]
    sides = [max(b - a for a, b in spans) for _, *spans in cells]
    return anchors, float(np.median(sides or [1]))


def _tilt(points: Points) -> complex:
    """The direction in which the ink's shadows on the two axes leave the most paper bare."""

    def sharpness(degrees: float) -> float:
        turned = points / np.exp(1j * np.radians(degrees))
        counts = (np.bincount(((s - s.min()) / 4).astype(int)) for s in (turned.real, turned.imag))
        return -sum(float(np.sqrt(each).sum()) for each in counts)

    return complex(np.exp(1j * np.radians(max(np.arange(-SKEW, SKEW + 0.1, 0.25), key=sharpness))))


def _cells(solid: Mask) -> list[list[tuple[Span, Span]]]:
    """For each row, each character's span across the row and along it."""
    shadow = solid.sum(1)
    height = _usual([shadow], 0.5)
    rows = _spans(shadow, height)
    shadows = [solid[top:bottom].sum(0) for top, bottom in rows]
    width = float(np.clip(_usual(shadows, 0.7), 0.5 * height, 1.3 * height))
    # A character with gaps of its own may be as wide as the spacing allows.
    steps = np.concatenate([np.diff([a + b for a, b in _spans(s, width)]) / 2 for s in shadows])
    if len(steps):
        width = float(np.clip(0.8 * np.median(steps), width, 1.25 * width))
    return [
        [(row, span) for span in _spans(shadow, width)]
        for row, shadow in zip(rows, shadows, strict=True)
    ]


def _runs(inked: Mask) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)


def _usual(shadows: list[NDArray[np.intp]], quantile: float) -> float:
    """The length of the unbroken stretches, each weighed by its ink."""
    runs = [(b - a, shadow[a:b].sum()) for shadow in shadows for a, b in _runs(shadow > 0)]
    lengths, weights = np.transpose(runs)
    return float(np.quantile(lengths, quantile, weights=weights, method="inverted_cdf"))


def _spans(shadow: NDArray[np.intp], usual: float) -> list[Span]:
    """Part a shadow into the fewest spans not much longer than `usual`, at its widest gaps.

    So the strokes of 川 stay together. Characters that touch are parted where the ink is least.
    """
    pieces: list[Span] = []
    for start, stop in _runs(shadow > 0).tolist():
        while stop - start > 1.6 * usual:
            first = start + int(0.75 * usual) + 1
            cut = first + int(shadow[first : start + int(1.25 * usual) + 2].argmin())
            pieces.append((start, cut))
            start = cut
        if stop > start:
            pieces.append((start, stop))

    best: list[tuple[float, list[Span]]] = [(0, [])]  # for each count of leading pieces
    for count, (_, stop) in enumerate(pieces, 1):
        options = []
        for first in range(max(0, count - 12), count):
            start = pieces[first][0]
            gap = (start - pieces[first - 1][1]) / usual if first else 0
            cost = 1 + 30 * max(0, (stop - start) / usual - 1.05) ** 2 - min(gap, 0.5)
            options.append((best[first][0] + cost, [*best[first][1], (start, stop)]))
        best.append(min(options))
    # What is far smaller than any character is dirt, or punctuation.
    return [(a, b) for a, b in best[-1][1] if shadow[a:b].sum() > 0.012 * usual**2]
