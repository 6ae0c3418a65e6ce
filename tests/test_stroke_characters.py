"""Glyphs cut into strokes, characters put together from them, and `chirogan strokes`."""

import json
import subprocess
import sys

import numpy as np
import ots
import pytest
from common import touching
from fontTools.ttLib import TTFont
from PIL import Image
from scipy import ndimage
from stroke_checks import iou

import chirogan
from chirogan import strokes
from chirogan.cli import main
from chirogan.glyphs.charsets import evenly, gb2312
from chirogan.glyphs.sheets import to_picture
from chirogan.outlines import curves
from chirogan.outlines.filling import fill
from chirogan.strokes import Composer, Style
from chirogan.strokes.cutting import DETAIL, cut
from chirogan.strokes.hanzi import HanziData
from chirogan.strokes.table import Table

TEXT = "永和九年明月故乡黄河"


@pytest.fixture(scope="module")
def composer():
    return Composer()


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: main(["strokes", *line.split()])


def test_a_warped_glyph_is_cut_into_its_own_strokes():
    for char in "永和春":
        character = HanziData()[char]
        z = character.contours
        truth = 0.8 * z.real + 15 + 1j * (z.imag + 4 * np.sin(z.real / 25))
        found = cut(fill(truth, DETAIL), character)
        ious = [iou(fill([a]), fill([b])) for a, b in zip(truth, found, strict=True)]
        assert np.mean(ious) > 0.85 and min(ious) > 0.6


def test_the_plain_style_is_the_data(composer):
    for char, ink in zip(TEXT, composer.glyphs(TEXT, Style()).ink, strict=True):
        assert iou(ink, fill(composer.data[char].contours)) > 0.96


@pytest.mark.parametrize(
    "style", [Style(weight=-2), Style(weight=2), Style(length=-2), Style(length=2), Style.drawn(0)]
)
def test_joins_stay_joined_and_gaps_stay_open(composer, style):
    styled = dict(composer.strokes(TEXT, style))
    before = np.concatenate([touching(composer.data[char].contours) for char in TEXT])
    after = np.concatenate([touching(curves.flattened(shapes)) for shapes in styled.values()])
    assert before.sum() > 50 and (before != after).sum() <= 2
    assert not curves.crossings(np.concatenate(list(styled.values()))).any()
    assert iou(composer.glyphs(TEXT, style).ink, composer.glyphs(TEXT, Style()).ink) < 0.8


def test_a_character_does_not_depend_on_the_text(composer):
    alone, among = (dict(composer.strokes(text, Style.drawn(1)))["一"] for text in ("一", "永一和"))
    np.testing.assert_allclose(alone, among, atol=1e-3)


def lines_of(text):
    """As Make Me a Hanzi's `graphics.txt` has them."""
    table = Table()
    return [json.dumps({"character": char, **table[char]}).encode() for char in text]


def test_the_package_has_the_strokes_of_every_common_character(composer):
    assert set(gb2312()) <= set(composer.data.chars)
    for char in evenly(composer.data.chars, 60):
        contours, medians = composer.data[char]
        ink = fill(contours)
        points = np.concatenate(medians)
        assert (ink[points.imag.astype(int), points.real.astype(int)] > 0).mean() > 0.9


def test_a_hand_gives_its_weight(tmp_path):
    lines = lines_of("永和九年岁在")
    (tmp_path / "graphics.txt").write_bytes(b"\r\n".join(lines) + b"\r\n\r\n")
    plain, round_ = (Composer(tmp_path / "graphics.txt", like=like) for like in (None, "round"))
    assert round_.glyphs("永和", Style()).ink.sum() > 1.15 * plain.glyphs("永和", Style()).ink.sum()


def test_types_come_from_labels_where_there_are_any(tmp_path):
    for line in lines_of(TEXT + "十人大"):
        (tmp_path / f"{json.loads(line)['character']}.json").write_bytes(line)
    labels = {"十": ["横", "竖"], "人": ["撇", "捺"], "大": ["too few"]}
    (tmp_path / "labels.json").write_text(json.dumps(labels), "utf-8-sig")
    composer = Composer(tmp_path, tmp_path / "labels.json")
    assert composer.kinds.of("大", composer.data["大"]) == ["横", "撇", "捺"]


