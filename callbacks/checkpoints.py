"""The clock of a stage: its time budget, its checkpoints, and a safe stop on a signal."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, override

import torch
import torch.distributed as dist
from lightning.pytorch import LightningModule, Trainer

from chirogan.callbacks.base import StageCallback
from chirogan.errors import RunError
from chirogan.signals import on_stop
from chirogan.training import checkpoint
from chirogan.training.stage import Stage

AGREE_EVERY = 10  # steps between the ranks' exchanges of time and signals, each of which waits


class Checkpoints(StageCallback):
    def __init__(self, path: Path, provenance: Mapping[str, Any]) -> None:
        self._path, self._provenance = path, provenance
        self._signalled = False
        self._handlers = ExitStack()

    @override
    def on_start(self, stage: Stage[Any]) -> None:
        self._origin = time.monotonic() - stage.seconds
        self._saved_at = stage.seconds
        # A handler only raises a flag. Lightning's own talks to the other ranks, which can hang.
        self._handlers.enter_context(on_stop(self._raise_flag))

    def _raise_flag(self, number: int) -> None:
        self._signalled = True

    @override
    def on_step(self, stage: Stage[Any]) -> None:
        seconds, stop = time.monotonic() - self._origin, self._signalled
        if stage.ranks > 1:
            if stage.step % AGREE_EVERY:
                return
            seconds, stop = self._agree(stage, seconds)
        stage.seconds = seconds
        if stop or seconds - self._saved_at >= 60 * stage.config.trainer.checkpoint_minutes:
            self._save(stage, stop)
        stage.trainer.should_stop = stage.progress >= 1

    @override
    def on_end(self, stage: Stage[Any]) -> None:
        _, stop = self._agree(stage, 0) if stage.ranks > 1 else (0, self._signalled)
        self._save(stage, stop)
        self._handlers.close()

    @override
    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        self._handlers.close()

    def _agree(self, stage: Stage[Any], seconds: float) -> tuple[float, bool]:
        values = torch.tensor([seconds, self._signalled], dtype=torch.float64, device=stage.device)
        dist.all_reduce(values, dist.ReduceOp.MAX)
        return values[0].item(), bool(values[1])

    def _save(self, stage: Stage[Any], stop: bool) -> None:
        checkpoint.save(stage, self._path, self._provenance)
        self._saved_at = stage.seconds
        stage.trainer.strategy.barrier()  # no rank may exit while another still works on the save
        if stop:
            raise RunError(f"stopped at {stage.name} step {stage.step}; the same command resumes")
