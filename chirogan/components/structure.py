"""Each character's strokes, from the table that `scripts/build_structure.py` writes."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TABLE = Path(__file__).parents[1] / "data" / "strokes" / "structure.npz"
POINTS = 10  # on a median, evenly spaced
STEPS = 2  # that the table has to a pixel
LATEST = 2  # strokes that may close a frame after its contents, as in 国

type Points = NDArray[np.complex128]
type Mask = NDArray[np.bool_]


class Structure(NamedTuple):
    """Medians have the shape (strokes, POINTS), in the pixels of a glyph of the usual size."""

    medians: Points
    """As the stroke data has them."""
    on_kai: Points
    """The same, registered to the sample font `kai`."""
    runs: NDArray[np.uint8]
    """The first stroke and the count of each run that comes away cleanly in `kai`."""


@cache
def all_runs(count: int) -> NDArray[np.uint8]:
    """Of a character with this many strokes."""
    runs = [
        (first, length)
        for first in range(count)
        for length in range(1, count + (first == 0))
        if first + length <= count or first >= count - LATEST
    ]
    return np.array(runs, np.uint8)


def masks_of(runs: NDArray[np.uint8], count: int) -> Mask:
    """Shape (runs, strokes). A run that passes the last stroke goes on with the first."""
    return (np.arange(count) - runs[:, :1]) % count < runs[:, 1:]


def packed(medians: Points) -> NDArray[np.uint8]:
    """Each point as its step from the one before, which compresses well."""
    places = np.stack([medians.real, medians.imag]) * STEPS
    return np.diff(places.round().clip(0, 255).astype(np.uint8), prepend=np.uint8(0))


def unpacked(steps: NDArray[np.uint8]) -> Points:
    x, y = steps.cumsum(-1, dtype=np.uint8) / STEPS
    return x + 1j * y


@cache
def structures() -> dict[str, Structure]:
    with np.load(TABLE) as table:
        medians, on_kai, runs = unpacked(table["medians"]), unpacked(table["on_kai"]), table["runs"]
        strokes, counts = (table[name].cumsum()[:-1] for name in ("stroke_counts", "run_counts"))
        parts = np.split(medians, strokes), np.split(on_kai, strokes), np.split(runs, counts)
        return dict(zip(map(chr, table["chars"]), map(Structure, *parts), strict=True))
