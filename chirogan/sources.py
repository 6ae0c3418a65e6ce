"""What a user types for a source, turned into one."""

import os
from pathlib import Path

from chirogan.errors import SourceError
from chirogan.files import PROJECT_FILE
from chirogan.glyphs.fonts import SAMPLE_FONTS, Font, sample_font
from chirogan.glyphs.glyphset import PAGE_SUFFIXES, Source

type SourceLike = str | os.PathLike[str] | Source
SAMPLE = "sample:"  # before a name, it means the sample font even beside a folder of that name
DEFAULT_SOURCE = f"{SAMPLE}kai"


def open_source(source: SourceLike) -> Source:
    """Open a sample font by name, a font file (`fonts.ttc#1`), an image, a folder or a project."""
    if isinstance(source, Source):
        return source
    if isinstance(source, str) and is_sample(source):
        if source in SAMPLE_FONTS and os.path.lexists(source):
            raise SourceError(
                f"{source}: is both a sample font and a folder or file here; "
                f"write ./{source} for yours, or {SAMPLE}{source} for the font"
            )
        return sample_font(source.removeprefix(SAMPLE))
    path = Path(source).expanduser()
    if (path / PROJECT_FILE).is_file():
        from chirogan.project_folder import Project

        return Project(path).source()
    if path.is_dir() or (path.is_file() and path.suffix.lower() in PAGE_SUFFIXES):
        from chirogan.scans.source import Images  # SciPy is slow to import

        return Images(path)
    if path.is_file():
        return Font(path)
    file, _, part = str(path).rpartition("#")
    if part.isdecimal() and Path(file).is_file():
        return Font(Path(file), int(part))
    if file and (Path(file).is_dir() or "*" in Path(file).name):
        from chirogan.scans.pairs import Pairs

        return Pairs(Path(file), part)
    raise SourceError(f"{source}: no such file, folder or sample font ({', '.join(SAMPLE_FONTS)})")


def is_sample(source: str) -> bool:
    return source.removeprefix(SAMPLE) in SAMPLE_FONTS


def as_sample(source: str) -> str:
    """Where we chose a sample font ourselves, its name, spelled so that no folder can hide it."""
    return SAMPLE + source if source in SAMPLE_FONTS and os.path.lexists(source) else source
