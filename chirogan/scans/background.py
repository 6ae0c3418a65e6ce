"""A photographed sheet, taken off the desk that it lies on and set square."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chirogan.outlines.contours import Points, area
from chirogan.scans.ink import rim
from chirogan.scans.masks import Mask, blots_of, grown, shrunk

SIDE = 128  # at which the desk is sought
SHADE = 2.0  # times darker or lighter than the paper, which no shadow is
HUE = 0.25  # by which the three bands' shades may differ under one light
CONTACT = 0.4  # of the shorter side, along which a desk meets the frame
SLIP = 0.02  # of the picture: a smaller sheet is a patch between strokes
DEEP = 3  # stroke widths: what reaches this far in from the frame is no stroke
APART = 30  # grey levels by which paper, ink and desk differ, at least


def without_background(picture: Image.Image, *, one_character: bool = False) -> Image.Image:
    """The sheet alone if its four corners show, or else the desk painted over with paper.

    Around one character, whose own strokes may line the frame, it takes more to be a desk.
    """
    small = np.asarray(picture.reduce(max(1, max(picture.size) // SIDE)))
    if min(small.shape[:2]) < 16:
        return picture
    pixels = small + np.float32(30)  # so that the noise in black is no hue
    paper = np.median(pixels[tuple(slice(n // 3, -n // 3) for n in small.shape[:2])], axis=(0, 1))
    contact = CONTACT * min(small.shape[:2])
    if _unlike(rim(pixels), paper).sum() < contact:
        return picture
    unlike = _unlike(pixels, paper)
    blots, _ = blots_of(grown(shrunk(unlike, 3), 3), corners=False)
    desk = np.isin(blots, 1 + np.flatnonzero(np.bincount(rim(blots))[1:] >= contact))
    parts, areas = blots_of(~grown(desk, 5), corners=False)  # with its soft edge
    if not desk.any() or len(areas) < 2:
        return picture
    sheet = ndimage.binary_fill_holes(parts == 1 + areas[1:].argmax())
    if (corners := _corners(sheet)) is not None:
        if one_character and not _is_slip(pixels, desk, sheet):
            return picture
        return _squared(picture, corners * picture.width / sheet.shape[1])
    if one_character and not _is_part_of_sheet(pixels, desk, sheet):
        return picture

    nearest = ndimage.distance_transform_edt(~sheet | unlike, return_indices=True)[1]
    fill, mask = Image.fromarray(small[tuple(nearest)]), Image.fromarray(~sheet)
    return Image.composite(fill.resize(picture.size), picture, mask.resize(picture.size))


def _unlike(pixels: NDArray[np.float32], paper: NDArray[np.float32]) -> Mask:
    ratios = np.moveaxis(pixels / paper, -1, 0).copy()  # bands first, where NumPy is quick
    shade = ratios.mean(0)
    return (np.maximum(shade, 1 / shade) > SHADE) | (np.ptp(ratios, axis=0) > HUE * shade)


def _corners(sheet: Mask) -> Points | None:
    """Clockwise from the upper left, if the sheet is a quadrilateral within the frame."""
    y, x = np.nonzero(sheet)
    ends = [(-x - y).argmax(), (x - y).argmax(), (x + y).argmax(), (y - x).argmax()]
    corners = (x + 1j * y)[ends] + (0.5 + 0.5j)
    sides = np.roll(corners, -1) - corners
    within = ((x + 1j * y + (0.5 + 0.5j) - corners[:, None]) * sides.conj()[:, None]).imag >= 0
    shared = np.count_nonzero(within.all(0))
    either = max(len(x), len(x) + area(np.append(corners, corners[0])) - shared)
    return corners if shared > 0.88 * either and not rim(sheet).any() else None


def _is_slip(pixels: NDArray[np.float32], desk: Mask, sheet: Mask) -> bool:
    """The box of a tightly cropped 国 has the colour of what it holds, and is not much larger."""
    if sheet.mean() < SLIP or (writing := _writing(pixels, desk, sheet)) is None:
        return False
    return bool(4 * writing.sum() < desk.sum()) and _differ(pixels[desk], pixels[writing])


def _is_part_of_sheet(pixels: NDArray[np.float32], desk: Mask, sheet: Mask) -> bool:
    """The three sides of a tightly cropped 区 are as dark and as thick as what they hold."""
    if sheet.mean() < 1 / 3 or (writing := _writing(pixels, desk, sheet)) is None:
        return False
    from scipy.spatial import ConvexHull  # slow to import, and few pictures get this far

    hull = ConvexHull(np.argwhere(sheet))
    if sheet.sum() < 0.98 * hull.volume or rim(writing).any():
        return False
    depth, half_stroke = (ndimage.distance_transform_edt(each).max() for each in (desk, writing))
    return depth > DEEP * 2 * half_stroke or _differ(pixels[desk], pixels[writing])


def _writing(pixels: NDArray[np.float32], desk: Mask, sheet: Mask) -> Mask | None:
    """Where the sheet has ink, if it has any, and is lighter than the desk too."""
    grey = pixels.mean(2)
    paper = np.median(grey[sheet])
    writing = sheet & (grey < (paper + grey[sheet].min()) / 2)
    if not writing.any():
        return None
    lightest = max(_ink(pixels[writing]).mean(), np.median(grey[desk]))
    return writing if paper - lightest > APART else None


def _ink(writing: NDArray[np.float32]) -> NDArray[np.float32]:
    """The colour at the lower quartile, since the very darkest is only the grain."""
    return writing[writing.mean(1).argsort()[len(writing) // 4]]


def _differ(desk: NDArray[np.float32], writing: NDArray[np.float32]) -> bool:
    """Hue counts for less, since JPEG lets a stroke's colour run into the gaps beside it."""
    gap = np.median(desk, axis=0) - _ink(writing)
    return bool(max(1.5 * abs(gap.mean()), np.abs(gap).max() / 2) > APART)


def _squared(picture: Image.Image, corners: Points) -> Image.Image:
    width, height = np.abs(corners - np.roll(corners, -1)).reshape(2, 2).mean(0).round()
    rows = []
    for u, v, corner in zip((0, width, width, 0), (0, 0, height, height), corners, strict=True):
        rows.append([u, v, 1, 0, 0, 0, -u * corner.real, -v * corner.real])
        rows.append([0, 0, 0, u, v, 1, -u * corner.imag, -v * corner.imag])
    terms = np.linalg.solve(rows, corners.view(float)).tolist()
    size = int(width), int(height)
    return picture.transform(size, Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR)
