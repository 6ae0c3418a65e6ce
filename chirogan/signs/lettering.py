"""A sign's ink made into a glyph that suits the hanzi beside it.

A picture of a comma does not show how large a comma is, nor where it stands on the line. A typeset
sign, the *pattern*, says that. Widths of strokes are in the pixels of a glyph of the usual size.
"""

import unicodedata
from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from chirogan.components.samples import DETAIL, SCALE
from chirogan.glyphs.glyphset import INK_THRESHOLD, SIZE, Ink
from chirogan.glyphs.takes import Take
from chirogan.networks.enet import skeletonize
from chirogan.outlines.contours import Points, area
from chirogan.outlines.shapes import MIDDLE, UNITS, Frame, Shape
from chirogan.outlines.tracing import trace

FRAME = Frame.usual(DETAIL)
WIDER = 1.5  # times its pattern, that a written sign may be in its other direction
SOLID = 7  # pixels from the middle of a filled shape to its edge, at least
DOT = 1.8  # times the strokes' width
ROUND = 1.7  # times its width, that a dot is long at most
FAINT = 3  # pixels: a line that shrinking would make thinner is widened first
SLANT, SHAKE, WAVE = 0.09, 13, 620  # of letters; and the height and length of a shake, in units
SPECK = 0.12  # of the largest blot
SMOOTHING, CORE = 0.5, 0.55  # of half a line's width: the blur, and the depth of its middle
THINNED = 1.3  # times too wide, that a line may break in thinning
KEPT = 0.85  # of a line, that RNet must have drawn


