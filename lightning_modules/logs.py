"""A run's logs: CSV files and W&B."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from lightning.pytorch.loggers import CSVLogger, Logger, WandbLogger

from chirogan.configs.schema import Config
from chirogan.errors import RunError
from chirogan.metrics.scores import Summary


@contextmanager
def open_loggers(config: Config, folder: Path) -> Iterator[list[Logger]]:
    """CSV and W&B, for the first rank. A resumed run adds a CSV file and keeps its W&B id."""
    csv = CSVLogger(folder, name="logs")
    if config.log.wandb == "disabled":
        yield [csv]
        return
    if config.log.wandb == "offline":
        os.environ["WANDB_ERROR_REPORTING"] = "false"
    import wandb

    id_file = folder / "wandb-id.txt"
    if not id_file.exists() or not id_file.stat().st_size:
        id_file.write_text(os.environ.get("WANDB_RUN_ID") or os.urandom(4).hex())
    online = config.log.wandb == "online"
    try:
        run = wandb.init(
            project=config.log.project,
            name=folder.name,
            dir=folder,
            id=id_file.read_text(),
            resume="allow" if online else None,
            mode=config.log.wandb,
            config=asdict(config),
            settings=wandb.Settings(silent=not online, console="off"),
        )
    except wandb.Error as error:
        raise RunError(
            f"W&B did not start ({error}); log.wandb=offline needs no account"
        ) from error
    run.define_metric("*", step_metric="trainer/global_step")
    exit_code = 1
    try:
        yield [csv, WandbLogger(experiment=run, save_dir=folder)]
        exit_code = 0
    finally:
        run.finish(exit_code)


def publish(loggers: list[Logger], step: int, scores: Summary, model_file: Path) -> None:
    """Give W&B each direction's final scores as a table, and the model as an artifact."""
    rows = [
        [*name.split("/")[1:], metric, each["value"], each["low"], each["high"], each["glyphs"]]
        for name, group in scores.items()
        for metric, each in group.items()
        if name.count("/") == 2 and "value" in each
    ]
    columns = ["source", "target", "metric", "value", "low", "high", "glyphs"]
    for logger in loggers:
        if isinstance(logger, WandbLogger):
            logger.log_table("directions", columns, rows, step=step)
            run = logger.experiment
            run.log_artifact(str(model_file), name=f"model-{run.id}", type="model")
