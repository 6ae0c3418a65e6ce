"""The metrics: the paper's four, and those for what they miss."""

from collections.abc import Sequence
from typing import override

import torch
from torch import Tensor
from torchmetrics.functional.image import structural_similarity_index_measure as ssim
from torchmetrics.image.kid import poly_kernel

from chirogan.glyphs.glyphset import INK_THRESHOLD
from chirogan.metrics.per_glyph import Comparison, Estimate, PerGlyph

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


class L1(PerGlyph):
    """The mean difference of a pixel from the true glyph's, on a scale from 0 to 1."""

    why_absent = IoU.why_absent

    @override
    def measure(self, comparison: Comparison) -> Parts:
        # In the sixteen greys that a data set keeps, so that the true glyph itself has no error.
        drawn, truth = (
            (each[:, None] >> 4) / 15 for each in (comparison.drawn.ink, comparison.truth)
        )
        return self.compare(1 - drawn, 1 - truth, comparison), truth.amax((1, 2, 3)) > 0

    def compare(self, drawn: Tensor, truth: Tensor, comparison: Comparison) -> Tensor:
        """Each is black on white, of shape (N, 1, size, size)."""
        return (drawn - truth).abs().mean((1, 2, 3))


class SSIM(L1):
    @override
    def compare(self, drawn: Tensor, truth: Tensor, comparison: Comparison) -> Tensor:
        return torch.as_tensor(ssim(drawn, truth, reduction="none", data_range=1.0))


class LPIPS(L1):
    needs = "lpips"

    @override
    def compare(self, drawn: Tensor, truth: Tensor, comparison: Comparison) -> Tensor:
        assert comparison.lpips
        return comparison.lpips.distances(drawn, truth)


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


class FID(KID):
    """The Fréchet distance between the same two sets. No glyph has a part of its own in it."""

    why_absent = KID.why_absent.replace("KID", "FID")

    @override
    def measure(self, comparison: Comparison) -> Parts:
        assert comparison.judges
        sets = comparison.drawn.pooled, comparison.judges.references[comparison.target]
        if min(map(len, sets)) < 2:
            return torch.zeros(len(sets[0])), False
        # With fewer glyphs than features, this takes milliseconds where covariances take seconds.
        a, b = ((each.double() - each.double().mean(0)) / (len(each) - 1) ** 0.5 for each in sets)
        spreads = a.square().sum() + b.square().sum() - 2 * torch.linalg.matrix_norm(a @ b.T, "nuc")
        means = (sets[0].mean(0) - sets[1].mean(0)).square().sum()
        return (means + spreads).expand(len(a)), True

    @override
    def estimate(self, directions: Sequence[int]) -> Estimate:
        estimate = super().estimate(directions)
        estimate.pop("low", None)
        estimate.pop("high", None)
        return estimate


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
    "l1": L1,
    "ssim": SSIM,
    "lpips": LPIPS,
    "fid": FID,
    "kid": KID,
    "ocr_error": Misread,
    "specks": Speckled,
    "broken": Broken,
    "blank": Blank,
}
