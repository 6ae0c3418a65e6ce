"""`chirogan font`, checked by the OpenType Sanitizer and by what FreeType draws."""

import shutil

import numpy as np
import ots
import pytest
from common import drawn, iou
from fontTools import subset
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.pens.areaPen import AreaPen
from fontTools.pens.recordingPen import RecordingPen
from fontTools.ttLib import TTFont, newTable
from PIL import Image, ImageFont
from test_glyphs import box_font

import chirogan
from chirogan.cli import main
from chirogan.glyphs.charsets import gb2312
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.lightning_modules.run import train
from chirogan.packaged import PackagedModel
from chirogan.scans.folders import write_folder

KEPT, GONE = gb2312()[:60], "永和九年"


@pytest.fixture(scope="module")
def model():
    return chirogan.load()


def sanitized(path):
    result = ots.sanitize(str(path), capture_output=True, text=True)
    assert result.returncode == 0 and "WARNING" not in result.stdout + result.stderr
    return TTFont(path)


def outlines(font, text):
    shapes, cmap, pen = font.getGlyphSet(), font.getBestCmap(), RecordingPen()
    for char in text:
        shapes[cmap[ord(char)]].draw(pen)
    return pen.value, [font["hmtx"][cmap[ord(char)]] for char in text]


def winding(font, char):
    shapes, pen = font.getGlyphSet(), AreaPen()
    shapes[font.getBestCmap()[ord(char)]].draw(pen)
    return np.sign(pen.value)


@pytest.mark.parametrize("suffix", [".ttf", ".woff2"])
def test_a_new_font_draws_the_models_glyphs_and_can_set_a_text(tmp_path, capsys, suffix):
    out = tmp_path / f"兰亭{suffix}"
    main(["font", "--style=brush", f"--text={GONE}𪚥 é😀", f"--out={out}"])
    assert "4 made" in capsys.readouterr().out
    font = sanitized(out)
    assert iou(drawn(out, GONE), PackagedModel().translate(GONE, style="brush").ink).min() > 0.96
    cmap = font.getBestCmap()
    assert (
        set(map(ord, "Az09 ,，。《　")) <= cmap.keys() and not set(map(ord, "𪚥😀")) & cmap.keys()
    )
    widths = [font["hmtx"][cmap[ord(char)]][0] for char in "永，Wi "]
    assert widths[0] == widths[1] == 1000 > widths[2] > widths[3] and widths[4] > 0
    assert winding(font, "永") == winding(font, "A") == -1
    names = font["name"]
    assert names.getDebugName(1) == "兰亭" and names.getDebugName(6).isascii()
    assert "LXGW" in names.getDebugName(0) and "MaShanZheng" in names.getDebugName(0)
    assert "PERMISSION & CONDITIONS" in names.getDebugName(13)
    report = (tmp_path / f"兰亭{suffix}.report.txt").read_text("utf-8")
    assert "missing: 𪚥😀\n" in report


def test_sources_are_tried_in_order_and_written_glyphs_go_in_as_they_are(model, tmp_path):
    shapes = chirogan.open_source("round").glyphs("山口九年").ink
    write_folder(GlyphSet("𠀀永", shapes[:2]), tmp_path / "first")
    write_folder(GlyphSet("九和", shapes[2:]), tmp_path / "own")
    box_font({"A": (0, 0, 500, 500)}, truetype=False).save(tmp_path / "latin.otf")
    out, sources = tmp_path / "a.ttf", [tmp_path / "first", tmp_path / "latin.otf", "song"]
    report = chirogan.make_font(
        model, out, style="kai", sources=sources, text="和永𠀀九", written=tmp_path / "own"
    )
    assert (report.made, report.written, report.doubted) == ("永𠀀", "和九", "和")
    from_images = model.translate_images(shapes[:2], style="kai")
    expected = [*from_images, *shapes[2:]]
    assert iou(drawn(out, "𠀀永九和"), np.stack(expected)).min() > 0.95
    font = sanitized(out)
    assert ord("A") in font.getBestCmap()


def test_the_proof_sheet_puts_the_most_doubtful_first(model, tmp_path, monkeypatch):
    translate = model.translate_images

    def spoil_the_third(ink, **options):
        made = translate(ink, **options)
        made[2] = made[0]
        return made

    monkeypatch.setattr(model, "translate_images", spoil_the_third)
    chirogan.make_font(model, tmp_path / "a.ttf", style="song", text=GONE, alternates=False)
    assert "most doubtful first: 九" in (tmp_path / "a.ttf.report.txt").read_text("utf-8")
    sheet = 255 - np.asarray(Image.open(tmp_path / "a.ttf.proof.png"))
    np.testing.assert_array_equal(
        sheet[-128:, :128], chirogan.open_source("kai").glyphs("九").ink[0]
    )


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    """Parts of a TrueType and a CID-keyed font, each with a substitution."""
    folder = tmp_path_factory.mktemp("halves")
    for style, suffix in (("brush", ".ttf"), ("song", ".otf")):
        font, subsetter = TTFont(SAMPLE_FONTS[style]), subset.Subsetter()
        subsetter.populate(text=KEPT)
        subsetter.subset(font)
        first, second = (font.getBestCmap()[ord(char)] for char in KEPT[:2])
        addOpenTypeFeaturesFromString(font, f"feature salt {{ sub {first} by {second}; }} salt;")
        font.flavor = None
        font.save(folder / f"{style}{suffix}")
    return {path.stem: path for path in folder.iterdir()}


