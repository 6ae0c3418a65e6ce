"""A style setting as a TrueType font."""

import os
from datetime import date
from pathlib import Path

from chirogan.errors import SourceError
from chirogan.files import require_replaceable, require_suffix, write_output
from chirogan.fonts import sfnt
from chirogan.fonts.proofs import FontReport, report_file
from chirogan.fonts.truetype import NewFont, family_name
from chirogan.glyphs.glyphset import SIZE
from chirogan.outlines import curves
from chirogan.strokes.composing import Composer
from chirogan.strokes.controls import Style
from chirogan.strokes.hanzi import LICENCE

SUFFIXES = (".ttf", ".woff", ".woff2")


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
    font, text = NewFont(family_name(path, name), SIZE), text or composer.data.chars
    report = FontReport(missing=composer.missing(text))
    for char, shapes in composer.strokes(text, style):
        font.add(char, curves.outline(shapes), overlapping=True)
        report.made += char
    if not report.made:
        raise SourceError(f"{path}: the stroke data has none of the characters asked for")

    tables, licence = font.finish(), LICENCE.read_text("utf-8")
    notice = (
        "Copyright (C) 1999 Arphic Technology Co., Ltd. From Make Me a Hanzi's strokes, "
        f"each reshaped by chirogan on {date.today()}."
    )
    for name_id, words in ((sfnt.COPYRIGHT, notice), (sfnt.LICENCE, licence)):
        tables["name"].setName(words, name_id, *sfnt.WINDOWS_ENGLISH)
    write_output(path, sfnt.file_of(tables, path))
    write_output(report_file(path), report.text().encode())
    return report
