"""A page of characters in rows or in columns, ruled or not and a little askew, cut into glyphs."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chirogan.errors import SourceError
from chirogan.glyphs.glyphset import Ink, Order
from chirogan.scans.background import Mask, without_background
from chirogan.scans.cutouts import (
    Box,
    Cutout,
    cutout_of,
    stroke_width,
    without_specks,
)
from chirogan.scans.ink import Coverage, find_ink, without_padding
from chirogan.scans.reading import read_picture
from chirogan.scans.scale import Scale

SIDE = 3000  # pixels of a page's side that are kept, at most
SKEW = 8  # degrees either way
RULE = 0.45  # of the writing's longer side: a straight run this long is a ruled line
SLENDER = 25  # and it has to be this many stroke widths long, as a stroke on a small page is not

type Span = tuple[int, int]


class Page(NamedTuple):
    picture: Image.Image
    """The ink, black on white and set straight."""
    lines: list[list[Box]]
    """Each character's place in that picture, in reading order."""
    ink: Ink
    """The glyphs, in the same order."""


def cut_page(path: Path, order: Order, size: int) -> Page:
    if path.is_dir():
        raise SourceError(f"{path}: is a folder; --page takes one picture at a time")
    try:
        picture = without_background(without_padding(read_picture(path, SIDE)[0]))
    except SourceError as error:
        raise SourceError(f"{path}: {error}") from error
    ink = _straightened(find_ink(picture, widest=max(picture.size) / 16))
    solid = ink > 0.5
    for clean in (_unruled, lambda mask: without_specks(mask, stroke_width(mask))):
        solid = clean(solid) if solid.any() else solid
    cells = _cells(solid if order == "rows" else solid.T) if solid.any() else []
    if order == "columns":
        cells = [[(along, across) for across, along in line] for line in reversed(cells)]
    if not (lines := [[_cut(ink, solid, *cell) for cell in line] for line in cells if line]):
        raise SourceError(f"{path}: shows no writing")
    cutouts = [cutout for line in lines for cutout, _ in line]
    scale = Scale(float(np.median([cutout.extent for cutout in cutouts])))
    return Page(
        Image.fromarray((255 - 255 * ink).astype(np.uint8)),
        [[box for _, box in line] for line in lines],
        np.stack([scale.place(cutout, 1, size) for cutout in cutouts]),
    )


def _cut(ink: Coverage, solid: Mask, rows: Span, columns: Span) -> tuple[Cutout, Box]:
    y, x = max(rows[0] - 1, 0), max(columns[0] - 1, 0)
    cell = np.s_[y : rows[1] + 1, x : columns[1] + 1]
    cutout = cutout_of(ink[cell], solid[cell], 1, stroke_width(solid[cell]))
    left, top, right, bottom = cutout.box
    return cutout, (left + x, top + y, right + x, bottom + y)


def _straightened(ink: Coverage) -> Coverage:
    """Turned to where the ink's shadows on the two axes leave the most paper bare."""
    y, x = np.nonzero(ink[::2, ::2] > 0.5)
    if not len(x):
        return ink

    def sharpness(degrees: float) -> float:
        sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
        shadows = (y * cos - x * sin, x * cos + y * sin)
        counts = (np.bincount(((each - each.min()) / 2).astype(int)) for each in shadows)
        return -sum(float(np.sqrt(each).sum()) for each in counts)

    coarse = max(np.arange(-SKEW, SKEW + 0.1, 0.5), key=sharpness)
    angle = max(coarse + np.arange(-0.4, 0.41, 0.05), key=sharpness)
    turned = Image.fromarray(ink).rotate(angle, Image.Resampling.BILINEAR, expand=True)
    return np.asarray(turned)


def _unruled(solid: Mask) -> Mask:
    side = max(int(np.ptp(np.flatnonzero(solid.any(axis)))) for axis in (0, 1))
    long = max(RULE * side, SLENDER * stroke_width(solid))
    rules = [_rules(solid, axis, long) for axis in (0, 1)]
    for axis in (0, 1):  # the shorter rules of a grid are known by reaching across a whole cell
        if len(crossing := _runs(rules[1 - axis].sum(1 - axis) > long / 8)) > 1:
            cell = float(np.median(np.diff(crossing[:, 0])))
            rules[axis] = _rules(solid, axis, min(long, 1.01 * cell))
    # Where two rules cross, each takes the other for a stroke.
    near = [ndimage.maximum_filter(each, int(long / 60) * 2 + 1) for each in rules]
    return solid & ~(rules[0] | rules[1] | (near[0] & near[1]))


def _rules(solid: Mask, axis: int, length: float) -> Mask:
    """Straight runs along `axis`, except where a stroke lies over them."""
    runs = _opened(ndimage.maximum_filter1d(solid, 5, 1 - axis), axis, length) & solid
    if not runs.any():
        return runs
    thickness = runs.sum() / np.count_nonzero(np.diff(runs, axis=1 - axis, prepend=0) > 0)
    return runs & ~_opened(solid, 1 - axis, 1.3 * thickness + 2)


def _opened(solid: Mask, axis: int, length: float) -> Mask:
    size = int(length) | 1
    cores = ndimage.minimum_filter1d(solid, size, axis, mode="constant")
    return np.asarray(ndimage.maximum_filter1d(cores, size, axis))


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
