"""Normalised glyphs: what every source gives and every network starts from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chirogan.glyphs.charsets import visible

Ink = NDArray[np.uint8]
"""Images as ink coverage: 0 is paper and 255 is ink."""

INK_THRESHOLD = 128
SIZE = 128  # the side of a glyph in pixels, unless a model says otherwise


@dataclass
class GlyphSet:
    """Glyphs with their characters, and the characters that gave no glyph."""

    chars: str
    ink: Ink
    """Shape (glyphs, size, size)."""
    missing: str = ""
    """Asked for, but not in the source."""
    blank: str = ""
    """In the source, but without ink."""
    clipped: str = ""
    """Among `chars`, but larger than the canvas."""

    def __len__(self) -> int:
        return len(self.chars)

    def pick(self, chars: Sequence[str]) -> Ink:
        """The glyphs of these characters in this order, with paper for any that is not here."""
        place = {char: index for index, char in enumerate(self.chars)}
        ink = np.zeros((len(chars), *self.ink.shape[1:]), np.uint8)
        for cell, char in zip(ink, chars, strict=True):
            if char in place:
                cell[:] = self.ink[place[char]]
        return ink

    def summary(self) -> str:
        """The counts in one line, with the first few characters of each kind."""
        parts = [f"{len(self)} glyph{'s' * (len(self) != 1)}"]
        for kind, chars in self.problems().items():
            if chars:
                parts.append(f"{len(chars)} {kind} ({chars[:12]}{'…' * (len(chars) > 12)})")
        return ", ".join(parts)

    def problems(self) -> dict[str, str]:
        return {"missing": self.missing, "blank": self.blank, "clipped": self.clipped}


class Source(ABC):
    """A font or a folder: anything that can draw characters."""

    name: str

    @abstractmethod
    def chars(self) -> str:
        """The characters that are drawn when no text is given."""

    @abstractmethod
    def digest(self) -> str:
        """A hash of the content, which does not depend on where the source is kept."""

    @abstractmethod
    def _draw(self, chars: str, size: int) -> Iterator[tuple[Ink, bool] | None]:
        """For each character its image and whether that is clipped, or None if it is missing."""

    def glyphs(self, text: str | None = None, size: int = SIZE) -> GlyphSet:
        """Draw each distinct character of `text`, skipping missing and blank ones."""
        chars = "".join(dict.fromkeys(self.chars() if text is None else visible(text)))
        ink = np.empty((len(chars), size, size), np.uint8)
        kept, missing, blank, clipped = "", "", "", ""
        for char, drawn in zip(chars, self._draw(chars, size), strict=True):
            if drawn is None:
                missing += char
            elif drawn[0].max() < INK_THRESHOLD:
                blank += char
            else:
                ink[len(kept)] = drawn[0]
                kept += char
                clipped += char * bool(drawn[1])
        return GlyphSet(kept, ink[: len(kept)], missing, blank, clipped)
