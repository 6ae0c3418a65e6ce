"""Whole characters in a new style, which the paper assembled by hand.

Each type of stroke has a model. A style changes every stroke by its own model's modes and by the
named controls, and `joining` then settles the strokes against each other.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import batched
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import visible
from chirogan.glyphs.glyphset import SIZE, GlyphSet, named
from chirogan.outlines import curves
from chirogan.outlines.contours import Floats, Points
from chirogan.sources import SourceLike, open_source
from chirogan.strokes import pictures
from chirogan.strokes.controls import Body, Style, split_change
from chirogan.strokes.cutting import DETAIL, cut
from chirogan.strokes.hanzi import HanziData
from chirogan.strokes.joining import Neighbours
from chirogan.strokes.kinds import Kinds
from chirogan.strokes.landmarks import COUNT, find_landmarks
from chirogan.strokes.model import StrokeModel

log = logging.getLogger(__name__)

CHUNK = 256  # characters that are styled together
SAMPLES = 150  # strokes that a type's model is fitted to, at most
STUDIED = 120  # glyphs of a hand that are cut into strokes, at most
# A mode mostly tells long strokes from short ones, which is layout and not style. So only its form
# is kept: a standard deviation of any mode swells an edge by this root mean square, in widths.
MODE_SWELL, MODE_MOVE = 0.075, 0.08


class Composer:
    """Writes the characters of the stroke data in any `Style`."""

    def __init__(
        self,
        data: str | Path | None = None,
        labels: str | Path | None = None,
        like: SourceLike | None = None,
    ) -> None:
        """
        Args:
            data: Make Me a Hanzi's data. The default is the package's.
            labels: A file that names the strokes' types. Without it they are told by shape.
            like: A font or labelled images, whose strokes' forms the plain style then has.
        """
        self.data = HanziData(data)
        self.kinds = Kinds(self.data, labels)
        self.model = cache(self._fit)
        """The model of a type of stroke."""
        self._hand = {} if like is None else self._study(like)

    def strokes(self, text: str, style: Style) -> Iterator[tuple[str, Points]]:
        """Each distinct character that the data has, and its shapes on a glyph's canvas."""
        chars = [char for char in dict.fromkeys(text) if char in self.data]
        for part in map(list, batched(chars, CHUNK)):
            yield from zip(part, self._styled(part, style), strict=True)

    def glyphs(self, text: str, style: Style, size: int = SIZE) -> GlyphSet:
        """The same as images."""
        return pictures.glyphs(dict(self.strokes(text, style)), self.missing(text), size)

    def model_of(self, char: str, stroke: int) -> StrokeModel:
        """The model of the type of a character's stroke, counted from 0."""
        return self.model(self.kinds.of(char, self.data[char])[stroke])

    def missing(self, text: str) -> str:
        return "".join(char for char in dict.fromkeys(visible(text)) if char not in self.data)

    def _fit(self, kind: str) -> StrokeModel:
        samples = self.kinds.samples[kind]
        return StrokeModel.fit(find_landmarks(samples[:: -(-len(samples) // SAMPLES)]).shapes())

    def _styled(self, chars: list[str], style: Style) -> list[Points]:
        characters = [self.data[char] for char in chars]
        contours = np.concatenate([each.contours for each in characters])
        kinds = np.concatenate(list(map(self.kinds.of, chars, characters)))
        bounds = np.cumsum([0, *(len(each.contours) for each in characters)])
        shapes, move = np.zeros((2, len(kinds), 2 * COUNT), complex)
        swell, least, widths = np.zeros((3, *shapes.shape))

        amounts = style.amounts()
        rise, amounts[2] = amounts[2], 0  # all strokes slant together, by a shear
        for kind in map(str, np.unique(kinds)):
            chosen, model = kinds == kind, self.model(kind)
            shapes[chosen] = model.locate(contours[chosen])
            body = Body(curves.flattened(shapes[chosen], 2), model.ends)
            bends, swells = self._by_modes(kind, style.b)
            carried, swelled = body.change(amounts)
            move[chosen] = carried + curves.averaged(
                body.near, 2 * bends * body.width * body.normals
            )
            swell[chosen] = swelled + swells * body.width + self._hand.get(kind, 0)
            least[chosen], widths[chosen] = body.least_swell(), body.half_widths()

        points = curves.flattened(shapes, 2)
        neighbours = Neighbours(points, bounds)
        move = neighbours.settled(points, move)
        # A character keeps its box, and scaling it back must not change its weight.
        plain, moved = (np.split(each, bounds[1:-1]) for each in (points, points + move))
        scales = np.array([_spread(a) / _spread(b) for a, b in zip(plain, moved, strict=True)])
        swell = (widths + swell) / scales.mean(1).repeat(np.diff(bounds))[:, None] - widths
        swell = np.maximum(neighbours.limited(move, np.maximum(swell, least)), least)
        changed = curves.through(points + move + swell * neighbours.normals)
        parts = np.split(curves.untangled(changed, shapes), bounds[1:-1])
        return [
            _on_canvas(_scaled(part - b.mean(), scale) + a.mean(), rise)
            for part, a, b, scale in zip(parts, plain, moved, scales, strict=True)
        ]

    def _by_modes(self, kind: str, b: tuple[float, ...]) -> tuple[Floats, Floats]:
        model = self.model(kind)
        model.linear(b)  # which refuses too many
        mean, count = curves.flattened(model.mean[None], 2), len(b)
        changed = curves.flattened(model.linear(np.eye(len(model.modes))), 2)
        bends, swells = split_change(mean.repeat(len(changed), 0), changed)
        shares = curves.spans(mean[0]) / curves.spans(mean[0]).sum()
        sizes = np.sqrt(((swells / MODE_SWELL) ** 2 + (bends / MODE_MOVE) ** 2) @ shares)
        weights = np.array(b) / sizes[:count]
        return weights @ bends[:count], weights @ swells[:count]

    def _study(self, like: SourceLike) -> dict[str, Floats]:
        """For each type, how far outside the data's edges those of the hand lie, in pixels."""
        source = open_source(like)
        shared = [char for char in source.chars() if char in self.data]
        glyphs = source.glyphs("".join(shared[:: -(-len(shared) // STUDIED) or 1]), DETAIL)
        for line in named([*source.notes, *source.unlabelled(), *glyphs.notes]):
            log.warning(f"{source.name}: {line}")
        if not len(glyphs):
            raise SourceError(f"{source.name}: has no labelled glyph that the stroke data has")
        pairs: dict[str, list[tuple[Points, Points]]] = defaultdict(list)
        for char, ink in zip(glyphs.chars, glyphs.ink, strict=True):
            character = self.data[char]
            strokes = self.kinds.of(char, character), character.contours, cut(ink, character)
            for kind, plain, theirs in zip(*strokes, strict=True):
                pairs[kind] += [] if theirs is None else [(plain, theirs)]
        swells = {}
        for kind, found in ((kind, found) for kind, found in pairs.items() if found):
            model = self.model(kind)
            before, after = (
                Body(curves.flattened(model.locate(np.array(each)), 2), model.ends).half_widths()
                for each in zip(*found, strict=True)
            )
            swells[kind] = gaussian_filter1d(np.median(after - before, axis=0), 1.5, mode="wrap")
        # A type that the hand seldom shows leans on what all its strokes have in common.
        counts = {kind: len(pairs[kind]) for kind in self.kinds.names}
        common = np.average(
            [s.mean() for s in swells.values()], weights=[counts[k] for k in swells]
        )
        return {k: (n * swells.get(k, 0) + 3 * common) / (n + 3) for k, n in counts.items()}


def _spread(points: Points) -> Floats:
    """Along x and y, with a floor, so that a bowed 一 is not pressed flat again."""
    return np.hypot([points.real.std(), points.imag.std()], 0.3 * points.std())


def _scaled(points: Points, factors: Floats) -> Points:
    return points.real * factors[0] + 1j * points.imag * factors[1]


def _on_canvas(shapes: Points, rise: float) -> Points:
    """Sheared about the centre, and shrunk if it would then run off the canvas."""
    centre = complex(SIZE, SIZE) / 2
    offsets = shapes - centre
    offsets = offsets - 1j * rise * offsets.real
    reach = np.abs(curves.flattened(offsets, 2).view(float)).max()
    return centre + offsets * min(1, (SIZE / 2 - 1) / reach)
