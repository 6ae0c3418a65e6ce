"""The size that each cutout gets on the canvas. Where a set shares a scale, 口 stays small."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from PIL import Image
from scipy import ndimage

from chirogan.glyphs.glyphset import Ink
from chirogan.scans.cutouts import Cutout

USUAL, LARGEST = 105 / 128, 124 / 128  # a character's extent on the canvas, as in the sample fonts
THINNEST = 2 / 128  # of the canvas. A finer pen is widened to this, or its strokes would break
SHARED = 0.14  # the median deviation of the log of the extents, at most, in a set with one scale
PLAUSIBLE = (0.3, 1.45)  # of the usual extent. An image outside this is not at its set's scale


class Scale(NamedTuple):
    usual: float | None = None
    """The median extent. With none, each character is fitted by itself."""
    by_frame: bool = False
    """Whether that is a share of the image's side, or else in pixels."""

    @classmethod
    def of(cls, extents: Sequence[float], frames: Sequence[float]) -> Self:
        """A set shares a resolution, as crops of one scan do, or a framing, or neither."""
        if not extents:
            return cls()
        options = [(np.log(extents), False)]
        if np.median(shares := np.divide(extents, frames)) < 0.9:  # tight frames tell nothing
            options.append((np.log(shares), True))
        spread, by_frame, middle = min(
            (round(np.median(np.abs(logs - np.median(logs))), 2), not by_frame, np.median(logs))
            for logs, by_frame in options
        )
        return cls(float(np.exp(middle)), not by_frame) if spread <= SHARED else cls()

    def place(self, cutout: Cutout, frame: float, size: int) -> Ink:
        """Centre the ink's box on a canvas."""
        relative = cutout.extent / (frame if self.by_frame else 1) / self.usual if self.usual else 1
        share = min(USUAL * relative, LARGEST) if PLAUSIBLE[0] < relative < PLAUSIBLE[1] else USUAL
        left, top, right, bottom = cutout.box
        half = max(right - left, bottom - top) / share / 2
        x, y, reach = (left + right) // 2, (top + bottom) // 2, int(half) + 2
        around = cutout.image.crop((x - reach, y - reach, x + reach, y + reach))
        around = Image.fromarray(widened(np.asarray(around), cutout.stroke, 2 * half))
        u, v = reach + (left + right) % 2 / 2, reach + (top + bottom) % 2 / 2
        box = u - half, v - half, u + half, v + half
        return np.asarray(around.resize((size, size), Image.Resampling.BICUBIC, box))


def widened(ink: Ink, stroke: float, canvas: float) -> Ink:
    """With strokes that are thick enough for a canvas of this side."""
    if (lack := THINNEST * canvas - stroke) <= 0:
        return ink
    wider = 255 * np.clip(lack / 2 + 1 - ndimage.distance_transform_edt(ink < 128), 0, 1)
    return np.maximum(wider, ink).astype(np.uint8)
