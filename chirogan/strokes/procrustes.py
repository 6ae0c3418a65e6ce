"""Section 4.2: Generalised Procrustes analysis, and the projection into the tangent space.

With points as complex numbers, the best rotation of a shape onto another is the phase of their
inner product. So a round of alignment is two matrix products, whatever the number of shapes.
"""

import numpy as np

from chirogan.outlines.contours import Points
from chirogan.outlines.curves import unit

ROUNDS = 100


def preshapes(shapes: Points) -> Points:
    """Centred on the origin, at unit size."""
    centred = shapes - shapes.mean(-1, keepdims=True)
    return centred / np.linalg.norm(centred, axis=-1, keepdims=True)


def align(shapes: Points) -> tuple[Points, Points]:
    """The shapes turned onto their mean, and that mean, which lies as they do on average."""
    shapes = preshapes(shapes)
    mean = shapes[0]
    for _ in range(ROUNDS):
        before, mean = mean, preshapes(unit(shapes @ mean.conj()).conj() @ shapes)
        if np.abs(mean - before).max() < 1e-12:
            break
    mean = mean * unit(unit(shapes @ mean.conj()).sum(keepdims=True))
    return shapes * unit(shapes @ mean.conj()).conj()[:, None], mean


def to_tangent(shapes: Points, mean: Points) -> tuple[Points, Points, Points]:
    """Each shape in the hyperplane through the unit `mean`, and the factor and shift that undo it.

    This is Cootes and Taylor's projection, which only scales, and so leaves the shape as it is.
    """
    shift = shapes.mean(1, keepdims=True)
    factor = (shapes - shift) @ mean.conj()[:, None]
    return (shapes - shift) / factor, factor, shift
