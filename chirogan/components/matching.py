"""Which donors can stand for a run of strokes: those whose medians have its shape in the data.

This needs no table of decompositions, and it tells 土 from 士, and the 木 of 林 from that of 果.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chirogan.components.samples import Sample
from chirogan.components.structure import POINTS, masks_of, structures
from chirogan.glyphs.takes import FIRST, Take
from chirogan.outlines.contours import Indices

# Shapes are compared in units of a run's own spread along each axis.
FURTHEST, MEAN = 0.42, 0.18  # that a point may lie from its fellow, and that they may on average
SLACK = 3  # pixels added to a spread, so that a level stroke's height is not stretched
STRETCH = 1.55  # of a donor along either axis, at most
BOLDER = 3  # times the weight of chance
TRIED = 4  # donors for each run
WEIGHTS = {"shape": 2.0, "stretch": 1.5, "place": 0.004, "doubt": 0.6, "chance": 0.25}


class Runs(NamedTuple):
    """Runs that have the same count of strokes."""

    glyph: Indices
    run: Indices
    """Its place among that glyph's runs."""
    shapes: NDArray[np.float32]
    """Shape (runs, 2, points)."""
    spreads: NDArray[np.float32]
    """Their logarithms, in `kai`."""
    places: NDArray[np.float32]


class Match(NamedTuple):
    run: int
    sample: int
    donor: int
    """Its place among that sample's runs."""
    cost: float


def by_length(chars: Sequence[str], runs: Sequence[NDArray[np.uint8]]) -> dict[int, Runs]:
    groups = defaultdict(list)
    for glyph, (char, own) in enumerate(zip(chars, runs, strict=True)):
        if len(own):
            structure = structures()[char]
            both = np.stack([structure.medians, structure.on_kai], dtype=np.complex64)
            for run, mask in enumerate(masks_of(own, len(structure.medians))):
                points = both[:, mask]
                groups[points.shape[1]].append((glyph, run, points))
    return {length: _described(*zip(*group, strict=True)) for length, group in groups.items()}


def _described(
    glyph: Sequence[int], run: Sequence[int], medians: Sequence[NDArray[np.complex64]]
) -> Runs:
    points = np.reshape(medians, (len(run), 2, -1))
    pairs = np.stack([points.real, points.imag], 2)
    means, spreads = pairs.mean(3, keepdims=True), pairs.std(3, keepdims=True) + SLACK
    shapes = ((pairs - means) / spreads)[:, 0]
    return Runs(
        np.array(glyph), np.array(run), shapes, np.log(spreads[:, 1, :, 0]), means[:, 1, :, 0]
    )


class Matcher:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self._donors = by_length([s.char for s in samples], [s.runs for s in samples])
        self._doubts = {
            length: np.array([samples[g].doubts[r] for g, r in zip(*runs[:2], strict=True)])
            for length, runs in self._donors.items()
        }

    def matches(self, chars: str, take: Take = FIRST) -> list[list[Match]]:
        """The best few for each run of each character. Chance favours other ones in each.

        It counts for more in a further take, and another attempt does without half of the donors.
        """
        found: list[list[Match]] = [[] for _ in chars]
        codes = np.array(list(map(ord, chars))) + 0.61 * take.form + 2.17 * take.attempt
        for length, runs in by_length(chars, [structures()[c].runs for c in chars]).items():
            if length not in self._donors:
                continue
            donors = self._donors[length]
            a, b = (each.shapes.reshape(len(each.run), -1) for each in (runs, donors))
            squares = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
            row, column = np.nonzero(squares < MEAN**2 * length * POINTS)
            stretch = np.abs(runs.spreads[row] - donors.spreads[column])
            chance = np.sin(codes[runs.glyph[row]] * (1.0 + donors.glyph[column])) ** 2
            terms = {
                "shape": np.sqrt(np.abs(squares[row, column]) / (length * POINTS)),
                "stretch": stretch.sum(1),
                "place": np.hypot(*(runs.places[row] - donors.places[column]).T),
                "doubt": self._doubts[length][column],
                "chance": chance * (1 if take == FIRST else BOLDER),
            }
            costs = sum((WEIGHTS[name] * term for name, term in terms.items()), np.zeros(len(row)))
            order = np.lexsort((costs, row))
            order = order[stretch[order].max(1, initial=0) < np.log(STRETCH)]
            order = order[chance[order] < 0.5] if take.attempt else order
            order = order[np.arange(len(order)) - np.searchsorted(row[order], row[order]) < TRIED]
            misses = np.square(runs.shapes[row[order]] - donors.shapes[column[order]]).sum(1)
            order = order[misses.max(1) < FURTHEST**2]
            row, column = row[order], column[order]
            columns = runs.glyph[row], runs.run[row], donors.glyph[column], donors.run[column]
            for glyph, *match in zip(*(c.tolist() for c in (*columns, costs[order])), strict=True):
                found[glyph].append(Match(*match))
        return found
