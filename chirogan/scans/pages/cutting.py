"""The ink of each character, given about where the characters stand.

A blot goes whole to one character, also where it reaches under the next. It is cut only where two
characters touch, and then at its thinnest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from chirogan.outlines.contours import Points
from chirogan.scans.pages.lines import Anchor

# Lengths are in the extent of the page's usual character.
REACH = 0.95  # from an anchor, of the ink that may be its own
SHARED = 0.3  # of a blot: if this much lies in a second line too, it belongs to both
CUT = 0.55  # the length of stroke that had better go to the wrong character than be cut off
APART = 0.3  # the gap from which a blot is no longer part of a character
WIDEST = 1.45
STEPS = 40  # places for a boundary within one extent

type Indices = NDArray[np.intp]


class InkPixels(NamedTuple):
    """Those of a page that hold ink."""

    points: Points
    blots: Indices

    @classmethod
    def of(cls, solid: NDArray[np.bool_]) -> "InkPixels":
        y, x = np.nonzero(solid)
        return cls(
            x + 1j * y, cv2.connectedComponents(solid.view(np.uint8))[1][y, x].astype(np.intp)
        )

    def take(self, chosen: Indices) -> "InkPixels":
        return InkPixels(self.points[chosen], self.blots[chosen])


def share_out(
    ink: InkPixels, anchors: Sequence[Anchor], extent: float, stroke: float
) -> list[Indices]:
    """For each anchor, its pixels. The anchors of a line come in their order."""
    shares = [np.empty(0, np.intp)] * len(anchors)
    places = defaultdict(list)
    for place, anchor in enumerate(anchors):
        places[anchor.line].append(place)
    for line, own in groups(_line_of(ink, anchors, extent)):
        if line >= 0:
            row = [anchors[place] for place in places[line]]
            for number, part in groups(_place_in_line(ink.take(own), row, extent, stroke)):
                kept = _without_strays(ink.take(own[part]), row[number], extent, stroke)
                shares[places[line][number]] = own[part][kept]
    _adopt(ink, shares, [not anchor.is_sign for anchor in anchors], extent, stroke)
    return shares


def _adopt(
    ink: InkPixels, shares: list[Indices], hanzi: list[bool], extent: float, stroke: float
) -> None:
    """A stroke that is left over, as one of 二 may be, goes to a hanzi that has room for it."""
    owners = [n for n, share in enumerate(shares) if len(share) and hanzi[n]]
    middles, rest = np.array([middle_of(ink.points[shares[n]]) for n in owners]), _rest(ink, shares)
    for _, part in groups(ink.blots[rest]) if owners else ():
        points = ink.points[rest[part]]
        if len(points) > 0.7 * stroke * max(extent_of(points), 0.4 * extent):
            owner = owners[np.abs(middles - middle_of(points)).argmin()]
            both = np.concatenate([shares[owner], rest[part]])
            if extent_of(ink.points[both]) < 1.15 * extent:
                shares[owner] = both


def _rest(ink: InkPixels, shares: Sequence[Indices]) -> Indices:
    free = np.ones(len(ink.points), bool)
    for share in shares:
        free[share] = False
    return np.flatnonzero(free)


def unclaimed(ink: InkPixels, shares: Sequence[Indices], extent: float) -> Iterator[Indices]:
    """Clusters of ink that no anchor took, and that have the size of a character."""
    if not (rest := _rest(ink, shares)).size:
        return
    x, y = (np.intp(each * 10 / extent) for each in (ink.points[rest].real, ink.points[rest].imag))
    cells = np.zeros((y.max() + 1, x.max() + 1), np.uint8)
    cells[y, x] = 1
    for _, part in groups(cv2.connectedComponents(cv2.dilate(cells, np.ones((3, 3))))[1][y, x]):
        if 0.55 * extent < extent_of(ink.points[rest[part]]) < WIDEST * extent:
            yield rest[part]


def join_halves(
    ink: InkPixels, shares: list[Indices], anchors: Sequence[Anchor], extent: float
) -> None:
    """Make one of two glyphs that fit into the room of one. The surer hanzi keeps both."""
    inked = [n for n, share in enumerate(shares) if len(share)]
    middles = np.array([middle_of(ink.points[shares[n]]) for n in inked], complex)
    for pair in sorted(KDTree(middles.view(float).reshape(-1, 2)).query_pairs(0.65 * extent)):
        loser, winner = sorted(
            (inked[n] for n in pair), key=lambda n: anchors[n].sureness - anchors[n].is_sign
        )
        in_line = anchors[winner].line == anchors[loser].line
        if anchors[winner].is_sign or (in_line and anchors[loser].is_sign):
            continue
        both = np.concatenate([shares[winner], shares[loser]])
        if (
            len(shares[winner])
            and extent_of(ink.points[both]) < (1.05 if in_line else 1.3) * extent
        ):
            shares[winner], shares[loser] = both, both[:0]


def groups(keys: NDArray[np.integer]) -> Iterator[tuple[int, Indices]]:
    order = np.argsort(keys, kind="stable")
    values, starts = np.unique(keys[order], return_index=True)
    return zip(values.tolist(), np.split(order, starts[1:]), strict=False)


def extent_of(points: Points) -> float:
    return float(max(np.ptp(points.real), np.ptp(points.imag)) + 1)


def middle_of(points: Points) -> complex:
    return complex(*((each.min() + each.max()) / 2 for each in (points.real, points.imag)))


def _line_of(ink: InkPixels, anchors: Sequence[Anchor], extent: float) -> Indices:
    """Each pixel's line, or -1. An anchor is stretched along its line, where it is less exact."""
    spots = np.array([a.centre + a.heading * extent * t for a in anchors for t in (-0.2, 0, 0.2)])
    tree = KDTree(spots.view(float).reshape(-1, 2))
    cells = (ink.points * 16 / extent).round()  # one question serves all the pixels of a cell
    _, first, cell = np.unique((cells.real * 2**16 + cells.imag).astype(int), True, True)
    places = cells[first].view(float).reshape(-1, 2) * extent / 16
    nearest = tree.query(places, distance_upper_bound=REACH * extent)[1][cell]
    lines = np.append(np.repeat([anchor.line for anchor in anchors], 3), -1)[nearest]
    for _, part in groups(ink.blots):
        names, counts = np.unique(lines[part], return_counts=True)
        is_tall = extent_of(ink.points[part]) > 1.2 * extent
        if not is_tall or (counts >= SHARED * len(part)).sum() < 2:
            lines[part] = names[counts.argmax()]
    return lines


