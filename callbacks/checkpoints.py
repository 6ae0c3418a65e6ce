"""A stage's checkpoints, and a safe stop on a signal."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, override

from lightning.pytorch import LightningModule, Trainer

from chirogan.callbacks.base import StageCallback
from chirogan.errors import RunError
from chirogan.signals import on_stop
from chirogan.training import checkpoint, parallel
from chirogan.training.stage import Stage


class Checkpoints(StageCallback):
    def __init__(self, path: Path, provenance: Mapping[str, Any]) -> None:
        self._path, self._provenance = path, provenance
        self._signalled = False
        self._handlers = ExitStack()

    @override
    def on_start(self, stage: Stage[Any]) -> None:
        self._saved_at = stage.seconds
        # A handler only raises a flag. Lightning's own talks to the other ranks, which can hang.
        self._handlers.enter_context(on_stop(self._raise_flag))

    def _raise_flag(self, number: int) -> None:
        self._signalled = True

    @override
    def on_step(self, stage: Stage[Any]) -> None:
        if parallel.is_due(stage.step, stage.ranks):
            stop = parallel.maximum(self._signalled, stage.device) > 0
            minutes = (stage.seconds - self._saved_at) / 60
            if stop or minutes >= stage.config.trainer.checkpoint_minutes:
                self._save(stage, stop)

    @override
    def on_end(self, stage: Stage[Any]) -> None:
        self._save(stage, parallel.maximum(self._signalled, stage.device) > 0)
        self._handlers.close()

    @override
    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        self._handlers.close()

    def _save(self, stage: Stage[Any], stop: bool) -> None:
        checkpoint.save(stage, self._path, self._provenance)
        self._saved_at = stage.seconds
        stage.trainer.strategy.barrier()  # no rank may exit while another still works on the save
        if stop:
            raise RunError(f"stopped at {stage.name} step {stage.step}; the same command resumes")
