"""A run's logs: CSV files and W&B."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from fsspec.implementations.local import LocalFileSystem
from lightning.pytorch.loggers import CSVLogger, Logger, WandbLogger

from chirogan.configs.schema import Config, LogConfig
from chirogan.errors import RunError
from chirogan.metrics.scores import Summary, logged

type WandbMode = Literal["offline", "online", "disabled"]


class _Utf8Files(LocalFileSystem):  # type: ignore[misc]
    """CSVLogger would write a style's name in the locale's encoding, which may lack hanzi."""

    def open(self, *arguments: Any, **options: Any) -> Any:
        return super().open(*arguments, **options, encoding="utf-8")


@contextmanager
def open_loggers(config: Config, folder: Path) -> Iterator[list[Logger]]:
    """CSV and W&B, for the first rank. A resumed run adds a CSV file and keeps its W&B id."""
    csv, mode = CSVLogger(folder, name="logs", flush_logs_every_n_steps=1), _wandb_mode(config.log)
    csv.experiment._fs = _Utf8Files()
    if mode == "disabled":
        yield [csv]
        return
    # W&B would keep copies of the model and the tables under the home folder.
    variables = dict.fromkeys(
        ("WANDB_DATA_DIR", "WANDB_CACHE_DIR"), str(folder.resolve() / "wandb")
    )
    if mode == "offline":
        variables["WANDB_ERROR_REPORTING"] = "false"
    with _defaults(variables), _wandb_run(config, folder, mode) as run:
        yield [csv, WandbLogger(experiment=run, save_dir=folder)]


def _wandb_mode(config: LogConfig) -> WandbMode:
    """W&B's own variable can hold a run back, but never sends one that was to stay here."""
    asked = {config.wandb, os.environ.get("WANDB_MODE", "").replace("dryrun", "offline")}
    return "disabled" if "disabled" in asked else "offline" if "offline" in asked else "online"


@contextmanager
def _defaults(variables: dict[str, str]) -> Iterator[None]:
    """Set those of these environment variables that the user has not, for a while."""
    unset = variables.keys() - os.environ.keys()
    os.environ.update({name: variables[name] for name in unset})
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]


@contextmanager
def _wandb_run(config: Config, folder: Path, mode: WandbMode) -> Iterator[Any]:
    import wandb

    id_file = folder / "wandb-id.txt"
    if not id_file.exists() or not id_file.stat().st_size:
        id_file.write_text(os.environ.get("WANDB_RUN_ID") or os.urandom(4).hex())
    project = config.log.project
    if project == LogConfig.project:
        project = os.environ.get("WANDB_PROJECT") or project
    try:
        run = wandb.init(
            project=project,
            name=os.environ.get("WANDB_NAME") or folder.resolve().name,
            dir=folder.resolve(),  # W&B's service may have started in another working folder
            id=id_file.read_text("ascii"),
            resume="allow",  # offline too, or syncing a later part would erase the first
            mode=mode,
            config=asdict(config),
            settings=wandb.Settings(silent=mode != "online", console="off"),
        )
    except wandb.Error as error:
        raise RunError(
            f"W&B did not start ({error}); log.wandb=offline needs no account"
        ) from error
    run.define_metric("*", step_metric="trainer/global_step")
    exit_code = 1
    try:
        yield run
        exit_code = 0
    finally:
        run.finish(exit_code)


def publish(loggers: list[Logger], step: int, scores: Summary, model_file: Path) -> None:
    """Log the final scores. W&B also gets a table by direction, and the model as an artifact."""
    rows = [
        [*name.split("/")[1:], metric, each["value"], each["low"], each["high"], each["glyphs"]]
        for name, group in scores.items()
        for metric, each in group.items()
        if name.count("/") == 2 and "value" in each
    ]
    columns = ["source", "target", "metric", "value", "low", "high", "glyphs"]
    for logger in loggers:
        logger.log_metrics(logged(scores) | logged(scores, "final"), step=step)
        logger.save()
        if isinstance(logger, WandbLogger):
            logger.log_table("directions", columns, rows, step=step)
            run = logger.experiment
            run.log_artifact(str(model_file), name=f"model-{run.id}", type="model")
