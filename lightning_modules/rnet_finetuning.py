"""The polish: RNet learns what sets each style apart, on TNet's skeletons. This is our addition.

RNet was trained on a style's own skeletons, which tell it much of that style. On TNet's it draws
nearly the same cautious stroke for two hands that are alike. Here a classifier learns the styles
from real glyphs, and RNet's translations answer to it by Eq. 10. A copy of RNet as it was holds
them to their shapes.
"""

from typing import override

import torch
from torch.nn import functional as F

from chirogan.configs.schema import PolishStageConfig
from chirogan.datamodules.store import Batch
from chirogan.lightning_modules.anchored import AnchoredStage
from chirogan.losses import additions
from chirogan.losses.paper import Terms
from chirogan.networks.skeletons import Skeletons, to_signed


class RNetFineTuning(AnchoredStage[None]):
    name = "polish"
    generators = ("G_R",)
    critics = ("classifier",)
    schedule: PolishStageConfig

    @override
    def generate(self, batch: Batch) -> None:
        """The classifier sees no fakes, which makes its many steps cheap."""

    @override
    def critic_terms(self, batch: Batch, fakes: None) -> dict[str, Terms]:
        with self._autocast():
            guesses = self.nets["classifier"](to_signed(batch.ink))
        return {"classifier": {"cls": (1, F.cross_entropy(guesses, batch.source))}}

    @override
    def generator_terms(self, batch: Batch, fakes: None) -> dict[str, Terms]:
        rnet, style = self.networks.model.rnet, batch.target
        with torch.no_grad():
            y = Skeletons.draw(batch.points, self.config.data.size)
            y_hat = self.nets["G_T"](y, style).skeletons.image
            before = self.nets["anchor"](y_hat, style)
        logits = rnet.logits(y_hat, style)
        # Judged unfinished, RNet would please the classifier with a haze that users never get.
        with torch.autocast(self.device.type, enabled=False):
            finished = rnet.finish(logits)
        guesses = self.nets["classifier"](finished)
        terms: Terms = {
            "cls": (self.schedule.cls, F.cross_entropy(guesses, style)),
            "anchor": (self.schedule.anchor, additions.ink_entropy(logits, before)),
        }
        return {"G_R": terms}
