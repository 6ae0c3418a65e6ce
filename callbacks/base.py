"""The common ground of our callbacks."""

from typing import Any, cast, override

from lightning.pytorch import Callback, LightningModule, Trainer

from chirogan.training.stage import Stage


class StageCallback(Callback):
    """Lightning's hooks, narrowed to a Stage."""

    def on_start(self, stage: Stage[Any]) -> None: ...

    def on_step(self, stage: Stage[Any]) -> None: ...

    def on_end(self, stage: Stage[Any]) -> None: ...

    @override
    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.on_start(cast(Stage[Any], pl_module))

    @override
    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        self.on_step(cast(Stage[Any], pl_module))

    @override
    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.on_end(cast(Stage[Any], pl_module))
