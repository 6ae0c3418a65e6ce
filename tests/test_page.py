"""Pages of free writing, built from the sample fonts."""

import random
from pathlib import Path

import numpy as np
import pytest
from pages import shaded
from PIL import Image, ImageDraw, ImageOps
from test_images import on_desk

from chirogan import open_source
from chirogan.cli import main
from chirogan.glyphs import resemblance
from chirogan.glyphs.charsets import gb2312, is_hanzi
from chirogan.glyphs.ocr import recogniser
from chirogan.scans.pages.transcript import Readings, by_text

LINES = ["永和九年岁在癸", "一二三川小心八", "会于山阴之兰亭", "群贤毕至少长"]
TEXT = "".join(LINES)
PAPER, INK = (235, 222, 190), (25, 20, 20)


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(order="rows", style="brush", rules=None, cell=120, lines=LINES, size=110):
    rng, longest = np.random.default_rng(0), max(map(len, lines))
    columns, rows = (longest, len(lines)) if order == "rows" else (len(lines), longest)
    page = Image.new("RGB", (columns * cell + 200, rows * cell + 200), PAPER)
    draw = ImageDraw.Draw(page)
    for n in range(columns + 1 if rules else 0):
        draw.line((100 + n * cell, 100, 100 + n * cell, 100 + rows * cell), rules, 2)
    for n in range(rows + 1 if rules else 0):
        draw.line((100, 100 + n * cell, 100 + columns * cell, 100 + n * cell), rules, 2)
    for m, line in enumerate(lines):
        for n, ink in enumerate(open_source(style).glyphs(line, size).pick(line)):
            place = np.array((n, m) if order == "rows" else (columns - 1 - m, n))
            x, y = 100 + place * cell + (cell - size) // 2 + rng.integers(-3, 4, 2)
            page.paste(INK, (x, y), Image.fromarray(ink))
    return page


def write_page(path, order, style="brush", rules=None, skew=0, cell=120, lines=LINES):
    page = written(order, style, rules, cell, lines)
    page = page.rotate(skew, Image.Resampling.BICUBIC, fillcolor=PAPER)
    shade = np.linspace(1, 0.65, page.width)[:, None]
    page = Image.fromarray((page * shade).astype(np.uint8))
    ImageOps.expand(page, 30 * bool(skew), (60, 40, 30)).save(path, quality=85)
    return str(path)


def cut(page, text=None, *options):
    if isinstance(page, Image.Image):
        page.save("page.png")
        page = "page.png"
    main(["glyphs", "--page", page, *(["--text", text] if text else []), "--out=out", *options])
    return open_source("out").glyphs()


def assert_whole(glyphs, style, text=TEXT):
    assert glyphs.chars == text
    truth = open_source(style).glyphs(text).pick(text)
    assert resemblance.likeness(glyphs.ink, truth).min() > 0.9
    areas = (glyphs.ink >= 128).sum((1, 2)) / (truth >= 128).sum((1, 2))
    assert areas == pytest.approx(np.median(areas), rel=0.2)


@pytest.mark.parametrize("order", ["rows", "columns"])
@pytest.mark.parametrize(
    ("style", "rules", "skew", "cell"),
    [
        ("brush", None, 0, 120),
        ("kai", None, 3, 100),
        ("song", "black", -2, 120),
        ("brush", (60, 60, 60), 4.5, 130),
        ("round", (210, 50, 50), -1, 160),
    ],
)
def test_a_page_is_cut_and_labelled_with_no_order_given(order, style, rules, skew, cell):
    page = write_page("page.jpg", order, style, rules, skew, cell)
    assert_whole(cut(page, "，".join(LINES) + "。"), style)


