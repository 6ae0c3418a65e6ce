"""Validation at even shares of a stage, also of one that a time budget ends."""

import sys
from typing import Any, override

from chirogan.callbacks.base import StageCallback
from chirogan.training.stage import Stage


class ValidationSchedule(StageCallback):
    @override
    def on_start(self, stage: Stage[Any]) -> None:
        self._done = int(stage.progress * stage.config.log.validations)

    @override
    def on_step(self, stage: Stage[Any]) -> None:
        before = self._done
        self.on_start(stage)
        stage.trainer.val_check_batch = 1 if self._done > before else sys.maxsize
