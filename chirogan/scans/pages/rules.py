"""Rules, grids and boxes, taken out of a page's ink. A stroke that crosses one stays whole."""

from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from chirogan.outlines.contours import Points
from chirogan.scans.pages.lines import Pixels

# Lengths are in the height of a line of writing.
FINE = 48  # pixels to that height, at most, while rules are sought
LONG = 2.2  # a straight run of this length is a rule
SIDE = 1.25  # and so is one of this length that is the side of a box
RUNG = 0.8  # or of this length, between two long ones
THICK = 0.18  # that no rule is
DASH = 0.13  # the length of a dash, and the step to the next, at most
STUB = 0.11  # the length of a dash and the width of a stroke together
ANGLES = np.arange(-10, 11, 2)  # degrees off the page's tilt, since a photo has perspective
FULL = 128  # the byte that stands for the darkness of the pen
VISIBLE = 0.16 * FULL
DARKER = 0.25 * FULL  # by which a stroke on a rule is darker than the rule
MANY = 8  # rungs, which then tell their own usual darkness


def find_rules(darkness: Pixels, height: float, tilt: complex) -> Pixels:
    """Each rule's darkness, over a band that is a little wider than the rule."""
    scale = min(1.0, FINE / height)
    bold = cv2.dilate(darkness, np.ones((int(1 / scale) | 1,) * 2))  # or a thin rule would fade
    small = cv2.resize(bold, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rules = _rules(small, height * scale, np.degrees(np.angle(tilt)))
    return np.asarray(
        cv2.resize(rules, darkness.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    )


def erased(ink: Pixels, darkness: Pixels, rules: Pixels) -> Pixels:
    """`ink` without the rules, but for where it is darker than they are, or goes on beyond them."""
    if not rules.any():
        return ink
    zone = rules > 0
    depths = cv2.distanceTransform(zone.view(np.uint8), cv2.DIST_L1, 3, dstType=cv2.CV_8U)[zone]
    width = 4 * round(float(depths.mean())) + 1
    own = cv2.dilate(rules, np.ones((width, width)))
    darkest = np.quantile(darkness[zone] / own[zone], 0.9)  # a rule's ridge, over its measure
    darker = darkness > cv2.convertScaleAbs(own, alpha=max(1.2, darkest), beta=DARKER)
    beside = cv2.dilate(ink * ~zone, np.ones((width, width))) > FULL / 2
    far_darker = darkness > cv2.convertScaleAbs(own, alpha=2.5, beta=DARKER)
    rest = ink * (~zone | (darker & beside) | far_darker | _thicker(darkness, zone))
    bridges = rest
    for spoke in _spokes(width):  # a gap closes across a rule, and never along one
        along = cv2.erode(zone.view(np.uint8), spoke, iterations=2)
        bridges = cv2.max(bridges, cv2.morphologyEx(rest, cv2.MORPH_CLOSE, spoke) * (1 - along))
    return np.where(zone, np.minimum(ink, bridges), ink)


def _thicker(darkness: Pixels, zone: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Strokes that lie along a rule, if the pen is clearly thicker than the rules."""
    solid = (darkness > FULL / 2).view(np.uint8)
    depths = cv2.convertScaleAbs(cv2.distanceTransform(solid, cv2.DIST_L2, 3), alpha=4)
    inked = np.flatnonzero(solid)
    ridge = inked[depths.ravel()[inked] == cv2.dilate(depths, np.ones((3, 3))).ravel()[inked]]
    rule, pen = (depths.ravel()[ridge[zone.ravel()[ridge] == on]] / 4 for on in (True, False))
    if not len(rule) or not len(pen):
        return np.zeros_like(zone)
    ruled, written = np.quantile(rule, 0.6), np.median(pen)
    if written < 1.3 * ruled + 0.4:
        return np.zeros_like(zone)
    core, side = (
        (zone & (depths > int(4 * (ruled + 2 * written) / 3))).view(np.uint8),
        2 * round(written) + 1,
    )
    return cv2.dilate(core, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))) > 0


def _spokes(length: int) -> list[np.ndarray]:
    """Short lines in four directions. A gap in a stroke closes along one of them."""
    slant = np.eye(length, dtype=np.uint8)
    return [
        np.ones((1, length), np.uint8),
        np.ones((length, 1), np.uint8),
        slant,
        slant[::-1].copy(),
    ]


def _box_side(ink: Pixels, height: float) -> float:
    """If many rectangles of one size hold ink. The OCR may have counted them into its lines."""
    contours, links = cv2.findContours(
        (ink > 2 * VISIBLE).view(np.uint8), cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE
    )
    sides = []
    for contour, link in zip(contours, links[0] if contours else [], strict=True):
        a, b = sorted(cv2.minAreaRect(contour)[1])
        is_filled_hole = link[2] >= 0 and cv2.contourArea(contour, oriented=True) > 0.92 * a * b
        if is_filled_hole and 0.5 * height < a < 1.5 * height and b < 1.3 * a:
            sides.append(a)
    usual = float(np.median(sides or [np.inf]))
    return usual if sum(abs(side / usual - 1) < 0.08 for side in sides) >= MANY else np.inf


def _rules(ink: np.ndarray, height: float, degrees: float) -> np.ndarray:
    cell = min(height, _box_side(ink, height) / (1.1 * SIDE))
    long, short = _runs(ink, height, cell, degrees)
    rules = np.maximum(*long)
    held = cv2.dilate(rules, np.ones((5, 5))) > 0
    pieces = [
        ndimage.label((each > 0) & ~(own > 0))[0] for each, own in zip(short, long, strict=True)
    ]
    boxes = [ndimage.find_objects(each) for each in pieces]
    sides = []
    for axis, (labels, found) in enumerate(zip(pieces, boxes, strict=True)):
        lengths = np.array([0, *(box[1 - axis].stop - box[1 - axis].start for box in found)])
        sides.append(cv2.dilate(np.uint8(lengths >= SIDE * cell)[labels], np.ones((5, 5))) > 0)
    rungs = []
    for axis, (labels, found) in enumerate(zip(pieces, boxes, strict=True)):
        # Close beside a long rule of its own direction, it is a stroke.
        across = (int(cell), 1) if axis == 0 else (1, int(cell))
        ruled = cv2.dilate(long[axis], np.ones(across)) > 0
        for number, box in enumerate(found, 1):
            piece = labels[box] == number
            holds = held[box] | (sides[1 - axis][box] & (piece.shape[1 - axis] >= SIDE * cell))
            touching = (piece & holds).any(axis)
            end = max(2, len(touching) // 10)
            if touching[:end].any() and touching[-end:].any() and ruled[box][piece].mean() < 0.5:
                rungs.append((box, piece, short[axis][box][piece]))
    # A long stroke may also reach from rule to rule, but it is darker than they are.
    alike = [rules[rules > 0]] if rules.any() and len(rungs) < MANY else [r[2] for r in rungs]
    usual = np.quantile(np.concatenate(alike), 0.75) if rungs else 0
    for box, piece, darkness in rungs:
        rules[box][piece] = np.maximum(rules[box][piece], np.minimum(darkness, usual))
    return rules


def _runs(ink: np.ndarray, height: float, cell: float, degrees: float) -> np.ndarray:
    """The darkness of straight runs: long and short ones, each level and upright."""
    lengths, thick = (
        (LONG * height, min(RUNG * height, SIDE * cell)),
        max(9, int(THICK * height) | 1),
    )
    runs = np.zeros((len(lengths), 2, *ink.shape), np.uint8)
    centre, lock = (ink.shape[1] / 2, ink.shape[0] / 2), Lock()

    def add(angle: float) -> None:
        turn = cv2.getRotationMatrix2D(centre, float(angle), 1)
        margin = int(abs(turn[0, 1]) * max(centre)) + 2
        turn[:, 2] += margin
        turned = cv2.warpAffine(ink, turn, (ink.shape[1] + 2 * margin, ink.shape[0] + 2 * margin))
        for axis in (0, 1):
            band = cv2.dilate(turned, np.ones((3, 1) if axis == 0 else (1, 3)))
            across = np.ones((thick, 1) if axis == 0 else (1, thick))
            for run, length in zip(runs[:, axis], lengths, strict=True):
                size = (1, int(length) | 1) if axis == 0 else (int(length) | 1, 1)
                opened = cv2.morphologyEx(band, cv2.MORPH_OPEN, np.ones(size))
                ridge = cv2.morphologyEx(opened, cv2.MORPH_TOPHAT, across)  # a stain is wider
                mean = cv2.blur(band, size[::-1]) * (ridge > VISIBLE)
                mean = np.minimum(
                    mean, cv2.add(opened, opened)
                )  # beside a rule, writing counts less
                back = cv2.warpAffine(mean, turn, ink.shape[::-1], flags=cv2.WARP_INVERSE_MAP)
                with lock:
                    np.maximum(run, back, out=run)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(add, ANGLES + degrees))
    runs[runs < VISIBLE] = 0
    for run in runs[0]:  # through close writing, some run is found at every angle
        run[cv2.morphologyEx(run, cv2.MORPH_OPEN, np.ones((thick + 4, thick + 4))) > 0] = 0
    return runs


def are_dashes(centres: Points, areas: NDArray[np.int32], height: float) -> NDArray[np.bool_]:
    """Of small blots, those that stand in rows, on a page with many such rows, as 田字格 has."""

    def row_lengths(heading: complex) -> NDArray[np.intp]:
        points = (centres / heading).view(float).reshape(-1, 2) * (1, 5) / (DASH * height)
        pairs = KDTree(points).query_pairs(1.1, output_type="ndarray")
        links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(points),) * 2)
        row = connected_components(links, directed=False)[1]
        return np.bincount(row, minlength=1)[row]

    # Dust also falls into rows by chance, but as often at a slant.
    longest, slanting = (
        np.maximum(row_lengths(each), row_lengths(1j * each)) for each in (1, np.exp(0.45j))
    )
    if (sure := longest >= 5).sum() < max(5 * MANY, 3 * int((slanting >= 5).sum())):
        return np.zeros(len(sure), bool)
    if centres[sure].std() < 1.5 * height:  # a QR code
        return np.zeros(len(sure), bool)
    return np.asarray((longest >= 2) & (areas <= 2 * np.quantile(areas[sure], 0.9)))


def without_stubs(solid: Pixels, height: float) -> Pixels:
    """Only the ink that is part of some straight run, which a dash is too short to be."""
    reach = round(STUB * height / 2)
    kept = cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones((reach | 1,) * 2))  # a brush's dots
    for heading in np.exp(1j * np.linspace(0, np.pi, 12, endpoint=False)) * reach:
        x, y = round(heading.real), round(heading.imag)
        run = cv2.line(
            np.zeros((2 * reach + 1,) * 2, np.uint8),
            (reach - x, reach - y),
            (reach + x, reach + y),
            1,
        )
        kept |= cv2.morphologyEx(solid, cv2.MORPH_OPEN, run)
    return kept & solid


def are_boxed(centres: Points, rules: Pixels, extent: float) -> NDArray[np.bool_]:
    """Whether rules stand close by on all four sides of each."""
    reach = int(1.3 * extent)
    x, y = centres.real.astype(int), centres.imag.astype(int)
    rays = [
        (
            rules[b, max(0, a - reach) : a],
            rules[b, a : a + reach],
            rules[max(0, b - reach) : b, a],
            rules[b : b + reach, a],
        )
        for a, b in zip(x, y, strict=True)
    ]
    return np.array([all(ray.any() for ray in each) for each in rays], bool)
