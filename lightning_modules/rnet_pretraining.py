"""RNet's pretraining: draw each glyph from its skeleton (Eq. 12 and 13)."""

from typing import NamedTuple, override

import torch
from torch import Tensor

from chirogan.configs.schema import RNetStageConfig
from chirogan.datamodules.store import Batch
from chirogan.lightning_modules.adversarial import AdversarialStage, CriticInputs
from chirogan.losses import additions, guide, paper
from chirogan.losses.paper import Terms
from chirogan.networks.skeletons import Skeletons, displace, shifted, to_signed

REGISTRAR_WEIGHT = 100  # as `tnet.guide` in the presets, so that `bend` means the same for both


class Rendered(NamedTuple):
    x: Tensor
    logits: Tensor
    drawn: Tensor
    registration: Terms


class RNetPretraining(AdversarialStage[Rendered]):
    name = "rnet"
    generators: tuple[str, ...] = ("G_R",)
    critics = ("D_R",)
    schedule: RNetStageConfig

    @override
    def build(self) -> None:
        super().build()
        if self.schedule.foreign and self.has_partners():
            self.generators += ("registrar",)
        self.mismatch = guide.Mismatch()

    def has_partners(self) -> bool:
        return self.data.store.pairing() != "none"

    def logits(self, y: Tensor, batch: Batch) -> Tensor:
        return self.model.rnet.logits(y, batch.source)

    @override
    def peak_rate(self, name: str) -> float:
        return (name == "registrar" and self.schedule.registrar_lr) or super().peak_rate(name)

    @override
    def generate(self, batch: Batch) -> Rendered:
        size, wobble = self.config.data.size, self.schedule.wobble
        registers = "registrar" in self.generators
        points, registration = self._register(batch) if registers else (batch.points, {})
        if wobble:
            points = displace(points.float(), batch.wobble * (2 * wobble / size), size)
        x = to_signed(batch.ink)
        if reach := self.schedule.shift:
            x, points = shifted(x, points, torch.stack([batch.mix, batch.swap], 1), reach)
        logits = self.logits(Skeletons.draw(points, size).image, batch)
        return Rendered(x, logits, logits.tanh(), registration)

    def _register(self, batch: Batch) -> tuple[Tensor, Terms]:
        """The batch's points, the first few replaced by their partners' laid over them."""
        size = self.config.data.size
        count = max(1, round(self.schedule.foreign * len(batch.ink)))
        own, other = (Skeletons.draw(each[:count], size) for each in (batch.points, batch.partner))
        flow = self.nets["registrar"](other, own, batch.source[:count])
        maps, goal = guide.directions(other, flow), guide.directions(own)
        terms = {
            "guide": (REGISTRAR_WEIGHT, self.mismatch(maps, goal)),
            "bend": (self.schedule.bend, guide.bending(flow)),
        }
        moved = displace(batch.partner[:count].float(), flow.detach(), size)
        # From a skeleton that does not fit, RNet would only learn to hedge with grey.
        fits = guide.likeness(maps.detach(), goal) >= self.schedule.foreign_fit
        terms["fits"] = 0, fits.float().mean()
        moved = torch.where(fits[:, None, None], moved, batch.points[:count])
        return torch.cat([moved, batch.points[count:]]), terms

    @override
    def critic_inputs(self, batch: Batch, fakes: Rendered) -> dict[str, CriticInputs]:
        return {"D_R": CriticInputs(fakes.x, fakes.drawn, self.schedule.adv, self.schedule.cls)}

    @override
    def generator_terms(self, batch: Batch, fakes: Rendered) -> dict[str, Terms]:
        weights = self.schedule
        output = self.nets["D_R"](fakes.drawn) if self.critics else None
        terms = paper.renderer_terms(
            output,
            batch.source,
            fakes.x,
            fakes.drawn,
            alpha=weights.adv,
            beta=weights.cls,
            rec=weights.rec,
        )
        if weights.ink:
            terms["ink"] = weights.ink, additions.ink_entropy(fakes.logits, fakes.x)
        if output and weights.match:
            with torch.no_grad():
                on_truth = self.nets["D_R"](fakes.x)
            terms["match"] = weights.match, additions.feature_distance(output, on_truth)
        return {"G_R": terms} | ({"registrar": fakes.registration} if fakes.registration else {})
