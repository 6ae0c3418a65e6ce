"""A font's draft: each glyph with what it was made from, so that only what changed is made again.

The file is a ZIP archive of `draft.json`, the glyphs' bytes in that order, and the style if it was
learned with `like`.
"""

import json
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, Self
from zipfile import BadZipFile, ZipFile, ZipInfo

from chirogan.errors import ChiroganError
from chirogan.files import MODEL_FILE
from chirogan.fonts.packed import Packed
from chirogan.glyphs.glyphset import Note, Origin

FORMAT_VERSION = 1
_INDEX, _OUTLINES = "draft.json", "outlines"


class Glyph(NamedTuple):
    forms: list[Packed]
    """The default, and then any alternates."""
    origin: Origin
    basis: str = ""
    """The fingerprint of what it is a copy of, or the number of the source that gave its shape."""
    donors: str = ""
    doubt: float | None = None
    """That of its worst form, if it is a hanzi that was made."""
    worst: int = 0
    notes: tuple[Note, ...] = ()
    files: tuple[str, ...] = ()
    """The images of its written forms."""


@dataclass
class Draft:
    key: str = ""
    """A hash of the networks, the sources and the options, on which every glyph depends."""
    samples: dict[str, str] = field(default_factory=dict)
    """The fingerprints of the style's samples."""
    attempts: dict[str, int] = field(default_factory=dict)
    """How often the user has asked for another drawing."""
    glyphs: dict[str, Glyph] = field(default_factory=dict)
    model: bytes = b""

    @classmethod
    def read(cls, path: Path) -> Self:
        """An empty one if there is no such file."""
        if not path.exists():
            return cls()
        try:
            with ZipFile(path) as archive:
                index = json.loads(archive.read(_INDEX))
                if (version := index.pop("format_version")) != FORMAT_VERSION:
                    raise ChiroganError(
                        f"{path}: has format {version}, which needs a newer chirogan"
                    )
                outlines, model = BytesIO(archive.read(_OUTLINES)), archive.read(MODEL_FILE)
            for char, row in index["glyphs"].items():
                glyph = Glyph(*row)
                index["glyphs"][char] = glyph._replace(
                    forms=[Packed(outlines.read(length), advance) for length, advance in row[0]],
                    notes=tuple(Note(*each) for each in glyph.notes),
                    files=tuple(glyph.files),
                )
            return cls(**index, model=model)
        except (BadZipFile, OSError, LookupError, TypeError, ValueError, AttributeError) as error:
            raise ChiroganError(
                f"{path}: is no font's draft, or a damaged one; move it, or choose another name"
            ) from error

    def to_bytes(self) -> bytes:
        glyphs = dict(self.glyphs)
        rows = {c: [[(len(f.data), f.advance) for f in g.forms], *g[1:]] for c, g in glyphs.items()}
        about = {"key": self.key, "samples": self.samples, "attempts": self.attempts}
        members = {
            _INDEX: json.dumps(
                {"format_version": FORMAT_VERSION, **about, "glyphs": rows}
            ).encode(),
            _OUTLINES: b"".join(form.data for glyph in glyphs.values() for form in glyph.forms),
            MODEL_FILE: self.model,
        }
        with ZipFile(file := BytesIO(), "w") as archive:
            for name, data in members.items():
                archive.writestr(ZipInfo(name), data)
        return file.getvalue()


def draft_file(font: Path) -> Path:
    """The formats of one font share it."""
    return font.expanduser().with_suffix(".draft")
