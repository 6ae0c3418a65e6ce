"""Stage I: TNet learns on skeletons alone (Eq. 16 and 17)."""

import math
from dataclasses import replace
from typing import NamedTuple, override

import torch
from torch import Tensor

from chirogan.configs.schema import TNetStageConfig
from chirogan.datamodules.store import Batch
from chirogan.errors import ConfigError
from chirogan.lightning_modules.adversarial import AdversarialStage, CriticInputs
from chirogan.losses import guide, paper
from chirogan.losses.paper import Terms
from chirogan.networks.skeletons import Skeletons
from chirogan.networks.tnet import Transformed
from chirogan.training.retrieval import PartRetrieval


class Translated(NamedTuple):
    y: Skeletons
    forth: Transformed
    """ŷ = G_T(y, t)."""
    x_hat: Tensor | None = None
    """G_R(ŷ, t), in Stage II."""


class TNetPretraining(AdversarialStage[Translated]):
    name = "tnet"
    generators = ("G_T",)
    critics: tuple[str, ...] = ("D_T",)
    schedule: TNetStageConfig

    @override
    def build(self) -> None:
        super().build()
        store = self.data.store
        if passes := self.schedule.passes:
            needed = math.ceil(
                passes * int(store.sizes[store.taught].sum()) / self.schedule.batch_size
            )
            self.schedule = replace(self.schedule, steps=min(self.schedule.steps, needed))
        self.pairing = store.pairing()
        self.mismatch = guide.Mismatch()
        if self.schedule.guide and self.pairing != "all":
            self.parts = PartRetrieval(store, self.config.data.size)

    @override
    def generate(self, batch: Batch) -> Translated:
        y = Skeletons.draw(batch.points, self.config.data.size)
        return Translated(y, self.nets["G_T"](y, batch.target))

    @override
    def critic_inputs(self, batch: Batch, fakes: Translated) -> dict[str, CriticInputs]:
        y_hat, weights = fakes.forth.skeletons.image, self.schedule
        return {"D_T": CriticInputs(fakes.y.image, y_hat, weights.adv, weights.cls)}

    @override
    def generator_terms(self, batch: Batch, fakes: Translated) -> dict[str, Terms]:
        wanted = self.schedule.cycle or self.schedule.content
        back = self.go_back(batch, fakes) if wanted else None
        return {"G_T": self.skeleton_terms(batch, fakes, back)}

    def go_back(self, batch: Batch, fakes: Translated) -> Transformed:
        """y' = G_T(ŷ, s)."""
        back: Transformed = self.nets["G_T"](fakes.forth.skeletons, batch.source)
        return back

    def skeleton_terms(self, batch: Batch, fakes: Translated, back: Transformed | None) -> Terms:
        """Eq. 16, and our two terms for a warp."""
        weights, forth = self.schedule, fakes.forth
        terms = self.fooling_terms(forth.skeletons.image, batch.target) if self.critics else {}
        if back:
            terms |= paper.cycle_terms(
                fakes.y.image,
                back.skeletons.image,
                forth.content,
                back.content,
                cycle=weights.cycle,
                content=weights.content,
            )
        if weights.guide:
            terms["guide"] = weights.guide, self._distance_to_target(batch, fakes)
        if forth.flow is not None:
            terms["bend"] = weights.bend, guide.bending(forth.flow)
        return terms

    def fooling_terms(self, y_hat: Tensor, target: Tensor) -> Terms:
        output, weights = self.nets["D_T"](y_hat), self.schedule
        return paper.fooling_terms(output, target, alpha=weights.adv, beta=weights.cls)

    def _distance_to_target(self, batch: Batch, fakes: Translated) -> Tensor:
        if fakes.forth.flow is None:
            raise ConfigError(f"this TNet gives no flow, so set {self.name}.guide=0")
        maps = guide.directions(fakes.y, fakes.forth.flow)
        if self.pairing == "none":
            return self.mismatch(maps, *self.parts(maps, batch.target))
        paired = guide.directions(Skeletons.draw(batch.partner, self.config.data.size))
        if self.pairing == "all":
            return self.mismatch(maps, paired)
        pieced, trust = self.parts(maps, batch.target)
        has_pair = batch.paired[:, None, None, None]
        return self.mismatch(
            maps, torch.where(has_pair, paired, pieced), torch.where(has_pair, 1.0, trust)
        )
