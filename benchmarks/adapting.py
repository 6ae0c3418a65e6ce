"""Add a style to the package's model from a few glyphs, and score it beside the moment baseline.

    python benchmarks/adapting.py SOURCE RUN [--samples 200] [--split test] [key=value ...]

SOURCE is a font or a folder of labelled scans. The samples are drawn at random from its training
characters, and written as a folder of images. The model then writes held-out characters from `kai`.
"""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path

from quality import glyphs, moment_baselines

import chirogan
from chirogan.glyphs.charsets import gb2312, split_of
from chirogan.glyphs.sheets import captioned_rows
from chirogan.metrics.evaluator import Evaluator
from chirogan.scans.folders import write_folder

ENOUGH = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("run", type=Path)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--split", choices=["val", "test"], default="val")
    arguments = parser.parse_intermixed_args()
    run, source = arguments.run, chirogan.open_source(arguments.source)
    kai = chirogan.open_source("kai")
    known = set(kai.chars() if Path(source.name).is_dir() else gb2312())
    chars = [char for char in source.chars() if char in known]
    pool = [char for char in chars if split_of(char) == "train"]
    random.Random(0).shuffle(pool)
    drawn = source.glyphs("".join(pool[: 3 * arguments.samples])).chars  # some may be blank
    samples = source.glyphs(drawn[: arguments.samples])
    if not (folder := run.with_name(f"{run.name}-glyphs")).exists():
        write_folder(samples, folder)

    start = time.perf_counter()
    settings = [f"data.styles.mine={folder}", f"run_dir={run}", *arguments.settings]
    subprocess.run([sys.executable, "-m", "chirogan", "train", *settings], check=True)
    print(f"{len(samples)} samples: {time.perf_counter() - start:.0f} s")

    held = [char for char in chars if split_of(char) == arguments.split]
    if len(held) < ENOUGH:  # a calligrapher's few are joined by half of the unused characters
        held += [c for c in pool[arguments.split == "val" :: 2] if c not in samples.chars]
    truth = source.glyphs("".join(held))
    evaluator = Evaluator({"kai": kai.glyphs(truth.chars), "mine": truth})
    model = chirogan.load(run, device="auto")
    baselines = moment_baselines(model, {"kai": glyphs("kai", "train", 10), "mine": samples})
    rows, ious = [("kai", evaluator.sets["kai"].ink[:10]), ("truth", truth.ink[:10])], []
    for name, each in zip(("model", "baseline", "with offsets"), (model, *baselines), strict=True):
        scores = evaluator.score(evaluator.by(each), [("kai", "mine")])
        iou, ink = (scores.over(scores.directions)[metric]["value"] for metric in ("iou", "ink"))
        print(f"{name}: IoU {iou:.3f} with {ink:.1%} of the true ink, on {len(truth)} characters")
        rows.append((name, scores.drawn["kai", "mine"].ink[:10]))
        ious.append(iou)
    print(f"model / better baseline: {ious[0] / max(ious[1:]):.3f}x")
    captioned_rows(rows[:4]).save(run / "held-out.png")


if __name__ == "__main__":
    main()
