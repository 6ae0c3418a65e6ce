"""A page of free writing: its ink, then each character's share of it, then their labels."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple, get_args

import cv2
import numpy as np
from PIL import Image

from chirogan.errors import SourceError
from chirogan.glyphs import resemblance
from chirogan.glyphs.fonts import sample_font
from chirogan.glyphs.glyphset import Order
from chirogan.glyphs.ocr import HEIGHT, recogniser
from chirogan.outlines.contours import Points
from chirogan.scans.background import without_background
from chirogan.scans.ink import Coverage, without_padding
from chirogan.scans.pages import cutting, transcript
from chirogan.scans.pages.cutting import extent_of, middle_of
from chirogan.scans.pages.found import Found, Page, framed, thumbnails
from chirogan.scans.pages.guides import find_guides
from chirogan.scans.pages.lines import (
    Anchor,
    Pixels,
    find_anchors,
    find_lines,
    tilt_of,
    usual_height,
)
from chirogan.scans.pages.mending import Odds, mend
from chirogan.scans.pages.pen import Writing, pen_ink
from chirogan.scans.pages.projection import projected_anchors
from chirogan.scans.pages.rules import are_boxed
from chirogan.scans.pages.transcript import Labels, Readings

GLANCE = 800  # pixels of a page's side at which its lines are first sought
LINE = 44  # pixels of a line's height at which they are sought again, in the ink alone
LARGEST = 1600  # pixels of a page's side for that, at most
MOST = 3000  # characters on a page
ENOUGH = 0.85  # of the glyphs' ink: if labelled ones hold less, the other source of boxes is tried
NO_WRITING = "shows no writing"
ORDERS: tuple[Order, ...] = get_args(Order.__value__)


class Cut(NamedTuple):
    """A page's glyphs, before they have labels."""

    points: list[Points]
    centres: Points
    """On the middle of each one's line, if it is a sign."""
    readings: Readings
    extent: float
    tilt: complex


def read_freehand(picture: Image.Image, text: str, order: Order | None, checks: int = 2) -> Page:
    """`checks` is how often it may still be turned, since a page that lies wrong is cut badly."""
    picture = without_background(without_padding(picture))
    pixels = np.asarray(picture)
    shrink = max(0.75, max(picture.size) / GLANCE)
    if len(lines := find_lines(pixels, shrink)) < 3:  # a block of close writing can pass for a line
        lines = max(lines, *(find_lines(pixels, shrink * each) for each in (1.7, 0.7)), key=len)
    if not lines:
        raise SourceError(NO_WRITING)
    ink, _ = writing = pen_ink(pixels, lines)
    best = None
    for cut in _cuts(writing, usual_height(lines), order):
        if checks and (turns := _quarter_turns(ink, cut)):
            return read_freehand(picture.rotate(90 * turns, expand=True), text, order, checks - 1)
        for rows, labels in (_labelled(cut, text, each) for each in _orders(cut, text, order)):
            if not best or labels.score > best[2].score:
                best = cut, rows, labels
        assert best
        labelled = [n for n, char in zip(chain(*best[1]), best[2].chars, strict=True) if char]
        held = sum(len(best[0].points[n]) for n in labelled) / sum(map(len, best[0].points))
        if held > ENOUGH:
            break
    if not best:
        raise SourceError(NO_WRITING)
    cut, rows, labels = best
    guesses, plausible, found = cut.readings.guesses(), cut.readings.plausible(), []
    glyphs = list(chain(*rows))
    chars, doubted = (
        dict(zip(glyphs, labels.chars, strict=True)),
        {glyphs[n] for n in labels.doubted},
    )
    kept = filter(
        None, ([glyph for glyph in row if chars[glyph] or plausible[glyph]] for row in rows)
    )
    for line, row in enumerate(kept, 1):
        for place, glyph in enumerate(row, 1):
            centre = cut.centres[glyph] if cut.readings.is_sign[glyph] else None
            box, image = framed(ink, cut.points[glyph], cut.tilt, cut.extent, centre)
            name = f"{line:02}-{place:02}"
            found.append(Found(name, chars[glyph], guesses[glyph], glyph in doubted, box, image))
    return Page(picture, found, labels.places)


def _cuts(writing: Writing, height: float, order: Order | None) -> Iterator[Cut]:
    """By the OCR's anchors, and then, for a caller who goes on, by the shadows' too."""
    ink = writing.ink
    solid = ink > 0.5
    if not solid.any():
        return
    pixels = cutting.InkPixels.of(solid)
    edges = sum(int(np.count_nonzero(np.diff(solid, axis=axis))) for axis in (0, 1))
    stroke = 2.3 * len(pixels.points) / max(1, edges)
    clean = cv2.cvtColor(cv2.convertScaleAbs(ink, alpha=-255, beta=255), cv2.COLOR_GRAY2RGB)
    lines = find_lines(clean, max(height / LINE, max(ink.shape) / LARGEST))
    if lines and (anchors := find_anchors(clean, lines)):
        if len(anchors) > MOST:
            raise SourceError(f"shows over {MOST:,} characters")
        yield from _cut(
            writing, pixels, anchors, 0.75 * usual_height(lines), stroke, tilt_of(lines)
        )
    for each in [order] if order else ORDERS:
        anchors, extent = projected_anchors(pixels.points, each)
        if 0 < len(anchors) < MOST // 10 and 0.1 < extent / height < 2.5:
            tilt = anchors[0].heading / (1 if each == "rows" else 1j)
            yield from _cut(writing, pixels, anchors, extent, stroke, tilt)


