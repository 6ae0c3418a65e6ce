"""The studio, driven in Chromium."""

import base64
import io
import json
import re
import signal
import urllib.error
import urllib.request
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from browser import CHROMIUM, changing, chromium, downloaded, studio
from common import drawn, iou
from fontTools.ttLib import TTFont
from PIL import Image
from playwright.sync_api import expect
from test_images import clean
from test_page import write_page

import chirogan
from chirogan.studio import messages

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
MARKUP = "<img src=x onerror=alert(1)>"
STUDIO = Path(messages.__file__).parent
expect.set_options(timeout=180_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with studio(tmp_path_factory.mktemp("studio") / "home") as server:
        yield server


@pytest.fixture
def open_page():
    with chromium() as open_page:
        yield open_page


@pytest.fixture
def page(server, open_page):
    page = open_page(server.address + "#/styles")
    page.locator("#steps img").first.wait_for()
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def shown(page, name):
    data = page.locator(f"#{name} img").first.get_attribute("src").partition(",")[2]
    return 255 - np.asarray(Image.open(io.BytesIO(base64.b64decode(data))))


def typed(page, text):
    with changing(page, "line"):
        page.get_by_label("Characters").fill(text)


def drag(page, element, start, end):
    """From and to shares of the element's box."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    for (x, y), act in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=6)
        act()


def test_from_photos_to_a_font_with_a_restart_on_the_way(tmp_path, open_page):
    home, photos = tmp_path / "home", [tmp_path / "1.jpg", tmp_path / f"{MARKUP}.jpg"]
    write_page(photos[0], "rows", lines=["永和九年", "岁在癸丑"])
    write_page(photos[1], "rows", lines=["清河明月", "江海林村"])
    with studio(home) as first:
        page = open_page(first.address)
        page.get_by_label("Name of a new project").fill("我的字")
        button(page, "Create").click()
        sheet = downloaded(page, button(page, "Download the sheet"))
        assert sheet.path().read_bytes().startswith(b"%PDF")
        page.locator("input[type=file]").set_input_files(photos)
        expect(page.get_by_text("New samples: 16.")).to_be_visible()
        expect(page.get_by_text("You have 16 of the 6,763")).to_be_visible()

        other = open_page(page.url)  # a second tab, which does not know of the first one's change
        expect(other.locator(".glyph")).to_have_count(16)
        button(page.locator(".glyph", has=page.get_by_alt_text("癸")), "Drop").click()
        expect(page.get_by_text("Samples in use: 15.")).to_be_visible()
        label = other.locator(".glyph", has=other.get_by_alt_text("丑")).get_by_role("textbox")
        label.fill("五")
        label.press("Enter")
        expect(other.get_by_text("Samples in use: 15.")).to_be_visible()

        button(page.locator(".glyph", has=page.get_by_alt_text("永")), "Page").click()
        before = page.locator(".glyph img").get_attribute("src")
        drag(page, page.locator(".chosen rect"), (-0.08, -0.08), (1.08, 1.08))
        expect(page.locator(".glyph img")).not_to_have_attribute("src", before)

        page.get_by_role("link", name="2 Style").click()
        expect(page.locator(".set").first).to_contain_text("床前明月光")
        expect(page.get_by_text("This is your hand")).to_be_visible()
        page.get_by_label("Type any text").fill("小床")  # which is then among the proof's glyphs
        expect(page.locator(".set").first).to_have_text("小床")
        page.get_by_role("link", name="3 Proof").click()
        page.locator("[data-char=床]").click()
        with page.expect_response(re.compile("proof.*text=%E5%BA%8A")):
            drag(page, page.locator("canvas"), (0.2, 0.5), (0.8, 0.5))
            button(page, "Use my drawing").click()
        expect(page.locator("dialog")).to_contain_text("Written")
        port = re.search(r":(\d+)/", first.address)[1]
        other.close()

    with studio(home, f"--port={port}"):
        page.reload()
        page.get_by_role("link", name="4 Font").click()
        page.get_by_label("Name in English").fill("My Hand")
        page.get_by_label("Characters").select_option("commonest")
        button(page, "Make the font").click()
        expect(page.locator("#jobs")).to_contain_text(re.compile(r"\d+ of \d+"))
        page.reload()
        font = downloaded(page, page.get_by_role("link", name="Download My Hand.ttf"))
        expect(page.get_by_text("A text set in My Hand.ttf")).to_be_visible()
        expect(page.get_by_text("does not have these characters: 春兰亭序")).to_be_visible()
    assert font.suggested_filename == "My Hand.ttf"
    source = chirogan.open_source(home / "我的字")
    assert set(source.chars()) == set("永和九年岁在五清河明月江海林村床")
    assert iou(drawn(font.path(), "永五床"), source.glyphs("永五床").ink).min() > 0.85
    assert drawn(font.path(), "的，A").max((1, 2)).min() == 255
    assert {path.name for path in tmp_path.iterdir()} == {
        "home",
        "scratch",
        *(p.name for p in photos),
    }


def test_a_button_downloads_what_is_shown(page):
    for text in ("永", "春江<"):
        typed(page, text)
        expected = np.hstack(chirogan.load().translate(text, style="brush").ink)
        assert iou(shown(page, "line"), expected) > 0.95
        file = downloaded(page, button(page, "PNG")).path()
        np.testing.assert_array_equal(255 - np.asarray(Image.open(file)), shown(page, "line"))
    titles = ElementTree.parse(downloaded(page, button(page, "SVG")).path()).findall(".//{*}title")
    assert [title.text for title in titles] == ["春", "江", "<"]
    expect(page.locator("#steps img")).to_have_count(12)


def test_two_fonts_have_different_names_and_each_says_what_it_is(page):
    names = set()
    for style in ("Brush", "Song"):
        page.get_by_label("Style").select_option(label=style)
        button(page, "Font of this text").click()
    for style in ("Brush", "Song"):
        card = page.locator("#jobs .card", has_text=f"{style}: a font of 永和")
        font = downloaded(page, card.get_by_role("link"))
        table = TTFont(font.path())["name"]
        assert style in table.getDebugName(1)
        names |= {font.suggested_filename, table.getDebugName(1), table.getDebugName(6)}
    assert len(names) == 6


def test_long_work_outlives_another_control_and_a_reload_and_can_be_cancelled(page):
    button(page, "Font of 6,763 hanzi").click()
    page.get_by_label("Style").select_option("song")
    page.reload()
    card = page.locator("#jobs .card", has_text="Brush: a font of 6,763")
    expect(card).to_contain_text(re.compile(r"of 7,\d+ · about \d+ \w+ left"))
    button(card, "Cancel").click()
    expect(card).to_contain_text("Cancelled")


def test_a_drawing_is_kept_while_another_way_is_chosen(page):
    button(page, "Drawing").click()
    expect(page.get_by_text("Draw a character on the pad.")).to_be_visible()
    with changing(page, "line"):
        drag(page, page.locator("canvas"), (0.2, 0.5), (0.8, 0.5))
    rows, columns = np.nonzero((ink := shown(page, "line")) > 127)
    assert np.ptp(columns) > 2 * np.ptp(rows)
    for way in ("Text", "Drawing"):
        with changing(page, "line"):
            button(page, way).click()
    np.testing.assert_array_equal(shown(page, "line"), ink)


def test_an_upload_is_read_or_gets_a_message_and_its_name_stays_text(page, tmp_path):
    (tmp_path / f"{MARKUP}.png").write_bytes(b"no image")
    clean("song", "永")[0].save(tmp_path / "a.jpg")
    Image.fromarray(np.hstack(clean("kai", "永和"))).save(tmp_path / "two.png")
    button(page, "Upload").click()
    for name, said in (
        (f"{MARKUP}.png", f"{MARKUP}.png: This file is damaged"),
        ("a.jpg", "This was read as 永."),
        ("two.png", "two.png: This shows several characters"),
    ):
        page.locator("input[type=file]").set_input_files(tmp_path / name)
        expect(page.locator("main .said")).to_contain_text(said)
        assert page.locator("#line img").count() == (name == "a.jpg")


def test_a_long_text_stays_readable_on_a_phone_and_in_chinese(server, open_page):
    page = open_page(server.address + "#/styles", "zh-CN", 390)
    page.locator("#line img").wait_for()
    with changing(page, "line"):
        page.get_by_label("文字").fill("春江潮水连海平海上明月共潮生滟滟随波千万。😀")
    expect(page.locator("main .said")).to_have_text("这些字无法写出：😀")
    picture = page.locator("#line img")
    assert 128 * picture.bounding_box()["width"] / shown(page, "line").shape[1] > 50
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_stroke_controls_draw_any_common_character_and_give_files(page):
    with changing(page, "characters"):
        page.get_by_role("link", name="Strokes").click()
    with changing(page, "characters"):
        page.get_by_label("Characters").fill("张伟")
    before, box = shown(page, "characters"), page.get_by_label("Weight, as a number")
    assert before.shape == (256, 512) and not page.locator("main .said p").count()
    with changing(page, "characters"):
        box.fill("")
        box.fill("2")
    assert shown(page, "characters").sum() > 1.25 * before.sum()
    assert Image.open(downloaded(page, button(page, "PNG")).path()).size == (512, 256)
    assert (
        len(ElementTree.parse(downloaded(page, button(page, "SVG")).path()).findall("{*}path")) == 2
    )
    button(page, "Font of this text").click()
    font = downloaded(page, page.get_by_role("link", name="Download ChiroGAN Strokes"))
    assert iou(drawn(font.path(), "张")[0], shown(page, "characters")[::2, :256:2]) > 0.7


def test_nothing_is_answered_without_the_secret_or_outside_a_project(server):
    def status(url, method="GET"):
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(urllib.request.Request(url, method=method)) as answer:
                return answer.status
        except urllib.error.HTTPError as error:
            error.close()
            return error.code

    bare = server.address.rsplit("/", 2)[0]
    assert status(f"{bare}/project/all") == status(f"{bare}/") == 404
    for name, expected in (("a", 200), ("a", 400), ("..", 400), ("../b", 400), ("", 400)):
        assert status(f"{server.address}project/create?project={name}", "POST") == expected
    for path in ("file", "download"):
        assert (
            status(f"{server.address}project/{path}?project=a&name=../chirogan-project.json") >= 400
        )


def test_every_message_has_both_languages_with_the_same_gaps():
    words = json.loads((STUDIO / "page/words.json").read_bytes())
    code = "".join(f.read_text("utf-8") for f in STUDIO.rglob("*") if f.suffix in (".py", ".js"))
    used = re.findall(r'(?:\bsay|Said|button|field|chooser)\("(\w+)"|\bkey"?: "(\w+)"', code)
    assert {*map("".join, used), *messages._KEYS} <= set(words)
    for english, chinese in words.values():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", chinese))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_it_leaves_no_file_however_it_is_ended(tmp_path, stop):
    with studio(tmp_path / "home") as server:
        (folder,) = tmp_path.glob("scratch/chirogan-*")
        (folder / "photo.jpg").touch()
        server.send_signal(stop)
        server.wait(30)
    assert not folder.exists() and not (tmp_path / "home").exists()
