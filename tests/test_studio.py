"""The studio, driven in Chromium."""

import io
import os
import re
import signal
import socket
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from browser import CHROMIUM, changing, studio
from fontTools.ttLib import TTFont
from PIL import Image
from playwright.sync_api import expect

import chirogan
from chirogan.glyphs.sheets import to_picture

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def opened():
    with studio(GRADIO_SERVER_NAME="127.0.0.2") as (page, _):
        yield page


@pytest.fixture
def page(opened):
    opened.reload()
    opened.locator("#steps img").wait_for()
    yield opened
    assert opened.url.startswith("http://127.0.0.1:")
    assert not [url for url in opened.asked if not url.startswith((opened.url, "blob:", "data:"))]


def fetched(page, selector, attribute):
    return page.request.get(page.locator(selector).first.get_attribute(attribute)).body()


def shown(page, name):
    return 255 - np.asarray(Image.open(io.BytesIO(fetched(page, f"#{name} img", "src"))))


def typed(page, text):
    with changing(page, "line"):
        page.get_by_label("Characters", exact=True).fill(text)


def test_a_text_in_every_style_and_its_downloads(page):
    with changing(page, "steps"):
        typed(page, "春江<")
    model = chirogan.load()
    expected = np.hstack(model.translate("春江<", style="brush").ink).astype(int)
    assert np.abs(shown(page, "line") - expected).mean() < 0.1
    steps = shown(page, "steps")
    assert len(steps) == 128 * (2 + 2 * len(model.styles))
    assert np.abs(steps[9 * 128 : 10 * 128, -384:] - expected).mean() < 0.1

    def download(button, suffix):
        page.get_by_role("button", name=button, exact=True).click()
        return fetched(page, f"#download a[download$='{suffix}']", "href")

    assert Image.open(io.BytesIO(download("PNG", ".png"))).size == (384, 128)
    titles = ElementTree.fromstring(download("SVG", ".svg")).findall(".//{*}title")
    assert [title.text for title in titles] == ["春", "江", "<"]
    assert ord("春") in TTFont(io.BytesIO(download("Font", ".ttf"))).getBestCmap()


def test_a_drawing(page):
    page.get_by_role("radio", name="Drawing").click()
    canvas = page.locator("canvas:visible").last
    expect(page.locator("#said textarea")).to_have_value("There is no drawing yet.")
    box = canvas.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    with changing(page, "line"):
        page.mouse.move(x - 70, y)
        page.mouse.down()
        page.mouse.move(x + 70, y, steps=8)
        page.mouse.up()
    rows, columns = np.nonzero(shown(page, "line") > 127)
    assert np.ptp(columns) > 2 * np.ptp(rows)
    page.get_by_role("button", name="Wipe the pad").click()
    expect(page.locator("#said textarea")).to_have_value("There is no drawing yet.")


def test_an_upload_and_a_bad_one_whose_name_stays_text(page, tmp_path):
    page.on("dialog", lambda dialog: pytest.fail("a file's name ran as a script"))
    page.get_by_role("radio", name="Upload").click()
    (bad := tmp_path / f"{MARKUP}.png").write_bytes(b"no image")
    to_picture(chirogan.open_source("song").glyphs("永").ink[0]).save(good := tmp_path / "a.jpg")
    said, chooser = page.locator("#said textarea"), page.locator("input[accept*=heic]")
    expect(said).to_have_value("There is no upload yet.")
    chooser.set_input_files(bad)
    expect(said).to_have_value(re.compile("Nothing to draw: .* is none of PNG"))
    assert not page.locator("img[src=x]").count()
    page.get_by_role("button", name="Clear").click()
    with changing(page, "line"):
        chooser.set_input_files(good)
    expect(said).to_have_value("1 glyph, 1 unlabelled.")


def test_errors_are_sentences(page):
    for text, sentence in (
        ("😀", r"Nothing to draw: .*😀.*\."),
        ("永" * 201, "The page takes 200"),
    ):
        page.get_by_label("Characters", exact=True).fill(text)
        expect(page.locator("#said textarea")).to_have_value(re.compile(sentence))


def test_a_control_changes_a_stroke_and_characters(page):
    with changing(page, "stroke"), changing(page, "characters"):
        page.get_by_role("tab", name="Strokes").click()
    before = [shown(page, name).sum() for name in ("stroke", "characters")]
    with changing(page, "stroke"), changing(page, "characters"):
        page.get_by_label("number input for weight").fill("2")
    after = [shown(page, name).sum() for name in ("stroke", "characters")]
    assert np.all(np.divide(after, before) > 1.25)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_it_starts_beside_a_proxy_and_leaves_no_file_however_it_is_ended(tmp_path, stop):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        variables = os.environ | {"TMPDIR": str(tmp_path), "http_proxy": proxy, "no_proxy": ""}
        with subprocess.Popen(
            [sys.executable, "-m", "chirogan", "studio"],
            stdout=subprocess.PIPE,
            env=variables,
            preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
        ) as server:
            assert any(b"http://127.0.0.1:" in line for line in server.stdout)
            (folder,) = tmp_path.glob("chirogan*")
            (folder / "photo.jpg").touch()
            server.send_signal(stop)
    assert not folder.exists()
