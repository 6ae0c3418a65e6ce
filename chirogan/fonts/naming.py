"""A new font's names."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from chirogan.errors import ChiroganError
from chirogan.glyphs.charsets import is_hanzi

LONGEST = 31  # characters that Windows shows
VERSION = "1.000"
ENGLISH = 0x409
CHINESE = 0x804, 0x404  # simplified and traditional


class Names(NamedTuple):
    english: str
    chinese: str

    @classmethod
    def of(cls, path: Path, given: str | Sequence[str] | None) -> Self:
        """One name serves both languages. Of two, the one with hanzi is the Chinese."""
        listed = [path.stem] if given is None else [given] if isinstance(given, str) else given
        names = sorted((" ".join(name.split()) for name in listed), key=_has_hanzi)
        if not all(0 < len(name) <= LONGEST and name.isprintable() for name in names):
            raise ChiroganError(f"a font's name needs 1 to {LONGEST} characters; see --name")
        if len(names) != 1 and list(map(_has_hanzi, names)) != [False, True]:
            raise ChiroganError("a font takes one name, or one in English and one in Chinese")
        return cls(names[0], names[-1])

    @property
    def postscript(self) -> str:
        """It has only ASCII's letters and digits, so a hash stands for whatever else there is."""
        name = re.sub("[^A-Za-z0-9]", "", self.english)
        if name != self.english.replace(" ", ""):
            name += f"Font{zlib.crc32(self.english.encode()):08X}"
        return f"{name}-Regular"

    def records(self) -> dict[tuple[int, int], str]:
        """By name ID and Windows's language."""
        english = {
            1: self.english,
            2: "Regular",
            3: f"{VERSION};{self.postscript}",
            4: f"{self.english} Regular",
            5: f"Version {VERSION}",
            6: self.postscript,
        }
        records = {(number, ENGLISH): text for number, text in english.items()}
        for language in CHINESE:
            chinese = {1: self.chinese, 2: "Regular", 4: f"{self.chinese} Regular"}
            records |= {(number, language): text for number, text in chinese.items()}
        return records


def _has_hanzi(name: str) -> bool:
    return any(map(is_hanzi, name))
