"""IoU with the true glyph, always beside the ink area, since fat strokes alone raise an IoU."""

import torch
from torch import Tensor
from torchmetrics import Metric

from chirogan.glyphs.glyphset import INK_THRESHOLD


class Overlap(Metric):
    """The mean of each glyph's IoU, and the ink drawn as a share of the true ink."""

    full_state_update = False
    sums: Tensor

    def __init__(self, *, over_ranks: bool = False) -> None:
        super().__init__(sync_on_compute=over_ranks)
        self.add_state("sums", torch.zeros(4, dtype=torch.float64), dist_reduce_fx="sum")

    def update(self, drawn: Tensor, truth: Tensor) -> None:
        """Both are bytes of shape (N, H, W). No true glyph is blank."""
        drawn, truth = drawn >= INK_THRESHOLD, truth >= INK_THRESHOLD
        iou = (drawn & truth).sum((1, 2)).double() / (drawn | truth).sum((1, 2))
        self.sums += torch.stack([iou.sum(), drawn.sum(), truth.sum(), iou.new_tensor(len(iou))])

    def compute(self) -> dict[str, Tensor]:
        iou, drawn, truth, glyphs = self.sums
        return {"iou": iou / glyphs, "ink": drawn / truth, "glyphs": glyphs}
