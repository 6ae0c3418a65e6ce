"""A base model's one stage: both generators learn from pairs, in a style that references show.

RNet learns as in its own pretraining, and TNet by the guide alone. Each glyph's references are
other glyphs of its design in the same batch.
"""

from typing import override

import torch
from torch import Tensor

from chirogan.base_model import BaseModel
from chirogan.configs.schema import BaseStageConfig
from chirogan.datamodules.designs import Designs
from chirogan.datamodules.store import Batch
from chirogan.errors import ConfigError
from chirogan.lightning_modules.rnet_pretraining import Rendered, RNetPretraining
from chirogan.losses import guide
from chirogan.losses.paper import Terms
from chirogan.networks.skeletons import Skeletons, to_signed
from chirogan.training.parallel import with_doubles

FEWER = 0.3  # the share of glyphs that get only some of their references


class BasePretraining(RNetPretraining):
    name = "base"
    generators = ("G_R", "G_T")
    schedule: BaseStageConfig

    @property
    def _base(self) -> BaseModel:
        assert self.networks.base
        return self.networks.base

    @override
    def has_partners(self) -> bool:
        return True

    @override
    def setup(self, stage: str) -> None:
        super().setup(stage)
        if self.schedule.batch_size % (unit := (self.schedule.references + 1) * self.ranks):
            raise ConfigError(f"base.batch_size must be a multiple of {unit}, for its references")

    @override
    def training_set(self) -> Designs:
        return self.data.designs(self.schedule, self.config.seed, with_doubles(self.device))

    def _references(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """What a style encoder takes."""
        count, others = len(batch.ink), self.schedule.references
        place, columns = torch.arange(count, device=self.device), count // (others + 1)
        ahead = (place - place[:, None]) % count
        used = (batch.mix / FEWER * others).long().clamp_max(others - 1) + 1
        shown = (ahead > 0) & (ahead % columns == 0) & (ahead <= used[:, None] * columns)
        y = Skeletons.draw(batch.points, self.config.data.size)
        return to_signed(batch.ink), y.image, shown

    @override
    def logits(self, y: Tensor, batch: Batch) -> Tensor:
        rnet = self._base.rnet
        return rnet.generator.logits(y, rnet.encoder(*self._references(batch)))

    @override
    def generator_terms(self, batch: Batch, fakes: Rendered) -> dict[str, Terms]:
        tnet, size = self._base.tnet, self.config.data.size
        y, goal = (Skeletons.draw(each, size) for each in (batch.partner, batch.points))
        flow = tnet.generator(y, tnet.encoder(*self._references(batch))).flow
        mismatch = self.mismatch(guide.directions(y, flow), guide.directions(goal))
        terms = {
            "guide": (self.schedule.guide, mismatch),
            "bend": (self.schedule.bend, guide.bending(flow)),
        }
        return super().generator_terms(batch, fakes) | {"G_T": terms}

    @override
    def on_validation_start(self) -> None:
        self.networks.lend_base(self.data.store)
        super().on_validation_start()
