"""Remake the tables of docs/stdfont4.md: train each method for ten minutes, and score it.

    python benchmarks/stdfont4.py CLERICAL_FONT

The same command resumes. The budget is time, so leave the machine alone while it runs.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import torch

import chirogan
from chirogan.configs.loading import load_config
from chirogan.configs.schema import Config
from chirogan.experiments.evaluation import open_evaluator
from chirogan.experiments.reuse import train_apart
from chirogan.experiments.run_folder import RunFolder
from chirogan.files import write_bytes
from chirogan.metrics.report.results import begin, row_of
from chirogan.metrics.report.tables import tables

KEPT = Path(__file__).with_suffix("")
PAGE = Path(__file__).parents[1] / "docs" / "stdfont4.md"
MARK = "<!-- benchmarks/stdfont4.py writes all that follows. -->\n"
PAIRING = {"unpaired": ["unpaired"], "labels": []}
THREE_STAGES = {"rnet": 0.5, "tnet": 0.45, "joint": 0.05}


class Method(NamedTuple):
    name: str
    presets: str
    pairing: str
    shares: dict[str, float]
    """Each stage's share of the budget."""


METHODS = {
    "rnet-alone": Method("RNet alone", "quick rnet-alone", "unpaired", {"rnet": 1}),
    "moment": Method("Moment baseline", "quick moment", "unpaired", {"rnet": 1}),
    "cyclegan": Method("CycleGAN", "cyclegan", "unpaired", {"tnet": 1 / 3}),  # for each task
    "stargan": Method("StarGAN", "stargan", "unpaired", {"tnet": 1}),
    "exp-tnet": Method("Exp-TNet", "exp-tnet", "unpaired", {"tnet": 1}),
    "chirogan": Method("ChiroGAN", "quick no-polish", "unpaired", THREE_STAGES),
    "no-joint": Method("No joint stage", "quick no-joint", "unpaired", THREE_STAGES),
    "no-content": Method("No content loss", "quick no-polish no-content", "unpaired", THREE_STAGES),
    "no-pretraining": Method(
        "No TNet pretraining", "quick no-pretraining", "unpaired", {"rnet": 0.5, "joint": 0.5}
    ),
    "zi2zi": Method("zi2zi", "zi2zi", "labels", {"tnet": 1}),
    "chirogan-labels": Method("ChiroGAN", "quick no-polish", "labels", THREE_STAGES),
}


def configs(key: str, dataset: list[str], folder: Path, minutes: float) -> list[Config]:
    """One run, or for CycleGAN one for each task."""
    method, data = METHODS[key], load_config(*dataset).data
    common = [*method.presets.split(), *PAIRING[method.pairing], "log.wandb=disabled"]
    common += [f"{stage}.minutes={share * minutes}" for stage, share in method.shares.items()]
    if key != "cyclegan":
        return [load_config(*common, *dataset, f"run_dir={folder / key}")]
    return [
        load_config(
            *common,
            *(f"data.styles.{style}={data.styles[style]}" for style in task.split("/")),
            f"run_dir={folder / key / task.replace('/', '-')}",
        )
        for task in data.tasks
    ]


def compact(data: object) -> bytes:
    rounded = json.loads(json.dumps(data), parse_float=lambda text: round(float(text), 6))
    return json.dumps(rounded, separators=(",", ":")).encode() + b"\n"


def markdown(folder: Path) -> str:
    results = json.loads((folder / "real.json").read_bytes())
    results["rows"] += [json.loads((folder / f"{key}.json").read_bytes()) for key in METHODS]
    return "".join(f"\n{table.markdown()}" for table in tables(results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("font", type=Path)
    parser.add_argument("--folder", type=Path, default=Path("runs/stdfont4"))
    parser.add_argument("--minutes", type=float, default=10, help="for each method")
    parser.add_argument("--only", nargs="+", choices=METHODS, help="train these, and score none")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    dataset = ["stdfont4", f"data.styles.clerical={arguments.font.resolve()}"]
    runs = {key: configs(key, dataset, folder, arguments.minutes) for key in METHODS}
    finished: list[Config] = []
    for key in arguments.only or METHODS:
        for config in runs[key]:
            train_apart(config, finished)
            finished.append(config)
    if arguments.only:
        return

    config = load_config(*dataset)
    evaluator = open_evaluator(config, "test", torch.device("cpu"))
    results = begin(evaluator, "test", config.data.tasks)
    write_bytes(KEPT / "real.json", compact(results))
    for key, method in METHODS.items():
        row, files = folder / f"{key}.json", [RunFolder(c.run_dir).model_file for c in runs[key]]
        if not row.exists() or row.stat().st_mtime < max(file.stat().st_mtime for file in files):
            scores = evaluator.score(evaluator.by(*map(chirogan.load, files)))
            about = f"{method.presets}, {method.pairing}"
            write_bytes(row, compact(row_of(results, method.name, about, scores)))
        write_bytes(KEPT / row.name, row.read_bytes())
    prose = PAGE.read_text("utf-8").partition(MARK)[0]
    write_bytes(PAGE, (prose + MARK + markdown(KEPT)).encode())
    print(markdown(KEPT))


if __name__ == "__main__":
    main()