@pytest.mark.parametrize("order", ["rows", "columns"])
@pytest.mark.parametrize(
    ("rules", "text"), [(None, "明月三千里"), ("black", "明月三千里"), (None, "中王")]
)
def test_a_single_line_is_cut_and_no_stroke_taken_for_a_rule(order, rules, text):
    page = write_page("page.jpg", order, "round", rules, lines=[text])
    assert_whole(cut(page, text, f"--order={order}"), "round", text)


@pytest.mark.parametrize("desk", [(120, 88, 60), (20, 20, 25)])
@pytest.mark.parametrize("margins", [(90, 70, 120, 60), (0, 80, 0, 0), (300, 200, 300, 200)])
def test_a_page_is_cut_from_a_hand_held_photograph_on_a_desk(desk, margins):
    assert_whole(cut(on_desk(written(style="kai"), desk, margins), TEXT), "kai")


@pytest.mark.parametrize("degrees", [85, 180, 280])
def test_a_page_that_lies_on_its_side_in_a_shadow_is_set_upright_and_needs_no_text(degrees):
    page = written(style="kai").rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=PAPER)
    assert_whole(cut(shaded(page, degrees)), "kai")


def test_a_rubbing_is_read():
    assert_whole(cut(ImageOps.invert(written("columns")), TEXT), "brush")


def test_rules_through_the_writing_go_and_so_do_red_corrections():
    page = written(style="kai")
    draw = ImageDraw.Draw(page)
    for y in range(187, 600, 120):
        draw.line((20, y, page.width - 20, y), (90, 90, 90), 2)
    red = Image.new("RGB", page.size, "white")
    ImageDraw.Draw(red).ellipse((200, 90, 520, 330), outline=(230, 40, 40), width=5)
    assert_whole(cut(Image.fromarray(np.minimum(page, red)), TEXT), "kai")


@pytest.mark.parametrize("boxes", [True, False])
def test_a_forms_printed_guides_are_left_out(boxes):
    page = written(cell=220)
    for m, line in enumerate(LINES):
        for n, ink in enumerate(open_source("song").glyphs(line, 64).ink):
            x, y = 100 + 220 * n, 100 + 220 * m
            page.paste(INK, (x + 78, y - 40), Image.fromarray(ink))
            if boxes:
                ImageDraw.Draw(page).rectangle((x + 35, y + 35, x + 185, y + 175), None, INK, 2)
    assert_whole(cut(page, TEXT), "brush")


def test_signs_are_labelled_and_keep_their_size_and_place():
    lines = ["床前明月光，疑是地上霜。", "举头望明月，低头思故乡。", "第3页：A春天来了！"]
    glyphs = cut(written(style="kai", lines=lines, cell=110), "".join(lines))
    assert glyphs.chars == "".join(lines)
    (stop,) = glyphs.pick("。") > 127
    assert stop[64:].sum() == stop.sum() and stop.any(0).sum() < 40


def test_a_glyph_keeps_the_scans_resolution():
    cut(written(cell=480, size=440, lines=LINES[:1]), LINES[0])
    assert 400 < Image.open("out/01-01.png").width < 500


def test_a_slip_in_the_text_costs_only_itself(capsys):
    glyphs = cut(written(), TEXT.replace("阴", "").replace("川", "川流"))
    assert glyphs.labels == [char.replace("阴", "") for char in TEXT]
    said = capsys.readouterr().out
    assert "1 missing (流)" in said and "unsure: 03-04.png: may be 阴" in said


def test_another_pages_text_labels_nothing():
    assert not any(cut(written(), "春江潮水连海平海上明月共潮生" * 2).labels)


