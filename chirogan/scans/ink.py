"""Ink told from paper, whatever their colours and the light."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chirogan.scans.masks import grown, shrunk

type Coverage = NDArray[np.float32]
"""From 0 for paper to 1 for ink."""

FAINTEST = 0.15  # the contrast below which there is no ink
DEEPEST_SHADOW = 0.45  # of the brightest paper. What is darker over a wide area is a blot of ink
PLAIN = 6  # grey levels by which a plain ground may vary
_CELLS = 8  # of the map of the paper's brightness, across the widest stroke


def without_padding(picture: Image.Image) -> Image.Image:
    """The sheet alone, if it lies on a plain ground. A plain margin around the ink stays."""
    small = picture.reduce(max(1, max(picture.size) // 256))
    bands = [np.asarray(band, np.int16) for band in small.split()]
    contrast = reduce(np.maximum, (np.abs(band - band[0, 0]) for band in bands))
    foreign = contrast > PLAIN
    rows, columns = (np.flatnonzero(foreign.mean(axis) > 0.2) for axis in (1, 0))
    if min(len(rows), len(columns)) < 16 or not 0.4 < len(rows) / len(columns) < 2.5:
        return picture
    box = int(columns[0]) + 2, int(rows[0]) + 2, int(columns[-1]) - 1, int(rows[-1]) - 1
    inside = np.s_[box[1] : box[3], box[0] : box[2]]
    sheet = np.mean([band[inside] for band in bands], axis=0)
    plain = np.mean(np.abs(sheet - np.median(rim(sheet))) < 90)
    # Unlike a heavy 国, a sheet is mostly of one shade. Unlike 一, not all of it is.
    if sheet.size < 0.93 * foreign.size and 0.65 < plain < 0.995 and _is_rectangle(contrast, box):
        left, top, right, bottom = (edge * picture.width // small.width for edge in box)
        return picture.crop((left, top, right, bottom))
    return picture


def _is_rectangle(contrast: NDArray[np.int16], box: tuple[int, int, int, int]) -> bool:
    """Whether what differs from the ground fills `box`, and ends with a soft edge around it."""
    left, top, right, bottom = box
    marked = contrast > 255 * FAINTEST
    if marked.sum() > marked[max(0, top - 4) : bottom + 4, max(0, left - 4) : right + 4].sum():
        return False
    edge = rim(contrast[top:bottom, left:right])
    filled = float(np.mean(edge > PLAIN))
    if np.median(edge) < 255 * FAINTEST:  # too like the ground to be ink, as a rubbing on black is
        return filled > 0.5
    corners = marked[[top, top, bottom - 1, bottom - 1], [left, right - 1, left, right - 1]]
    return filled > (0.9 if corners.all() else 0.99)


def find_ink(picture: Image.Image, widest: float) -> Coverage:
    """`widest` is the width in pixels that no stroke reaches."""
    red, green, _ = picture.split()
    grey = np.asarray(picture.convert("L"))
    low, middle, high = np.quantile(grey[::2, ::2], [0.002, 0.5, 0.998])
    # A tight crop can be mostly ink, or have ink all round it, but its corners are then paper.
    corners = grey[[0, 0, -1, -1], [0, -1, 0, -1]]
    if max(middle, np.median(rim(grey)), np.median(corners)) < (low + high) / 2:
        red, green = (band.point(lambda value: 255 - value) for band in (green, red))
    # Red grids and seals are as bright as white paper in the red band, and as dark as a rubbing
    # in the green. The other band is for writing that is itself red.
    contrast, level = _contrast(red, widest)
    if level < 0.5 and (with_red := _contrast(green, widest))[1] > 2 * level:
        contrast, level = with_red
    if level < FAINTEST:
        return np.zeros_like(contrast)
    return np.clip(0.5 + 1.4 * (contrast / np.float32(level) - 0.5), 0, 1)


def _contrast(band: Image.Image, widest: float) -> tuple[Coverage, float]:
    """How much darker than the paper around it each pixel is, and how much the ink is."""
    small = np.asarray(band.reduce(max(1, int(widest / _CELLS))), np.float32)
    paper = shrunk(grown(small, _CELLS + 1), _CELLS + 1)
    paper = np.maximum(paper, max(1, DEEPEST_SHADOW * paper.max()))
    light = np.asarray(Image.fromarray(paper).resize(band.size, Image.Resampling.BILINEAR))
    contrast = 1 - np.asarray(band, np.float32) / light
    floor = min(np.quantile(contrast[::2, ::2], 0.3), FAINTEST)  # the grain of the paper
    # Specks are too small to survive the erosion, so they do not set the level of the ink.
    peak = shrunk(contrast, 2).max()
    return contrast - floor, float(
        np.quantile(contrast[contrast >= 0.6 * peak - 1e-6], 0.6) - floor
    )


def rim(image: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
