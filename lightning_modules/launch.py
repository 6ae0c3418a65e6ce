"""Lightning's Trainer, as a Config asks for it."""

import torch
from lightning.fabric.plugins.environments.slurm import SLURMEnvironment
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.loggers import Logger

from chirogan.configs.schema import TrainerConfig
from chirogan.errors import ConfigError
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
