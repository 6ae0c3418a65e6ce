"""A worn stroke redrawn whole, as the paper's section 6 hopes.

Wear only takes ink away. So the model is fitted to the edges that are left, and an edge counts for
little if it lies inside the model's outline or heads another way.
"""

import numpy as np

from chirogan.errors import SourceError
from chirogan.glyphs.glyphset import SIZE, Ink
from chirogan.outlines import curves
from chirogan.outlines.contours import Loops, Points, area, edges
from chirogan.outlines.curves import dot
from chirogan.strokes.model import StrokeModel, plausible

TOLERANCES = np.geomspace(0.5, 0.03, 30)  # of an edge inside the outline, in the stroke's widths
NOISE = 0.12  # in widths: how far the edges are trusted against the model's own odds
SAMPLES = 300
PIECES = 8


def restore(model: StrokeModel, ink: Ink) -> Points:
    """The whole stroke's shape, on the canvas of a glyph of the usual size."""
    blots = [curve * (SIZE / len(ink)) for curve in edges(ink) if area(curve) > 0]
    if not blots:
        raise SourceError("shows no ink")
    loops = Loops.of(blots, sum(curves.distances(blot)[-1] for blot in blots) / SAMPLES)
    seen = loops.points
    outward = -1j * curves.unit(seen[loops.around(1)] - seen[loops.around(-1)])

    # The outline is linear in the factor, the shift, and the modes as the factor last had them.
    mean = curves.flattened(model.mean, PIECES)
    modes = curves.flattened(model.modes * model.deviations[:, None], PIECES)
    factor, shift = _pose(mean, seen)
    b = np.zeros(len(modes))
    for tolerance in TOLERANCES:
        drawn = factor * (mean + b @ modes) + shift
        normals, width = curves.normals(drawn), curves.mean_width(drawn)
        agreement = dot(outward[:, None], normals)
        nearest = (np.abs(seen[:, None] - drawn) + 0.7 * width * (1 - agreement)).argmin(1)
        normal, miss = normals[nearest], seen - drawn[nearest]
        inside = np.maximum(-dot(miss, normal), 0) / width
        weights = dot(outward, normal).clip(0) ** 2 / (1 + (inside / tolerance) ** 2)

        ones, at = np.ones(len(seen)), (mean + b @ modes)[nearest]
        slopes = np.vstack([at, 1j * at, ones, 1j * ones, factor * modes[:, nearest]])
        # Mostly across the edge, and a little along it, which keeps the ends in their places.
        rows = np.hstack([dot(slopes, normal), 0.1 * dot(slopes, 1j * normal)])
        misses = np.append(dot(miss, normal), 0.1 * dot(miss, 1j * normal))
        weighted = rows * np.tile(weights, 2) / (NOISE * width) ** 2
        prior = np.append(np.full(4, 1e-6), np.ones(len(b)))
        pull = weighted @ misses - prior * np.append(np.zeros(4), b)
        step = np.linalg.solve(weighted @ rows.T + np.diag(prior), pull)
        factor, shift = factor + complex(*step[:2]), shift + complex(*step[2:4])
        b = b + step[4:]
    return factor * model.shapes(plausible(b, 6))[0] + shift


def _pose(mean: Points, seen: Points) -> tuple[complex, complex]:
    """The factor and shift that give the mean the heading and the extent of what is left."""
    own, theirs = (complex(np.sqrt(((each - each.mean()) ** 2).sum())) for each in (mean, seen))
    own, theirs = own / abs(own), theirs / abs(theirs) * float(np.sign((theirs / own).real))
    middles, lengths = [], []
    for points, axis in ((mean, own), (seen, theirs)):
        turned = points / axis
        middles.append(complex(turned.real.min() + turned.real.max(), 2 * turned.imag.mean()) / 2)
        lengths.append(np.ptp(turned.real))
    factor = theirs / own * lengths[1] / lengths[0]
    return factor, middles[1] * theirs - factor * middles[0] * own
