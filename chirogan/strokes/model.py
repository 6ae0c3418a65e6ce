"""Section 4.3: the statistical model X = mean + Φb."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, override

import numpy as np
from numpy.typing import ArrayLike

from chirogan.errors import ModelError
from chirogan.outlines import curves
from chirogan.outlines.contours import Floats, Points
from chirogan.strokes import landmarks
from chirogan.strokes.procrustes import align, to_tangent

MODES = 10
PLAUSIBLE = 3.0  # the greatest length of b, with each element in its own standard deviations
# The prior's standard deviations and reach, in sizes of the shape or in widths of the stroke.
BENDING, SWELLING, REACH = 0.08, 0.2, 0.8


@dataclass(frozen=True)
class ShapeModel:
    """Any landmarks' mean and principal modes."""

    mean: Points
    """Centred, and of unit size."""
    modes: Points
    """Φ, with a mode in each row."""
    deviations: Floats
    """The root of each mode's eigenvalue."""

    @classmethod
    def fit(cls, shapes: Points, modes: int = MODES) -> Self:
        """From corresponding points of shape (samples, landmarks)."""
        if modes < 1:
            raise ModelError("a model needs at least one mode")
        _, mean = align(shapes)
        tangent = to_tangent(shapes, mean)[0]
        mean = tangent.mean(0) / np.linalg.norm(tangent.mean(0))
        moves = (to_tangent(shapes, mean)[0] - mean).view(float)
        covariance = moves.T @ moves / max(1, len(shapes) - 1)
        if len(shapes) <= modes:
            covariance += cls._prior(mean) / len(shapes) ** 2
        values, vectors = np.linalg.eigh(covariance)
        kept = np.flatnonzero(values > 1e-12)[::-1][:modes]
        rows = np.ascontiguousarray(vectors.T[kept]).view(complex)
        # An eigenvector has no sign. Ours make the outline swell, above all at its start.
        swell = curves.dot(rows, curves.normals(mean)) @ np.linspace(2, 1, len(mean))
        return cls(mean, rows * np.where(swell < 0, -1, 1)[:, None], np.sqrt(values[kept]))

    @staticmethod
    def _prior(mean: Points) -> Floats:
        """The covariance that stands in for missing samples."""
        return np.zeros((2 * len(mean), 2 * len(mean)))

    def linear(self, b: ArrayLike) -> Points:
        """mean + Φb, for rows of b in standard deviations. Missing elements are zero."""
        rows = np.atleast_2d(np.asarray(b, float))
        count = rows.shape[1]
        if count > len(self.modes) or not np.isfinite(rows).all():
            raise ModelError(f"b takes up to {len(self.modes)} finite numbers, one for each mode")
        return self.mean + (rows * self.deviations[:count]) @ self.modes[:count]

    def parameters(self, shapes: Points) -> Floats:
        """The b of each shape, in standard deviations."""
        moves = to_tangent(shapes, self.mean)[0] - self.mean
        return (moves @ self.modes.conj().T).real / self.deviations

    def nearest(self, shapes: Points) -> Points:
        """Each shape as the modes can give it, in its own place."""
        _, factor, shift = to_tangent(shapes, self.mean)
        return self.linear(self.parameters(shapes)) * factor + shift

    def sample(self, count: int, seed: int = 0) -> Floats:
        """Rows of b from the normal distribution, each drawn back into the plausible range."""
        return plausible(np.random.default_rng(seed).normal(size=(count, len(self.modes))))


def plausible(b: ArrayLike, most: float = PLAUSIBLE) -> Floats:
    """Each row of b, shortened to `most` if it is longer."""
    rows = np.atleast_2d(np.asarray(b, float))
    return rows * most / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), most)


class StrokeModel(ShapeModel):
    """A model of the shapes of one type of stroke."""

    def shapes(self, b: ArrayLike) -> Points:
        """The strokes for rows of b. None crosses itself: a loop is smoothed away."""
        return curves.untangled(self.linear(b), self.mean)

    def locate(self, contours: Points) -> Points:
        """The shapes of further strokes, with this model's landmarks."""
        guide, places = self._guide
        return landmarks.locate(contours, guide, places[:: curves.FINENESS]).shapes()

    @cached_property
    def ends(self) -> tuple[int, int]:
        """The indices in a shape of the stroke's head and tail."""
        guide, places = self._guide
        apart = places[:: curves.FINENESS // 2] - np.array(landmarks.ends(guide))[:, None]
        head, tail = np.abs(np.sin(np.pi * apart / curves.POINTS)).argmin(1).tolist()
        return head, tail

    @cached_property
    def _guide(self) -> tuple[Points, Floats]:
        return curves.resampled(curves.flattened(self.mean))

    @staticmethod
    @override
    def _prior(mean: Points) -> Floats:
        """A Gaussian process: near points move together, and the edge swells and shrinks smoothly.

        Its modes favour the places where landmarks crowd, as the paper's Fig. 9 finds.
        """
        size, width = mean.std(), curves.mean_width(mean)
        near = np.exp(-0.5 * np.abs((mean[:, None] - mean) / (REACH * size)) ** 2)
        outward = curves.normals(mean).view(float)
        bending = np.kron(near, np.eye(2)) * (BENDING * size) ** 2
        swelling = np.kron(near, np.ones((2, 2))) * np.outer(outward, outward)
        # Alignment removes all moves that only shift, turn or scale.
        flat = np.full(len(mean), len(mean) ** -0.5)
        rigid = np.array([mean, 1j * mean, flat, 1j * flat]).view(float)
        rest = np.eye(len(outward)) - rigid.T @ rigid
        return rest @ (bending + swelling * (SWELLING * width) ** 2) @ rest
