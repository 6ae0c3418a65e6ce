"""How alike two glyphs are, by the directions of their edges, whatever their strokes' style."""

from contextlib import suppress
from functools import cache
from itertools import batched
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from platformdirs import user_cache_path

from chirogan.errors import ChiroganError
from chirogan.files import replacing
from chirogan.glyphs.fonts import RASTERISER, SAMPLE_FONTS, Font
from chirogan.glyphs.glyphset import Ink

VERSION = 1  # raise it when `describe` would give other numbers
SIDE, CELLS = 48, 8
REACH = 2.0  # of the square that is compared, in standard deviations of the ink

type Vectors = NDArray[np.float32]


def describe(ink: Ink) -> Vectors:
    """For each glyph, the length of edge in four directions in each cell of a grid over its ink."""
    parts = [_describe(ink[start : start + 64]) for start in range(0, len(ink), 64)]
    return np.concatenate(parts) if parts else np.empty((0, 4 * CELLS**2), np.float32)


def _describe(ink: Ink) -> Vectors:
    images = np.stack([_over_ink(glyph) for glyph in ink]).astype(np.float32)
    dy, dx = np.gradient(images, axis=(1, 2))
    along = np.stack([dx, dy, (dx + dy) * 0.7071, (dx - dy) * 0.7071], axis=1)
    along *= along
    edges = along * along / ((dx * dx + dy * dy + 1) ** 1.5)[:, None]  # length times cos⁴
    offsets = (np.arange(CELLS)[:, None] + 0.5) - (np.arange(SIDE) + 0.5) * CELLS / SIDE
    blur = np.exp(-np.minimum((offsets / 0.75) ** 2, 20)).astype(np.float32)
    return _unit(np.sqrt(blur @ edges @ blur.T).reshape(len(ink), -1))


def _over_ink(glyph: Ink) -> Ink:
    places = np.arange(len(glyph)) + 0.5
    shadows = np.stack([glyph.sum(0), glyph.sum(1)]) + 1e-3
    shadows /= shadows.sum(1, keepdims=True)
    mean = shadows @ places
    half = REACH * np.sqrt(np.maximum(shadows @ places**2 - mean**2, 1))
    half = np.maximum(half, half.max() / 2)  # so that 一 stays flat
    corners = np.concatenate([mean - half, mean + half]).round()
    square = Image.fromarray(glyph).crop(tuple(corners))
    return np.asarray(square.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def _unit(vectors: Vectors) -> Vectors:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-9))


@cache
def _references() -> tuple[dict[str, int], Vectors, Vectors]:
    """Drawing `kai` takes seconds, so its descriptions are kept in the user's cache."""
    source = Font(SAMPLE_FONTS["kai"])  # without its rare hanzi
    chars = source.chars()
    name = f"labels-{VERSION}-{source.digest()[:16]}-{RASTERISER}.npz"
    path = user_cache_path("chirogan") / name
    try:
        with np.load(path) as stored:  # an archive, since that has a checksum
            vectors = stored["vectors"]
    except (OSError, ValueError, EOFError, KeyError, BadZipFile):
        vectors = describe(source.glyphs(size=64).pick(chars))
        with suppress(ChiroganError, OSError), replacing(path) as file:  # it may be read-only
            np.savez(file, vectors=vectors)
    mean = vectors.mean(0)
    return {char: row for row, char in enumerate(chars)}, mean, _unit(vectors - mean)


def likeness(first: Ink, second: Ink) -> Vectors:
    """For each pair, the cosine of their descriptions, each less its own mean."""
    a, b = (_unit(each - each.mean(1, keepdims=True)) for each in map(describe, (first, second)))
    return np.einsum("ij,ij->i", a, b)


def unlikeness(ink: Ink, chars: str) -> Vectors:
    """How many times further each glyph is from its character in `kai` than from the nearest one.

    It is infinite for a character that is rare, or that `kai` lacks.
    """
    rows, mean, references = _references()
    ratios = np.full(len(chars), np.inf, np.float32)
    for places in map(list, batched((n for n, char in enumerate(chars) if char in rows), 512)):
        distances = 1.02 - _unit(describe(ink[places]) - mean) @ references.T
        own = distances[np.arange(len(places)), [rows[chars[n]] for n in places]]
        ratios[places] = own / distances.min(1)
    return ratios
