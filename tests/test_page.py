import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from test_images import on_desk

from chirogan import open_source
from chirogan.cli import main
from chirogan.glyphs import resemblance

LINES = ["永和九年岁在癸", "一二三川小心八", "会于山阴之兰亭", "群贤毕至少长"]
TEXT = "".join(LINES)


def write_page(path, order, style="brush", rules=None, skew=0, cell=120, lines=LINES):
    rng, longest = np.random.default_rng(0), max(map(len, lines))
    columns, rows = (longest, len(lines)) if order == "rows" else (len(lines), longest)
    page = Image.new("RGB", (columns * cell + 200, rows * cell + 200), (235, 222, 190))
    draw = ImageDraw.Draw(page)
    for n in range(columns + 1 if rules else 0):
        draw.line((100 + n * cell, 100, 100 + n * cell, 100 + rows * cell), rules, 2)
    for n in range(rows + 1 if rules else 0):
        draw.line((100, 100 + n * cell, 100 + columns * cell, 100 + n * cell), rules, 2)
    for m, line in enumerate(lines):
        for n, ink in enumerate(open_source(style).glyphs(line, 110).pick(line)):
            place = np.array((n, m) if order == "rows" else (columns - 1 - m, n))
            x, y = 100 + place * cell + (cell - 110) // 2 + rng.integers(-3, 4, 2)
            page.paste((25, 20, 20), (x, y), Image.fromarray(ink))
    page = page.rotate(skew, Image.Resampling.BICUBIC, fillcolor=(235, 222, 190))
    shade = np.linspace(1, 0.65, page.width)[:, None]
    page = Image.fromarray((page * shade).astype(np.uint8))
    ImageOps.expand(page, 30 * bool(skew), (60, 40, 30)).save(path, quality=85)
    return str(path)


def cut(page, order, text, out):
    main(["glyphs", "--page", page, "--order", order, "--text", text, "--out", str(out)])
    return open_source(out).glyphs()


@pytest.mark.parametrize("order", ["rows", "columns"])
@pytest.mark.parametrize(
    ("style", "rules", "skew", "cell"),
    [
        ("brush", None, 0, 120),
        ("kai", None, 3, 106),
        ("song", "black", -2, 120),
        ("brush", (60, 60, 60), 4.5, 130),
        ("round", (210, 50, 50), -1, 160),
    ],
)
def test_a_page_is_cut_and_labelled(tmp_path, order, style, rules, skew, cell):
    page = write_page(tmp_path / "page.jpg", order, style, rules, skew, cell)
    glyphs = cut(page, order, "，".join(LINES) + "。", tmp_path / "out")
    assert glyphs.chars == TEXT
    truth = open_source(style).glyphs(TEXT).ink
    assert resemblance.likeness(glyphs.ink, truth).min() > 0.9
    areas = (glyphs.ink >= 128).sum((1, 2)) / (truth >= 128).sum((1, 2))
    assert areas == pytest.approx(np.median(areas), rel=0.2)


@pytest.mark.parametrize("order", ["rows", "columns"])
@pytest.mark.parametrize(
    ("rules", "text"), [(None, "明月三千里"), ("black", "明月三千里"), (None, "中王")]
)
def test_a_single_line_is_cut_and_no_stroke_taken_for_a_rule(tmp_path, order, rules, text):
    page = write_page(tmp_path / "page.jpg", order, "round", rules, lines=[text])
    glyphs = cut(page, order, text, tmp_path / "out")
    assert glyphs.chars == text
    assert resemblance.likeness(glyphs.ink, open_source("round").glyphs(text).ink).min() > 0.9


@pytest.mark.parametrize(
    ("text", "where"),
    [
        (TEXT.replace("阴", ""), "27 characters, and the text 26; .* column 3, character 4"),
        (TEXT.replace("川", "川流"), "column 2, character 5"),
        (
            "\n".join(LINES).replace("阴", "").replace("长", "长咸"),
            "column 3 has 7, and its text 6",
        ),
    ],
)
def test_a_miscount_shows_where_and_labels_nothing(tmp_path, text, where):
    page = write_page(tmp_path / "page.jpg", "columns")
    with pytest.raises(SystemExit, match=where):
        cut(page, "columns", text, tmp_path / "out")
    assert open_source(tmp_path / "out").glyphs().labels == [""] * len(TEXT)
    assert (tmp_path / "out/page.png").exists()


def test_the_wrong_order_is_doubted(tmp_path):
    cut(write_page(tmp_path / "page.jpg", "columns"), "columns", TEXT[::-1], tmp_path / "out")
    assert (tmp_path / "out/report.txt").read_text("utf-8").count("doubted: ") > 22


@pytest.mark.parametrize("desk", [(120, 88, 60), (215, 170, 115), (20, 20, 25)])
@pytest.mark.parametrize("margins", [(90, 70, 120, 60), (0, 80, 0, 0), (300, 200, 300, 200)])
def test_a_page_is_cut_from_a_hand_held_photograph_on_a_desk(tmp_path, desk, margins):
    sheet = Image.open(write_page(tmp_path / "page.jpg", "rows", "kai"))
    on_desk(sheet, desk, margins).save(tmp_path / "photo.jpg")
    glyphs = cut(str(tmp_path / "photo.jpg"), "rows", TEXT, tmp_path / "out")
    assert resemblance.likeness(glyphs.ink, open_source("kai").glyphs(TEXT).ink).min() > 0.9


@pytest.mark.parametrize("style", ["kai", "brush"])
def test_a_page_among_single_characters_is_not_learned_as_one(tmp_path, style):
    write_page(tmp_path / "page.jpg", "rows", style)
    glyphs = open_source(tmp_path).glyphs()
    assert not len(glyphs) and "--page" in glyphs.report()
    with pytest.raises(SystemExit, match="one picture at a time"):
        cut(str(tmp_path), "rows", TEXT, tmp_path / "out")


def test_a_wide_character_with_a_gap_stays_whole(tmp_path):
    page = Image.new("L", (1200, 400), 255)
    for number, ink in enumerate(open_source("kai").glyphs("国山川化田日目", 120).ink):
        width = 150 if number == 3 else 110
        mask = Image.fromarray(ink).resize((width, 120))
        page.paste(0, (160 + 140 * number - width // 2, 140), mask)
    page.save(tmp_path / "page.png")
    assert len(cut(str(tmp_path / "page.png"), "rows", "国山川化田日目", tmp_path / "out")) == 7


def test_a_blank_page_is_refused(tmp_path):
    Image.new("RGB", (600, 800), "ivory").save(tmp_path / "page.jpg")
    with pytest.raises(SystemExit, match="shows no writing"):
        cut(str(tmp_path / "page.jpg"), "rows", "永", tmp_path / "out")
