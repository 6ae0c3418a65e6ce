"""A picture of two to four characters, which would otherwise pass for one dense character."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from chirogan.glyphs.ocr import HEIGHT, recogniser
from chirogan.scans.cutouts import Cutout

LAYOUTS = ((2, 2), (1, 4), (4, 1), (1, 3), (3, 1), (1, 2), (2, 1))  # rows and columns
SQUARE = 1.35  # times wider than high, or the reverse, that a character with its gap may be
SLACK = 0.2  # of a character: how far from its even place a gap may lie
SURE = 0.6  # the OCR's probability


def count_characters(cutout: Cutout) -> int:
    """More than one if gaps part the ink into squares that each read as a hanzi.

    That holds for a wide 林 too, but then the OCR also reads the whole, as another character.
    """
    image = cutout.image.crop(cutout.box)
    solid = np.asarray(image) > 127
    for rows, columns in LAYOUTS:
        if not 1 / SQUARE < (image.width / columns) / (image.height / rows) < SQUARE:
            continue
        across, down = _cuts(solid.any(0), columns), _cuts(solid.any(1), rows)
        if not across or not down:
            continue
        cells = [image.crop((a, c, b, d)) for c, d in pairwise(down) for a, b in pairwise(across)]
        if all(cell.getbbox() for cell in cells) and _are_characters(cells, image):
            return len(cells)
    return 1


def _cuts(inked: NDArray[np.bool_], count: int) -> list[int] | None:
    """The edges of `count` parts of about one length, if there is bare paper between them."""
    length, bare, cuts = len(inked) / count, np.flatnonzero(~inked), [0]
    for number in range(1, count):
        near = bare[np.abs(bare - number * length) < SLACK * length]
        if not len(near):
            return None
        cuts.append(int(near[np.abs(near - number * length).argmin()]))
    return [*cuts, len(inked)]


def _are_characters(cells: list[Image.Image], whole: Image.Image) -> bool:
    ocr, inner = recogniser(), (HEIGHT - 8,) * 2
    fitted = (ImageOps.pad(each.crop(each.getbbox()), inner) for each in (*cells, whole))
    odds = ocr.odds(np.array([ImageOps.expand(each, 4) for each in fitted])) * ocr.hanzi
    parts, as_one = odds[:-1], odds[-1]
    as_one[parts.argmax(1)] = 0
    return bool(parts.max(1).min() > SURE and as_one.max() < SURE)
