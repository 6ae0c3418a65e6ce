"""Held-out IoU and a sample sheet, a few times in each stage."""

from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.loggers import WandbLogger
from PIL import Image

from chirogan.callbacks.base import StageCallback, record
from chirogan.files import replacing
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.glyphs.sheets import captioned_rows
from chirogan.lightning_modules.run_folder import logged_scores
from chirogan.lightning_modules.stage import Stage
from chirogan.metrics.directions import score, summary
from chirogan.model import Model

SHEET_GLYPHS = 12


class Review(StageCallback):
    def __init__(self, validation: dict[str, GlyphSet], sheet: Path) -> None:
        self._sets, self._sheet = validation, sheet

    def on_start(self, stage: Stage[Any]) -> None:
        self._done = self._due(stage)

    def on_step(self, stage: Stage[Any]) -> None:
        if self._due(stage) == self._done:
            return
        self._done = self._due(stage)
        stage.tally.means()  # a loss that is not finite ends the run here, under its own name
        model, trainer = stage.networks.model, stage.trainer
        redraws = [(style, style) for style in self._sets]
        scores = score(
            model,
            self._sets,
            redraws if stage.name == "rnet" else None,
            limit=stage.config.log.review_glyphs,
            shard=slice(trainer.global_rank, None, trainer.world_size),
        )
        named = summary(scores)
        stage.headline = {name: value.iou for name, value in named.items() if "/" not in name}
        record(
            stage.loggers,
            stage.networks.steps,
            logged_scores({name: value._asdict() for name, value in named.items()}),
        )

        if trainer.is_global_zero and (sheet := write_sheet(model, self._sets, self._sheet)):
            for logger in stage.loggers:
                if isinstance(logger, WandbLogger):
                    logger.log_image("samples", [sheet], step=stage.networks.steps)

    @staticmethod
    def _due(stage: Stage[Any]) -> int:
        return int(stage.progress * stage.config.log.reviews)


def write_sheet(model: Model, sets: dict[str, GlyphSet], path: Path) -> Image.Image | None:
    """Draw each style from the first, and the first from the second. None if none is held out."""
    styles = [style for style, glyphs in sets.items() if len(glyphs)]
    if not styles:
        return None
    rows = []
    for source, targets in zip(styles, (model.styles, styles[:1]), strict=False):
        # Those characters come first that the most styles can show the truth of.
        by_truths = sorted(
            sets[source].chars, key=lambda c: sum(c not in s.chars for s in sets.values())
        )
        chars = by_truths[:SHEET_GLYPHS]
        ink = sets[source].pick(chars)
        for number, target in enumerate(style for style in targets if style != source):
            steps = model.steps(torch.from_numpy(ink), model.style_index(target))
            skeleton, transformed, result = (step.cpu().numpy() for step in steps)
            if not number:
                rows += [(f"source: {source}", ink), ("skeleton", skeleton)]
            rows += [
                ("transformed", transformed),
                (f"result: {target}", result),
                (f"truth: {target}", sets[target].pick(chars)),
            ]
    sheet = captioned_rows(rows)
    with replacing(path) as file:
        sheet.save(file, "PNG")
    return sheet
