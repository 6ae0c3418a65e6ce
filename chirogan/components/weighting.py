"""RNet's strokes at the size of the donors, and at their weight."""

import cv2
import numpy as np
from numpy.typing import NDArray

from chirogan.components.samples import DETAIL, stroke_width
from chirogan.glyphs.glyphset import Ink

MOVES = -1.5, 0.7  # pixels by which an edge may move out
GAIN = 0.7  # of the move that a plain line would need
OPENING = 0.7  # logits for each pixel of a move, which part strokes that have run together
OVERSHOOT, LOSS = 0.97, 0.02  # of the width, and of the points
THIN = 5  # a width up to which strokes have no core

type Logits = NDArray[np.float32]


def weighted(logits: Logits, points: NDArray[np.float32], width: float) -> Ink:
    """The edges move toward strokes of this width, as far as the skeleton's `points` stay inked."""
    per_pixel, solid = cv2.blur(_slope(logits), (3, 3)) + OPENING, _solid(logits)
    move = np.clip(GAIN * (width - stroke_width(solid)) / 2, *MOVES)
    x, y = points.round().clip(0, len(logits) - 1).astype(int).T
    deep = cv2.erode(solid, None)[y, x] > 0 if width > THIN else solid[y, x] > 0
    blots = cv2.connectedComponents(solid)[0]
    for share in (1, 0.6, 0.3, 0):
        moved = logits + np.float32(share * move) * per_pixel
        solid = _solid(moved)
        if move >= 0 or (
            stroke_width(solid) > OVERSHOOT * width
            and np.count_nonzero(solid[y, x][deep] == 0) <= LOSS * len(x)
            and cv2.connectedComponents(solid)[0] <= blots + (width > THIN)
        ):
            break
    large = cv2.resize(moved, (DETAIL, DETAIL), interpolation=cv2.INTER_CUBIC)
    return np.asarray((255 * large / (_slope(large) + 1e-6) + 127.5).clip(0, 255), np.uint8)


def _solid(logits: Logits) -> Ink:
    return (logits > 0) * np.uint8(255)


def _slope(logits: Logits) -> Logits:
    dx, dy = (cv2.Sobel(logits, -1, *axis, ksize=1, scale=0.5) for axis in ((1, 0), (0, 1)))
    return np.asarray(cv2.magnitude(dx, dy), np.float32)
