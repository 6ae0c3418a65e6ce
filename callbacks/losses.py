"""Rows of losses and throughput for the logs."""

import time
from typing import Any, override

from chirogan.callbacks.base import StageCallback, record
from chirogan.training.stage import Stage


class LossLog(StageCallback):
    @override
    def on_start(self, stage: Stage[Any]) -> None:
        self._step, self._time = stage.step, time.monotonic()

    @override
    def on_step(self, stage: Stage[Any]) -> None:
        if stage.step % stage.config.log.every and stage.progress < 1:
            return
        means = stage.loss_meter.means()
        stage.loss_meter.reset()
        speed = (stage.step - self._step) / max(time.monotonic() - self._time, 1e-9)
        record(
            stage.loggers,
            stage.networks.steps,
            means | {"run/steps_per_second": speed, "run/rate": stage.rate_factor()},
        )
        self.on_start(stage)
