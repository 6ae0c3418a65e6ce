"""Held-out scores and a sample sheet, a few times in each stage."""

from pathlib import Path
from typing import Any, override

import torch
from lightning.pytorch.loggers import WandbLogger
from PIL import Image

from chirogan.callbacks.base import StageCallback, record
from chirogan.files import write_bytes
from chirogan.glyphs.sheets import captioned_rows, png_of
from chirogan.metrics.evaluator import Evaluator
from chirogan.metrics.scores import logged
from chirogan.model import Model
from chirogan.training.stage import Stage

SHEET_GLYPHS = 12


class Review(StageCallback):
    def __init__(self, validation: Evaluator, sheet: Path) -> None:
        self._evaluator, self._sheet = validation, sheet

    @override
    def on_start(self, stage: Stage[Any]) -> None:
        self._done = self._due(stage)

    @override
    def on_step(self, stage: Stage[Any]) -> None:
        if self._due(stage) == self._done:
            return
        self._done = self._due(stage)
        stage.loss_meter.means()  # a loss that is not finite ends the run here, under its own name
        model, trainer, evaluator = stage.networks.model, stage.trainer, self._evaluator
        summary = evaluator.score(
            evaluator.by(model),
            evaluator.redraws(model) + evaluator.translations * (stage.name != "rnet"),
            limit=stage.config.log.review_glyphs,
            shard=slice(trainer.global_rank, None, trainer.world_size),
            device=stage.device,
        ).summary()
        ious = {name: group["iou"] for name, group in summary.items() if "/" not in name}
        stage.headline = {name: iou["value"] for name, iou in ious.items() if "value" in iou}
        record(stage.loggers, stage.networks.steps, logged(summary))

        if trainer.is_global_zero and (sheet := write_sheet(model, evaluator, self._sheet)):
            for logger in stage.loggers:
                if isinstance(logger, WandbLogger):
                    logger.log_image("samples", [sheet], step=stage.networks.steps)

    @staticmethod
    def _due(stage: Stage[Any]) -> int:
        return int(stage.progress * stage.config.log.reviews)


def write_sheet(model: Model, evaluator: Evaluator, path: Path) -> Image.Image | None:
    """Draw each target from the first style, and one from the second. None if none is held out."""
    sets = evaluator.sets
    styles = [style for style, glyphs in sets.items() if len(glyphs)]
    if not styles:
        return None
    rows = []
    for source, targets in zip(styles, (evaluator.targets, evaluator.targets[:1]), strict=False):
        # Those characters come first that the most styles can show the truth of.
        by_truths = sorted(
            sets[source].chars, key=lambda c: sum(c not in s.chars for s in sets.values())
        )
        chars = by_truths[:SHEET_GLYPHS]
        ink = sets[source].pick(chars)
        for number, target in enumerate(style for style in targets if style != source):
            steps = model.steps(torch.from_numpy(ink), target, source)
            skeleton, transformed, result = (step.cpu().numpy() for step in steps)
            if not number:
                rows.append((f"source: {source}", ink))
            if model.uses_skeletons:
                rows += [] if number else [("skeleton", skeleton)]
                rows.append(("transformed", transformed))
            rows += [(f"result: {target}", result), (f"truth: {target}", sets[target].pick(chars))]
    sheet = captioned_rows(rows)
    write_bytes(path, png_of(sheet))
    return sheet
