"""The pen's ink on a page, told from the paper and from marks of another colour."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from chirogan.scans.ink import Coverage
from chirogan.scans.pages.lines import Line, Pixels, tilt_of, usual_height
from chirogan.scans.pages.rules import DASH, FULL, are_dashes, erased, find_rules, without_stubs

PAPER = 200  # the byte that stands for the paper's own brightness
FAINTEST = 0.08  # the contrast below which a page has no ink
TELLING = 0.6  # of the band that the pen darkens most: one that it darkens less is not read
TINT = (0.25, 0.55)  # by which the bands disagree, where ink starts to fade and where it is gone
LIGHTEST = 0.7  # of the usual ink, for a character that is written with less pressure
EDGE = 0.47  # of the strokes nearby: the darkness at the edge of one
CORE = 0.5  # of the usual ink: a blot that is nowhere so dark is a stain
DEEP, DUSTY = 0.9, 1.5  # the same for a small blot, on a page with this many for each larger one


class Writing(NamedTuple):
    ink: Coverage
    """The writing alone, with a half at the edge of a stroke."""
    rules: Pixels


def pen_ink(page: Pixels, lines: Sequence[Line], known: Pixels | None = None) -> Writing:
    """The pen has the colour of most ink in `lines`. Rules are sought unless `known`.

    Red corrections, seals and coloured grids darken the three bands in other proportions, and fade.
    """
    height = usual_height(lines)
    sample = np.s_[:: max(1, int(height / 40)), :: max(1, int(height / 40))]
    written = _area_of(lines, page.shape[:2])[sample]
    grey = page[sample][..., 1].astype(np.float32)
    if np.mean((grey - cv2.blur(grey, (41, 41)))[written] ** 3) > 0:  # the rarer shade is the ink
        page = ~page
    lit = lit_evenly(page, height)
    paper = np.quantile(lit[sample][written], 0.6, axis=0)

    def pen_of(where: NDArray[np.bool_]) -> NDArray[np.float64]:
        contrast = paper - lit[sample][where]
        depth = contrast.mean(1)
        return np.median(contrast[depth >= 0.6 * np.quantile(depth, 0.99)], axis=0)

    if (pen := pen_of(written)).max() < FAINTEST * PAPER:
        return Writing(np.zeros(page.shape[:2], np.float32), np.zeros(page.shape[:2], np.uint8))
    darkness = cv2.transform(lit, np.append(-pen, paper @ pen)[None] * FULL / (pen @ pen))
    rules = find_rules(darkness, height, tilt_of(lines)) if known is None else known
    if (clear := written & (rules[sample] == 0)).any():
        pen = pen_of(clear)
    ink = erased(_of_pen(lit, paper, pen), darkness, rules)
    return Writing(_without_stains(_levelled(ink, height), ink, height, tilt_of(lines)), rules)


def _of_pen(lit: Pixels, paper: NDArray[np.float64], pen: NDArray[np.float64]) -> Pixels:
    """How much of the pen's ink each pixel has, by the band that shows the least."""
    bands = [
        cv2.LUT(
            cv2.extractChannel(lit, int(n)),
            np.uint8((FULL * (paper[n] - np.arange(256)) / max(pen[n], 1)).clip(0, 255)),
        )
        for n in np.flatnonzero(pen >= TELLING * pen.max())
    ]
    least, most = reduce(cv2.min, bands), reduce(cv2.max, bands)
    # Over some pixels, since a JPEG smears colour. Faint ink has too little to tell.
    spread, depth = (cv2.blur(each, (3, 3)) for each in (cv2.subtract(most, least), most))
    tint = cv2.divide(spread, cv2.max(depth, FULL / 2), scale=255)
    trust = np.interp(np.arange(256) / 255, TINT, (255, 0)).astype(np.uint8)
    return np.asarray(cv2.multiply(least, cv2.LUT(tint, trust), scale=1 / 255), np.uint8)


def _levelled(ink: Pixels, height: float) -> Coverage:
    """Each stroke keeps its width, however hard the pen was pressed there."""
    reach = int(height / 12) | 1
    level = cv2.blur(cv2.dilate(ink, np.ones((reach, reach))), (reach, reach))
    share = cv2.divide(ink, cv2.max(level, LIGHTEST * FULL), scale=255)
    return cv2.LUT(share, (2 * (np.linspace(0, 1, 256, dtype=np.float32) - EDGE) + 0.5).clip(0, 1))


def _without_stains(coverage: Coverage, ink: Pixels, height: float, tilt: complex) -> Coverage:
    solid = (coverage > 0.5).view(np.uint8)
    count, blots, stats, centres = cv2.connectedComponentsWithStats(solid)
    inked = np.flatnonzero(solid)
    own, dark = blots.ravel()[inked], ink.ravel()[inked]
    kept, deep = (np.bincount(own[dark > d * FULL], minlength=count) > 0 for d in (CORE, DEEP))
    small = stats[:, 2:4].max(1) < DASH * height
    dashed = np.zeros(count, bool)
    dashed[small] = are_dashes(centres[small] @ (1, 1j) / tilt, stats[small, 4], height)
    kept &= ~dashed
    if (kept & small).sum() > DUSTY * (kept & ~small).sum():
        kept &= deep | ~small
    solid.ravel()[inked] = kept[own]
    if dashed.any():  # and some of them touch a stroke
        near = cv2.dilate(dashed[blots].view(np.uint8), np.ones((int(height / 2) | 1,) * 2))
        solid = np.where(near, without_stubs(solid, height), solid)
    return coverage * cv2.dilate(solid, np.ones((3, 3)))


def lit_evenly(page: Pixels, height: float) -> Pixels:
    """Each pixel over the colour of the paper around it, which becomes PAPER."""
    step = max(1, height / 24)
    small = cv2.resize(page, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    closed = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((11, 11))), (3, 3))
    paper = cv2.resize(closed.clip(1), page.shape[1::-1])
    return np.asarray(cv2.divide(page, paper, scale=PAPER), np.uint8)


def _area_of(lines: Sequence[Line], shape: tuple[int, ...]) -> np.ndarray:
    area = np.zeros(shape, np.uint8)
    for middle, along, height in lines:
        across = 0.8j * height * along / abs(along)
        corners = (
            middle + np.array([-along - across, along - across, along + across, across - along]) / 2
        )
        cv2.fillConvexPoly(area, np.int32(corners.view(float).reshape(4, 2)), 1)
    return area > 0
