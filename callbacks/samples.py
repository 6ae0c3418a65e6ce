"""A sheet of validation characters, drawn after each validation."""

from pathlib import Path
from typing import Any, cast, override

import torch
from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import WandbLogger
from PIL import Image

from chirogan.files import write_bytes
from chirogan.glyphs.sheets import captioned_rows, png_of
from chirogan.metrics.evaluator import Evaluator
from chirogan.model import Model
from chirogan.training.stage import Stage

SHEET_GLYPHS = 12


class SampleSheet(Callback):
    def __init__(self, path: Path) -> None:
        self._path = path

    @override
    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        stage = cast(Stage[Any], pl_module)
        if not trainer.is_global_zero:
            return
        sheet = write_sheet(stage.model, stage.data.evaluator, self._path)
        for logger in trainer.loggers:
            if sheet and isinstance(logger, WandbLogger):
                logger.log_image("samples", [sheet], step=stage.networks.steps)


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
    write_bytes(path, png_of(sheet, generated=True))
    return sheet
