"""A style setting as a TrueType font."""

import os
from datetime import date
from pathlib import Path

from chirogan.errors import SourceError
from chirogan.files import require_replaceable, require_suffix, write_output
from chirogan.fonts import sfnt
from chirogan.fonts.naming import Names
from chirogan.fonts.new import NewFont
from chirogan.fonts.packed import Packed
from chirogan.fonts.proofs import FontReport, report_file
from chirogan.glyphs.glyphset import SIZE, Notice
from chirogan.outlines import curves
from chirogan.outlines.shapes import UNITS, Frame
from chirogan.strokes.composing import Composer
from chirogan.strokes.controls import Style
from chirogan.strokes.hanzi import LICENCE

SUFFIXES = (".ttf", ".woff", ".woff2")
SPACES = {" ": UNITS // 3, "\xa0": UNITS // 3, "\u3000": UNITS}


def make_font(
    composer: Composer,
    style: Style,
    out: str | os.PathLike[str],
    text: str | None = None,
    name: str | None = None,
) -> FontReport:
    """Write the characters of `text`, or else all the data's, and a report beside the font.

    The font is under the data's licence, and so borrows no punctuation from fonts under another.
    """
    path = Path(out).expanduser()
    require_suffix(path, SUFFIXES)
    require_replaceable(path, report_file(path))
    names, text = Names.of(path, name), text or composer.data.chars
    frame = Frame.usual(SIZE)
    glyphs = {
        char: [Packed.of(frame.place(curves.outline(shapes)), overlapping=True)]
        for char, shapes in composer.strokes(text, style)
    }
    if not glyphs:
        raise SourceError(f"{path}: the stroke data has none of the characters asked for")
    report = FontReport("".join(glyphs), missing=composer.missing(text))
    report.licences = [
        "It falls under the Arphic Public License, because its strokes are Arphic's."
    ]
    owner = (
        "Copyright (C) 1999 Arphic Technology Co., Ltd. From Make Me a Hanzi's strokes, "
        f"each reshaped by chirogan on {date.today()}."
    )
    glyphs |= {space: [Packed(b"", advance)] for space, advance in SPACES.items()}
    font = NewFont(names, glyphs, [Notice("", owner, LICENCE.read_text("utf-8"), "")])
    write_output(path, sfnt.file_of(font.tables(), path))
    write_output(report_file(path), report.text().encode())
    return report
