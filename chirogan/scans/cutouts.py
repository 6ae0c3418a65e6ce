"""One character cut out of its ink: specks, rules and bits of its neighbours go; dots stay."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chirogan.scans.background import without_background
from chirogan.scans.hollow import insides
from chirogan.scans.ink import Coverage, find_ink, rim, without_padding
from chirogan.scans.masks import Mask, blots_of, boxes_of, grown, shrunk

SIDE = 256  # at which an image is cleaned
FINE = 2.5  # pixels of a stroke's width at that size
OUTLINED = 50  # times an outline's width go into the side, at least
# Areas are in squares of the strokes' mean width.
DUST = 0.1  # always goes
SPECK = 0.5  # goes only from a dusty image, since a true dot can be this small
DUSTY = 8  # grains
FAINT = 0.2  # the coverage at which a grain counts
STRAY = 1.3  # goes from a dusty image unless it lies among the larger blots, or close to them
PINHOLE = 0.08
HAIR = 0.3  # of that width: a blot nowhere thicker is a scratch or a ruled line
RULE = 0.65  # of that width, for a line from side to side of the image
MAJOR = 0.12  # of all the ink: a blot this large belongs to the character wherever it lies
CLOSE = 1.0  # stroke widths: a blot this near the character is its own, though the frame cuts it
NEAR = 0.3  # of the character's extent: how far off a lesser blot may lie

# A page has more blots than any character, and finer strokes than a speckled rubbing.
CROWD, SLENDER = 30, 50
type Box = tuple[int, int, int, int]


class Cutout(NamedTuple):
    image: Image.Image
    """White ink on black."""
    box: Box
    """Around the ink."""
    pixel: float
    """The side of one of its pixels, in those of the picture that it came from."""
    stroke: float
    """The mean width of its strokes, in its own pixels."""
    clipped: bool = False
    is_page: bool = False
    """Whether its picture seems to show many characters."""

    @property
    def extent(self) -> float:
        left, top, right, bottom = self.box
        return max(right - left, bottom - top) * self.pixel


def cut_out(picture: Image.Image) -> Cutout | None:
    """The character in a picture, or None if that is blank."""
    picture = without_background(without_padding(picture), one_character=True)
    found = _cut(picture)
    if found and found.is_page:
        return found
    if found and found.pixel > 1 and found.extent < 0.4 * max(picture.size):
        # It is small in its frame, so a closer look finds more detail.
        left, top, right, bottom = (edge * found.pixel for edge in found.box)
        margin = found.extent / 2
        closer = np.clip(
            [left - margin, top - margin, right + margin, bottom + margin], 0, picture.size * 2
        )
        return _cut(picture.crop(tuple(closer))) or found
    return found


def _cut(picture: Image.Image) -> Cutout | None:
    """A fine line fades or breaks up at the usual size, so it gets all the picture's pixels."""
    found = _cut_at(picture, SIDE)
    if max(picture.size) > 1.5 * SIDE and (not found or found.stroke < FINE):
        return _cut_at(picture, max(picture.size))
    return found


def _cut_at(picture: Image.Image, side: int) -> Cutout | None:
    pixel = max(picture.size) / side
    width, height = (max(2, round(length / pixel)) for length in picture.size)
    ink = find_ink(picture.resize((width, height)), widest=side / 4)
    solid = _without_rules(ink > 0.5)
    if not solid.any():
        return None
    stroke = stroke_width(solid)
    if stroke < side / OUTLINED and (inside := insides(solid, stroke)) is not None:
        ink = np.maximum(ink, grown(inside, 3))
        solid |= inside
        stroke = stroke_width(solid)
    dusty = _is_dusty(blots_of(ink > FAINT)[1], stroke)
    solid = without_specks(solid, stroke, dusty=dusty)
    kept = _character(solid, stroke, dusty=dusty)
    if kept.sum() < 0.0003 * SIDE * side:
        return None
    holes, areas = blots_of(~kept, corners=False)
    pinholes = (areas < PINHOLE * stroke**2).take(holes) & ~kept
    found = cutout_of(np.maximum(ink, pinholes), kept | pinholes, pixel, stroke)
    clipped = _is_cut(kept, stroke) and not _is_tight(kept)
    is_page = stroke < side / SLENDER and len(blots_of(solid)[1]) > CROWD + 1
    return found._replace(clipped=clipped, is_page=is_page)


