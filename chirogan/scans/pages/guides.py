"""The printed characters that a form shows beside each box, told from what is written in it.

Either sign gives a form away: most characters stand twice, or most that stand in a box have another
outside it. The two are then always the same step apart.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from chirogan.outlines.contours import Points
from chirogan.scans.masks import Mask

FEWEST = 6  # pairs that make a form
NEAR, SAME = 3, 0.45  # extents of a character: how far its guide may be, and how steps may differ
BEFORE, CLEAR = 0.3, 0.4  # the evidence of standing above or to the left, and how much is needed


def find_guides(
    readings: Sequence[str], boxed: Mask, centres: Points, extents: NDArray[np.floating]
) -> Mask:
    """A reading is empty where the glyph is no hanzi. Lengths are in the usual extent."""
    chars, steps = np.array(readings, str), centres[:, None] - centres
    hanzi = chars != ""
    near = (np.abs(steps) < NEAR) & (steps != 0) & hanzi & hanzi[:, None]
    halves = _at_one_step(
        near & boxed[:, None] & ~boxed, steps, max(hanzi.sum() / 3, 0.7 * boxed.sum())
    )
    if halves is None:
        halves = _at_one_step(near & (chars[:, None] == chars), steps, hanzi.sum() / 4)
        evidence = 0 if halves is None else _first_is_written(halves, centres, extents)
        if halves is None or abs(evidence) < CLEAR:
            return np.zeros(len(chars), bool)
        halves = halves if evidence > 0 else halves[::-1]
    written, printed = halves
    guides = np.isin(np.arange(len(chars)), printed)
    step = np.mean(centres[printed] - centres[written])
    guides |= (np.abs(steps - step) < SAME)[:, hanzi & ~guides].any(1)  # those that were misread
    guides[written] = False
    return guides


def _at_one_step(candidates: Mask, steps: Points, fewest: float) -> NDArray[np.intp] | None:
    """The two halves of those pairs that are the commonest step apart, if there are enough."""
    pairs = np.argwhere(candidates)
    if len(pairs) < FEWEST:
        return None
    apart = steps[tuple(pairs.T)]
    alike = np.abs(apart[:: len(apart) // 200 + 1, None] - apart) < SAME
    halves = pairs[alike[alike.sum(1).argmax()]].T
    # One who practises a character writes it many times over, and those pairs form chains.
    return (
        halves if halves.shape[1] >= max(FEWEST, fewest) and np.isin(*halves).mean() < 0.1 else None
    )


def _first_is_written(
    halves: NDArray[np.intp], centres: Points, extents: NDArray[np.floating]
) -> float:
    """The evidence for that. Type is smaller, its size varies less, and it tends to come first."""
    sizes, step = np.log(extents[halves]), np.mean(centres[halves[0]] - centres[halves[1]])
    spreads = np.log(np.subtract(*np.quantile(sizes, [0.8, 0.2], axis=1)) + 0.02)
    order = np.sign(step.real + step.imag) * BEFORE
    return float(spreads[0] - spreads[1] + 4 * np.median(sizes[0] - sizes[1]) + order)
