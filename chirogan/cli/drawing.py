"""`chirogan glyphs`, `skeleton` and `translate`: a source in, and images out."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

import chirogan
from chirogan.errors import ChiroganError, SourceError
from chirogan.files import replacing, require_unused
from chirogan.glyphs.folders import write_folder
from chirogan.glyphs.glyphset import GlyphSet, Source
from chirogan.glyphs.sheets import set_text

_OTHER_FORMATS = (".svg", ".jpg", ".jpeg", ".pdf", ".webp", ".gif", ".tif", ".tiff", ".ttf", ".otf")


def glyphs(arguments: Namespace) -> None:
    _write(_open(arguments).glyphs(arguments.text), arguments)


def skeleton(arguments: Namespace) -> None:
    drawn = _open(arguments).glyphs(arguments.text)
    lines = chirogan.skeletonize(drawn.ink, width=arguments.width)
    _write(replace(drawn, ink=lines * np.uint8(255)), arguments)


def translate(arguments: Namespace) -> None:
    source = _open(arguments)
    model = chirogan.load(arguments.model, device="auto")
    _write(model.translate(arguments.text, style=arguments.style, source=source), arguments)


def _open(arguments: Namespace) -> Source:
    """Open the source, once it is clear that the result can be written."""
    suffix = arguments.out.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise ChiroganError(f"{arguments.out}: --out must be a folder or a .png file")
    if suffix != ".png":
        require_unused(arguments.out)
    elif arguments.text is None:
        raise ChiroganError(f"{arguments.out}: one picture needs --text; or name a folder")
    return chirogan.open_source(arguments.source)


def _write(drawn: GlyphSet, arguments: Namespace) -> None:
    if not len(drawn):
        raise SourceError(f"{arguments.source}: nothing to draw: {drawn.summary()}")
    if arguments.out.suffix.lower() == ".png":
        with replacing(arguments.out) as file:
            set_text(drawn, arguments.text).save(file, "PNG")
    else:
        write_folder(drawn, arguments.out)
    print(f"{arguments.out}: {drawn.summary()}")
