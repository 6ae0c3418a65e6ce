"""The metrics: the paper's four, and those for what they miss."""

from typing import override

import torch
from torch import Tensor
from torchmetrics.image.kid import poly_kernel

from chirogan.glyphs.glyphset import INK_THRESHOLD
from chirogan.metrics.per_glyph import Comparison, PerGlyph

type Parts = tuple[Tensor, Tensor | bool]


def _area(inked: Tensor) -> Tensor:
    return inked.count_nonzero((1, 2)).double()


class IoU(PerGlyph):
    why_absent = "the two styles share no held-out character"

    @override
    def measure(self, comparison: Comparison) -> Parts:
        drawn, truth = comparison.drawn.ink >= INK_THRESHOLD, comparison.truth >= INK_THRESHOLD
        return _area(drawn & truth) / _area(drawn | truth), _area(truth) > 0


class InkArea(PerGlyph):
    """As a share of the true ink. It stands beside each IoU, which fat strokes alone raise."""

    why_absent = IoU.why_absent

    @override
    def measure(self, comparison: Comparison) -> Parts:
        return _area(comparison.drawn.ink >= INK_THRESHOLD), _area(
            comparison.truth >= INK_THRESHOLD
        )


class StyleError(PerGlyph):
    """SER: the share that the style judge does not take for the target style."""

    needs = "judges"

    @override
    def measure(self, comparison: Comparison) -> Parts:
        return comparison.drawn.style != comparison.target, True


class StyleAccuracy(StyleError):
    """Over all directions, the paper's multi-style accuracy."""

    @override
    def measure(self, comparison: Comparison) -> Parts:
        return ~super().measure(comparison)[0], True


class ContentError(PerGlyph):
    """CER: the share that the content judge takes for another character than their source."""

    needs = "judges"

    @override
    def measure(self, comparison: Comparison) -> Parts:
        assert comparison.judges
        return ~comparison.judges.same_character(
            comparison.source.code, comparison.drawn.code
        ), True


class KID(PerGlyph):
    """The unbiased kernel distance from real training glyphs of the target style.

    Each glyph gets its first-order influence, whose mean is exactly KID, so that it can be
    resampled as the other metrics are. A direction's glyphs have to come in one update.
    """

    needs = "judges"
    why_absent = "KID needs two held-out glyphs and two training glyphs"

    @override
    def measure(self, comparison: Comparison) -> Parts:
        assert comparison.judges
        drawn, real = (
            comparison.drawn.pooled.double(),
            comparison.judges.references[comparison.target].double(),
        )
        among_drawn, among_real = (
            poly_kernel(each, each).fill_diagonal_(0).sum(1) / (len(each) - 1)
            for each in (drawn, real)
        )
        across = poly_kernel(drawn, real).mean(1)
        influence = 2 * (among_drawn - across) - among_drawn.mean() + among_real.mean()
        return influence, min(len(drawn), len(real)) > 1


class Misread(PerGlyph):
    """The share that the OCR reads wrongly, of the characters that it knows."""

    needs = "reader"
    why_absent = "the OCR knows no held-out character"

    @override
    def measure(self, comparison: Comparison) -> Parts:
        assert comparison.reader
        known = torch.isin(comparison.code_points, comparison.reader.known)
        return comparison.drawn.reading != comparison.code_points, known


class Speckled(PerGlyph):
    @override
    def measure(self, comparison: Comparison) -> Parts:
        return comparison.drawn.specks > 0, True


class Broken(PerGlyph):
    """The share with more gaps than their source, since some characters have strokes in line."""

    @override
    def measure(self, comparison: Comparison) -> Parts:
        return comparison.drawn.gaps > comparison.source.gaps, True


class Blank(PerGlyph):
    """The share with under a tenth of their source's ink."""

    @override
    def measure(self, comparison: Comparison) -> Parts:
        drawn, source = (
            _area(examined.ink >= INK_THRESHOLD)
            for examined in (comparison.drawn, comparison.source)
        )
        return drawn < source / 10, True


IN_TRAINING: dict[str, type[PerGlyph]] = {
    "iou": IoU,
    "ink": InkArea,
    "ser": StyleError,
    "cer": ContentError,
    "style_accuracy": StyleAccuracy,
}
MEASURES = IN_TRAINING | {
    "kid": KID,
    "ocr_error": Misread,
    "specks": Speckled,
    "broken": Broken,
    "blank": Blank,
}