def _place_in_line(ink: InkPixels, row: Sequence[Anchor], extent: float, stroke: float) -> Indices:
    """Each pixel's anchor. Between two anchors the boundary lies where it does the least harm."""
    origin, heading = row[0].centre, row[0].heading
    along = ((ink.points - origin) / heading).real * STEPS / extent
    centres = [((anchor.centre - origin) / heading).real * STEPS / extent for anchor in row]
    start = min(along.min(), centres[0]) - 1
    cells, centres = (along - start).astype(int), [each - start for each in centres]
    blots = np.unique(ink.blots, return_inverse=True)[1]
    shadows = np.zeros((int(blots.max()) + 1, max(int(cells.max()), int(centres[-1])) + 3))
    np.add.at(shadows, (blots, cells), 1 / (stroke * extent))  # as lengths of stroke
    before = shadows.cumsum(1)
    astray = np.minimum(before, before[:, -1:] - before)
    severed = CUT / 2 * (1 + shadows * STEPS)
    crowding = np.convolve(shadows.sum(0), np.hanning(STEPS // 4 + 1), "full")[STEPS // 8 :]
    harm = np.minimum(2 * astray, severed).sum(0) + 0.3 * crowding[: shadows.shape[1]]

    places = np.zeros(len(cells), np.intp)
    for (a, first), (b, second) in pairwise(zip(centres, row, strict=True)):
        options = np.arange(int(a), max(int(a) + 1, int(b)))
        aim = a + (b - a) * first.breadth / (first.breadth + second.breadth)
        cut = options[
            (harm[options] + 1.2 * ((options - aim) / max(b - a, STEPS)) ** 2 * 3).argmin()
        ]
        beyond = before[:, cut] < before[:, -1] / 2
        places += np.where((severed < 2 * astray)[blots, cut], cells > cut, beyond[blots])
    return places


def _is_stroke(points: Points, stroke: float) -> bool:
    """Neither a speck, nor a hair that is left of a rule."""
    return len(points) > 0.4 * stroke * max(stroke, extent_of(points))


def _without_strays(ink: InkPixels, anchor: Anchor, extent: float, stroke: float) -> Indices:
    """The blot at the anchor, and those that lie close to it and do not make it too large."""
    parts = [part for _, part in groups(ink.blots) if _is_stroke(ink.points[part], stroke)]
    if not parts:
        return np.empty(0, np.intp)
    turned = [(ink.points[part] - anchor.centre) / anchor.heading / extent for part in parts]
    low, high = (np.array([(f(p.real), f(p.imag)) for p in turned]) for f in (np.min, np.max))
    away = np.array([np.abs(points).mean() for points in turned])
    kept = away <= max(0.42, away.min())
    for number in away.argsort():
        start, end = low[kept].min(0), high[kept].max(0)
        gap = np.maximum(start - high[number], low[number] - end).max()
        grown = np.maximum(end, high[number]) - np.minimum(start, low[number])
        length = len(parts[number]) / stroke / extent
        widest = 1.75 if length > 0.5 and gap < APART / 3 else WIDEST
        fits = ((grown < widest) | (grown <= end - start + 0.1)).all()
        near = APART / 2 if grown.max() > 1.15 else 2 * APART if length > 0.5 else APART
        is_crumb = length < max(1.2 * stroke / extent, 0.55 * (high - low)[number].max())
        is_crumb &= not anchor.is_sign
        kept[number] |= fits and gap < (0 if is_crumb else near)
    return np.concatenate([part for part, keep in zip(parts, kept, strict=True) if keep])
