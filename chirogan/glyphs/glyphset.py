"""Normalised glyphs: what every source gives and every network starts from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched, groupby
from pathlib import Path
from typing import Literal, NamedTuple, Self, override

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chirogan.glyphs.charsets import code_point, is_label, visible

type Ink = NDArray[np.uint8]
"""Images as ink coverage: 0 is paper and 255 is ink."""

INK_THRESHOLD = 128
SIZE = 128  # the side of a glyph in pixels, unless a model says otherwise
PART = 128  # glyphs that are held at once, where they come in parts
FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".woff", ".woff2")
IMAGE_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".jfif",
    ".avif",
    ".heic",
    ".heif",
    ".webp",
    ".tif",
    ".tiff",
    ".gif",
    ".bmp",
)
PAGE_SUFFIXES = (*IMAGE_SUFFIXES, ".pdf")

type Order = Literal["rows", "columns"]
"""Rows from the top, or columns from the right."""
type Origin = Literal["written", "composed", "drawn", "borrowed"]
"""The user's own glyph, one with ink of theirs, one from the networks alone, or a font's curves."""


class Note(NamedTuple):
    """Something that was skipped or is in doubt."""

    kind: str
    subject: str
    why: str

    @override
    def __str__(self) -> str:
        return ": ".join(self)


class Notice(NamedTuple):
    """What a font says about who owns it."""

    name: str
    copyright: str
    licence: str
    url: str


@dataclass
class GlyphSet:
    """Glyphs with their characters, and the characters that gave no glyph."""

    chars: str
    """One for each glyph. An image with no label has a stand-in, which is no character."""
    ink: Ink
    """Shape (glyphs, size, size)."""
    missing: str = ""
    """Asked for, but not in the source."""
    blank: str = ""
    """In the source, but without ink."""
    clipped: str = ""
    """Among `chars`, but larger than the canvas."""
    files: list[str] = field(default_factory=list)
    """If they came from images, each one's path within its folder."""
    notes: list[Note] = field(default_factory=list)
    generated: bool = False
    """Whether a model drew them."""
    origins: dict[str, Origin] = field(default_factory=dict)
    """In a style that has samples, where each hanzi's ink came from."""
    donors: dict[str, str] = field(default_factory=dict)
    """For each that was composed, the characters that gave its components."""

    @classmethod
    def joined(cls, parts: Sequence["GlyphSet"]) -> Self:
        texts = zip(*((p.chars, p.missing, p.blank, p.clipped) for p in parts), strict=True)
        chars, missing, blank, clipped = map("".join, texts)
        files, notes = [f for p in parts for f in p.files], [n for p in parts for n in p.notes]
        ink = np.concatenate([part.ink for part in parts])
        generated = any(part.generated for part in parts)
        origins = {char: origin for part in parts for char, origin in part.origins.items()}
        donors = {char: given for part in parts for char, given in part.donors.items()}
        return cls(chars, ink, missing, blank, clipped, files, notes, generated, origins, donors)

    @property
    def labels(self) -> list[str]:
        """Each glyph's character, or the empty string."""
        return [char if is_label(char) else "" for char in self.chars]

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
        """The counts in one line."""
        parts = [count_of(len(self), "glyph"), *counted(self._problems())]
        counts = Counter({"unlabelled": self.labels.count("")})
        counts.update(self.origins.values())
        counts.update(note.kind for note in self.notes)
        return ", ".join([*parts, *(f"{n} {kind}" for kind, n in counts.items() if n)])

    def why_empty(self) -> str:
        why = [self.summary(), *(f"{note.subject} {note.why}" for note in self.notes[:3])]
        return f"nothing to draw: {'; '.join(why)}"

    def report(self) -> str:
        """The summary, and a line for each thing that it counts as wrong."""
        lines = [
            f"{k}: {c} {code_point(c)}" for k, chars in self._problems().items() for c in chars
        ]
        for origin, chars in by_origin(self.origins).items():
            lines.append(f"{origin}: {chars}")
        lines += map(str, sorted(self.notes))
        return "\n".join([self.summary(), *lines, ""])

    def _problems(self) -> dict[str, str]:
        return {"missing": self.missing, "blank": self.blank, "clipped": self.clipped}


