"""Stage II: TNet is also judged by what the frozen RNet draws on its skeletons (Eq. 18)."""

from typing import override

from chirogan.configs.schema import JointStageConfig
from chirogan.datamodules.store import Batch
from chirogan.lightning_modules.adversarial import CriticInputs
from chirogan.lightning_modules.tnet_pretraining import TNetPretraining, Translated
from chirogan.losses import paper
from chirogan.losses.paper import Terms
from chirogan.networks.skeletons import to_signed


class JointTraining(TNetPretraining):
    name = "joint"
    critics = ("D_T", "D_R")
    schedule: JointStageConfig

    @override
    def generate(self, batch: Batch) -> Translated:
        fakes = super().generate(batch)
        return fakes._replace(x_hat=self.nets["G_R"](fakes.forth.skeletons.image, batch.target))

    @override
    def critic_inputs(self, batch: Batch, fakes: Translated) -> dict[str, CriticInputs]:
        assert fakes.x_hat is not None
        weights = self.schedule
        glyphs = CriticInputs(
            to_signed(batch.ink), fakes.x_hat, weights.glyph_adv, weights.glyph_cls
        )
        return super().critic_inputs(batch, fakes) | {"D_R": glyphs}

    @override
    def generator_terms(self, batch: Batch, fakes: Translated) -> dict[str, Terms]:
        weights, back = self.schedule, self.go_back(batch, fakes)
        rendered = paper.renderer_terms(
            self.nets["D_R"](fakes.x_hat),
            batch.target,
            to_signed(batch.ink),
            self.nets["G_R"](back.skeletons.image, batch.source),  # x'
            alpha=weights.glyph_adv,
            beta=weights.glyph_cls,
            rec=weights.glyph_rec,
        )
        return {"G_T": paper.joint_terms(self.skeleton_terms(batch, fakes, back), rendered)}
