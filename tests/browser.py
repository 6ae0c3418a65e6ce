"""The studio in a process of its own, and a page of it in Chromium. A benchmark uses this too."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
# No name resolves, so the page has no network but the studio.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


@contextmanager
def studio(*arguments, **environment):
    command = [sys.executable, "-m", "chirogan", "studio", *arguments]
    server = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        address = next(found[0] for line in server.stdout if (found := re.search(r"http\S+", line)))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
            page = browser.new_page(viewport={"width": 1400, "height": 1000}, locale="en-US")
            page.asked = []
            page.on("request", lambda request: page.asked.append(request.url))
            page.goto(address)
            page.locator("#steps img").wait_for(timeout=90_000)
            yield page, server
    finally:
        server.send_signal(signal.SIGINT)
        server.communicate(timeout=60)


@contextmanager
def changing(page, name):
    """Wait until the picture of this name has been replaced and drawn."""
    now = f"document.querySelector('#{name} img')"
    before = page.evaluate(f"{now}?.src")
    yield
    page.wait_for_function(f"old => {now}?.complete && {now}.src != old", arg=before)
