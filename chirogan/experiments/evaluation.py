"""A whole evaluation: the models, their data and examiners, the scores, and the three files."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from chirogan.configs.loading import UNSET, load_config, read_settings
from chirogan.configs.schema import Config
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.datamodules.judging import prepare_judges
from chirogan.errors import ChiroganError, ConfigError, ModelError, SourceError
from chirogan.experiments.run_folder import RunFolder
from chirogan.files import PACKAGED, require_replaceable, write_output
from chirogan.glyphs.charsets import Split
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.metrics.evaluator import Evaluator
from chirogan.metrics.judges.panel import Judges
from chirogan.metrics.ocr import Reader
from chirogan.metrics.report.page import Page
from chirogan.metrics.report.results import Results, begin, row_of
from chirogan.metrics.report.tables import tables
from chirogan.model import Model, load

log = logging.getLogger(__name__)

PAGE, TABLES, METRICS = FILES = "report.html", "table.md", "metrics.json"
_KEYS = ("data.", "judges.")


def evaluate(
    names: Sequence[str], settings: Sequence[str] = (), *, out: Path, split: Split = "test"
) -> Results:
    """Score models side by side, and write the report into the folder `out`.

    Args:
        names: Run folders, model files, or `pretrained`. The first one's run gives the data.
        settings: Overlays, files and `key=value` pairs that change `data` and `judges`.
    """
    if out.exists() and not out.is_dir():
        raise ChiroganError(f"{out}: is a file; name a folder as --out")
    require_replaceable(*(out / file for file in FILES))
    models = {name: load(name, device="auto") for name in names}
    runs = {name: _settings_of(name) for name in models}
    config = _config(models, list(runs.values()), settings)
    evaluator = open_evaluator(config, split, next(iter(models.values())).device)
    evaluator.targets = [
        s for s in evaluator.styles if any(s in model.styles for model in models.values())
    ]

    results, page = begin(evaluator, split, config.data.tasks), Page(evaluator)
    for name, model in models.items():
        log.info(f"Scoring {name}.")
        scores = evaluator.score(evaluator.by(model))
        results["rows"].append(row_of(results, name, _pairing(runs[name]), scores))
        page.add(name, scores)
    texts = {
        PAGE: page.html(results),
        TABLES: "\n".join(table.markdown() for table in tables(results)),
        METRICS: json.dumps(results, indent=1, ensure_ascii=False),
    }
    for file, text in texts.items():
        write_output(out / file, text.encode())
    return results


def open_evaluator(config: Config, split: Split, device: torch.device) -> Evaluator:
    """With every examiner that is to be had."""
    data = GlyphDataModule(config.data)
    data.load(report=False)
    sets = data.held_out(split)
    if not (chars := "".join(glyphs.chars for glyphs in sets.values())):
        raise SourceError(f"no style has a {split} character, so there is nothing to score")
    judges: Judges | str
    reader: Reader | str
    try:
        judges = prepare_judges(data, config.judges, device)
    except ModelError as error:
        if config.judges.weights:
            raise
        judges = str(error)
    try:
        reader = Reader(chars)
    except ModelError as error:
        reader = str(error)
    return Evaluator(sets, judges, reader, thorough=True)


def _config(
    models: dict[str, Model], runs: list[dict[str, Any]], settings: Sequence[str]
) -> Config:
    if others := [each for each in settings if "=" in each and not each.startswith(_KEYS)]:
        raise ConfigError(f"{others[0]}: an evaluation takes only keys under data and judges")
    beneath = {key: value for key, value in runs[0].items() if key.startswith(_KEYS)}
    for model, run in zip(models.values(), runs, strict=True):
        for style in model.styles:
            key = f"data.styles.{style}"
            if beneath.get(key, UNSET) == UNSET:
                beneath[key] = run.get(key, style if style in SAMPLE_FONTS else UNSET)
    beneath["data.size"] = next(iter(models.values())).settings.size
    config = load_config("copy", *settings, beneath=beneath)  # a preset that any size fits
    for name, model in models.items():
        if (size := model.settings.size) != config.data.size:
            raise ModelError(f"{name}: draws at {size} px, but data.size is {config.data.size}")
        if not set(model.styles) & set(config.data.styles):
            raise ModelError(f"{name}: has none of the styles in data.styles")
    for task in config.data.tasks:
        if not any(task.partition("/")[2] in model.styles for model in models.values()):
            raise ModelError(f"data.tasks has {task}, whose target style no model has")
    return config


def _settings_of(name: str) -> dict[str, Any]:
    """Those of the run that made the model, if it is still in its folder."""
    path = Path(name).expanduser()
    folder = RunFolder(str(path if path.is_dir() else path.parent))
    in_place = name != PACKAGED and path in (folder.path, folder.model_file)
    if not in_place or not folder.is_ours():
        return {}
    # Its file may have been edited since, and what it learned from is what counts.
    learned = folder.provenance().get("settings", {})
    pairing = {k: str(learned[k]).lower() for k in ("data.pairs", "data.disjoint") if k in learned}
    return read_settings(folder.config_file) | pairing


def _pairing(run: dict[str, Any]) -> str:
    if run.get("data.pairs") == "never":
        return "unpaired" if run.get("data.disjoint") == "true" else "no labels, shared characters"
    return "labels" if run else ""
