"""Restyling: RNet answers to a critic that is told the style. This is our addition.

The paper's critic only asks whether a glyph is real, and leaves the style to a classifier that
never sees a translation. This one tells each style's real glyphs from translations into that
style, patch by patch, and so finds whatever is left of the source. Meanwhile RNet goes on
redrawing real glyphs, and a copy of it as it was keeps it from adding strokes.
"""

from typing import NamedTuple, override

import torch
from torch import Tensor
from torch.nn import functional as F

from chirogan.configs.schema import RestyleStageConfig
from chirogan.datamodules.store import Batch
from chirogan.lightning_modules.anchored import AnchoredStage
from chirogan.losses import additions
from chirogan.losses.paper import Terms
from chirogan.networks.skeletons import Skeletons, to_signed


class Restyled(NamedTuple):
    redrawn: Tensor
    """RNet's logits on the glyphs' own skeletons."""
    y_hat: Tensor
    translated: Tensor
    """Its logits on TNet's skeletons."""
    x_hat: Tensor
    """The latter finished, so that no haze can please the critic."""


class Restyling(AnchoredStage[Restyled]):
    name = "restyle"
    generators = ("G_R",)
    critics = ("D_S",)
    muon_for_critics = True
    schedule: RestyleStageConfig

    @override
    def generate(self, batch: Batch) -> Restyled:
        rnet, y = self.model.rnet, Skeletons.draw(batch.points, self.config.data.size)
        with torch.no_grad():
            y_hat = self.nets["G_T"](y, batch.target).skeletons.image
        both = rnet.logits(torch.cat([y.image, y_hat]), torch.cat([batch.source, batch.target]))
        redrawn, translated = both.chunk(2)
        with torch.autocast(self.device.type, enabled=False):
            return Restyled(redrawn, y_hat, translated, rnet.finish(translated))

    @override
    def critic_terms(self, batch: Batch, fakes: Restyled) -> dict[str, Terms]:
        with self._autocast():
            scores = self.nets["D_S"](torch.cat([to_signed(batch.ink), fakes.x_hat.detach()]))
        real, fake = scores.chunk(2)
        terms: Terms = {
            "real": (1, additions.disbelief(real, batch.source)),
            "fake": (1, additions.disbelief(-fake, batch.target)),
            "cls": (self.schedule.cls, F.cross_entropy(real.mean((2, 3)), batch.source)),
        }
        return {"D_S": terms}

    @override
    def generator_terms(self, batch: Batch, fakes: Restyled) -> dict[str, Terms]:
        weights, scores = self.schedule, self.nets["D_S"](fakes.x_hat)
        with torch.no_grad():
            before = self.nets["anchor"](fakes.y_hat, batch.target)
        terms: Terms = {
            "anchor": (weights.anchor, additions.ink_entropy(fakes.translated, before)),
            "adv": (weights.adv, additions.disbelief(scores, batch.target)),
            "ink": (weights.ink, additions.ink_entropy(fakes.redrawn, to_signed(batch.ink))),
        }
        return {"G_R": terms}