def written(ink: Ink, pattern: Shape, width: float) -> Shape | None:
    """The user's sign, as tall as the pattern, or as wide if that is flat."""
    ink = _cleaned(ink, sum(area(np.append(c.points, c.points[0])) < 0 for c in pattern.outline))
    left, top, *sides = cv2.boundingRect(_solid(ink))
    low, high = pattern.box()
    aim = np.array([(high - low).real, (high - low).imag]) / FRAME.scale
    own, pen = 2 * _radius(_solid(ink)), width * SCALE
    along = int(aim[1] > 0.5 * aim[0])
    if max(sides) < ROUND * own:
        scale = np.clip(DOT * pen, 0.7 * aim.max(), 1.5 * aim.max()) / max(sides)
    else:  # it is the lines' middles that are scaled, since their width is set afterward
        scales = np.maximum(aim - pen, aim / 2) / np.maximum(np.subtract(sides, own), 1)
        scale = min(scales[along], (WIDER * aim[1 - along] + 0.3 * aim[along]) / sides[1 - along])
    scale = min(scale, 0.9 * DETAIL / max(sides))
    spread = max(1, round(FAINT / scale - own))
    crop = np.pad(ink[top : top + sides[1], left : left + sides[0]], spread + 1)
    crop = cv2.dilate(crop, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (spread, spread)))
    shape = np.maximum(np.multiply(crop.shape, scale).round().astype(int), 1)
    scaled = cv2.resize(
        crop, shape[::-1], interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    canvas = np.pad(
        scaled, [(spare // 2, spare - spare // 2) for spare in np.maximum(DETAIL - shape, 0)]
    )
    return _spaced(_weighted(canvas, width), pattern)


def as_it_is(ink: Ink) -> Shape | None:
    """For a sign that has no pattern."""
    (outline,) = trace(ink[None])
    return Frame.usual(len(ink)).place(outline) if outline else None


def drawn(char: str, pattern: Shape, width: float, render: Callable[[Ink], Ink]) -> Shape | None:
    """The pattern's lines in the style's strokes. A filled shape, such as ■, has no lines.

    `render` redraws a glyph of the usual size, and gives it at DETAIL.
    """
    ink = FRAME.ink(pattern.shifted(MIDDLE - pattern.middle()), SIZE)
    if not _solid(ink).any() or (
        unicodedata.category(char) == "So" and _depths(_solid(ink)).max() > SOLID
    ):
        return None
    result = render(ink)
    lines = cv2.resize(
        skeletonize(ink).view(np.uint8), (DETAIL, DETAIL), interpolation=cv2.INTER_NEAREST
    )
    count, numbers = cv2.connectedComponents(lines)
    near = cv2.dilate(_solid(result), None, iterations=SCALE) > 0
    for line in (numbers == number for number in range(1, count)):
        if near[line].mean() < KEPT:  # RNet knows few dots as small as these
            pen = 255 * (width * SCALE / 2 - _depths((~line).view(np.uint8)))
            result = np.maximum(result, pen.clip(0, 255).astype(np.uint8))
    return _spaced(_weighted(result, width), pattern)


def by_hand(char: str, shape: Shape) -> Shape:
    """Slanted and shaken, since a typeset sign is neater than any hand."""
    chance, middle = Take().chance(char), shape.middle()
    waves = np.exp(2j * np.pi * chance.random((3, 4)))
    heading, phase, push = waves[0] * chance.uniform(0.6, 1.4, 4) * 2 * np.pi / WAVE, *waves[1:]
    slant = SLANT * (unicodedata.category(char)[0] in "LN" and shape.advance < UNITS)

    def move(points: Points) -> Points:
        shake = (np.exp(1j * np.outer(points - middle, heading).real) * phase).imag @ push
        return np.asarray(points + SHAKE * shake + slant * (points - middle).imag)

    return shape.mapped(move)


def _solid(ink: Ink) -> Ink:
    return (ink >= INK_THRESHOLD).view(np.uint8)


def _radius(solid: Ink) -> float:
    """Half the usual width of its lines. Thin dirt hardly counts."""
    depths = _depths(solid)
    ridge = depths[(depths > 0) & (depths == cv2.dilate(depths, None))]
    return float(np.quantile(ridge, 0.5, weights=ridge**2, method="inverted_cdf")) - 0.5


def _cleaned(ink: Ink, blots: int) -> Ink:
    """A sign is enlarged, and so is its dirt. It keeps `blots` blots, and any other large one."""
    smooth = cv2.GaussianBlur(ink, (0, 0), SMOOTHING * _radius(_solid(ink)))
    ink = smooth if _solid(smooth).any() else ink
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(_solid(ink))
    areas = stats[1:, cv2.CC_STAT_AREA]
    kept = (areas > SPECK * areas.max()) | (np.argsort(np.argsort(-areas)) < blots)
    return np.append(False, kept)[numbers] * np.uint8(255)


def _depths(solid: Ink) -> NDArray[np.float32]:
    return np.asarray(cv2.distanceTransform(solid, cv2.DIST_L2, cv2.DIST_MASK_PRECISE))


def _weighted(ink: Ink, width: float) -> Ink:
    """With lines of this width, and with dots that are at least as bold."""
    left, top, wide, tall = cv2.boundingRect(_solid(ink))
    if not wide:
        return ink
    result, room = np.zeros_like(ink), round(width * SCALE) + 2
    part = np.s_[max(0, top - room) : top + tall + room, max(0, left - room) : left + wide + room]
    solid = _solid(cv2.resize(ink[part], None, fx=2, fy=2, interpolation=cv2.INTER_LINEAR))
    signed = cv2.GaussianBlur(_depths(solid) - _depths(1 - solid), (0, 0), 1)
    own, radius = _radius(solid), width * SCALE  # in these finer pixels
    if own > THINNED * radius:  # the middle of each line is kept, so that none breaks
        core = skeletonize(solid > 0) & (signed > CORE * own)
        moved = np.maximum(signed + radius - own, 0.8 * radius - _depths((~core).view(np.uint8)))
        moved = cv2.GaussianBlur(np.minimum(moved, signed), (0, 0), 1.5)
    else:
        options = (signed + share * (radius - own) for share in (1, 0.7, 0.4, 0))
        moved = next((each for each in options if _parts(each > 0) == _parts(signed > 0)), signed)
    count, numbers, stats, middles = cv2.connectedComponentsWithStats(solid)
    for number in range(1, count):
        blot, side = numbers == number, stats[number, 2:4].max()
        if side < max(ROUND * 2 * signed[blot].max(), 3 * radius):
            from_middle = np.hypot(
                *(np.indices(solid.shape)[::-1] - middles[number][:, None, None])
            )
            moved = np.maximum(
                np.where(blot, -1, moved), min(DOT * radius, radius + 7) - from_middle
            )
    fine = (255 * moved + 127.5).clip(0, 255).astype(np.uint8)
    result[part] = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return result


def _parts(solid: NDArray[np.bool_]) -> tuple[int, int]:
    """The counts of blots and of holes."""
    ink, paper = (each.view(np.uint8) for each in (solid, ~solid))
    return cv2.connectedComponents(ink)[0], cv2.connectedComponents(paper, connectivity=4)[0]


def _spaced(ink: Ink, pattern: Shape) -> Shape | None:
    """Traced, in the pattern's place, and with the pattern's space on either side."""
    if not (shape := as_it_is(ink)):
        return None
    (low, high), (start, end) = shape.box(), pattern.box()
    wider = 0 if pattern.advance == UNITS else round((high - low).real - (end - start).real)
    placed = shape.shifted(pattern.middle() + wider / 2 - shape.middle())
    return placed._replace(advance=max(1, pattern.advance + wider))
