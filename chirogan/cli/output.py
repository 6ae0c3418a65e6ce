"""Where a command's glyphs go: a folder, or one picture of a text."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from chirogan import typesetting
from chirogan.errors import ChiroganError, SourceError
from chirogan.files import require_no_input, require_replaceable, require_unused, write_output
from chirogan.glyphs.charsets import read_charset
from chirogan.glyphs.glyphset import FONT_SUFFIXES, IMAGE_SUFFIXES, GlyphSet, Order, named
from chirogan.scans.folders import REPORT, SHEET_GLYPHS, write_folder

if TYPE_CHECKING:
    from chirogan.outlines.contours import Outline

PICTURES = (".png", ".svg")
_FILES = (*IMAGE_SUFFIXES, *FONT_SUFFIXES, ".pdf")


def asked_text(arguments: Namespace) -> str | None:
    """The characters of `--charset` and `--text` together."""
    text: str | None = arguments.text
    if text and text.lower().endswith(".txt"):
        text = read_charset(text)
    return read_charset(arguments.charset) + (text or "") if arguments.charset else text


def announce(folder: Path, glyphs: GlyphSet) -> None:
    see = f"; see {folder / REPORT}" if glyphs.notes else ""
    print(f"{folder}: {glyphs.summary()}{see}", *named(glyphs.notes), sep="\n")


class Output:
    def __init__(self, arguments: Namespace, source: str) -> None:
        """Check `--out` before any work."""
        self._source, self._text = source, arguments.text
        self.order: Order = arguments.order or "rows"
        self._out = out = arguments.out
        self.is_picture, path = out.suffix.lower() in PICTURES, Path(source).expanduser()
        if not self.is_picture:
            if out.suffix.lower() in _FILES:
                raise ChiroganError(f"{out}: --out must be a folder, or a .png or .svg file")
            if arguments.order:
                raise ChiroganError("--order is for a .png or .svg file, or for `glyphs --page`")
            require_unused(out)
            return
        require_no_input(out, [path])
        require_replaceable(out)
        if self._text is None and not path.is_dir() and path.suffix.lower() not in IMAGE_SUFFIXES:
            raise ChiroganError(f"{out}: one picture needs --text; or name a folder")

    def write(
        self,
        parts: Iterable[GlyphSet],
        outlines: "Iterable[Outline] | None" = None,
    ) -> None:
        """Without `outlines`, an SVG file has the glyphs traced."""
        out, parts = self._out, self._checked(parts)
        if self.is_picture:
            drawn = GlyphSet.joined(list(parts))
            grid = typesetting.lay_out(drawn, self._text, self.order)
            write_output(out, typesetting.picture_of(drawn, grid, out.suffix, outlines))
            print(f"{out}: {drawn.summary()}", *drawn.notes, sep="\n")
        else:
            announce(out, write_folder(parts, out))

    def _checked(self, parts: Iterable[GlyphSet]) -> Iterator[GlyphSet]:
        count, empty = 0, []
        for part in parts:
            count += len(part)
            if self.is_picture and self._text is None and count > SHEET_GLYPHS:
                limit = f"a picture of over {SHEET_GLYPHS} glyphs needs --text"
                raise ChiroganError(f"{self._out}: {limit}")
            if not count:
                empty.append(part)
            yield part
        if not count:
            raise SourceError(f"{self._source}: {GlyphSet.joined(empty).why_empty()}")
