"""A new font sets a whole text: its coverage, signs, features, tables and formats."""

import io
from pathlib import Path

import numpy as np
import pytest
import ufo2ft
import ufoLib2
import uharfbuzz as hb
from common import drawn, iou
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw
from scipy import ndimage
from test_fonts import sanitized
from test_images import clean

import chirogan
from chirogan.cli import main
from chirogan.components.samples import stroke_width
from chirogan.fonts.making import SIGNS
from chirogan.fonts.naming import Names
from chirogan.glyphs import charsets
from chirogan.glyphs.fonts import SIGN_FONTS, sample_font
from chirogan.glyphs.takes import Take
from chirogan.outlines.shapes import Shape

TEXT = "的一是永和九喆堃镕鬱"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One font in each format. The user wrote 九 twice, and a few signs with a thin pen."""
    folder = tmp_path_factory.mktemp("new")
    (own := folder / "own").mkdir()
    for style in ("kai", "running"):
        clean(style, "九")[0].save(own / f"九_{style}.png")
    lines = {
        "v": [(60, 80), (150, 220), (240, 80)],
        "u": [(80, 80), (80, 220), (220, 220), (220, 80)],
        "l": [(150, 30), (150, 270)],
        ",": [(170, 100), (170, 160), (120, 200)],
    }
    for char, line in lines.items():
        picture = Image.new("L", (296, 296), 255)
        ImageDraw.Draw(picture).line(line, 0, 7)
        picture.save(own / f"U+{ord(char):04X}.png")
    (folder / "book.txt").write_text(TEXT, "utf-8")
    for suffix in ("ttf", "otf", "ufo"):
        names = ["--name=兰亭", "--name=Lan Ting", f"--text={folder}/book.txt"]
        main(["font", "--style=brush", f"--written={own}", *names, f"--out={folder}/a.{suffix}"])
    return folder


def shaped(data, text, direction="ltr", **features):
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    buffer.direction = direction
    hb.shape(hb.Font(hb.Face(data)), buffer, features)
    return [each.codepoint for each in buffer.glyph_infos], buffer.glyph_positions


@pytest.fixture(scope="module", params=["ttf", "otf", "ufo"])
def data(folder, request):
    if request.param != "ufo":
        sanitized(folder / f"a.{request.param}")
        return (folder / f"a.{request.param}").read_bytes()
    ufo2ft.compileTTF(ufoLib2.Font.open(folder / "a.ufo", validate=True)).save(file := io.BytesIO())
    return file.getvalue()


def test_the_package_has_the_shape_of_every_character_of_every_set():
    sizes = {name: len(charsets.read_charset(name)) for name in charsets.CHARSETS}
    assert sizes == {
        "gb2312": 6763,
        "standard": 8105,
        "big5": 5401,
        "big5-all": 13053,
        "all": 16082,
        "commonest": 388,
    }
    kai = sample_font("kai")
    assert set(charsets.every_set()) <= set(kai.chars())
    rare = kai.glyphs(charsets.evenly(charsets.every_set()[6763:], 300))
    assert len(rare) == 300 and not rare.clipped
    centres = [ndimage.center_of_mass(each.ink.sum(0)) for each in (rare, kai.glyphs(TEXT))]
    assert np.abs(np.subtract(*centres)).max() < 3


def test_every_character_has_a_glyph_with_no_feature_and_every_glyph_is_reached(data):
    text = TEXT + SIGNS
    assert 0 not in shaped(data, text, calt=False)[0]
    reached = {0, *shaped(data, "".join(char * 3 for char in text))[0]}
    assert reached == set(range(TTFont(io.BytesIO(data))["maxp"].numGlyphs))


def test_common_and_twice_written_characters_rotate_and_others_do_not(data):
    for char, forms in (("的", 3), ("九", 3), ("喆", 1)):
        assert len(set(shaped(data, char * 6)[0])) == forms
    glyphs = shaped(data, "的喆堃，的镕的的")[0]
    assert len({glyphs[0], glyphs[4], glyphs[6]}) == 3 and glyphs[7] == glyphs[0]
    assert len(set(shaped(data, "的的的", calt=False)[0])) == 1


def test_in_a_column_punctuation_takes_its_vertical_form(data):
    glyphs, places = shaped(data, "永，。（《“—…", "ttb")
    assert glyphs == shaped(data, "永︐︒︵︽﹃︱︙")[0]
    assert {(each.y_advance, each.x_offset, each.y_offset) for each in places} == {
        (-1000, -500, -880)
    }
    font = TTFont(io.BytesIO(data))
    assert all(
        min(Shape.copied(font, c).box()[0].real, Shape.copied(font, c).box()[0].imag + 120) > 500
        for c in "︐︑︒"
    )
    for char, flat in (("︵", True), ("︱", False), ("︙", False)):
        low, high = Shape.copied(font, char).box()
        assert ((high - low).real > 2 * (high - low).imag) == flat


def test_all_formats_draw_the_same(folder, data, tmp_path):
    (tmp_path / "font").write_bytes(data)
    text = TEXT + "Aǚ"
    assert iou(drawn(tmp_path / "font", text), drawn(folder / "a.ttf", text)).min() > 0.95


def test_the_tables_agree(data):
    font = TTFont(io.BytesIO(data))
    os2, hhea, head, names = (font[tag] for tag in ("OS/2", "hhea", "head", "name"))
    assert hhea.ascent == os2.sTypoAscender == os2.usWinAscent >= head.yMax
    assert hhea.descent == os2.sTypoDescender == -os2.usWinDescent <= head.yMin
    assert hhea.lineGap == os2.sTypoLineGap == 0
    assert 300 < os2.sxHeight < os2.sCapHeight
    assert [str(names.getName(1, 3, 1, n)) for n in (0x409, 0x804)] == ["Lan Ting", "兰亭"]
    assert {59} <= os2.getUnicodeRanges() and {18, 20} <= os2.getCodePageRanges()


def test_the_stated_extremes_are_those_that_fonttools_finds(folder):
    stated, found = TTFont(folder / "a.ttf"), TTFont(folder / "a.ttf", recalcTimestamp=False)
    found.ensureDecompiled()
    found.save(io.BytesIO())
    for tag in ("head", "hhea", "vhea", "maxp"):
        fields = [
            name for name in vars(stated[tag]) if "min" in name.lower() or "max" in name.lower()
        ]
        assert [getattr(stated[tag], f) for f in fields] == [getattr(found[tag], f) for f in fields]


def test_names_that_differ_give_postscript_names_that_differ():
    names = ["兰亭", "兰亭序", "A兰", "A亭", "A-B", "A_B", "AB"]
    found = {Names.of(Path("a.ttf"), name).postscript for name in names}
    assert len(found) == len(names) and all(name.isascii() for name in found)


def test_written_signs_get_their_place_their_width_and_the_styles_weight(folder):
    font = TTFont(folder / "a.ttf")
    v, line, comma, wide = (Shape.copied(font, char) for char in "vl,，")
    assert abs(v.box()[0].imag) < 60 and v.box()[1].imag < 0.8 * line.box()[1].imag
    assert line.advance < v.advance < wide.advance == 1000
    assert comma.box()[1].imag < 250 and wide.box()[1].real < 500
    weight = stroke_width(drawn(folder / "a.ttf", "是")[0])
    assert all(0.7 < stroke_width(ink) / weight < 1.4 for ink in drawn(folder / "a.ttf", "vl〇"))


def test_an_accented_letter_is_built_on_the_users_own(folder):
    font = TTFont(folder / "a.ttf")
    letter, accented = Shape.copied(font, "u"), Shape.copied(font, "ǚ")
    assert np.array_equal(letter.outline[0].points, accented.outline[0].points)
    assert len(accented.outline) == 4 and accented.advance == letter.advance
    assert all(c.points.imag.min() > letter.box()[1].imag for c in accented.outline[1:])


def test_a_named_styles_signs_are_its_own_fonts_curves(folder):
    ours, theirs = TTFont(folder / "a.ttf"), TTFont(SIGN_FONTS["brush"])
    for char in "AG&7。《":
        a, b = (Shape.copied(font, char) for font in (ours, theirs))
        assert a.advance == b.advance
        assert all(
            np.array_equal(p.points, q.points) for p, q in zip(a.outline, b.outline, strict=True)
        )


def test_a_ufo_marks_made_glyphs_by_their_doubt_and_an_edited_one_is_never_replaced(folder):
    font = ufoLib2.Font.open(folder / "a.ufo")
    made = sorted((g for g in font if g.markColor), key=lambda g: g.lib["org.chirogan.doubt"])
    assert {chr(g.unicode) for g in made if g.unicode} == set(TEXT) - {"九"}
    assert made[-1].markColor == "1,0.3,0.3,1" != made[0].markColor
    command = [
        "font",
        "--style=brush",
        f"--written={folder}/own",
        "--text=永",
        f"--out={folder}/b.ufo",
    ]
    main(command)
    main(command)
    (glif := folder / "b.ufo/glyphs/uni6C_38.glif").write_text(
        glif.read_text("utf-8") + " ", "utf-8"
    )
    with pytest.raises(SystemExit, match="was changed since"):
        main(command)


def test_the_report_says_which_licences_bind_the_font_and_why(folder):
    report = (folder / "a.ttf.report.txt").read_text("utf-8")
    assert "Open Font License of the sample font brush, because its style" in report
    assert "kai, because that font gave the shapes of 9 hanzi" in report


def test_the_same_input_gives_the_same_bytes_at_another_time(tmp_path, monkeypatch):
    for number in range(2):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(10**9 + number))
        main(["font", "--style=song", "--text=永的", f"--out={tmp_path}/{number}/a.ttf"])
    assert (tmp_path / "0/a.ttf").read_bytes() == (tmp_path / "1/a.ttf").read_bytes()


@pytest.mark.parametrize("seed", range(5))
def test_a_typefaces_alternates_keep_level_strokes_level_and_stay_near(seed):
    chance = np.random.default_rng(seed)
    take, char = Take(seed % 2, 1 + seed // 3), chr(0x4E00 + seed)
    line = np.sort(chance.uniform(-1, 1, 30)) + 1j * chance.uniform(-1, 1)
    moved = take.varied(char, line, freehand=False)
    assert np.ptp(moved.imag) == 0 and (np.diff(moved.real) > 0).all()
    assert 0 < np.abs(take.varied(char, line, freehand=True) - line).max() < 0.15


def test_translate_sets_the_styles_own_signs_and_turns_them_in_columns():
    model = chirogan.load()
    rows, columns = (
        model.translate("，（‘", style="kai", order=o).ink for o in ("rows", "columns")
    )
    assert rows[0, 64:, :64].sum() == rows[0].sum() > 0
    assert columns[0, :64, 64:].sum() == columns[0].sum() > 0
    assert iou(np.rot90(rows[1], -1), columns[1]) > 0.3
    assert not rows[2, :, :64].any()
