"""What a user types for a source, turned into one."""

import os
from functools import cache
from pathlib import Path

from chirogan.errors import SourceError
from chirogan.glyphs.fonts import SAMPLE_FONTS, Font
from chirogan.glyphs.glyphset import IMAGE_SUFFIXES, Source

type SourceLike = str | os.PathLike[str] | Source
DEFAULT_SOURCE = "kai"


def open_source(source: SourceLike) -> Source:
    """Open a sample font by name, a font file (`fonts.ttc#1`), an image or a folder of images."""
    if isinstance(source, Source):
        return source
    if isinstance(source, str) and source in SAMPLE_FONTS:
        return _sample_font(source)
    path = Path(source).expanduser()
    if path.is_dir() or (path.is_file() and path.suffix.lower() in IMAGE_SUFFIXES):
        from chirogan.glyphs.images.source import Images  # SciPy is slow to import

        return Images(path)
    if path.is_file():
        return Font(path)
    file, _, face = str(path).rpartition("#")
    if face.isdecimal() and Path(file).is_file():
        return Font(Path(file), int(face))
    raise SourceError(f"{source}: no such file, folder or sample font ({', '.join(SAMPLE_FONTS)})")


@cache
def _sample_font(name: str) -> Font:
    return Font(SAMPLE_FONTS[name])
