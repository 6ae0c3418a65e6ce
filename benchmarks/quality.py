"""Score models beside the moment baseline, over the 12 directions among four sample fonts.

    python benchmarks/quality.py runs/quick [--split test] [--sheet sheet.png]

The baseline draws with each model's own RNet. It is scored with and without the model's ink
offsets, and the better score counts.
"""

import argparse
import copy
from pathlib import Path

import torch

import chirogan
from chirogan.glyphs.charsets import gb2312, split_of
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.glyphs.sheets import captioned_rows
from chirogan.metrics.exam import Exam
from chirogan.metrics.per_glyph import Estimate
from chirogan.model import Model
from chirogan.networks.moments import MomentTNet, moments
from chirogan.networks.skeletons import Skeletons

STYLES = ("kai", "song", "round", "brush")


def glyphs(style: str, split: str, stride: int = 1) -> GlyphSet:
    chars = "".join(char for char in gb2312() if split_of(char) == split)
    return chirogan.open_source(style).glyphs(chars[::stride])


def moment_baselines(model: Model, exam: Exam) -> list[dict[str, Estimate]]:
    """The baseline's score with RNet as it is, and with the model's ink offsets."""
    baseline, results = copy.deepcopy(model), []
    baseline.tnet = MomentTNet(len(model.styles)).to(model.device)
    for style in STYLES:
        thin = torch.from_numpy(chirogan.skeletonize(glyphs(style, "train", 10).ink))
        baseline.tnet.averages[model.style_index(style)] = moments(Skeletons.of(thin).image).mean(0)
    for baseline.ink_offset in (0 * model.ink_offset, model.ink_offset):
        results.append(exam.score(exam.by(baseline)).over(exam.translations))
    return results


def write_sheet(model: Model, path: Path, split: str) -> None:
    """The split's first characters in the order of GB2312, from `kai`, above the truth."""
    source = glyphs("kai", split)
    chars, ink = source.chars[:12], source.ink[:12]
    rows = [("kai (source)", ink)]
    for style in (style for style in model.styles if style != "kai"):
        rows.append((f"{style}: made", model.translate_images(ink, style=style)))
        rows.append((f"{style}: truth", chirogan.open_source(style).glyphs(chars).ink))
    captioned_rows(rows).save(path, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--split", choices=["val", "test"], default="val")
    parser.add_argument("--every", type=int, default=1, help="use every nth character")
    parser.add_argument("--sheet", type=Path, help="a picture of the last model's results")
    arguments = parser.parse_args()
    exam = Exam({style: glyphs(style, arguments.split, arguments.every) for style in STYLES})
    for path in arguments.models:
        model = chirogan.load(path, device="auto")
        named = exam.score(exam.by(model), exam.redraws(model) + exam.translations).summary()
        named["baseline"], named["baseline with offsets"] = moment_baselines(model, exam)
        iou, ink = ({n: each[m]["value"] for n, each in named.items()} for m in ("iou", "ink"))
        print(f"\n{path}, on {len(exam.chars)} {arguments.split} characters")
        for name in ("translate", "baseline", "baseline with offsets"):
            print(f"{name}: IoU {iou[name]:.3f} with {ink[name]:.1%} of the true ink")
        better = max(iou["baseline"], iou["baseline with offsets"])
        print(f"model / better baseline: {iou['translate'] / better:.3f}x")
        print("| Target | Redrawn IoU | Translated IoU | Translated ink |\n|---|---|---|---|")
        for style in STYLES:
            redrawn, made = f"redraw/{style}", f"translate/{style}"
            print(f"| {style} | {iou[redrawn]:.3f} | {iou[made]:.3f} | {ink[made]:.1%} |")
    if arguments.sheet:
        write_sheet(model, arguments.sheet, arguments.split)


if __name__ == "__main__":
    main()
