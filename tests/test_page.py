import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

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


def test_a_blank_page_is_refused(tmp_path):
    Image.new("RGB", (600, 800), "ivory").save(tmp_path / "page.jpg")
    with pytest.raises(SystemExit, match="shows no writing"):
        cut(str(tmp_path / "page.jpg"), "rows", "永", tmp_path / "out")
