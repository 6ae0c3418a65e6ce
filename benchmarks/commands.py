"""Time every command, the Python API and the studio, on small and large inputs, with peak memory.

    python benchmarks/commands.py FONT SCANS PAGES [--only REGEX] [--against PYTHON]

FONT has 20,000 hanzi or more. SCANS is a folder of 3,000 or more labelled images of one hand, which
are repeated to make up 10,000. PAGES is a folder of five photos. PYTHON is the interpreter of an
environment with another release, which then runs each case too. A case that fails shows `nan`. A
small case is the best of three. This imports nothing large before the last cases, since a child's
peak memory starts from its parent's.
"""

import argparse
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

POEM = "千山鸟飞绝万径人踪灭孤舟蓑笠翁独钓寒江雪"
SWEEP = """
command: [chirogan, train, smoke, "${args_no_hyphens}"]
method: grid
metric: {name: val_iou/translate, goal: maximize}
parameters: {seed: {values: [0, 1]}}
"""
API = f"""
import time, chirogan
model = chirogan.load()
for text in ("永", "{POEM}"):
    model.translate(text[::-1], style="song")
    start = time.perf_counter()
    model.translate(text, style="brush")
    print(f"| `Model.translate`, {{len(text)}} | {{time.perf_counter() - start:.3f}} | |")
"""