@pytest.mark.parametrize("style", ["brush", "song"])
def test_a_font_is_completed_in_its_own_format_size_and_place(model, halves, tmp_path, style):
    base = halves[style]
    out, text = tmp_path / base.name, KEPT[:5] + GONE + "A"
    report = chirogan.make_font(model, out, style=style, complete=base, text=text, force=True)
    assert (report.made, report.borrowed, report.missing) == (GONE, "", "A")
    before, after = TTFont(base), sanitized(out)
    assert set(after.keys()) == set(before.keys())
    assert after.getTableData("GSUB") == before.getTableData("GSUB")
    assert after.getBestCmap().keys() - before.getBestCmap().keys() == set(map(ord, GONE))
    assert outlines(after, KEPT) == outlines(before, KEPT)
    assert winding(after, "永") == winding(before, KEPT[0])
    assert ImageFont.truetype(out, 100).getlength("永") == 100
    assert "LXGW" in after["name"].getDebugName(0)

    place = chirogan.open_source(base).em_and_origin(128)
    assert iou(drawn(out, GONE, *place), model.translate(GONE, style=style).ink).min() > 0.95
    assert iou(drawn(out, GONE), drawn(SAMPLE_FONTS[style], GONE)).mean() > 0.5


@pytest.mark.parametrize("suffix", [".ttf", ".otf"])
def test_completing_replaces_a_blank_glyph_and_goes_beyond_the_bmp(model, tmp_path, suffix):
    base, out = tmp_path / f"boxes{suffix}", tmp_path / f"out{suffix}"
    box_font(truetype=suffix == ".ttf").save(base)
    write_folder(
        GlyphSet("空𠀀一", chirogan.open_source("kai").glyphs("空山一").ink), tmp_path / "in"
    )
    options = {"sources": tmp_path / "in", "text": "空𠀀一", "complete": base, "force": True}
    assert chirogan.make_font(model, out, style="song", **options).made == "空𠀀"
    assert chirogan.open_source(out).glyphs().chars == "一二口空𠀀"


def test_completing_needs_a_style_that_was_trained_on_the_font(halves, smoke, tmp_path):
    command = ["font", f"--complete={halves['brush']}", "--text=永", f"--out={tmp_path}/a.ttf"]
    with pytest.raises(SystemExit, match="Leave out --model and --style"):
        main([*command, "--style=brush"])
    train(smoke(f"data.styles.mine={halves['brush']}"))
    main([*command, "--style=mine", f"--model={tmp_path / 'run'}"])
    assert ord("永") in sanitized(tmp_path / "a.ttf").getBestCmap()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("--text=永 --out=a.ttc", "has to end in .ttf"),
        ("--text=lost.txt --out=a.ttf", "lost.txt"),
        ("--text=永 --name=A --name=B --out=a.ttf", "one in English and one in Chinese"),
        ("--text=𪚥 --out=a.ttf", "no hanzi to add"),
        ("--text=永 --name= --out=a.ttf", "1 to 31 characters"),
        ("--text=永 --out=brush.ttf", "chirogan did not write it"),
        ("brush.ttf --out=brush.ttf", "is one of the inputs"),
        ("--complete=brush.ttf --force --out=./brush.ttf", "is one of the inputs"),
        ("--complete=song.otf --force --text=永 --out=a.ttf", "has to end in .otf"),
        (f"--complete=brush.ttf --force --text={KEPT[0]} --out=a.ttf", "it lacks none"),
        ("--complete=brush.ttf --style=mine --out=a.ttf", "Leave out --model and --style"),
        ("--complete=variable.ttf --force --out=a.ttf", "is a variable font"),
        ("--charset=lost.txt --out=a.ttf", "lost.txt"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(
    halves, tmp_path, monkeypatch, command, message
):
    monkeypatch.chdir(tmp_path)
    for path in halves.values():
        shutil.copy(path, tmp_path)
    variable = box_font()
    variable["fvar"] = newTable("fvar")
    variable.save("variable.ttf")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match=message):
        main(["font", "--style=song", *command.split()])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
