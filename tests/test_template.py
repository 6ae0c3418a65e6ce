"""Templates, filled with a sample font's glyphs and photographed in simulation."""

from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from pages import filled, photographed
from PIL import Image, ImageDraw

from chirogan import open_source
from chirogan.cli import main
from chirogan.glyphs import resemblance
from chirogan.glyphs.charsets import big5, gb2312
from chirogan.scans.folders import write_folder
from chirogan.scans.pages import template


@pytest.fixture
def pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*options):
        main(["template", "--out=sheet.pdf", *options])
        return Path("sheet.txt").read_text("utf-8").splitlines()

    return make


def inks(chars, style="running"):
    return dict(enumerate(open_source(style).glyphs(chars, 192).pick(chars)))


def test_the_most_useful_characters_come_first_and_the_signs_last(pages):
    *hanzi, signs = pages()
    assert list(map(len, hanzi)) == [110, 90] and set("".join(hanzi)) < set(gb2312()[:3755])
    assert set("Az09,，。") < set(signs) and len(pypdfium2.PdfDocument("sheet.pdf")) == 3
    assert pages("--count=20")[0] == hanzi[0][:20]
    assert set(pages("--charset=big5", "--paper=Letter")[0]) < set(big5())
    assert pypdfium2.PdfDocument("sheet.pdf")[0].get_size() == pytest.approx((612, 792))
    write_folder(open_source("kai").glyphs(hanzi[0][:5] + "A"), Path("mine"))
    first, signs = pages("--count=20", "--without=mine")
    assert first == hanzi[0][5:25] and "A" not in signs


@pytest.mark.parametrize("seed", range(3))
def test_a_photo_needs_no_text_and_empty_and_crossed_boxes_are_skipped(pages, seed, capsys):
    chars = pages("--paper=letter" if seed else "--paper=a4")[0]
    boxes = inks(chars[:-3])
    crossed = Image.fromarray(boxes[7])
    for line in ((8, 4, 186, 180), (180, 10, 6, 188)):
        ImageDraw.Draw(crossed).line(line, 255, 7)
    boxes[7] = np.asarray(crossed)
    photographed(filled(Path("sheet.pdf"), 0, boxes, seed), seed, 3000).save("photo.jpg")
    main(["glyphs", "--page", "photo.jpg", "--out=out"])
    said, glyphs = capsys.readouterr().out, open_source("out").glyphs()
    assert f"crossed out: {chars[7]}\n" in said and f"empty: {chars[-3:]}\n" in said
    assert glyphs.chars == chars[:7] + chars[8:-3]
    truth = open_source("running").glyphs(glyphs.chars).ink
    assert resemblance.likeness(glyphs.ink, truth).min() > 0.9


def test_signs_keep_their_place_and_a_folder_of_templates_is_a_source(pages):
    signs = pages()[-1]
    Path("photos").mkdir()
    photographed(filled(Path("sheet.pdf"), 2, inks(signs, "kai")), 5).save("photos/a.jpg")
    glyphs = open_source("photos").glyphs()
    assert glyphs.chars == signs
    low, high = glyphs.pick(".^") > 127
    assert not low[:64].any() and not high[80:].any()


def test_an_empty_or_a_partly_hidden_template_is_named_with_the_cause(pages):
    pages()
    with pytest.raises(SystemExit, match=r"sheet\.pdf#1: these boxes are empty"):
        main(["glyphs", "--page", "sheet.pdf", "--out=out"])
    sheet = filled(Path("sheet.pdf"), 0, inks("永"))
    sheet.crop((0, 0, sheet.width, sheet.height // 2)).save("half.png")
    ImageDraw.Draw(sheet).rectangle((1900, 200, 2450, 600), "white")
    sheet.save("hidden.png")
    with pytest.raises(SystemExit, match=r"too few of its square marks.*QR code cannot be read"):
        main(["glyphs", "--page", "half.png", "hidden.png", "--out=out"])
    assert not Path("out").exists()


def test_a_code_with_any_one_letter_changed_gives_no_labels():
    code = template.encode("永𠀀A")
    assert template.decode(code) == "永𠀀A"
    for place, letter in enumerate(code[:-1]):
        assert not template.decode(
            code[:place] + ("B" if letter == "A" else "A") + code[place + 1 :]
        )
