"""The two judges on their shared trunk: how they learn, what they see, and their state."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from chirogan.glyphs.glyphset import GlyphSet
from chirogan.metrics.judges.heads import ContentHead, StyleHead
from chirogan.metrics.judges.pairs import draw_pairs
from chirogan.metrics.judges.trunk import Features, Trunk

VERSION = 2  # raise it when the same glyphs would give other judges
MARGIN = 0.4  # log-odds at which both errors are equal on the sample fonts' validation characters
REFERENCES = 1000  # real glyphs of each style that KID compares with, at most


class Predictions(NamedTuple):
    """What the judges make of some glyphs."""

    style: Tensor
    code: Tensor
    pooled: Tensor


class Judges:
    def __init__(self, trunk: Trunk, styles: int) -> None:
        self.trunk, self.device = trunk, next(trunk.parameters()).device
        self.style, self.content = StyleHead(styles), ContentHead()
        self._heads = nn.ModuleList([self.style, self.content]).to(self.device).eval()
        self.references: list[Tensor] = []
        """For each style, `Features.pooled` of real training glyphs."""

    def learn(self, sets: Sequence[GlyphSet], further: Sequence[GlyphSet], pairs: int) -> None:
        """From each style's real training glyphs. The content judge also sees `further`."""
        everything = [*sets, *further]
        features: list[Features] = [self.trunk(torch.from_numpy(s.ink)) for s in everything]
        own = features[: len(sets)]
        self.references = [each.pooled[:REFERENCES].cpu() for each in own]
        styles = torch.repeat_interleave(torch.tensor([len(glyphs) for glyphs in sets]))
        self.style.fit(torch.cat([each.texture for each in own]), styles.to(self.device))
        self.content.fit(torch.cat([f.grid for f in features]), *draw_pairs(everything, pairs))

    @torch.no_grad()
    def predict(self, ink: Tensor) -> Predictions:
        features = self.trunk(ink)
        style, code = self.style(features.texture).argmax(1), self.content(features.grid)
        return Predictions(style.cpu(), code.cpu(), features.pooled.cpu())

    @torch.no_grad()
    def same_character(self, first: Tensor, second: Tensor) -> Tensor:
        """For pairs of `Predictions.code`."""
        return self.content.same(first.to(self.device), second.to(self.device)).cpu() > MARGIN

    def state(self) -> dict[str, Tensor]:
        references = {f"references.{n}": each.clone() for n, each in enumerate(self.references)}
        return self._heads.state_dict() | references

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        styles = sum(name.startswith("references.") for name in tensors)
        self.references = [tensors.pop(f"references.{number}") for number in range(styles)]
        self._heads.load_state_dict(tensors)
