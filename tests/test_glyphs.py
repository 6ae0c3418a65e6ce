from collections import Counter

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont

from chirogan import ChiroganError, open_source
from chirogan.glyphs.charsets import big5, gb2312, read_charset, split_of
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.scans.folders import write_folder

BOXES = {"一": (100, 0, 900, 800), "二": (100, 0, 900, 800), "口": (100, 600, 300, 800), "空": None}


def box_font(boxes=BOXES, truetype=True):
    names = {".notdef": (0, 0, 1000, 1000)} | {f"u{ord(c):X}": box for c, box in boxes.items()}
    builder, shapes = FontBuilder(1000, isTTF=truetype), {}
    for name, box in names.items():
        pen = TTGlyphPen(None) if truetype else T2CharStringPen(1000, None)
        if box:
            left, bottom, right, top = box
            pen.moveTo((left, bottom))
            for point in ((left, top), (right, top), (right, bottom)):
                pen.lineTo(point)
            pen.closePath()
        shapes[name] = pen.glyph() if truetype else pen.getCharString()
    builder.setupGlyphOrder(list(names))
    builder.setupCharacterMap({ord(c): f"u{ord(c):X}" for c in boxes} | {ord("框"): ".notdef"})
    builder.setupGlyf(shapes) if truetype else builder.setupCFF("Boxes", {}, shapes, {})
    builder.setupHorizontalMetrics(
        {name: (1000, box[0] if box else 0) for name, box in names.items()}
    )
    builder.setupHorizontalHeader(ascent=880, descent=-120)
    builder.setupNameTable({"familyName": "Boxes", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    return builder.font


def ink_box(ink):
    rows, columns = (ink >= 128).nonzero()
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_character_sets_and_splits():
    assert (len(set(gb2312())), len(set(big5()))) == (6763, 5401)
    assert Counter(map(split_of, gb2312())) == {"train": 6136, "test": 329, "val": 298}


def test_a_charset_file_as_notepad_saves_it(tmp_path):
    (tmp_path / "set.txt").write_bytes("永 和\r\n九永\r\n".encode("utf-8-sig"))
    assert read_charset(str(tmp_path / "set.txt")) == "永和九"


@pytest.mark.parametrize("name", SAMPLE_FONTS)
def test_sample_fonts_cover_gb2312_under_a_name_of_their_own(name):
    assert set(open_source(name).chars()) >= set(gb2312())
    names = TTFont(SAMPLE_FONTS[name])["name"]
    assert names.getDebugName(1) == f"ChiroGAN Sample {name.title()}"
    assert names.getDebugName(0)


def test_kai_also_has_traditional_forms_punctuation_and_ascii():
    assert set(open_source("kai").chars()) >= set(big5())
    glyphs = open_source("kai").glyphs("万萬俶，。A")
    assert len(glyphs) == 6
    assert (glyphs.ink[0] != glyphs.ink[1]).any()


@pytest.mark.parametrize("suffix", ["ttf", "otf", "ttc", "woff", "woff2"])
def test_each_format_keeps_size_and_place_and_counts_what_it_skips(tmp_path, suffix):
    font, path = box_font(truetype=suffix != "otf"), tmp_path / f"字体.{suffix.upper()}"
    font.flavor = suffix if "woff" in suffix else None
    if suffix == "ttc":
        collection = TTCollection()
        collection.fonts = [box_font({"永": (0, 0, 500, 500)}), font]
        font = collection
    font.save(path)
    glyphs = open_source(f"{path}#1" if suffix == "ttc" else path).glyphs("一口 空永框一\n")
    assert (glyphs.chars, glyphs.blank, glyphs.missing) == ("一口", "空", "永框")
    np.testing.assert_allclose(ink_box(glyphs.ink[0]), (18, 18, 110, 110), atol=1.5)
    np.testing.assert_allclose(ink_box(glyphs.ink[1]), (18, 18, 41, 41), atol=1.5)


def test_a_glyph_does_not_depend_on_the_text_around_it():
    alone, among = (open_source("brush").glyphs(text) for text in ("一", "鼎一"))
    np.testing.assert_array_equal(alone.ink[0], among.ink[1])


def test_a_font_that_overflows_its_em_is_shrunk_and_a_lone_giant_reported(tmp_path):
    boxes = dict.fromkeys(gb2312()[:30], (-200, -300, 1200, 1100)) | {"龘": (-900, 0, 1900, 800)}
    box_font(boxes).save(tmp_path / "big.ttf")
    assert open_source(tmp_path / "big.ttf").glyphs().clipped == "龘"


@pytest.mark.parametrize("keep", [0, 10, 5000])
def test_a_damaged_font_is_named(tmp_path, keep):
    (tmp_path / "cut.woff2").write_bytes(SAMPLE_FONTS["kai"].read_bytes()[:keep])
    with pytest.raises(ChiroganError, match=r"cut\.woff2: cannot be read as a font"):
        open_source(tmp_path / "cut.woff2")


def test_a_written_folder_is_a_source_of_the_same_glyphs(tmp_path):
    glyphs = open_source("kai").glyphs("永=,'\"和😀")
    write_folder(glyphs, tmp_path / "out")
    again = open_source(tmp_path / "out").glyphs()
    assert again.chars == "永=,'\"和"
    np.testing.assert_array_equal(again.ink, glyphs.ink)
    assert "U+003D.png,'=" in (tmp_path / "out/labels.csv").read_text("utf-8")
    assert "missing: 😀 U+1F600" in (tmp_path / "out/report.txt").read_text("utf-8")
