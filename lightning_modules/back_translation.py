"""Back-translation: TNet learns from pairs that the model made itself. This is our addition.

Each training glyph is translated into other styles, drawn by RNet, and thinned again. The result
has much of the other style's manner, and TNet learns to bring it back to the true skeleton. So its
target is a real glyph of the very character, which retrieved parts only approach.
"""

import math
from typing import override

import torch
from torch import Tensor

from chirogan.configs.schema import BackStageConfig
from chirogan.datamodules.store import Batch, Store
from chirogan.losses import guide
from chirogan.losses.paper import Terms
from chirogan.networks.skeletons import Skeletons, to_ink
from chirogan.training.retrieval import PartRetrieval
from chirogan.training.stage import Stage


class BackTranslation(Stage[None]):
    name = "back"
    generators = ("G_T",)
    critics = ()
    schedule: BackStageConfig

    @override
    def build(self) -> None:
        self.networks.trained.add("teacher")  # so that a resumed run makes the same pairs
        self.mismatch = guide.Mismatch()
        if self.schedule.parts:
            self.parts = PartRetrieval(self.data.store, self.config.data.size)

    @override
    def training_set(self) -> Store:
        if not self.step:
            self.nets["teacher"].load_state_dict(self.nets["G_T"].state_dict())
        store, draws = self.data.store, self.schedule.steps * self.schedule.batch_size
        return store.with_translations(self._translate, math.ceil(draws / len(store.glyphs)))

    @torch.no_grad()
    def _translate(self, points: Tensor, style: Tensor) -> Tensor:
        rnet, style = self.model.rnet, style.to(self.device)
        y = Skeletons.draw(points.to(self.device), self.config.data.size)
        return to_ink(
            rnet.finish(rnet.logits(self.nets["teacher"](y, style).skeletons.image, style))
        )

    @override
    def generate(self, batch: Batch) -> None:
        """No critic needs to see anything."""

    @override
    def critic_terms(self, batch: Batch, fakes: None) -> dict[str, Terms]:
        return {}

    @override
    def generator_terms(self, batch: Batch, fakes: None) -> dict[str, Terms]:
        weights, size = self.schedule, self.config.data.size
        own, translated = (Skeletons.draw(each, size) for each in (batch.points, batch.partner))
        flows = [self.nets["G_T"](translated, batch.source).flow]
        back = self.mismatch(guide.directions(translated, flows[0]), guide.directions(own))
        terms: Terms = {"guide": (weights.guide, back)}
        if weights.parts:
            flows.append(self.nets["G_T"](own, batch.target).flow)
            maps = guide.directions(own, flows[1])
            terms["parts"] = weights.parts, self.mismatch(maps, *self.parts(maps, batch.target))
        return {"G_T": terms | {"bend": (weights.bend, guide.bending(torch.cat(flows)))}}