def test_a_style_becomes_a_font_that_draws_the_same(run, composer, capsys):
    run(f"compose --text {TEXT}龘 --weight 1 --slant 2 --b 0 1 --out a.ttf")
    assert "10 made, 1 missing (龘)" in capsys.readouterr().out
    assert ots.sanitize("a.ttf", capture_output=True).returncode == 0
    assert "ARPHIC PUBLIC LICENSE" in TTFont("a.ttf")["name"].getDebugName(13)
    drawn = chirogan.open_source("a.ttf").glyphs(TEXT).ink
    made = composer.glyphs(TEXT, Style(weight=1, slant=2, b=(0, 1))).ink
    shifts = [(0, y, x) for y in range(-4, 5) for x in range(-4, 5)]  # a font is centred anew
    assert max(iou(np.roll(drawn, shift, (0, 1, 2)), made) for shift in shifts) > 0.85


def test_from_every_kind_of_source_to_a_picture(run, tmp_path):
    bar = fill([np.array([10, 110, 110 + 14j, 10 + 14j]) + 55j], 300)
    to_picture(bar).save("bar.jpg")
    upright = '<path d="m0 0v90q5 9 10 0v-90z m3 9h3v3z"/><path fill="none" d="m0 0h9"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg"><g transform="rotate(90)">{upright}</g></svg>'
    (tmp_path / "bar.svg").write_text(svg)
    run("landmarks kai song hanzi bar.jpg bar.svg --char 一 --out a.json")
    names, found = strokes.load_landmarks(["a.json"])
    assert names == ["kai 一", "song 一", "hanzi 一 1", "bar.jpg", "bar.svg 1"]
    assert np.ptp(found.contours.imag, axis=1).max() < 25
    run("fit a.json --out model.json")
    run("sample model.json --count 7 --out a.png")
    assert Image.open("a.png").size == (5 * DETAIL, 2 * DETAIL)
    run("sample model.json --weight 2 --out a.svg")
    assert len(strokes.read_strokes(["a.svg"]).contours) == 1
    to_picture(bar * (np.abs(np.arange(300) - 150) > 10)).save("worn.png")
    run("restore model.json worn.png --out whole.png")
    assert ndimage.label(np.asarray(Image.open("whole.png")) < 128)[1] == 1


@pytest.mark.parametrize("name", ["single", "modes", "placement", "yong"])
def test_each_figure_shows_strokes_that_differ(run, name):
    run(f"figure {name} --out a.png")
    cells = 255 - np.asarray(Image.open("a.png"))[-192:, -384:]
    assert 0.1 < iou(cells[:, :192], cells[:, 192:]) < 0.97


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit kai --out m.json", "a font needs --char"),
        ("fit kai --char 永 --out m.json", "永 has 5 strokes"),
        ("fit kai --char 永 --stroke 6 --out m.json", "永 has 5 strokes"),
        ("fit kai --char 川 --out m.json", "川 has 3 strokes"),
        ("fit kai --char 一 --count 2 --out m.json", "4 to 64 landmarks"),
        ("fit hanzi --char 龘 --out m.json", "the stroke data lacks 龘"),
        ("fit blank.png --out m.json", "blank.png shows no ink"),
        ("fit kai --char 一 --out mine.json", "chirogan did not write it"),
        ("landmarks kai --char 一 --out mine.json", "chirogan did not write it"),
        ("sample mine.json --out a.png", "cannot be read as chirogan stroke model"),
        ("compose --text 永 --weight 4 --out a.png", "weight must be from -3 to 3"),
        ("compose --text 永 --b nan --out a.png", "b must be from -3 to 3"),
        ("compose --text 龘 --out a.png", "nothing to draw"),
        ("compose --text 永 --data mine.json --out a.png", "holds no character's strokes"),
        ("compose --text 永 --labels mine.json --out a.png", "not labels"),
        ("compose --text 永 --like blank.png --out blank.png", "is one of the inputs"),
    ],
)
def test_bad_input_gets_a_line_and_writes_nothing(run, tmp_path, line, message):
    Image.new("L", (64, 64), 255).save("blank.png")
    (tmp_path / "mine.json").write_text('{"a": 1}')
    with pytest.raises(SystemExit, match=message):
        run(line)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["blank.png", "mine.json"]


def test_it_needs_no_torch():
    code = "import sys, chirogan.cli.strokes; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
