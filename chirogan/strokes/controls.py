"""Named controls, which the paper leaves open: each has a measure, and a change that moves it.

A change has two parts. The *move* carries both sides of the stroke together, and the *swell* pushes
its edge outward. They act on `curves.flattened(shapes, 2)`, whose points all lie on the edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from chirogan.errors import ModelError
from chirogan.outlines import curves
from chirogan.outlines.contours import Floats, Points
from chirogan.outlines.curves import dot
from chirogan.strokes.model import PLAUSIBLE, StrokeModel

DEVIATIONS = {"length": 0.15, "weight": 0.17, "slant": 0.064, "taper": 0.25, "curvature": 0.015}
"""Each measure's standard deviation, for one stroke of one character over the sample fonts."""
UNITS = np.array(list(DEVIATIONS.values()))
STYLE_MODES = 3  # that a drawn style uses
THINNEST = 0.3  # the share of its width that any part of a stroke keeps
ROUNDS = 6


@dataclass(frozen=True)
class Style:
    """A setting for any stroke or character. Each number is in standard deviations."""

    length: float = 0.0
    weight: float = 0.0
    slant: float = 0.0
    """Anticlockwise, so that a horizontal rises to the right."""
    taper: float = 0.0
    """A heavier head and a lighter tail."""
    curvature: float = 0.0
    """A bow to the left of the way from head to tail, so that a horizontal arches."""
    b: tuple[float, ...] = ()
    """The first modes of each stroke's model."""

    def __post_init__(self) -> None:
        for spec in fields(self):
            if not np.all(np.abs(getattr(self, spec.name)) <= PLAUSIBLE):
                raise ModelError(f"{spec.name} must be from {-PLAUSIBLE:g} to {PLAUSIBLE:g}")

    @classmethod
    def drawn(cls, seed: int, spread: float = 2.0) -> Self:
        """A style that lies `spread` standard deviations from the plain one, in any direction."""
        values = np.random.default_rng(seed).normal(size=len(UNITS) + STYLE_MODES)
        return cls.of((values * spread / np.linalg.norm(values)).tolist())

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        """From the named controls in their order, and then b."""
        named = dict(zip(DEVIATIONS, values, strict=False))
        return cls(**named, b=tuple(values[len(UNITS) :]))

    def amounts(self) -> Floats:
        """By how much each measure is to change."""
        return UNITS * [getattr(self, name) for name in DEVIATIONS]


class Body:
    """Strokes' edges with their chords and widths."""

    def __init__(self, points: Points, ends: tuple[int, int]) -> None:
        head, tail = ends
        self.points, self.normals = points, curves.normals(points)
        self.chord = points[:, [tail]] - points[:, [head]]
        self.local = (points - points[:, [head]]) / self.chord
        """The head at 0 and the tail at 1."""
        self.width = curves.mean_width(points)
        self.near = curves.nearness(points, self.width)

        around = curves.distances(np.roll(points, -head, 1)[:, [*range(points.shape[1]), 0]])
        out = around[:, [(tail - head) % points.shape[1]]]
        along = np.minimum(around / out, (around[:, -1:] - around) / (around[:, -1:] - out))
        self.along = np.roll(along[:, :-1], head, 1)
        """From 0 at the head to 1 at the tail, on both sides."""

        # The largest circle within the stroke that touches its edge at each point.
        xy, outward = (
            np.stack([each.real, each.imag], 2, dtype=np.float32)
            for each in (points - points[:, :1], self.normals)
        )
        depth = (xy * outward).sum(2, keepdims=True) - outward @ xy.mT
        gaps = curves.squared_gaps(points, points) + (0.1 * self.width[..., None]).astype("f4") ** 2
        self.radius = 0.5 / (depth / gaps).max(2).clip(0.5 / self.width / 1.5).astype(float)

    def measures(self) -> Floats:
        """Shape (strokes, controls), in the order of DEVIATIONS.

        Length is the log of the chord, and slant its angle. Weight is the log of the mean width.
        Taper is the width lost from head to tail, and curvature the mean bow, over the chord.
        """
        shares = curves.spans(self.points)
        shares /= shares.sum(1, keepdims=True)
        late = self.along - 0.5
        mean, slope, spread, bow = (
            (shares * each).sum(1, keepdims=True)
            for each in (self.radius, self.radius * late, late * late, self.local.imag)
        )
        logs = np.log(self.chord)
        return np.hstack([logs.real, np.log(self.width), -logs.imag, -slope / spread / mean, -bow])

    def change(self, amounts: Floats) -> tuple[Points, Floats]:
        """The move and the swell that change the measures by about these amounts."""
        length, weight, slant, taper, curvature = np.atleast_2d(amounts).T[..., None]
        t = np.clip(self.local.real, 0, 1)
        local = self.local + np.expm1(length) * (self.local.real - 0.5)
        local = local - 6j * curvature * t * (1 - t)
        move = ((local - 0.5) * np.exp(-1j * slant) + 0.5 - self.local) * self.chord
        return move, self.half_widths() * np.expm1(weight + taper * (0.5 - self.along))

    def half_widths(self) -> Floats:
        """About each point. They fall to zero at the ends, so that a swell keeps the length."""
        smooth = (self.near @ self.radius.astype(np.float32)[..., None])[..., 0]
        inward = np.minimum(self.along, 1 - self.along) * curves.spans(self.points).sum(1)[:, None]
        return smooth * np.minimum(1, inward / self.width)

    def least_swell(self) -> Floats:
        """No part may thin to nothing."""
        return (THINNEST - 1) * self.radius


def measure(model: StrokeModel, shapes: Points) -> Floats:
    """Each named measure of each shape, in standard deviations."""
    return Body(curves.flattened(shapes, 2), model.ends).measures() / UNITS


def styled(model: StrokeModel, style: Style, b: Floats | None = None) -> Points:
    """The model's strokes at `style.b`, or at rows of `b`, with the named controls applied.

    The amounts are corrected in turn until each measure has moved by its own control alone.
    """
    shapes = model.shapes(style.b if b is None else b)
    body, wanted = Body(curves.flattened(shapes, 2), model.ends), style.amounts()
    start, amounts = body.measures(), np.tile(wanted, (len(shapes), 1))
    for _ in range(ROUNDS):
        move, swell = body.change(amounts)
        outward = body.normals * np.exp(-1j * amounts[:, 2:3])
        points = body.points + move + np.maximum(swell, body.least_swell()) * outward
        miss = wanted - (Body(points, model.ends).measures() - start)
        miss[:, 2] = np.angle(np.exp(1j * miss[:, 2]))
        amounts += np.clip(miss, -UNITS, UNITS)
    return curves.untangled(curves.through(points), shapes)


def split_change(before: Points, after: Points) -> tuple[Floats, Floats]:
    """How one edge became another: its move along the normals and its swell, in its widths."""
    width, normals = curves.mean_width(before), curves.normals(before)
    move = curves.averaged(curves.nearness(before, 1.5 * width), after - before)
    return dot(move, normals) / width, dot(after - before - move, normals) / width
