"""A progress bar for each stage, with the time left, by steps or by the time budget."""

from typing import Any, cast, override

from lightning.pytorch import LightningModule, Trainer
from tqdm.auto import tqdm

from chirogan.callbacks.base import StageCallback
from chirogan.training.stage import Stage

TITLES = {
    "rnet": "RNet    ",
    "tnet": "Stage I ",
    "joint": "Stage II",
    "polish": "Polish  ",
    "back": "Back    ",
    "restyle": "Restyle ",
}
_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left{postfix}"


class Progress(StageCallback):
    _bar: "tqdm[Any] | None" = None
    _scores = ""

    @override
    def on_start(self, stage: Stage[Any]) -> None:
        if stage.trainer.is_global_zero:
            self._bar = tqdm(
                desc=TITLES[stage.name],
                total=1,
                initial=stage.progress,
                bar_format=_FORMAT,
                mininterval=1,
                smoothing=0.02,
            )

    @override
    def on_step(self, stage: Stage[Any]) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(f"step {stage.step}{self._scores}", refresh=False)
            self._bar.update(stage.progress - self._bar.n)

    @override
    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        ious = {n: trainer.callback_metrics.get(f"val_iou/{n}") for n in ("redraw", "translate")}
        self._scores = "".join(f", {n} IoU {iou:.3f}" for n, iou in ious.items() if iou is not None)
        self.on_step(cast(Stage[Any], pl_module))

    @override
    def teardown(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if self._bar is not None:
            self._bar.close()

    @override
    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        self.teardown(trainer, pl_module, "fit")