@pytest.mark.parametrize("seed", range(20))
def test_whatever_is_skipped_added_or_misread_no_label_is_wrong(seed):
    chance, chars = random.Random(seed), recogniser().chars
    book = "".join(chance.sample(gb2312()[:3000], 300))
    page = [c if chance.random() > 0.04 else "龘" for c in book[100:180] if chance.random() > 0.04]
    page.insert(chance.randrange(len(page)), "鑫")
    odds = np.zeros((len(page), len(chars)), np.float32)
    legible = [chance.random() > 0.1 and char != "龘" for char in page]
    for row, char in enumerate(page):
        odds[row, chars.index(char) if char != "龘" else 0] = legible[row] or char == "龘"
    labels = by_text(Readings(odds, odds, np.zeros(len(page), bool)), book)
    for row, (char, label) in enumerate(zip(page, labels.chars, strict=True)):
        if legible[row]:
            assert label == (char if char in book else "")
        elif label:
            assert row in labels.doubted


def test_many_files_and_a_pdf_are_one_command_and_a_bad_page_costs_no_other(capsys):
    first, second = written(lines=LINES[:2]), written(lines=LINES[2:])
    blank = Image.new("RGB", first.size, "ivory")
    first.save("book.pdf", save_all=True, append_images=[blank], resolution=300)
    second.save("photo.jpg")
    Path("broken.jpg").write_text("no image")
    with pytest.raises(SystemExit, match="2 pages could not be read"):
        main(
            ["glyphs", "--page", "book.pdf", "broken.jpg", "photo.jpg", "--text", TEXT, "--out=out"]
        )
    assert "book.pdf#2: shows no writing" in capsys.readouterr().out
    assert_whole(open_source("out").glyphs(), "brush")
    assert sorted(map(str, Path("out").rglob("page.png"))) == [
        "out/book-1/page.png",
        "out/photo/page.png",
    ]


def test_a_blank_page_is_refused_and_leaves_nothing():
    with pytest.raises(SystemExit, match="shows no writing"):
        cut(Image.new("RGB", (600, 800), "ivory"), "永")
    assert not Path("out").exists()


def test_what_the_user_changed_survives_later_runs():
    cut(written(), TEXT[:14])
    table = Path("out/labels.csv")
    edited = table.read_text("utf-8-sig").replace("永", "咏").replace("character", "character,note")
    table.write_bytes(edited.encode("utf-16"))
    Path("out/01-02.png").unlink()
    ImageOps.mirror(Image.open("out/01-03.png")).save("out/01-03.png")
    retouched = Path("out/01-03.png").read_bytes()
    for _ in range(2):
        glyphs = cut("page.png", TEXT)
        assert glyphs.chars == "咏" + TEXT[2:] and not glyphs.notes
    assert Path("out/01-03.png").read_bytes() == retouched
    assert Path("out/.labels-1.csv").read_text("utf-16") == edited
    written(lines=["春江花月夜"]).save("more.png")
    assert cut("more.png").chars == "咏" + TEXT[2:] + "春江花月夜"


def test_a_folder_of_photos_is_a_source(smoke, loaded):
    Path("photos").mkdir()
    write_page("photos/a.jpg", "rows", lines=LINES[:2])
    write_page("photos/b.jpg", "columns", lines=LINES[2:])
    Path("photos/b.txt").write_text("".join(LINES[2:]), "utf-8")
    Path("photos/labels.csv").write_text("filename,character\na.jpg/01-01.png,咏", "utf-8")
    written(lines=["春"]).save("photos/春.png")
    source = open_source("photos")
    assert set(filter(is_hanzi, source.chars())) == {*TEXT[1:], "咏", "春"} and not source.notes
    assert_whole(source.glyphs(TEXT[1:]), "brush", TEXT[1:])
    assert loaded(smoke("data.styles.mine=photos")).counts["mine"]["trained"] == len(TEXT) + 1


def test_a_wide_character_with_a_gap_stays_whole():
    page = Image.new("L", (1200, 400), 255)
    for number, ink in enumerate(open_source("kai").glyphs("国山川化田日目", 120).ink):
        width = 150 if number == 3 else 110
        mask = Image.fromarray(ink).resize((width, 120))
        page.paste(0, (160 + 140 * number - width // 2, 140), mask)
    assert cut(page).chars == "国山川化田日目"
