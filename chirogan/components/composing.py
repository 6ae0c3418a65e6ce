"""A glyph put together from donors, and from what RNet draws of the strokes that have none."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from chirogan.components.cutting import Cutter
from chirogan.components.matching import Match, Matcher
from chirogan.components.placing import MARGIN, Piece, Placement, fits, within_canvas
from chirogan.components.samples import DETAIL, Sample
from chirogan.components.squaring import Corners
from chirogan.components.structure import Mask, masks_of, structures
from chirogan.glyphs.glyphset import SIZE, Ink
from chirogan.glyphs.takes import Take
from chirogan.outlines import curves
from chirogan.outlines.contours import Points

TRIES = 24  # donors for one glyph, at most
PRICE = 0.35  # the share of a run's worth that a unit of its donor's cost takes away
SPREAD, STRAY = 0.7, 0.15  # the share of the samples' spread in size that is taken, and its limit
KEPT = 4096  # pieces that stay cut


class Part(NamedTuple):
    sample: int
    donor: int
    placement: Placement


class Plan(NamedTuple):
    parts: list[Part]
    rest: Mask
    """The strokes that are left to RNet."""


class Composer:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples, self.matcher = samples, Matcher(samples)
        self.written = {sample.char: sample for sample in reversed(samples)}
        self._cutter = lru_cache(64)(lambda sample: Cutter(samples[sample]))
        self._piece = lru_cache(KEPT)(self._cut)
        known = [each for each in samples if each.char in structures()]
        lengths, widths = np.log([[_length(s.char), s.width] for s in known] or [[1, 1]]).T
        # Dense characters have thinner strokes. With few samples, the slope is drawn to zero.
        away = lengths - lengths.mean()
        self._slope = float(away @ (widths - widths.mean()) / (away @ away + 0.3))
        self._level = float(widths.mean() - self._slope * lengths.mean())
        stretches = np.array([each.stretch for each in samples if len(each.medians)] or [1 + 1j])
        usual = complex(np.median(stretches.real), np.median(stretches.imag))
        strays = (stretches - usual).view(float).clip(-STRAY, STRAY).view(complex)
        self._stretches = usual + SPREAD * strays
        self.corners = Corners.of(samples)

    def width(self, char: str) -> float:
        """That the style's strokes are expected to have in this character."""
        return float(np.exp(self._level) * _length(char) ** self._slope)

    def framing(self, char: str, planned: Points, take: Take) -> Placement:
        """TNet makes glyphs of the mean size, or less. This gives one a sample's own stretch."""
        chosen = zlib.crc32(char.encode() + bytes(take.form) + b"+" * take.attempt) // 20
        stretch = self._stretches[chosen % len(self._stretches)]
        box = np.array([complex(f(planned.real), f(planned.imag)) for f in (np.min, np.max)])
        box += np.array([-1, 1]) * (1 + 1j) * self.width(char) / 2
        sides, room = box[1] - box[0], SIZE - 2 * MARGIN
        stretch = complex(
            min(stretch.real, room / sides.real), min(stretch.imag, room / sides.imag)
        )
        return within_canvas(
            box, Placement(stretch, box.mean() - Placement(stretch, 0)(box).mean())
        )

    def plan(self, char: str, planned: Points, matches: list[Match]) -> Plan:
        """Large components come first. One that does not fit gives way to the next donor.

        `planned` has the character's medians where TNet puts them.
        """
        masks = masks_of(structures()[char].runs, len(planned))
        worth = (masks @ curves.distances(planned)[:, -1]).tolist()
        matches.sort(key=lambda match: worth[match.run] * (PRICE * match.cost - 1))
        plan, medians, tries = Plan([], np.ones(len(planned), bool)), planned.copy(), 0
        for match in matches:
            run, sample = masks[match.run], self.samples[match.sample]
            if not plan.rest[run].all():
                continue
            if (tries := tries + 1) > TRIES:
                break
            own = sample.medians[self._run(match.sample, match.donor)]
            placement = Placement.between(own, planned[run])
            if not placement.is_mild():
                continue
            if not (piece := self._piece(match.sample, match.donor)).ink.size:
                continue  # mending its cut left nothing
            placement = within_canvas(piece.box(), placement)
            if fits(placement(own), run, medians, planned, self.width(char)):
                medians[run], plan.rest[run] = placement(own), False
                plan.parts.append(Part(match.sample, match.donor, placement))
        return plan

    def ink_of(self, char: str, plan: Plan) -> Ink:
        canvas = np.zeros((DETAIL, DETAIL), np.uint8)
        for sample, donor, placement in plan.parts:
            own = self.samples[sample]
            # Half of the way to the usual width, since a donor may be in another pen.
            weight = self.width(char) / (self.width(own.char) * own.width) ** 0.5
            self._piece(sample, donor).draw(canvas, placement, weight)
        return canvas

    def _run(self, sample: int, donor: int) -> Mask:
        own = self.samples[sample]
        mask: Mask = masks_of(own.runs[donor : donor + 1], len(own.medians))[0]
        return mask

    def _cut(self, sample: int, donor: int) -> Piece:
        return Piece.of(
            self._cutter(sample).ink_of(self._run(sample, donor)), self.samples[sample].width
        )


@lru_cache(1024)
def _length(char: str) -> float:
    return float(curves.distances(structures()[char].on_kai)[:, -1].sum())