def cutout_of(ink: Coverage, kept: Mask, pixel: float, stroke: float) -> Cutout:
    """The `kept` ink, with its soft edge."""
    left, top, width, height = cv2.boundingRect(kept.view(np.uint8))
    image = Image.fromarray((255 * ink * grown(kept, 3)).astype(np.uint8))
    return Cutout(image, (left, top, left + width, top + height), pixel, stroke)


def stroke_width(solid: Mask) -> float:
    """Twice the area over the perimeter, of the larger blots that hold half of the ink."""
    blots, areas = blots_of(solid)
    large = np.pad((areas >= np.median(areas[blots[solid]])).take(blots) & solid, 1)
    steps = sum(np.count_nonzero(np.diff(large, axis=axis)) for axis in (0, 1))
    return float(
        2 * np.count_nonzero(large) / (steps / 1.15)
    )  # a slanting edge has more steps than length


def without_specks(solid: Mask, stroke: float, *, dusty: bool = False) -> Mask:
    blots, areas = blots_of(solid)
    cores = np.bincount(blots[shrunk(solid, max(1, round(HAIR * stroke)))], minlength=len(areas))
    dusty |= _is_dusty(areas, stroke)
    return ((areas >= (SPECK if dusty else DUST) * stroke**2) & (cores > 0)).take(blots)


def _is_dusty(areas: NDArray[np.intp], stroke: float) -> bool:
    return int(np.count_nonzero(areas[1:] < DUST * stroke**2)) >= DUSTY


def _without_rules(solid: Mask) -> Mask:
    """A cell's borders run from side to side, clear of the middle and thinner than the ink there.

    So does the last stroke of 旦 in a tight crop, but the rest then touches the frame, close by.
    """
    if max(solid.any(axis).mean() for axis in (0, 1)) <= 0.9:
        return solid
    blots, _ = blots_of(solid)
    middle = blots[tuple(slice(side // 4, -side // 4) for side in solid.shape)]
    for number, box in enumerate(boxes_of(solid), 1):
        spans = (np.diff(box)[:, 0] > 0.9 * np.array(solid.shape)).any()
        if spans and middle.any() and number not in middle:
            inner = solid & np.isin(blots, np.unique(middle))
            framed = inner[2:-2, 2:-2].sum() == inner.sum()
            apart = framed or not grown(inner, max(solid.shape) // 2)[blots == number].any()
            if apart and stroke_width(blots == number) < RULE * stroke_width(inner):
                solid = solid & (blots != number)
    return solid


def _character(solid: Mask, stroke: float, *, dusty: bool) -> Mask:
    """The major blots, and all that lies near them and is not cut off by the frame."""
    blots, areas = blots_of(solid)
    if (count := len(areas := areas[1:])) < 2:
        return solid
    boxes = boxes_of(solid)
    kept = areas >= min(MAJOR * areas.sum(), areas.max())
    eligible = np.ones(count, bool)
    if not _is_tight(solid):
        eligible = np.bincount(rim(blots), minlength=count + 1)[1:] < 0.7 * stroke
    slight = dusty & (areas < STRAY * stroke**2)
    while True:
        low, high = boxes[kept, :, 0].min(0), boxes[kept, :, 1].max(0)
        gap = np.maximum(low - boxes[..., 1], boxes[..., 0] - high).max(1)
        near = gap < np.where(slight, 0.7 * stroke, NEAR * (high - low).max())
        joining = ~kept & ((gap < np.where(slight, 0, CLOSE * stroke)) | (eligible & near))
        if not joining.any():
            return np.append(False, kept).take(blots)
        kept |= joining


def _is_cut(solid: Mask, stroke: float) -> bool:
    """Two lines are tried at each edge, since the outer one may be what is left of a padding."""
    return any(each[[0, 1, -2, -1]].sum(1).max() >= 0.7 * stroke for each in (solid, solid.T))


def _is_tight(solid: Mask) -> bool:
    """Whether the frame was fitted to the ink, which then touches two opposite sides."""
    return any(each[:2].any() and each[-2:].any() for each in (solid, solid.T))
