"""An offline W&B run, read back from its file."""

import json
import struct
from pathlib import Path
from unittest.mock import MagicMock

import wandb
from wandb.proto.wandb_internal_pb2 import Record

import chirogan
from chirogan.configs import load_config
from chirogan.lightning_modules.run import train
from chirogan.training.logs import open_loggers

BLOCK, HEADER, WHOLE, LAST = 32768, 7, 1, 4  # of LevelDB's log format


def records(data):
    place, pending = HEADER, b""
    while place + HEADER <= len(data):
        if (left := -place % BLOCK) and left < HEADER:
            place += left
            continue
        _, length, kind = struct.unpack_from("<IHB", data, place)
        pending += data[place + HEADER : (place := place + HEADER + length)]
        if kind in (WHOLE, LAST):
            yield Record.FromString(pending)
            pending = b""


def as_dict(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def test_a_run_is_offline_by_default_and_holds_all_that_it_should(smoke, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_PROJECT", "theirs")
    config = smoke()
    config.log.wandb = load_config("smoke").log.wandb
    metrics = train(config)
    (folder,) = (tmp_path / "run/wandb").glob("offline-run-*")
    stored = list(records(next(folder.glob("*.wandb")).read_bytes()))
    history = [as_dict(each.history.item) for each in stored if each.HasField("history")]

    def steps(key):
        return [row["trainer/global_step"] for row in history if key in row]

    assert steps("G_R/ink") == [2, 4, 6]
    assert steps("G_T/guide") == steps("D_T/wasserstein") == [8, 10, 12, 14, 16, 18]
    assert steps("D_R/wasserstein") == [2, 4, 6, 14, 16, 18]
    assert steps("G_R/anchor") == steps("classifier/cls") == [20, 22, 24]
    assert steps("run/steps_per_second") == list(range(2, 26, 2))
    assert steps("val_iou/translate") == [12, 18, 24, 24]
    assert steps("final_iou/translate") == [24]
    assert steps("samples.filenames") == [6, 12, 18, 24]
    assert len(list(folder.rglob("samples_*.png"))) == 4

    (path,) = (row["directions.path"] for row in history if "directions.path" in row)
    table = json.loads((folder / "files" / path).read_bytes())["data"]
    iou = metrics["validation"]["translate/kai/song"]["iou"]
    assert ["kai", "song", "iou", *iou.values()] in table
    assert len(table) == 6 * 2

    run = next(each.run for each in stored if each.HasField("run"))
    assert run.project == "theirs"
    settings = as_dict(run.config.update)
    assert settings["tnet"]["guide"] == 100
    assert list(settings["data"]["styles"]) == ["kai", "song", "brush"]
    (artifact,) = (each.artifact for each in stored if each.artifact.type == "model")
    (entry,) = artifact.manifest.contents
    assert chirogan.load(Path(entry.local_path)).styles == ["kai", "song", "brush"]


def test_wandbs_variables_hold_a_run_back_and_a_resumed_run_is_marked(smoke, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(wandb, "init", lambda **options: asked.append(options) or MagicMock())
    monkeypatch.setenv("WANDB_NAME", "theirs")
    for _ in range(2):
        with open_loggers(smoke("log.wandb=online"), tmp_path):
            pass
    first, second = ([each[key] for key in ("id", "mode", "name", "resume")] for each in asked)
    assert first == second and second[1:] == ["offline", "theirs", "allow"]
