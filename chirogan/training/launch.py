"""Lightning's Trainer, as a Config asks for it."""

import sys
import warnings
from typing import Any

import torch
from lightning.fabric.plugins.environments.cluster_environment import ClusterEnvironment
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.fabric.plugins.environments.slurm import SLURMEnvironment
from lightning.fabric.plugins.environments.torchelastic import TorchElasticEnvironment
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.callbacks import Checkpoint, ProgressBar
from lightning.pytorch.loggers import Logger

from chirogan.configs.schema import TrainerConfig
from chirogan.errors import ConfigError
from chirogan.training.parallel import UnwrappedDDP


def build_trainer(
    config: TrainerConfig, callbacks: list[Callback], loggers: list[Logger], **options: Any
) -> Trainer:
    """A Trainer that runs until its module has finished, with no callback but these."""
    # Our rows of losses are counted across epochs, however short those are.
    warnings.filterwarnings("ignore", "The number of training batches")
    gpus = torch.cuda.device_count()
    on_gpu = config.accelerator == "cuda" or (config.accelerator == "auto" and gpus > 0)
    if on_gpu and gpus < config.devices:
        raise ConfigError(f"trainer.devices={config.devices} needs as many GPUs; there are {gpus}")
    if (on_mps := config.accelerator == "mps") and not torch.mps.is_available():
        raise ConfigError("trainer.accelerator=mps needs a Mac with Apple silicon")
    return Trainer(
        accelerator="cuda" if on_gpu else "mps" if on_mps else "cpu",
        devices=config.devices,
        num_nodes=config.num_nodes,
        strategy=UnwrappedDDP() if config.ranks() > 1 else "auto",
        plugins=_cluster(config),
        callbacks=callbacks,
        logger=loggers,
        benchmark=on_gpu,
        max_epochs=-1,
        check_val_every_n_epoch=None,
        val_check_interval=sys.maxsize,  # or when `ValidationSchedule` says
        num_sanity_val_steps=0,
        use_distributed_sampler=False,
        enable_checkpointing=any(isinstance(each, Checkpoint) for each in callbacks),
        enable_model_summary=False,
        enable_progress_bar=any(isinstance(each, ProgressBar) for each in callbacks),
        **options,
    )


def _cluster(config: TrainerConfig) -> ClusterEnvironment | None:
    """Who started the ranks, if anyone did. `torchrun` comes first, since Slurm may have run it."""
    cluster: ClusterEnvironment
    if TorchElasticEnvironment.detect():
        cluster = TorchElasticEnvironment()
    elif SLURMEnvironment.detect():
        cluster = SLURMEnvironment(auto_requeue=False)  # which would save checkpoints of its own
    else:
        return None
    if isinstance(cluster, SLURMEnvironment) and cluster.world_size() == config.num_nodes == 1:
        return LightningEnvironment()  # a lone task starts the other ranks itself
    if config.ranks() not in (1, cluster.world_size()):
        raise ConfigError(
            f"trainer.devices times trainer.num_nodes is {config.ranks()}, "
            f"but {cluster.world_size()} processes were started"
        )
    return cluster