def run(python: str, command: list[str], folder: str | None = None) -> tuple[float, float]:
    """Seconds, and megabytes on Linux. Without `folder`, it runs in an empty one."""
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        process = subprocess.Popen(
            [python, *command], cwd=folder or empty, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    return (math.nan, math.nan) if status else (seconds, usage.ru_maxrss / 1024)


def cases(font: Path, scans: Path, pages: Path, work: Path) -> dict[str, list[str]]:
    """Those whose names end in `!` are large. Those with `+` go on in one folder, in this order."""
    images = sorted(path for path in scans.iterdir() if path.suffix != ".csv")
    for count in (1000, 10_000):
        (work / str(count)).mkdir()
        for number, file in enumerate(islice(cycle(images), count)):
            (work / str(count) / f"{number}{file.suffix}").symlink_to(file)
    for count in (16, 200, 3000):
        (work / f"hand{count}").mkdir()
        for file in images[:: len(images) // count][:count]:
            (work / f"hand{count}" / file.name).symlink_to(file)
    shutil.copytree(work / "hand200", work / "changed", symlinks=True)
    (replaced := sorted((work / "changed").iterdir())[100]).unlink()
    replaced.symlink_to(images[len(images) // 2 + 1])
    (work / "永").mkdir()
    (labelled := work / "永" / f"永{images[0].suffix}").symlink_to(images[0])
    (work / "chars.txt").write_text("".join(map(chr, range(0x4E00, 0x4E00 + 20_000))), "utf-8")
    (work / "sweep.yaml").write_text(SWEEP)
    many, style = "--text=" + (work / "chars.txt").read_text("utf-8"), "--style=brush"
    model, quiet = str(work / "model.json"), ["log.progress=false", "log.wandb=disabled"]
    tiny = ["data.max_glyphs=100", "judges.glyphs=64", "judges.pairs=64"]

    found = {"`--help`": ["--help"]}
    for name in ("glyphs", "skeleton", "translate", "font"):
        start = [name, str(font), *[style] * (name in ("translate", "font"))]
        small, large = ("a.ttf", "a.ttf") if name == "font" else ("a.png", "all")
        found[f"`{name}`, 1"] = [*start, "--text=永", f"--out={small}"]
        found[f"`{name}`, 20"] = [*start, f"--text={POEM}", f"--out={small}"]
        found[f"`{name}`, 20,000!"] = [*start, many, f"--out={large}"]
    compose = ["strokes", "compose", "--seed=1"]
    mine, photo = ["font", f"--like={work}/hand200"], str(min(pages.iterdir()))
    return found | {
        "`translate`, a verse": [
            "translate",
            style,
            f"--text={POEM[:5]}，{POEM[5:10]}。",
            "--out=a.png",
        ],
        "`translate`, 2,000!": ["translate", str(font), style, many[:2007], "--out=all"],
        "`font` from `kai`, 6,763!": ["font", style, "--charset=gb2312", "--out=a.ttf"],
        "`translate --like`, 16 samples!": [
            "translate",
            f"--like={work}/hand16",
            f"--text={POEM}",
            "--out=a.png",
        ],
        "`font --like`, 200 samples, 20+": [*mine, f"--text={POEM}", "--out=a.ttf"],
        "`font --like`, then 6,763+": [*mine, "--charset=gb2312", "--out=a.ttf"],
        "`font --like`, then 16,082+": [*mine, "--out=a.ttf"],
        "`font --like`, one sample changed+": ["font", f"--like={work}/changed", "--out=a.ttf"],
        "`font --like`, the same as OTF+": ["font", f"--like={work}/changed", "--out=a.otf"],
        "`font --like`, the same as UFO+": ["font", f"--like={work}/changed", "--out=a.ufo"],
        "`font --like`, five photos, 6,763!": [
            "font",
            f"--like={pages}",
            "--charset=gb2312",
            "--out=a.ttf",
        ],
        "`template`": ["template", "--out=a.pdf"],
        "`glyphs --page`, one photo!": ["glyphs", "--page", photo, "--out=all"],
        "`glyphs`, 1 scan": ["glyphs", str(labelled), "--out=a.png"],
        "`glyphs`, 1,000 scans!": ["glyphs", str(work / "1000"), "--out=all"],
        "`glyphs`, 10,000 scans!": ["glyphs", str(work / "10000"), "--out=all"],
        "`strokes landmarks`, 1": ["strokes", "landmarks", str(font), "--char=一", "--out=a.json"],
        "`strokes fit`, a type": [
            *("strokes", "fit", "hanzi", "--char=一", "--all", f"--out={model}")
        ],
        "`strokes sample`, 10": ["strokes", "sample", model, "--out=a.png"],
        "`strokes restore`, 1": ["strokes", "restore", model, str(labelled), "--out=a.png"],
        "`strokes figure yong`": ["strokes", "figure", "yong", "--out=a.png"],
        "`strokes compose`, 1": [*compose, "--text=永", "--out=a.png"],
        "`strokes compose`, 20": [*compose, f"--text={POEM}", "--out=a.png"],
        "`strokes compose`, 6,763!": [
            *compose,
            "--charset=gb2312",
            "--out=a.ttf",
        ],
        "`train smoke`!": ["train", "smoke", *quiet],
        "`sweep`, two `smoke` trials!": ["sweep", str(work / "sweep.yaml"), *quiet],
        "`evaluate`, 100 characters!": ["evaluate", *tiny],
    }


def page(work: Path) -> None:
    """From a change of the text or of a control to its picture on the screen: medians of five."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from browser import changing, chromium, studio

    from chirogan.project_folder import INBOX, Project
    from chirogan.projects.intake import read_inbox

    for name in ("hand200", "hand3000"):
        shutil.copytree(work / name, (project := Project.create(work / "home" / name)).path / INBOX)
        read_inbox(project)

    def timed(act: Callable[[str], object], values: Iterable[str]) -> float:
        times = []
        for value in values:
            tab.wait_for_timeout(1500)
            start = time.perf_counter()
            act(value)
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def picture(name: str, label: str, value: str) -> None:
        with changing(tab, name):
            tab.get_by_label(label).last.fill(value)

    def own_line(line: str) -> None:
        tab.get_by_label("Type any text").fill(line)
        tab.locator(".set").first.get_by_text(line).wait_for()

    def opened(name: str) -> None:
        open_page(f"{server.address}#/projects/{name}/samples").get_by_text(
            "You have "
        ).last.wait_for()

    def next_page(_: str) -> None:
        tab.get_by_role("button", name="Next").click()
        tab.locator(".glyph img").nth(8).evaluate("(image) => image.decode()")

    lines = ["".join(chr(0x4E00 + 331 * n + 17 * k) for k in range(20)) for n in range(5)]
    with studio(work / "home") as server, chromium() as open_page:
        tab = open_page(server.address + "#/styles")
        tab.locator("#steps img").first.wait_for()
        times = {"a line of 20": timed(partial(picture, "line", "Characters"), lines)}
        with changing(tab, "characters"):
            tab.get_by_role("link", name="Strokes").click()
        weight = partial(picture, "characters", "Weight, as a number")
        times["a stroke control"] = timed(weight, ["0.1", "0.2", "0.3", "0.4", "0.5"])
        times["3,000 samples open"] = timed(opened, ["hand3000"])
        tab.goto(f"{server.address}#/projects/hand3000/samples")
        times["their next page"] = timed(next_page, "12345")
        tab.goto(f"{server.address}#/projects/hand200/style")
        tab.get_by_text("This is your hand").wait_for()
        times["a line of 20 from 200 samples"] = timed(
            own_line,
            [POEM[n : n + 4] + line[4:] for n, line in zip(range(0, 20, 4), lines, strict=True)],
        )
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
    for name, seconds in times.items():
        print(f"| The studio, {name} | {seconds:.2f} | {int(peak) / 1024:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs=3, type=lambda path: Path(path).resolve())
    parser.add_argument("--only", default="", metavar="REGEX", help="of the cases' names")
    parser.add_argument("--against", metavar="PYTHON")
    arguments = parser.parse_args()
    pythons = list(filter(None, [sys.executable, arguments.against]))
    print("| Case |" + " s | MB |" * len(pythons))
    with tempfile.TemporaryDirectory() as work:
        commands = {"`import torch`": ["-c", "import torch"]}
        for name, command in cases(*arguments.paths, Path(work)).items():
            commands[name] = ["-m", "chirogan", *command]
        for name, command in commands.items():
            if re.search(arguments.only, name):
                rounds, folder = 1 if name[-1] in "!+" else 3, work if name[-1] == "+" else None
                best = (min(run(each, command, folder) for _ in range(rounds)) for each in pythons)
                cells = "".join(
                    f" {seconds:.2f} | {megabytes:.0f} |" for seconds, megabytes in best
                )
                print(f"| {name.rstrip('!+')} |{cells}", flush=True)
        if re.search(arguments.only, "Model.translate"):
            subprocess.run([sys.executable, "-c", API], check=True)
        if re.search(arguments.only, "studio"):
            page(Path(work))


if __name__ == "__main__":
    main()
