"""Blots and filters on OpenCV, which is several times quicker at them than SciPy."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]
type Blots = NDArray[np.int32]
"""For each pixel the number of its blot, from 1. Paper is 0."""


def blots_of(mask: Mask, *, corners: bool = True) -> tuple[Blots, NDArray[np.intp]]:
    """The blots, and each number's area. With `corners`, pixels that touch at one are joined."""
    count, blots = cv2.connectedComponents(mask.view(np.uint8), connectivity=8 if corners else 4)
    areas = np.bincount(blots[mask], minlength=count)
    areas[0] = mask.size - areas.sum()
    return blots, areas


def boxes_of(mask: Mask) -> NDArray[np.int32]:
    """Shape (blots, 2, 2): where each starts and stops, along y and along x."""
    left, top, width, height, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:].T
    return np.stack([top, top + height, left, left + width], 1).reshape(-1, 2, 2)


def grown[T: NDArray[Any]](image: T, side: int) -> T:
    """The greatest value within a square around each pixel."""
    return _filtered(cv2.dilate, image, side)


def shrunk[T: NDArray[Any]](image: T, side: int) -> T:
    """The least."""
    return _filtered(cv2.erode, image, side)


def _filtered(operation: Any, image: NDArray[Any], side: int) -> Any:
    plain = image.view(np.uint8) if image.dtype == bool else image
    return operation(plain, np.ones((side, side), np.uint8)).view(image.dtype)
