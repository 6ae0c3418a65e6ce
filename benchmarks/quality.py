"""Score models beside the moment baseline, over the 12 directions among four sample fonts.

    python benchmarks/quality.py runs/quick [--split test] [--sheet sheet.png] [--judged]

The baseline draws with each model's own RNet. It is scored with and without the model's ink
offsets, and the better score counts. `--judged` gives the other metrics, and takes models without
an RNet too. `--unseen FONT` adds to them the tenth of the characters with the most ink, and that
font as a source, which no model should have seen.
"""

import argparse
import copy
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import torch
from common import STYLES, chars_of, evaluator_on, print_row

import chirogan
from chirogan.configs import load_config
from chirogan.experiments.evaluation import open_evaluator
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.glyphs.sheets import captioned_rows
from chirogan.metrics.evaluator import Evaluator
from chirogan.model import Model
from chirogan.networks.moments import moments
from chirogan.networks.settings import GeneratorSettings
from chirogan.networks.skeletons import Skeletons
from chirogan.networks.unet import with_rows

METRICS = ("iou", "ink", "ser", "cer", "ocr_error", "kid", "specks")


def glyphs(style: str, split: str, stride: int = 1) -> GlyphSet:
    return chirogan.open_source(style).glyphs(chars_of(split)[::stride])


def moment_baselines(model: Model, samples: dict[str, GlyphSet]) -> list[Model]:
    """The baseline on the model's RNet: as it is, and with the model's ink offsets.

    `samples` are training glyphs of the styles that it is to write, and of their sources.
    """
    rows = [model.settings.styles.index(s) if s in model.settings.styles else 0 for s in samples]
    settings = replace(model.settings, styles=list(samples), base=None)
    baseline = Model(replace(settings, tnet=GeneratorSettings("moments"))).to(model.device)
    baseline.rnet.load_state_dict(with_rows(model.rnet, torch.tensor(rows)))
    for row, each in enumerate(samples.values()):
        thin = torch.from_numpy(chirogan.skeletonize(each.ink))
        baseline.tnet.averages[row] = moments(Skeletons.of(thin).image).mean(0)
    with_offsets = copy.deepcopy(baseline)
    with_offsets.ink_offset = model.ink_offset[rows]
    return [baseline, with_offsets]


def judged(model: Model, baselines: list[Model], arguments: argparse.Namespace) -> None:
    full = open_evaluator(load_config(), arguments.split, model.device)
    kai, among = full.sets["kai"], list(permutations(STYLES, 2))
    if arguments.unseen:
        full.sets = {**full.sets, "new": chirogan.open_source(arguments.unseen).glyphs(kai.chars)}
    evaluator = evaluator_on(full, kai.chars[:: arguments.every])
    rows = {
        "Real glyphs": (evaluator, evaluator.truth, among),
        "The model": (evaluator, evaluator.by(model), among),
    }
    if baselines:
        rows["Moment baseline"] = evaluator, evaluator.by(baselines[0]), among
    if arguments.unseen:
        dense = (kai.ink >= 128).sum((1, 2)).argsort()[-len(kai) // 10 :]
        inkiest = evaluator_on(full, "".join(kai.chars[n] for n in dense))
        rows["The inkiest tenth, real"] = inkiest, inkiest.truth, among
        rows["The inkiest tenth, the model"] = inkiest, inkiest.by(model), among
        rows["From the unseen font"] = (
            evaluator,
            evaluator.by(model),
            [("new", style) for style in STYLES],
        )
    print("| |", " | ".join(METRICS), "|")
    for name, (each, translator, directions) in rows.items():
        print_row(name, each.score(translator, directions), METRICS)


def overlaps(model: Model, baselines: list[Model], arguments: argparse.Namespace) -> None:
    evaluator = Evaluator(
        {style: glyphs(style, arguments.split, arguments.every) for style in STYLES}
    )
    named = evaluator.score(
        evaluator.by(model), evaluator.redraws(model) + evaluator.translations
    ).summary()
    for name, baseline in zip(("baseline", "baseline with offsets"), baselines, strict=True):
        named[name] = evaluator.score(evaluator.by(baseline)).over(evaluator.translations)
    iou, ink = ({n: each[m]["value"] for n, each in named.items()} for m in ("iou", "ink"))
    for name in ("translate", "baseline", "baseline with offsets"):
        print(f"{name}: IoU {iou[name]:.3f} with {ink[name]:.1%} of the true ink")
    better = max(iou["baseline"], iou["baseline with offsets"])
    print(f"model / better baseline: {iou['translate'] / better:.3f}x")
    print("| Target | Redrawn IoU | Translated IoU | Translated ink |\n|---|---|---|---|")
    for style in STYLES:
        redrawn, made = f"redraw/{style}", f"translate/{style}"
        print(f"| {style} | {iou[redrawn]:.3f} | {iou[made]:.3f} | {ink[made]:.1%} |")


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
    parser.add_argument("--judged", action="store_true")
    parser.add_argument("--unseen", metavar="FONT")
    arguments = parser.parse_args()
    samples = {style: glyphs(style, "train", 10) for style in STYLES}
    for path in arguments.models:
        model = chirogan.load(path, device="auto")
        baselines = moment_baselines(model, samples) if model.uses_skeletons else []
        print(f"\n{path}, on {len(chars_of(arguments.split)[:: arguments.every])} characters")
        (judged if arguments.judged else overlaps)(model, baselines, arguments)
    if arguments.sheet:
        write_sheet(model, arguments.sheet, arguments.split)


if __name__ == "__main__":
    main()
