"""The base of our metrics: a figure for each character in each direction, and its bootstrap."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypedDict, override

import torch
from torch import Tensor
from torchmetrics import Metric

if TYPE_CHECKING:  # which spares a run with no judges the import of timm
    from chirogan.metrics.judges.panel import Judges
    from chirogan.metrics.lpips import Lpips
    from chirogan.metrics.ocr import Reader

RESAMPLES = 1000
CONFIDENCE = 0.95


class Estimate(TypedDict, total=False):
    """A value with its interval and its count of glyphs, or else why it is `absent`."""

    value: float
    low: float
    high: float
    glyphs: int
    absent: str


class Examined(NamedTuple):
    """Some glyphs, and what the judges, the OCR and the search for flaws make of them."""

    ink: Tensor
    style: Tensor = torch.empty(0)
    code: Tensor = torch.empty(0)
    pooled: Tensor = torch.empty(0)
    specks: Tensor = torch.empty(0)
    gaps: Tensor = torch.empty(0)
    reading: Tensor = torch.empty(0)

    def take(self, rows: Sequence[int]) -> "Examined":
        return Examined(*(each[list(rows)] if len(each) else each for each in self))


class Comparison(NamedTuple):
    """Some characters, drawn in one direction."""

    direction: int
    places: list[int]
    """The characters' places in the metric."""
    code_points: Tensor
    target: int
    source: Examined
    drawn: Examined
    truth: Tensor
    """Blank where the target style lacks the character."""
    judges: "Judges | None" = None
    reader: "Reader | None" = None
    lpips: "Lpips | None" = None


class PerGlyph(Metric):
    """A ratio of two sums over glyphs in each direction. In a total, directions count alike."""

    full_state_update = False
    needs: ClassVar[str | None] = None
    """The network that it cannot do without: `judges`, `reader` or `lpips`."""
    why_absent: ClassVar[str] = "the source style has no held-out character"
    sums: Tensor

    def __init__(self, directions: int, chars: int, *, over_ranks: bool = False) -> None:
        super().__init__(sync_on_compute=over_ranks)
        empty = torch.zeros(directions, chars, 2, dtype=torch.float64)
        self.add_state("sums", empty, dist_reduce_fx="sum")

    @abstractmethod
    def measure(self, comparison: Comparison) -> tuple[Tensor, Tensor | bool]:
        """Each glyph's part of the numerator, and of the denominator. Where that is 0, no part."""

    @override
    def update(self, comparison: Comparison | None = None) -> None:
        if comparison is not None:
            above, below = self.measure(comparison)
            above, below = torch.broadcast_tensors(above.double(), torch.as_tensor(below).double())
            parts = torch.stack([above, below], dim=1).where(below[:, None] > 0, 0)
            self.sums[comparison.direction, comparison.places] += parts.to(self.device)

    @override
    def compute(self) -> Tensor:
        """The sums over all ranks, for `estimate`."""
        return self.sums.cpu().clone()

    def estimate(self, directions: Sequence[int]) -> Estimate:
        """Characters are resampled whole, since one that is hard is hard in every direction."""
        sums = self.compute().view(self.sums.shape)[list(directions)]
        if not (glyphs := int((sums[..., 1] > 0).sum())):
            return {"absent": self.why_absent}
        totals = torch.einsum("rc,dcx->rdx", _resamples(sums.shape[1]), sums)
        value, resampled = (totals[..., 0] / totals[..., 1]).nanmean(1).split([1, RESAMPLES])
        tail = (1 - CONFIDENCE) / 2
        low, high = resampled.nanquantile(resampled.new_tensor([tail, 1 - tail])).tolist()
        return {"value": float(value), "low": low, "high": high, "glyphs": glyphs}


@cache
def _resamples(chars: int) -> Tensor:
    """How often each character counts: once in the first row, and by lot in the others."""
    lots = torch.randint(chars, (RESAMPLES, chars), generator=torch.Generator().manual_seed(0))
    ones = torch.ones(RESAMPLES, chars, dtype=torch.float64)
    return torch.cat([ones[:1], torch.zeros_like(ones).scatter_add_(1, lots, ones)])