def resized(ink: Ink, size: int) -> Ink:
    """Glyphs at another size. Enlarged, they keep an edge that is one pixel wide."""
    if size == ink.shape[-1]:
        return ink
    result, scale = np.empty((len(ink), size, size), np.uint8), size / ink.shape[-1]
    for glyph, own in zip(result, ink, strict=True):
        if scale > 1:
            larger = Image.fromarray(own.astype(np.float32)).resize((size, size))
            glyph[:] = (127.5 + scale * (np.asarray(larger) - 127.5)).clip(0, 255)
        else:
            how = Image.Resampling.HAMMING if scale**-1 % 1 else Image.Resampling.BOX
            glyph[:] = np.asarray(Image.fromarray(own).resize((size, size), how))
    return result


def by_origin(origins: dict[str, Origin]) -> dict[Origin, str]:
    kinds = sorted(set(origins.values()), reverse=True)
    return {kind: "".join(char for char in origins if origins[char] == kind) for kind in kinds}


def count_of(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def counted(kinds: dict[str, str]) -> list[str]:
    """For each kind that has any characters, their count and the first few."""
    return [f"{len(c)} {k} ({c[:12]}{'…' if c[12:] else ''})" for k, c in kinds.items() if c]


def named(notes: Iterable[Note], most: int = 10) -> list[str]:
    """A line for each of the first few of each kind, for a terminal."""
    lines = []
    for kind, group in groupby(sorted(notes), lambda note: note.kind):
        alike = list(map(str, group))
        lines += alike[:most]
        if len(alike) > most:
            lines.append(f"{kind}: and {len(alike) - most} more")
    return lines


class Source(ABC):
    """A font or some images: anything that can draw characters."""

    name: str
    is_sample = False
    """Whether it is one of the package's fonts, whose labels need no check."""
    generated = False
    """Whether a model drew all of it."""
    pairs_folder: Path | None = None
    """If it is one side of a set of pairs, the folder of them all."""
    notes: list[Note]
    """What is wrong with it as a whole, whichever characters are asked for."""

    @abstractmethod
    def chars(self) -> str:
        """The characters that are drawn when no text is given."""

    @abstractmethod
    def digest(self) -> str:
        """A hash of the content, which does not depend on where the source is kept."""

    @abstractmethod
    def glyphs(self, text: str | None = None, size: int = SIZE, *, every: bool = False) -> GlyphSet:
        """Draw each distinct character of `text`, skipping missing and blank ones.

        With `every`, or with no text, a character that has several images gives them all.
        """

    def parts(
        self, text: str | None = None, size: int = SIZE, *, every: bool = False
    ) -> Iterator[GlyphSet]:
        """What `glyphs` gives, in at least one part, so that memory stays bounded."""
        for number, part in enumerate(self._parts(text, size, every)):
            part.notes[:0] = [] if number else self.notes
            yield part

    def fingerprints(self) -> dict[str, str]:
        """For each character, a hash that changes when its glyphs do."""
        return {char: f"{ord(char):x}{self.digest()[:16]}" for char in self.chars()}

    def notice(self) -> Notice | None:
        """Images have none."""
        return None

    def file_chars(self) -> dict[str, str]:
        """The character of each of its images, under the name that its notes use."""
        return {}

    def unlabelled(self) -> list[Note]:
        """A note on each file that no text can ask for."""
        return []

    def _parts(self, text: str | None, size: int, every: bool) -> Iterator[GlyphSet]:
        chars = self.chars() if text is None else "".join(dict.fromkeys(visible(text)))
        for part in list(batched(chars, PART)) or [()]:
            yield self.glyphs("".join(part), size, every=every)
