"""Lightning's Trainer and loggers, as a Config asks for them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import torch
from lightning.fabric.plugins.environments.slurm import SLURMEnvironment
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.loggers import CSVLogger, Logger, WandbLogger

from chirogan.configs.schema import Config, TrainerConfig
from chirogan.errors import ConfigError, RunError
from chirogan.lightning_modules.parallel import UnwrappedDDP


def build_trainer(
    config: TrainerConfig, callbacks: list[Callback], loggers: list[Logger]
) -> Trainer:
    """A Trainer that runs one stream of batches, and leaves the rest to our callbacks."""
    gpus = torch.cuda.device_count()
    on_gpu = config.accelerator == "cuda" or (config.accelerator == "auto" and gpus > 0)
    if on_gpu and gpus < config.devices:
        raise ConfigError(f"trainer.devices={config.devices} needs as many GPUs; there are {gpus}")
    return Trainer(
        accelerator="cuda" if on_gpu else "cpu",
        devices=config.devices,
        num_nodes=config.num_nodes,
        strategy=UnwrappedDDP() if config.ranks() > 1 else "auto",
        # Lightning's requeueing would save and load checkpoints of its own.
        plugins=SLURMEnvironment(auto_requeue=False) if SLURMEnvironment.detect() else None,
        callbacks=callbacks,
        logger=loggers,
        benchmark=on_gpu,
        max_epochs=1,
        log_every_n_steps=0,
        use_distributed_sampler=False,
        enable_checkpointing=False,
        enable_model_summary=False,
        enable_progress_bar=False,
    )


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
