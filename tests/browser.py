"""The studio in a process of its own, and a page of it in Chromium. A benchmark uses this too."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
# No name resolves, so the page has no network but the studio.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


@contextmanager
def studio(home, *arguments, **environment):
    """Its process, whose `address` is the page's. It is killed at the end, with no time to save."""
    command = [sys.executable, "-m", "chirogan", "studio", home, *arguments]
    (scratch := home.with_name("scratch")).mkdir(exist_ok=True)
    variables = os.environ | {"XDG_STATE_HOME": str(scratch), "TMPDIR": str(scratch)} | environment
    heeding = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # also under `nohup`
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=variables, preexec_fn=heeding
    ) as server:
        try:
            server.address = re.search(r"http\S+", server.stdout.readline())[0]
            yield server
        finally:
            server.kill()


@contextmanager
def chromium():
    """Gives a function that opens an address. No page may raise an error, or ask elsewhere."""
    faults = []

    def open_page(address, locale="en-US", width=1280):
        page = browser.new_page(viewport={"width": width, "height": 800}, locale=locale)
        own = ("http://127.0.0.1:", "blob:", "data:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("response", lambda answer: answer.status < 500 or faults.append(answer.url))
        page.set_default_timeout(180_000)
        page.goto(address)
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield open_page
    assert not faults, faults


@contextmanager
def changing(page, name):
    """Wait until the picture of this name has been replaced and drawn."""
    picture = page.locator(f"#{name} img").first
    before = picture.element_handle() if picture.count() else None
    yield
    if before:
        before.wait_for_element_state("hidden")
    picture.wait_for()


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value
