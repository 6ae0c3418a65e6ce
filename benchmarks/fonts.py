"""A whole font and a completed one: time, memory, the sanitizer, and what FreeType draws of them.

    python benchmarks/fonts.py FOLDER [--complete FONT --style NAME --model MODEL]

FONT is cut down to every other hanzi of GB2312 and completed. Only its test characters are scored,
since a model may have been trained on the other removed ones. The fonts are left in FOLDER.
"""

import argparse
import sys
from pathlib import Path

import ots
from commands import run
from common import chars_of, drawn, iou
from fontTools import subset

import chirogan
from chirogan.glyphs.charsets import gb2312
from chirogan.glyphs.glyphset import Ink

TEST = chars_of("test")


def make(out: Path, *arguments: str) -> None:
    command = ["-m", "chirogan", "font", "--charset=gb2312", f"--out={out}", *arguments]
    seconds, megabytes = run(sys.executable, command)
    verdict = "fails" if ots.sanitize(str(out)).returncode else "passes"
    size = out.stat().st_size / 1e6
    print(
        f"{out.name}: {seconds:.0f} s, {megabytes:.0f} MB; {size:.1f} MB; {verdict} the sanitizer"
    )


def compare(label: str, made: Ink, truth: Ink) -> None:
    ink = (made >= 128).sum() / (truth >= 128).sum()
    print(f"  {label}, {len(made)} glyphs: IoU {iou(made, truth).mean():.3f}, ink {ink:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--complete", type=Path)
    parser.add_argument("--style", default="brush")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    folder, style = arguments.folder.resolve(), arguments.style
    options = [
        f"--style={style}",
        "--device=cpu",  # as the bitmaps are drawn
        *([f"--model={arguments.model.resolve()}"] if arguments.model else []),
    ]
    make(folder / "whole.ttf", *options)
    bitmaps = chirogan.load(arguments.model).translate(TEST, style=style).ink
    compare("against the model's bitmaps", drawn(folder / "whole.ttf", TEST), bitmaps)

    if original := arguments.complete:
        half, whole = (folder / f"{name}{original.suffix}" for name in ("half", "completed"))
        subset.main([str(original), f"--text={gb2312()[::2]}", f"--output-file={half}"])
        make(whole, *options, f"--complete={half}", "--force")
        removed = "".join(char for char in gb2312()[1::2] if char in TEST)
        compare("against the removed glyphs", drawn(whole, removed), drawn(original, removed))


if __name__ == "__main__":
    main()
