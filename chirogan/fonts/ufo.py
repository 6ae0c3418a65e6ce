"""A font's source, as a UFO 3 for a type designer's editor."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from fontTools.ufoLib import UFOWriter

from chirogan.fonts import new
from chirogan.fonts.draft import Glyph
from chirogan.fonts.features import feature_file
from chirogan.fonts.licences import COPYRIGHT, LICENCE, LICENCE_URL
from chirogan.fonts.naming import ENGLISH
from chirogan.fonts.packed import Packed
from chirogan.fonts.proofs import most_doubtful
from chirogan.outlines.shapes import ASCENT, DESCENT, UNITS

COLOURS = {0.05: "1,0.3,0.3,1", 0.2: "1,0.65,0.2,1", 1: "1,0.95,0.6,1"}
"""Red, orange and pale yellow, for the made glyphs within each share of the most doubtful."""
_NOTICES = {
    "copyright": COPYRIGHT,
    "openTypeNameLicense": LICENCE,
    "openTypeNameLicenseURL": LICENCE_URL,
}


def write_ufo(
    folder: Path, font: new.NewFont, glyphs: Mapping[str, Glyph], units: int | None
) -> None:
    """With `units`, these glyphs complete a font of that em, which has the metrics and features."""
    made = most_doubtful(glyphs)
    ranks = {char: place / len(made) for place, char in enumerate(made)}
    with UFOWriter(folder, validate=False) as writer:
        layer = writer.getGlyphSet(validateWrite=False)

        def write(name: str, **attributes: Any) -> None:
            packed = font.glyphs[name]
            about = SimpleNamespace(width=packed.advance, height=units or UNITS, **attributes)
            layer.writeGlyph(name, about, partial(_draw, packed))

        if not units:
            write(".notdef")
        for char, names in font.glyph_names.items():
            lib: dict[str, Any] = {"org.chirogan.origin": glyphs[char].origin}
            lib |= {} if units else {"public.verticalOrigin": ASCENT}
            if char in ranks:
                lib["org.chirogan.doubt"] = glyphs[char].doubt
                lib["public.markColor"] = next(c for s, c in COLOURS.items() if ranks[char] < s)
            for name in names:
                write(name, unicodes=[ord(char)] * (name == names[0]), lib=lib)
        layer.writeContents()
        writer.writeLayerContents()
        info = _names(font) | ({"unitsPerEm": units} if units else _metrics(font))
        writer.writeInfo(SimpleNamespace(**info), validate=True)
        writer.writeLib({"public.glyphOrder": [name for name in font.glyphs if name in layer]})
        if not units:
            writer.writeFeatures(feature_file(font.glyph_names))


def _draw(packed: Packed, pen: Any) -> None:
    """A UFO keeps the ink on the left."""
    for points, on_curve in packed.shape().outline:
        pen.beginPath()
        xs, ys, ons = (
            each[::-1].tolist()
            for each in (points.real.astype(int), points.imag.astype(int), on_curve)
        )
        for place, point in enumerate(zip(xs, ys, strict=True)):
            pen.addPoint(point, ("line" if ons[place - 1] else "qcurve") if ons[place] else None)
        pen.endPath()


def _names(font: new.NewFont) -> dict[str, Any]:
    notices = {key: font.records.get((number, ENGLISH)) for key, number in _NOTICES.items()}
    return notices | {
        "familyName": font.names.english,
        "styleName": "Regular",
        "postscriptFontName": font.names.postscript,
        "versionMajor": 1,
        "versionMinor": 0,
        "openTypeNameRecords": [
            {
                "nameID": number,
                "platformID": 3,
                "encodingID": 1,
                "languageID": language,
                "string": text,
            }
            for (number, language), text in font.records.items()
            if language != ENGLISH
        ],
    }


def _metrics(font: new.NewFont) -> dict[str, Any]:
    half = (font.ascent - font.descent) // 2
    return {
        "unitsPerEm": UNITS,
        "ascender": ASCENT,
        "descender": DESCENT,
        "xHeight": font.x_height,
        "capHeight": font.cap_height,
        **{
            f"openType{table}{name}": value
            for table in ("Hhea", "OS2Typo")
            for name, value in (
                ("Ascender", font.ascent),
                ("Descender", font.descent),
                ("LineGap", 0),
            )
        },
        "openTypeOS2WinAscent": font.ascent,
        "openTypeOS2WinDescent": -font.descent,
        "openTypeOS2Selection": [7],
        "openTypeOS2Type": [],
        "openTypeOS2CodePageRanges": new.CODE_PAGES,
        "openTypeVheaVertTypoAscender": half,
        "openTypeVheaVertTypoDescender": -half,
        "openTypeVheaVertTypoLineGap": 0,
    }
