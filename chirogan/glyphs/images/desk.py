"""A photographed sheet, taken off the desk that it lies on and set square."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chirogan.glyphs.images.ink import rim
from chirogan.outlines.contours import Points, area

SIDE = 128  # at which the desk is sought
SHADE = 2.0  # times darker or lighter than the paper, which no shadow is
HUE = 0.25  # by which the three bands' shades may differ under one light
CONTACT = 0.4  # of the shorter side, along which a desk meets the frame
SLIP = 0.02  # of the picture: a smaller sheet is a patch between strokes
APART = 30  # grey levels by which paper, ink and desk differ, at least

Mask = NDArray[np.bool_]


def off_the_desk(picture: Image.Image, *, one_character: bool = False) -> Image.Image:
    """The sheet alone if its four corners show, or else the desk painted over with paper.

    Around one character, whose own strokes may be as large, only the first is safe.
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
    blots, _ = ndimage.label(ndimage.grey_opening(unlike, 3, mode="nearest"))
    desk = np.isin(blots, 1 + np.flatnonzero(np.bincount(rim(blots))[1:] >= contact))
    parts, count = ndimage.label(~ndimage.maximum_filter(desk, 5))  # with its soft edge
    if not desk.any() or not count:
        return picture
    sheet = ndimage.binary_fill_holes(parts == 1 + np.bincount(parts.ravel())[1:].argmax())
    if (corners := _corners(sheet)) is not None:
        if one_character and (sheet.mean() < SLIP or not _holds_writing(pixels, desk, sheet)):
            return picture
        return _squared(picture, corners * picture.width / sheet.shape[1])
    if one_character:
        return picture

    nearest = ndimage.distance_transform_edt(~sheet | unlike, return_indices=True)[1]
    fill, mask = Image.fromarray(small[tuple(nearest)]), Image.fromarray(~sheet)
    return Image.composite(fill.resize(picture.size), picture, mask.resize(picture.size))


def _unlike(pixels: NDArray[np.float32], paper: NDArray[np.float32]) -> Mask:
    ratios = pixels / paper
    shade = ratios.mean(-1)
    return (np.maximum(shade, 1 / shade) > SHADE) | (np.ptp(ratios, axis=-1) > HUE * shade)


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


def _holds_writing(pixels: NDArray[np.float32], desk: Mask, sheet: Mask) -> bool:
    """The box of a tightly cropped 国 has the colour of what it holds, and is not much larger."""
    grey, ground = pixels[sheet].mean(1), np.median(pixels[desk], axis=0)
    paper = np.median(grey)
    writing = np.count_nonzero(grey < (paper + grey.min()) / 2)
    ink = pixels[sheet][grey.argsort()[writing // 4]]  # the very darkest is only the grain
    # Hue counts for less, since JPEG lets a stroke's colour run into the gaps beside it.
    gap = max(1.5 * abs(np.mean(ground - ink)), np.abs(ground - ink).max() / 2)
    apart = min(paper - ink.mean(), paper - ground.mean(), gap) > APART
    return bool(apart and 4 * writing < desk.sum())


def _squared(picture: Image.Image, corners: Points) -> Image.Image:
    width, height = np.abs(corners - np.roll(corners, -1)).reshape(2, 2).mean(0).round()
    rows = []
    for u, v, corner in zip((0, width, width, 0), (0, 0, height, height), corners, strict=True):
        rows.append([u, v, 1, 0, 0, 0, -u * corner.real, -v * corner.real])
        rows.append([0, 0, 0, u, v, 1, -u * corner.imag, -v * corner.imag])
    terms = np.linalg.solve(rows, corners.view(float)).tolist()
    size = int(width), int(height)
    return picture.transform(size, Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR)
