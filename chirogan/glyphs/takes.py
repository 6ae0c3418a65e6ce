"""Further drawings of a character: its alternates, and those that a user asks for."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chirogan.glyphs.glyphset import Ink

STRETCH, SWELL, TILT = 0.04, 0.045, 0.035  # at most, in half-widths of the glyph


class Take(NamedTuple):
    """Which drawing of a character is meant. The same take always gives the same drawing."""

    attempt: int = 0
    """How often the user has asked for another."""
    form: int = 0
    """0 is the default glyph, and the others are its alternates."""

    def chance(self, char: str) -> np.random.Generator:
        return np.random.default_rng([zlib.crc32(char.encode()), *self])

    def varied(
        self, char: str, points: NDArray[np.complex128], *, freehand: bool
    ) -> NDArray[np.complex128]:
        """In slightly other proportions. The points lie within a square from -1 to 1.

        Unless `freehand`, level strokes stay level and upright ones upright.
        """
        if self == FIRST:
            return points
        # The first two alternates lean opposite ways, so that they differ from each other too.
        chance = Take(self.attempt).chance(char)
        amounts = (
            chance.choice([-1, 1], 6) * self.chance(char).uniform(0.5, 1, 6) * (-1) ** self.form
        )
        x, y = (
            each * (1 + STRETCH * stretch) + SWELL * swell * (1 - each.clip(-1, 1) ** 2)
            for each, stretch, swell in zip(
                (points.real, points.imag), amounts[:2], amounts[2:4], strict=True
            )
        )
        lean, rise = TILT * freehand * amounts[4:]
        return np.asarray(x + lean * y + 1j * (y + rise * x))

    def nudged(self, char: str, ink: Ink) -> Ink:
        """A source glyph that thins to another skeleton, on which RNet makes other slips."""
        if self == FIRST:
            return ink
        left, top, right, bottom = self.chance(char).uniform(0, 0.04 * len(ink), 4)
        picture, sign = Image.fromarray(ink), (-1) ** (self.attempt + self.form)
        box = sign * left, -sign * top, len(ink) - sign * right, len(ink) + sign * bottom
        return np.asarray(
            picture.transform(picture.size, Image.Transform.EXTENT, box, Image.Resampling.BILINEAR)
        )


FIRST = Take()
