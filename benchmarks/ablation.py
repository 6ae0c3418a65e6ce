"""What each addition to the paper is worth: a short `quick`, with one thing changed at a time.

    python benchmarks/ablation.py [--only NAME ...] [key=value ...]

A change retrains only the stage that it belongs to. The scores are on validation characters, over
the 12 directions among four sample fonts. The same command resumes.
"""

import argparse
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import torch
from common import STYLES, evaluator_on, print_row

import chirogan
from chirogan.cli import keep_freed_memory
from chirogan.configs import load_config
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.experiments.calibration import calibrate_ink
from chirogan.experiments.evaluation import open_evaluator
from chirogan.lightning_modules.run import train
from chirogan.model import Model

BASE = "quick rnet.steps=700 tnet.steps=750 calibrate_ink=false"
QUIET = "log.wandb=disabled log.progress=false log.validations=1"
PAPERS_LOSSES = "tnet.guide=0 tnet.adv=1 tnet.cls=1 tnet.cycle=10 tnet.content=5 tnet.lr=5e-4"
EVERY = 4  # of the validation characters
METRICS = ("iou", "ink", "ser", "cer", "kid", "specks")


class Change(NamedTuple):
    title: str
    stage: str = ""
    settings: str = ""


CHANGES = {
    "base": Change("The short `quick`"),
    "critic": Change("No critic for RNet", "rnet", "rnet.adv=0 rnet.cls=0"),
    "entropy": Change("L1 in place of the cross-entropy", "rnet", "rnet.ink=0 rnet.rec=100"),
    "wobble": Change("No wobble", "rnet", "rnet.wobble=0"),
    "foreign": Change("No registered skeletons", "rnet", "rnet.foreign=0"),
    "layers": Change("The paper's RNet, as narrow", "rnet", "networks.rnet.kind=paper"),
    "match": Change("With feature matching", "rnet", "rnet.match=300"),
    "rnet-muon": Change("With Muon for RNet", "rnet", "rnet.muon=true rnet.lr=3e-3"),
    "tidy": Change("No tidying of the outline"),
    "calibration": Change("No ink calibration"),
    "parts": Change("Retrieved parts in place of pairs", "tnet", "unpaired"),
    "guide": Change("The paper's losses in place of the guide", "tnet", PAPERS_LOSSES),
    "warp": Change(
        "And the paper's TNet in place of the warp",
        "tnet",
        f"{PAPERS_LOSSES} tnet.bend=0 rnet.foreign=0 networks.tnet.kind=paper "
        "networks.tnet.patch=4 networks.tnet.widths=32,48,64",
    ),
    "tnet-critic": Change("No critic for TNet", "tnet", "tnet.adv=0 tnet.cls=0"),
    "tnet-muon": Change("With Muon for TNet", "tnet", "tnet.muon=true"),
    "joint": Change("With Stage II", "joint"),
}


def trained(name: str, arguments: argparse.Namespace) -> Model:
    change, base = CHANGES[name], arguments.folder / "base"
    settings = [*f"{BASE} {QUIET}".split(), *arguments.settings, *change.settings.split()]
    settings += [f"data.styles.{style}={style}" for style in STYLES]
    settings += [f"stages={change.stage or 'rnet,tnet'}"]
    if change.stage in ("tnet", "joint"):
        settings += [f"start_from={base}"]
    folder = arguments.folder / name if change.stage else base
    train(load_config(*settings, f"run_dir={folder}"))
    return chirogan.load(folder, device="auto")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--folder", type=Path, default=Path("runs/ablation"))
    parser.add_argument("--only", nargs="+", choices=CHANGES, default=list(CHANGES))
    arguments = parser.parse_args()
    keep_freed_memory()
    base, among = trained("base", arguments), list(permutations(STYLES, 2))
    data = GlyphDataModule(load_config(str(arguments.folder / "base" / "config.yaml")).data)
    data.setup()
    full = open_evaluator(load_config(), "val", base.device)
    evaluator = evaluator_on(full, full.sets["kai"].chars[::EVERY], reader=False)
    print("| |", " | ".join(METRICS), "|")
    for name in arguments.only:
        model = trained(name, arguments)
        if CHANGES[name].stage == "rnet":
            model.tnet = base.tnet
        if name == "tidy":
            model.rnet.tidy, model.rnet.finish = (lambda logits: logits), torch.tanh
        if name != "calibration":
            calibrate_ink(model, data.store)
        print_row(CHANGES[name].title, evaluator.score(evaluator.by(model), among), METRICS)


if __name__ == "__main__":
    main()
