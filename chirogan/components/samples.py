"""The user's glyphs with what was found in them, and the bytes in which a model file keeps them."""

import io
import zlib
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chirogan.components.structure import POINTS, packed, structures, unpacked
from chirogan.glyphs.glyphset import INK_THRESHOLD, SIZE, Ink

DETAIL = 256  # the side at which samples are kept and cut, and glyphs composed
SCALE = DETAIL // SIZE


class Sample(NamedTuple):
    char: str
    picture: bytes
    """Its ink, deflated."""
    width: float
    """Of its strokes."""
    medians: NDArray[np.complex128]
    runs: NDArray[np.uint8]
    """Those that are cut surely enough to serve as donors."""
    doubts: NDArray[np.float32]
    """Of each, from 0 to 1."""
    stretch: complex = 1 + 1j
    """How much wider and taller it is than TNet would have made it."""
    fingerprint: str = ""
    """That of its character in the source."""

    @classmethod
    def uncut(cls, char: str, ink: Ink) -> Self:
        """One that serves only as itself."""
        medians, runs = np.zeros((0, POINTS), complex), np.zeros((0, 2), np.uint8)
        picture, doubts = zlib.compress(ink.tobytes()), np.zeros(0, np.float32)
        return cls(char, picture, stroke_width(ink), medians, runs, doubts)

    @classmethod
    def imagined(cls, char: str) -> Self:
        """What a glyph would give if it came apart as it does in `kai`."""
        _, medians, runs = structures()[char]
        return cls(char, b"", 0, medians, runs, np.zeros(len(runs), np.float32))

    @property
    def ink(self) -> Ink:
        pixels = zlib.decompressobj().decompress(self.picture, DETAIL**2)
        return np.frombuffer(pixels, np.uint8).reshape(DETAIL, DETAIL)


def stroke_width(ink: Ink) -> float:
    """Twice the area over the length of the edge, in the pixels of a glyph of the usual size."""
    solid = ink >= INK_THRESHOLD
    pairs = (
        (solid[1:], solid[:-1]),
        (solid[:, 1:], solid[:, :-1]),
        (solid[1:, 1:], solid[:-1, :-1]),
        (solid[1:, :-1], solid[:-1, 1:]),
    )
    down, across, *slanted = (np.count_nonzero(a != b) for a, b in pairs)
    edge = np.pi / 8 * (down + across + sum(slanted) / 2**0.5)  # Crofton's formula
    return float(2 * np.count_nonzero(solid) / max(edge, 1) * SIZE / len(ink))


def pack_samples(samples: Sequence[Sample]) -> bytes:
    chars, pictures, widths, medians, runs, doubts, stretches, prints = zip(*samples, strict=True)
    np.savez(
        buffer := io.BytesIO(),
        chars=list(map(ord, chars)),
        counts=[list(map(len, each)) for each in (pictures, medians, runs)],
        pictures=np.frombuffer(b"".join(pictures), np.uint8),
        widths=widths,
        medians=packed(np.concatenate(medians)),
        runs=np.concatenate(runs),
        doubts=np.concatenate(doubts),
        stretches=stretches,
        fingerprints=prints,
    )
    return buffer.getvalue()


def unpack_samples(data: bytes) -> list[Sample]:
    """The archive's checksums catch damage."""
    with np.load(io.BytesIO(data)) as stored:
        by_picture, by_stroke, by_run = stored["counts"].cumsum(1)[:, :-1]
        columns = (
            map(chr, stored["chars"]),
            map(bytes, np.split(stored["pictures"], by_picture)),
            stored["widths"].tolist(),
            np.split(unpacked(stored["medians"]), by_stroke),
            np.split(stored["runs"], by_run),
            np.split(stored["doubts"], by_run),
            stored["stretches"].tolist(),
            stored["fingerprints"].tolist()
            if "fingerprints" in stored
            else [""] * len(stored["chars"]),
        )
        samples = [Sample(*row) for row in zip(*columns, strict=True)]
    for sample in samples:
        if len(sample.runs) and sample.medians.shape != structures()[sample.char].medians.shape:
            raise ValueError(f"the strokes of {sample.char} are not those of the stroke data")
    return samples
