"""A filled template, read from a photo that may be turned, slanted and creased."""

from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import is_hanzi
from chirogan.glyphs.ocr import recogniser
from chirogan.outlines.contours import Points
from chirogan.scans.ink import Coverage
from chirogan.scans.pages import template
from chirogan.scans.pages.cutting import InkPixels, extent_of, groups, middle_of
from chirogan.scans.pages.found import Found, Page, framed, thumbnails
from chirogan.scans.pages.lines import Line, Pixels
from chirogan.scans.pages.pen import lit_evenly, pen_ink
from chirogan.scans.pages.rules import FULL
from chirogan.scans.pages.template import BOX, CODE, CODE_AT, MARK, MARKS, corner_of
from chirogan.scans.pages.transcript import POSSIBLE

MARGIN = 7 + 7j  # millimetres around the frame
DRIFT = 3.0  # millimetres by which a crease may move a box
COARSE = 6  # pixels to a millimetre, at which boxes are sought
_SQUARE = np.array([0, 1, 1 + 1j, 1j])
_CROSSES = "Xx×乂/\\%"


def read_filled(picture: Image.Image) -> Page | None:
    """None if the picture has no template's marks."""
    grey = np.asarray(picture.convert("L"))
    if not (marks := _marks(grey)):
        return None
    # Two of the marks may be hidden, but those that show must span the page.
    if len(marks) < 3 or len({complex(MARKS[name]).imag for name in marks}) < 2:
        raise SourceError(
            "is a template, but too few of its square marks show; photograph all of it"
        )
    seen = np.concatenate(list(marks.values()))
    printed = np.concatenate([MARKS[name] + MARK * _SQUARE + MARGIN for name in marks])
    scale = max(
        COARSE, np.mean([np.abs(each - np.roll(each, 1)) for each in marks.values()]) / MARK
    )
    matrix, _ = cv2.findHomography(_xy(seen), _xy(printed * scale))
    size = (complex(template.WIDTH, template.HEIGHT) + 2 * MARGIN) * scale
    flat = cv2.warpPerspective(
        np.asarray(picture),
        matrix,
        (int(size.real), int(size.imag)),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    lit = cv2.cvtColor(lit_evenly(flat, BOX * scale), cv2.COLOR_RGB2GRAY)
    chars = _code(lit, scale)
    corners = _boxes(lit, len(chars), scale)
    return _cut(np.asarray(flat, np.uint8), chars, corners, float(BOX * scale))


def _xy(points: Points) -> NDArray[np.float32]:
    return np.stack([points.real, points.imag], axis=1).astype(np.float32)


def _marks(grey: Pixels) -> dict[int, Points]:
    """The corners of each. One alone counts as none, since writing could look like it."""
    options = cv2.aruco.DetectorParameters()
    options.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    shrink = max(1, max(grey.shape) / 1800)
    small = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    corners, names, _ = cv2.aruco.ArucoDetector(template.DICTIONARY, options).detectMarkers(small)
    found = [(int(n), c) for n, c in zip(np.ravel(names), corners, strict=False) if n < len(MARKS)]
    marks = {name: (each[0] + 0.5) @ (1, 1j) * shrink - (0.5 + 0.5j) for name, each in found}
    if len(found) > len(marks) >= 3:
        raise SourceError("shows several templates; photograph one page at a time")
    return marks if len(marks) > 1 else {}


def _code(lit: Pixels, scale: float) -> str:
    start, side = (CODE_AT + MARGIN - (6 + 6j)) * scale, int((CODE + 12) * scale)
    area = lit[int(start.imag) : int(start.imag) + side, int(start.real) : int(start.real) + side]
    for size, sharpening in product((680, 480, 900), (1.5, 0, 4)):
        image = cv2.resize(area, (size, size), interpolation=cv2.INTER_CUBIC)
        blurred = cv2.GaussianBlur(image, (0, 0), size / 90)
        image = cv2.addWeighted(image, 1 + sharpening, blurred, -sharpening, 0)
        if chars := template.decode(cv2.QRCodeDetectorAruco().detectAndDecode(image)[0]):
            return chars
    raise SourceError(
        "is a template whose QR code cannot be read; photograph it closer and sharper"
    )


def _boxes(lit: Pixels, count: int, scale: float) -> Points:
    """Each box's upper left corner: where its outline fits best, near where it belongs."""
    dark = cv2.resize(
        255 - lit, None, fx=COARSE / scale, fy=COARSE / scale, interpolation=cv2.INTER_AREA
    )
    ridges = cv2.morphologyEx(dark, cv2.MORPH_TOPHAT, np.ones((7, 7)))
    ridges = np.minimum(ridges, 25).astype(
        np.float32
    )  # or a dark stroke would outweigh a grey side
    side, reach = BOX * COARSE, int(DRIFT * COARSE)
    outline = np.pad(np.zeros((side - 1, side - 1), np.float32), 1, constant_values=1)
    fit = cv2.matchTemplate(cv2.GaussianBlur(ridges, (0, 0), 1), outline, cv2.TM_CCORR)
    corners = []
    for number in range(count):
        start = (corner_of(number) + MARGIN) * COARSE - reach * (1 + 1j)
        x, y = round(start.real), round(start.imag)
        best = cv2.minMaxLoc(fit[y : y + 2 * reach + 1, x : x + 2 * reach + 1])[3]
        corners.append(
            complex(x + best[0] + 0.5, y + best[1] + 0.5) * scale / COARSE - (0.5 + 0.5j)
        )
    return np.array(corners)


def _cut(flat: Pixels, chars: str, corners: Points, side: float) -> Page:
    outlines = np.zeros(flat.shape[:2], np.uint8)
    for corner in corners:
        cv2.polylines(
            outlines,
            [_xy(corner + side * _SQUARE).round().astype(np.int32)],
            True,
            FULL // 2,
            round(side / 16),
        )
    middles = corners + side * (0.5 + 0.5j)
    ink = pen_ink(flat, [Line(each, 0.7 * side, 0.85 * side) for each in middles], outlines).ink
    glyphs = {
        n: points for n, corner in enumerate(corners) if len(points := _inside(ink, corner, side))
    }
    hanzi = [n for n in glyphs if is_hanzi(chars[n])]
    extent = float(np.median([extent_of(glyphs[n]) for n in hanzi] or [0.75 * side]))
    ocr = recogniser()
    odds = dict(
        zip(hanzi, ocr.odds(thumbnails(ink, [glyphs[n] for n in hanzi], 1, extent)), strict=True)
    )

    found, crossed = [], ""
    for number, points in glyphs.items():
        char, own = chars[number], 1.0
        guess = char
        if number in odds and char in ocr.chars:
            guess, own = (
                ocr.chars[(odds[number] * ocr.hanzi).argmax()],
                odds[number][ocr.chars.index(char)],
            )
        if char not in _CROSSES and _is_crossed(points, side, readable=own > 0.5):
            crossed += char
            continue
        box, image = framed(ink, points, 1, extent, None if number in odds else middles[number])
        row, column = divmod(number, template.COLUMNS)
        found.append(
            Found(f"{row + 1:02}-{column + 1:02}", char, guess, own < POSSIBLE / 10, box, image)
        )
    empty = "".join(char for number, char in enumerate(chars) if number not in glyphs)
    kinds = {"empty": empty, "crossed out": crossed}
    skipped = tuple(f"these boxes are {kind}: {each}" for kind, each in kinds.items() if each)
    return Page(Image.fromarray(flat), found, [], skipped)


def _inside(ink: Coverage, corner: complex, side: float) -> Points:
    """The blots that lie mostly within a box, whole, also where they run over its edge."""
    start = corner - side * (0.2 + 0.2j)
    x, y, length = max(0, int(start.real)), max(0, int(start.imag)), int(1.4 * side)
    pixels = InkPixels.of(np.ascontiguousarray(ink[y : y + length, x : x + length] > 0.5))
    points = pixels.points + complex(x, y)
    offsets = (points - corner) / side - (0.5 + 0.5j)
    within = np.maximum(np.abs(offsets.real), np.abs(offsets.imag)) < 0.46
    parts = [
        part
        for _, part in groups(pixels.blots)
        if within[part].mean() > 0.4 and len(part) > (side / 45) ** 2
    ]
    return points[np.concatenate(parts)] if parts else points[:0]


def _is_crossed(points: Points, side: float, *, readable: bool) -> bool:
    """By two straight lines between the corners of the ink, or by a scribble that fills it."""
    width, height = np.ptp(points.real) + 1, np.ptp(points.imag) + 1
    if min(width, height) < 0.5 * side:
        return False
    if not readable and len(points) > 0.55 * width * height:
        return True
    shares = (points - middle_of(points)).view(float).reshape(-1, 2) / (width, height) + 0.5
    inked = np.zeros((48, 48), bool)
    inked[tuple((shares[:, ::-1] * 48).astype(int).clip(0, 47).T)] = True
    inked = ndimage.binary_dilation(inked)
    steps, ends = np.linspace(0, 1, 48), list(product(range(0, 10, 2), repeat=2))
    lines = [(a + (47 - a - c) * steps, b + (47 - b - d) * steps) for a, b in ends for c, d in ends]
    y, x = np.array(lines).round().astype(int).transpose(1, 0, 2)
    covered = min(each[y, x].mean(1).max() for each in (inked, inked[::-1]))
    return bool(covered == 1 and (not readable or min(width, height) > 0.72 * side))
