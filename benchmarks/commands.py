"""Time every command, the Python API and the page, on small and large inputs, with peak memory.

    python benchmarks/commands.py FONT SCANS STROKE_DATA [--only REGEX]

FONT has 20,000 hanzi or more. SCANS is a folder of labelled images, which are repeated to make up
10,000. A small case is the best of three. This imports nothing large before the last case, since a
child's peak memory starts from its parent's.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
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


def run(command: list[str]) -> tuple[float, float]:
    """Seconds, and megabytes on Linux."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *command], cwd=folder, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"failed: {command}")
    return seconds, usage.ru_maxrss / 1024


def cases(font: Path, scans: Path, data: Path, work: Path) -> dict[str, list[str]]:
    """Those whose names end in `!` are large."""
    images = sorted(path for path in scans.iterdir() if path.suffix != ".csv")
    for count in (1000, 10_000):
        (work / str(count)).mkdir()
        for number, file in enumerate(islice(cycle(images), count)):
            (work / str(count) / f"{number}{file.suffix}").symlink_to(file)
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
    return found | {
        "`glyphs`, 1 scan": ["glyphs", str(labelled), "--out=a.png"],
        "`glyphs`, 1,000 scans!": ["glyphs", str(work / "1000"), "--out=all"],
        "`glyphs`, 10,000 scans!": ["glyphs", str(work / "10000"), "--out=all"],
        "`strokes landmarks`, 1": ["strokes", "landmarks", str(font), "--char=一", "--out=a.json"],
        "`strokes fit`, a type": [
            *("strokes", "fit", "hanzi", "--char=一", "--all", f"--data={data}", f"--out={model}")
        ],
        "`strokes sample`, 10": ["strokes", "sample", model, "--out=a.png"],
        "`strokes restore`, 1": ["strokes", "restore", model, str(labelled), "--out=a.png"],
        "`strokes figure yong`": ["strokes", "figure", "yong", "--out=a.png"],
        "`strokes compose`, 1": [*compose, "--text=永", "--out=a.png"],
        "`strokes compose`, 20": [*compose, f"--data={data}", f"--text={POEM}", "--out=a.png"],
        "`strokes compose`, 6,763!": [
            *compose,
            f"--data={data}",
            "--charset=gb2312",
            "--out=a.ttf",
        ],
        "`train smoke`!": ["train", "smoke", *quiet],
        "`sweep`, two `smoke` trials!": ["sweep", str(work / "sweep.yaml"), *quiet],
        "`evaluate`, 100 characters!": ["evaluate", *tiny],
    }


def page() -> None:
    """From a change of the text or of a control to its picture on the screen: medians of five."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from browser import changing, studio

    def timed(picture: str, label: str, value: str) -> float:
        start = time.perf_counter()
        with changing(tab, picture):
            tab.get_by_label(label, exact=True).fill(value)
        seconds = time.perf_counter() - start
        tab.wait_for_timeout(1500)
        return seconds

    with studio() as (tab, server):
        lines = ("".join(chr(0x4E00 + 331 * n + 17 * k) for k in range(20)) for n in range(5))
        times = {"a line of 20": [timed("line", "Characters", line) for line in lines]}
        with changing(tab, "characters"):
            tab.get_by_role("tab", name="Strokes").click()
        slider = "number input for weight"
        times["a stroke control"] = [timed("characters", slider, f"0.{n}") for n in range(1, 6)]
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
    for name, seconds in times.items():
        print(f"| The page, {name} | {statistics.median(seconds):.2f} | {int(peak) / 1024:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs=3, type=lambda path: Path(path).resolve())
    parser.add_argument("--only", default="", metavar="REGEX", help="of the cases' names")
    arguments = parser.parse_args()
    print("| Case | s | MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        commands = {"`import torch`": ["-c", "import torch"]}
        for name, command in cases(*arguments.paths, Path(work)).items():
            commands[name] = ["-m", "chirogan", *command]
        for name, command in commands.items():
            if re.search(arguments.only, name):
                seconds, megabytes = min(run(command) for _ in range(1 if "!" in name else 3))
                print(f"| {name.rstrip('!')} | {seconds:.2f} | {megabytes:.0f} |", flush=True)
    if re.search(arguments.only, "Model.translate"):
        subprocess.run([sys.executable, "-c", API], check=True)
    if re.search(arguments.only, "page"):
        page()


if __name__ == "__main__":
    main()
