"""The components of one labelled glyph, each with a measure of how doubtful its cut is.

Distances are in the pixels of a glyph of the usual size.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from chirogan.components.partition import Partition, laid_on
from chirogan.components.placing import Placement
from chirogan.components.samples import SCALE, Sample, stroke_width
from chirogan.components.structure import Mask, masks_of, packed, structures, unpacked
from chirogan.glyphs.glyphset import INK_THRESHOLD, Ink
from chirogan.networks.enet import skeletonize
from chirogan.outlines.contours import Floats, Points
from chirogan.outlines.registration import by_moments

SPECK = 0.7  # of the strokes' width squared: a blot of less area is dirt
# A cut's doubt is the largest of its measures, each as a share of its limit here.
LIMITS = {"disputed": 6, "robbed": 0.35, "stray": 10, "absent": 8, "bent": 0.45, "swollen": 1.45}
LEEWAY = 1.7, 1.35, 1.2  # on those limits, for three strokes or more, by the count of touches
LOST = 0.9, 0.7  # of a stroke, at most, in a run that stands free and in one that touches
TURNED = 0.9  # radians. A median that had to turn further has found some other stroke
TOUCH = 0.15  # what each touch adds to the doubt


def cut(char: str, ink: Ink, guess: Points) -> Sample:
    """`guess` is where the style is expected to have the medians."""
    sample, structure = Sample.uncut(char, ink), structures()[char]
    if not len(structure.runs):
        return sample
    clean = without_specks(ink)
    skeleton = skeletonize(clean)
    medians = unpacked(packed(laid_on(skeleton, structure.on_kai, guess)))  # as they are stored
    masks = masks_of(structure.runs, len(medians))
    partition = Partition(skeleton, medians)
    cuts = partition.cuts(masks)
    measures = cuts._asdict() | {"swollen": _swelling(clean, partition, masks)}
    measures["bent"] = np.array([_bend(medians[mask], structure.on_kai[mask]) for mask in masks])
    doubts = np.max([measures[name] / limit for name, limit in LIMITS.items()], 0)
    # Much ink that stands free is hard to mistake, however roughly the medians fit it.
    leeway = np.where(masks.sum(1) < 3, 1, np.take(LEEWAY, cuts.touches, mode="clip"))
    doubts = doubts / leeway + TOUCH * cuts.touches
    # The fewer strokes a run has, the less its fit proves, so the rest has to fit too.
    rest = partition.cuts(~masks)
    misfit = np.maximum(rest.stray / LIMITS["stray"], rest.absent / LIMITS["absent"])
    doubts = np.where(masks.sum(1) < 3, np.maximum(doubts, misfit), doubts)
    whole = (cuts.lost < np.where(cuts.touches, LOST[1], LOST[0])) & (cuts.stub > sample.width)
    chords = [each[:, -1] - each[:, 0] for each in (medians, guess)]
    whole &= ~(masks & (np.abs(np.angle(chords[0] * chords[1].conj())) > TURNED)).any(1)
    kept = (doubts < 1) & whole & ~cuts.crosses & (cuts.touches <= np.where(masks.sum(1) < 3, 0, 2))
    return sample._replace(
        stretch=Placement.between(guess, medians).stretch,
        medians=medians,
        runs=structure.runs[kept],
        doubts=doubts[kept].astype(np.float32),
    )


def without_specks(ink: Ink) -> Ink:
    _, blots, sizes, _ = cv2.connectedComponentsWithStats((ink >= INK_THRESHOLD).view(np.uint8))
    areas = sizes[:, cv2.CC_STAT_AREA]
    kept = areas >= min(SPECK * (SCALE * stroke_width(ink)) ** 2, 20 * SCALE**2, areas[1:].max())
    kept[0] = False
    return _only(ink, kept[blots])


def _only(ink: Ink, blots: Mask) -> Ink:
    """With their soft edges."""
    return ink * cv2.dilate(blots.view(np.uint8), np.ones((5, 5), np.uint8))


def _bend(found: Points, usual: Points) -> float:
    """How far the run strays from its usual shape, in units of its own spread."""
    misses = np.abs(by_moments(usual, found) - found).mean(1)
    return float(misses.max() / (found.std() + 4))


def _swelling(ink: Ink, partition: Partition, masks: Mask) -> NDArray[np.float32]:
    """Strokes that lie side by side make one thick line. This is its depth against the usual."""
    depth = _depth(ink >= INK_THRESHOLD)[partition.rows, partition.columns]
    pixels = partition.pixels_of(masks)
    shared = pixels & partition.pixels_of(~masks)
    return (shared * depth).max(1) / (np.quantile(depth, 0.75) + 1)


def _depth(mask: Mask) -> NDArray[np.float32]:
    return np.asarray(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5), np.float32)


class Cutter:
    """Gives the ink of a sample's runs."""

    def __init__(self, sample: Sample) -> None:
        self._ink = without_specks(sample.ink)
        self._partition = Partition(skeletonize(self._ink), sample.medians)

    def ink_of(self, run: Mask) -> Ink:
        """Near a cut each side keeps its own width, so neither a notch nor a stub is left."""
        partition, solid = self._partition, self._ink >= INK_THRESHOLD
        own, others = partition.pixels_of(np.stack([run, ~run]))
        if not others.any():
            return self._ink
        to_own, to_others = (self._distance_to(pixels) for pixels in (own, others))
        _, blots = cv2.connectedComponents(solid.view(np.uint8))
        of_pixel = blots[partition.rows, partition.columns]
        has_own, has_others = (np.isin(blots, of_pixel[pixels]) for pixels in (own, others))
        mine = solid & has_own & (~has_others | (to_own <= to_others))
        cover = (_depth(~mine) <= _depth(~solid | mine)).astype(np.float32)
        radii = _depth(solid)[partition.rows, partition.columns]
        for junction, ends_there in partition.touches(run):
            away = np.abs(partition.points - partition.points[junction].mean()) * SCALE
            reach, through = float(radii[junction].max()), others if ends_there else own
            beside = through & (away > reach) & (away < 4 * reach + 4)
            radius = np.median(radii[beside if beside.any() else through])
            line = (radius + 0.5 - self._distance_past(through, away, reach)).clip(0, 1)
            mended = line if not ends_there else (1 - line) * (to_own < radius + 1)
            # Opening takes off the horns that one round edge leaves beside another.
            nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(radius) | 1,) * 2)
            near = self._distance_to(junction) < 2 * reach
            mended = np.where(near, mended, cover) * (self._ink > 0)
            cover = np.where(near, cv2.morphologyEx(mended, cv2.MORPH_OPEN, nib), cover)
        ink = (self._ink * cover).astype(np.uint8)
        _, blots = cv2.connectedComponents((ink >= INK_THRESHOLD).view(np.uint8))
        lined = np.setdiff1d(blots[partition.rows, partition.columns][own & ~others], 0)
        return _only(ink, np.isin(blots, lined))  # and no sliver of the rest

    def _distance_past(self, line: Mask, away: Floats, reach: float) -> NDArray[np.float32]:
        """A skeleton swerves toward a junction. This is the distance to one that does not."""
        ends = (
            self._partition.points[line & (away > 1.2 * reach) & (away < 1.2 * reach + 1.5)] * SCALE
        )
        gaps = np.abs(ends[:, None] - ends)
        if not len(ends) or gaps.max() < 2 * reach:
            return self._distance_to(line)
        a, b = ends[list(divmod(gaps.argmax(), len(ends)))]
        if (np.minimum(np.abs(ends - a), np.abs(ends - b)) > reach).any():  # it forks there too
            return self._distance_to(line)
        chord = np.linspace(a, b, round(2 * abs(b - a)))
        paper = np.ones(self._ink.shape, bool)
        paper[chord.imag.astype(int), chord.real.astype(int)] = False
        return np.minimum(_depth(paper), self._distance_to(line & (away > 1.2 * reach)))

    def _distance_to(self, pixels: Mask) -> NDArray[np.float32]:
        away = np.ones(self._ink.shape, bool)
        away[self._partition.rows[pixels], self._partition.columns[pixels]] = False
        return _depth(away)
