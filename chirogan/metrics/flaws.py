"""Flaws that an IoU barely feels: stray specks, and strokes that break off and go on."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chirogan.glyphs.glyphset import INK_THRESHOLD, SIZE, Ink
from chirogan.networks.enet import skeletonize

# In pixels of a glyph of the usual size.
SPECK = 12  # the area that a blot stays under. The sample fonts' true dots are several times it
GAP = 5  # the paper between two ends of the skeleton
REACH = 18  # the distance between them, since each lies inside its stroke
TAIL = 6  # the length of line that gives an end its heading
FACING = 0.93  # the least cosine between that heading and the way to the other end

_AROUND = np.ones((3, 3), bool)


def count_specks(ink: Ink) -> NDArray[np.int64]:
    limit = SPECK * (ink.shape[-1] / SIZE) ** 2
    blots = (ndimage.label(glyph >= INK_THRESHOLD, _AROUND)[0] for glyph in ink)
    return np.array([(np.bincount(each.ravel())[1:] < limit).sum() for each in blots], np.int64)


def count_gaps(ink: Ink) -> NDArray[np.int64]:
    """The pairs of stroke ends that face each other across a little paper."""
    usual = (Image.fromarray(each).resize((SIZE, SIZE), Image.Resampling.BILINEAR) for each in ink)
    ink = np.stack(list(map(np.asarray, usual)))
    return np.array(list(map(_gaps, ink < INK_THRESHOLD, skeletonize(ink))), np.int64)


def _gaps(paper: NDArray[np.bool_], skeleton: NDArray[np.bool_]) -> int:
    lines, _ = ndimage.label(skeleton, _AROUND)
    points, line = np.argwhere(skeleton), lines[skeleton]
    is_end = ndimage.correlate(skeleton.astype(np.uint8), _AROUND, mode="constant")[skeleton] == 2
    ends = points[is_end]
    away = ends[:, None] - points
    tail = (np.abs(away).max(2, initial=0) <= TAIL) & (line[is_end, None] == line)
    heading = (away * tail[..., None]).sum(1)
    between = ends - ends[:, None]
    distance = np.linalg.norm(between, axis=2)
    along = (between * heading[:, None]).sum(2)
    faces = along > FACING * distance * np.linalg.norm(heading, axis=1, keepdims=True)
    pairs = np.nonzero(np.triu(faces & faces.T & (distance <= REACH)))
    way = np.linspace(ends[pairs[0]], ends[pairs[1]], 2 * REACH).round().astype(int)
    bare = paper[way[..., 0], way[..., 1]].mean(0) * distance[pairs]
    return int(((bare > 0) & (bare <= GAP)).sum())