def _cut(
    writing: Writing,
    pixels: cutting.InkPixels,
    anchors: Sequence[Anchor],
    extent: float,
    stroke: float,
    tilt: complex,
) -> Iterator[Cut]:
    """One, unless nothing is left. A first share of the ink tells how large the characters are."""
    ink, rules = writing
    glyphs = _glyphs(pixels, rules, anchors, extent, stroke)
    sizes = [extent_of(points) for anchor, points in glyphs if not anchor.is_sign]
    extent = float(np.median(sizes or [extent]))
    if not (glyphs := _glyphs(pixels, rules, anchors, extent, stroke)):
        return
    anchors, shares = [anchor for anchor, _ in glyphs], [points for _, points in glyphs]
    ocr, is_sign = recogniser(), np.array([anchor.is_sign for anchor in anchors])

    def read(some: Sequence[Points]) -> Odds:
        return ocr.odds(thumbnails(ink, some, tilt, extent))

    alone = np.zeros((len(glyphs), len(ocr.chars)), np.float32)
    alone[~is_sign] = read(list(compress(shares, ~is_sign)))
    mend(anchors, shares, alone, read)
    in_line = np.array([0 * alone[0] if each.odds is None else each.odds for each in anchors])
    centres = np.array(list(map(middle_of, shares)))
    for number, anchor in compress(enumerate(anchors), is_sign):
        across = ((centres[number] - anchor.centre) / anchor.heading).imag
        centres[number] -= 1j * across * anchor.heading
    yield Cut(shares, centres, Readings(alone, in_line, is_sign), extent, tilt)


def _glyphs(
    pixels: cutting.InkPixels,
    rules: Pixels,
    anchors: Sequence[Anchor],
    extent: float,
    stroke: float,
) -> list[tuple[Anchor, Points]]:
    shares = cutting.share_out(pixels, anchors, extent, stroke)
    shares += list(cutting.unclaimed(pixels, shares, extent))
    anchors = [*anchors, *[Anchor(0, 1, -1)] * (len(shares) - len(anchors))]
    cutting.join_halves(pixels, shares, anchors, extent)
    glyphs = [(a, pixels.points[s]) for a, s in zip(anchors, shares, strict=True) if len(s)]
    glyphs = [(a, p) for a, p in glyphs if not _is_mark(a, p, extent, stroke)]
    sizes = np.array([extent_of(points) for _, points in glyphs])
    middles = np.array([middle_of(points) for _, points in glyphs])
    readings = ["" if anchor.is_sign else anchor.reading for anchor, _ in glyphs]
    guides = find_guides(
        readings, are_boxed(middles, rules, extent), middles / extent, sizes / extent
    )
    if guides.any():  # the numbers and the frames that are printed with them go too
        near = np.abs(middles[:, None] - middles[guides]).min(1) < 2.5 * extent
        guides |= near & [anchor.is_sign or not anchor.reading for anchor, _ in glyphs]
    return [glyph for glyph, guide in zip(glyphs, guides, strict=True) if not guide]


def _is_mark(anchor: Anchor, points: Points, extent: float, stroke: float) -> bool:
    """A form's squares and its QR code, which the OCR takes for 口 and the like."""
    size = extent_of(points) / extent
    is_solid = len(points) > 0.55 * (size * extent) ** 2 and size * extent > 4 * stroke
    if anchor.is_sign:
        is_edge = anchor.reading in ",.，。、'’" and size > 0.7
        return is_edge or unicodedata.category(anchor.reading) == "So" or (is_solid and size > 0.3)
    return size < 0.35 or (is_solid and (size < 0.6 or anchor.reading in "口回日"))


def _quarter_turns(ink: Coverage, cut: Cut) -> int:
    """To the left, that set the page upright.

    The OCR also reads a glyph that lies on its side, so its readings are held against `kai`.
    """
    # Not by their readings, since a line that is upside down reads as signs.
    ocr = recogniser()
    hanzi = [each for each in cut.points if 0.75 < extent_of(each) / cut.extent < 1.3] or cut.points
    sample = thumbnails(ink, hanzi[:: len(hanzi) // 20 + 1], cut.tilt, cut.extent)
    turned = [np.rot90(sample, n, (1, 2)) for n in range(4)]
    odds = ocr.odds(sample) * ocr.hanzi
    if np.median(odds.max(1)) < 0.85:
        odds = np.max([odds, *(ocr.odds(each) * ocr.hanzi for each in turned[1:])], axis=0)
    text = "".join(ocr.chars[best] for best in odds.argmax(1))
    models = sample_font("kai").glyphs(text, HEIGHT).pick(text)
    likeness = [resemblance.likeness(np.ascontiguousarray(each), models) for each in turned]
    fits = np.mean(np.clip(likeness, 0, 1) ** 4, axis=1)
    return int(fits.argmax()) if fits.max() > max(0.02, 1.5 * fits[0]) else 0


def _orders(cut: Cut, text: str, order: Order | None) -> Sequence[Order]:
    """With no text to tell, the lines run the way in which the glyphs stand closer."""
    if order or text or len(cut.centres) < 2:
        return [order] if order else ORDERS
    steps = (cut.centres[:, None] - cut.centres) / cut.tilt + np.diag([np.inf] * len(cut.centres))
    nearest = steps[np.arange(len(steps)), np.abs(steps).argmin(1)]
    return ["columns" if np.mean(np.abs(nearest.imag) > np.abs(nearest.real)) > 0.8 else "rows"]


def _labelled(cut: Cut, text: str, order: Order) -> tuple[list[list[int]], Labels]:
    rows = transcript.reading_order(cut.centres / cut.tilt, cut.extent, order)
    readings = cut.readings.take([glyph for row in rows for glyph in row])
    return rows, transcript.by_text(readings, text) if text else transcript.by_ocr(readings)
