"""A whole evaluation: the models, their data and examiners, the scores, and the three files."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import cuda

from chirogan.configs.loading import UNSET, load_config, read_settings
from chirogan.configs.schema import Config
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.datamodules.judging import prepare_judges
from chirogan.errors import ChiroganError, ConfigError, ModelError, SourceError
from chirogan.experiments.picture_folders import PictureFolder
from chirogan.experiments.run_folder import RunFolder
from chirogan.experiments.seeds import seed_folders
from chirogan.files import PACKAGED, require_replaceable, write_output
from chirogan.glyphs.charsets import Split, code_point, is_label
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.metrics.evaluator import Evaluator
from chirogan.metrics.judges import trunk
from chirogan.metrics.lpips import Lpips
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
        names: Run folders, folders of seeds, model files, `pretrained`, or folders of another
            method's pictures. The first model's run gives the data.
        settings: Overlays, files and `key=value` pairs that change `data` and `judges`.
    """
    if out.exists() and not out.is_dir():
        raise ChiroganError(f"{out}: is a file; name a folder as --out")
    require_replaceable(*(out / file for file in FILES))
    seed_of = {str(each): name for name in names for each in seed_folders(Path(name).expanduser())}
    names = [s for name in names for s in [s for s in seed_of if seed_of[s] == name] or [name]]
    paths = {name: Path(name).expanduser() for name in names}
    folders = {n: PictureFolder(path) for n, path in paths.items() if PictureFolder.is_at(path)}
    models = {name: load(name, device="auto") for name in names if name not in folders}
    runs = {name: _settings_of(name) for name in models}
    config = _config(models, list(runs.values()), folders, settings)
    evaluator = open_evaluator(
        config, split, torch.device("cuda" if cuda.is_available() else "cpu")
    )

    directions = [each for folder in folders.values() for each in folder.files]
    targets = {*(s for model in models.values() for s in model.styles), *(t for _, t in directions)}
    evaluator.targets = [style for style in evaluator.styles if style in targets]
    missing = {name: folder.missing(evaluator) for name, folder in folders.items()}
    evaluator.left_out = {d: "".join(m.get(d, "") for m in missing.values()) for d in directions}
    shared = [d for d in evaluator.translations if all(d in f.files for f in folders.values())]
    tasks = [] if shared == evaluator.translations else list(map("/".join, shared))

    results, page = begin(evaluator, split, config.data.tasks or tasks), Page(evaluator)
    results["notes"].append(_sizes(evaluator, config.data.size))
    for name in paths:
        log.info(f"Scoring {name}.")
        if name in folders:
            scores = evaluator.score(folders[name].translator(evaluator, config.data.size))
            row = row_of(results, name, "pictures", scores)
            row["missing"] = {"/".join(d): chars for d, chars in missing[name].items() if chars}
            results["notes"] += _gaps(name, row["missing"], folders[name].unnamed)
        else:
            scores = evaluator.score(evaluator.by(models[name]))
            row = row_of(results, name, _pairing(runs[name]), scores)
        if name in seed_of:
            row["seed_of"] = seed_of[name]
        results["rows"].append(row)
        page.add(name, scores)
    texts = {
        PAGE: page.html(results),
        TABLES: "\n".join(table.markdown() for table in tables(results)),
        METRICS: json.dumps(results, indent=1, ensure_ascii=False),
    }
    for file, text in texts.items():
        write_output(out / file, text.encode())
    return results


def _sizes(evaluator: Evaluator, size: int) -> str:
    parts = [f"IoU, L1 and SSIM are taken at {size} px, on the glyphs that each row counts."]
    if evaluator.lpips:
        parts.append(f"So is LPIPS, with {evaluator.lpips.name}.")
    if evaluator.judges:
        counts = " or ".join(map(str, sorted(set(map(len, evaluator.judges.references)))))
        parts.append(
            f"FID and KID compare each direction's glyphs with {counts} real training glyphs, "
            f"by InceptionV3 at {trunk.SIZE} px."
        )
    return " ".join(parts)


def _gaps(name: str, missing: dict[str, str], unnamed: list[str]) -> Iterator[str]:
    for direction, chars in missing.items():
        names = " ".join(c if is_label(c) else code_point(c) for c in chars)
        yield f"{name} lacks {len(chars)} in {direction}, which no row is scored on: {names}"
    if unnamed:
        yield f"{name} has pictures that are not named for a character: {', '.join(unnamed)}"


def open_evaluator(config: Config, split: Split, device: torch.device) -> Evaluator:
    """With the judges, the OCR and LPIPS. One that cannot be had is absent, with the reason."""
    data = GlyphDataModule(config.data)
    data.setup()
    sets = data.held_out(split)
    if not (chars := "".join(glyphs.chars for glyphs in sets.values())):
        raise SourceError(f"no style has a {split} character, so there is nothing to score")
    absent = {}

    def optional[T](name: str, make: Callable[[], T], required: bool = False) -> T | None:
        try:
            return make()
        except ModelError as error:
            if required:
                raise
            absent[name] = str(error)
            return None

    asked = config.judges
    judges = optional("judges", lambda: prepare_judges(data, asked, device), bool(asked.weights))
    reader = optional("reader", lambda: Reader(chars))
    lpips = optional("lpips", lambda: Lpips(asked.lpips, device))
    return Evaluator(sets, judges, reader, lpips, absent=absent, thorough=True)


def _config(
    models: dict[str, Model],
    runs: list[dict[str, Any]],
    folders: dict[str, PictureFolder],
    settings: Sequence[str],
) -> Config:
    if others := [each for each in settings if "=" in each and not each.startswith(_KEYS)]:
        raise ConfigError(f"{others[0]}: an evaluation takes only keys under data and judges")
    beneath = {key: value for key, value in (runs or [{}])[0].items() if key.startswith(_KEYS)}
    for model, run in zip(models.values(), runs, strict=True):
        for style in model.styles:
            key = f"data.styles.{style}"
            if beneath.get(key, UNSET) == UNSET:
                beneath[key] = run.get(key, style if style in SAMPLE_FONTS else UNSET)
    if models:
        beneath["data.size"] = next(iter(models.values())).settings.size
    elif (named := [s for f in folders.values() for s in f.styles]) and set(named) - {
        *SAMPLE_FONTS
    }:
        beneath = {f"data.styles.{s}": s if s in SAMPLE_FONTS else UNSET for s in named}
    config = load_config("copy", *settings, beneath=beneath)  # a preset that any size fits
    for name, model in models.items():
        if (size := model.settings.size) != config.data.size:
            raise ModelError(f"{name}: draws at {size} px, but data.size is {config.data.size}")
        if not set(model.styles) & set(config.data.styles):
            raise ModelError(f"{name}: has none of the styles in data.styles")
    for name, folder in folders.items():
        if unknown := [style for style in folder.styles if style not in config.data.styles]:
            raise SourceError(f"{name}: has a folder {unknown[0]}, which is none of data.styles")
    for task in config.data.tasks if not folders else []:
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
