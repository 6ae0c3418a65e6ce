"""A new font's tables, with TrueType's outlines or with PostScript's."""

from collections.abc import Mapping, Sequence

import numpy as np
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.fontBuilder import FontBuilder
from fontTools.misc.timeTools import timestampFromString
from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables._g_l_y_f import Glyph
from fontTools.ttLib.tables.ttProgram import Program

from chirogan.fonts import sfnt
from chirogan.fonts.features import feature_file
from chirogan.fonts.licences import merged
from chirogan.fonts.naming import ENGLISH, VERSION, Names
from chirogan.fonts.packed import Packed
from chirogan.glyphs.glyphset import Notice
from chirogan.outlines.contours import Contour
from chirogan.outlines.shapes import ASCENT, DESCENT, UNITS, Shape

LEADING = 100  # above the em and below it, at least
DATE = "Thu Jan  1 00:00:00 2026"  # of every font, so that the same input gives the same bytes
CODE_PAGES = [0, 18, 20]  # Latin, and both kinds of Chinese. Word wants them before it uses a font
SMOOTH = 0b1111  # at every size
DROPOUT = "PUSHW[] 511 SCANCTRL[] PUSHB[] 4 SCANTYPE[]"  # keeps thin strokes where nothing smooths
UNDERLINE = 50


class NewFont:
    def __init__(
        self, names: Names, glyphs: Mapping[str, Sequence[Packed]], notices: Sequence[Notice]
    ) -> None:
        """`glyphs` has each character's default form, and then its alternates."""
        self.names = names
        self.records = names.records() | {(n, ENGLISH): t for n, t in merged(notices).items()}
        self.glyph_names = {
            char: [sfnt.glyph_name(char) + f".alt{n}" * (n > 0) for n in range(len(glyphs[char]))]
            for char in sorted(glyphs)
        }
        self.glyphs = {".notdef": Packed.of(_notdef())}
        for part in (slice(1), slice(1, None)):  # alternates come last, so that the cmap has runs
            for char, own in self.glyph_names.items():
                self.glyphs |= zip(own[part], glyphs[char][part], strict=True)
        sfnt.require_room(len(self.glyphs))
        boxes = np.array([glyph.box() for glyph in self.glyphs.values()])
        # All three sets of line metrics get these, so that every platform spaces lines alike.
        self.ascent = max(ASCENT + LEADING, int(boxes[:, 3].max()))
        self.descent = min(DESCENT - LEADING, int(boxes[:, 1].min()))
        self.x_height, self.cap_height = (glyphs[c][0].box()[3] if c in glyphs else 0 for c in "xH")

    def tables(self, *, cff: bool = False) -> TTFont:
        builder, glyphs = FontBuilder(UNITS, isTTF=not cff), self.glyphs
        font, date = builder.font, timestampFromString(DATE)
        font.recalcBBoxes = font.recalcTimestamp = False
        builder.updateHead(created=date, modified=date, fontRevision=float(VERSION))
        builder.setupGlyphOrder(list(glyphs))
        builder.setupCharacterMap({})
        sfnt.map_characters(font, {char: own[0] for char, own in self.glyph_names.items()})
        if cff:
            strings = {name: glyph.charstring() for name, glyph in glyphs.items()}
            builder.setupCFF(self.names.postscript, {"FontBBox": [0, 0, 0, 0]}, strings, {})
            builder.setupVerticalOrigins({}, ASCENT)
        else:
            self._setup_truetype(builder)
        builder.setupHorizontalMetrics({})
        builder.setupVerticalMetrics({})
        sides = dict.fromkeys(("minLeftSideBearing", "minRightSideBearing"), UNITS)
        builder.setupHorizontalHeader(ascent=self.ascent, descent=self.descent, **sides)
        sides = dict.fromkeys(("minTopSideBearing", "minBottomSideBearing"), UNITS)
        half = (self.ascent - self.descent) // 2
        builder.setupVerticalHeader(
            ascent=half, descent=-half, advanceHeightMax=UNITS, caretSlopeRun=1, **sides
        )
        builder.updateHead(xMin=UNITS, yMin=UNITS)
        sfnt.add_metrics(font, glyphs, (UNITS, ASCENT))
        self._setup_os2(builder)
        font["name"] = newTable("name")
        font["name"].names = []
        for (number, language), text in self.records.items():
            font["name"].setName(text, number, 3, 1, language)
        builder.setupPost(
            keepGlyphNames=False, underlinePosition=DESCENT, underlineThickness=UNDERLINE
        )
        font["meta"] = newTable("meta")
        font["meta"].data = {"dlng": "Hans, Hant", "slng": "Hans, Hant, Latn"}
        addOpenTypeFeaturesFromString(font, feature_file(self.glyph_names))
        return font

    def _setup_truetype(self, builder: FontBuilder) -> None:
        font = builder.font
        builder.setupGlyf({}, calcGlyphBounds=False)  # it would unpack each glyph
        font["glyf"].glyphs = {name: Glyph(glyph.data) for name, glyph in self.glyphs.items()}
        font["maxp"].maxStackElements = 1
        font["prep"], font["gasp"] = newTable("prep"), newTable("gasp")
        font["prep"].program = Program()
        font["prep"].program.fromAssembly(DROPOUT)
        font["gasp"].gaspRange = {0xFFFF: SMOOTH}

    def _setup_os2(self, builder: FontBuilder) -> None:
        builder.setupOS2(
            version=4,
            fsType=0,
            fsSelection=0b1100_0000,  # regular, and spaced by the typographic metrics
            sTypoAscender=self.ascent,
            sTypoDescender=self.descent,
            usWinAscent=self.ascent,
            usWinDescent=-self.descent,
            sxHeight=self.x_height,
            sCapHeight=self.cap_height,
            yStrikeoutPosition=(ASCENT + DESCENT + UNDERLINE) // 2,
            yStrikeoutSize=UNDERLINE,
            **{f"y{kind}script{axis}Size": 650 for kind in ("Sub", "Super") for axis in "XY"},
            ySubscriptYOffset=140,
            ySuperscriptYOffset=400,
        )
        builder.font["OS/2"].setCodePageRanges(CODE_PAGES)


def _notdef() -> Shape:
    """What a reader sees for a character that no font of theirs has. None is mapped to it."""
    corners = [
        np.array([left, left, right, right]) + 1j * np.array([bottom, top, top, bottom])
        for left, right, bottom, top in ((100, 900, -20, 780), (850, 150, 30, 730))
    ]
    return Shape([Contour(each, np.ones(4, bool)) for each in corners])
