"""What the paper's three stages share: WGAN-GP critics, each with a history pool."""

import math
from abc import abstractmethod
from typing import NamedTuple, override

from torch import Tensor, nn

from chirogan import plugins
from chirogan.configs.schema import AdversarialStageConfig
from chirogan.datamodules.store import Batch
from chirogan.losses import paper
from chirogan.losses.additions import LossTerm
from chirogan.losses.paper import Terms
from chirogan.training.pool import HistoryPool
from chirogan.training.stage import Stage


class CriticInputs(NamedTuple):
    """What one critic has to tell apart, and its weights in Eq. 13 or 17."""

    real: Tensor
    fake: Tensor
    alpha: float
    beta: float


class AdversarialStage[Fakes](Stage[Fakes]):
    schedule: AdversarialStageConfig

    @override
    def build(self) -> None:
        self._build_pools()
        self._user_terms = [plugins.maker(each, LossTerm)() for each in self.schedule.losses]
        self.user_terms = nn.ModuleList(self._user_terms).requires_grad_(False)  # on our device

    def _build_pools(self) -> None:
        batch = self.schedule.batch_size
        shape = math.ceil(self.schedule.pool / batch), batch // self.ranks, self.config.data.size
        self.pools.update({name: HistoryPool(*shape) for name in self.critics})

    @override
    def setup(self, stage: str) -> None:
        super().setup(stage)
        if self.ranks != self.config.trainer.ranks():  # under a Trainer of the user's own
            self._build_pools()

    @override
    def loss_terms(self, batch: Batch, fakes: Fakes) -> dict[str, Terms]:
        terms = self.generator_terms(batch, fakes)
        for term in self._user_terms:
            terms[self.generators[0]][type(term).__name__] = term.weight, term(batch, fakes)
        return terms

    @abstractmethod
    def critic_inputs(self, batch: Batch, fakes: Fakes) -> dict[str, CriticInputs]:
        """One for each critic."""

    @override
    def critic_terms(self, batch: Batch, fakes: Fakes) -> dict[str, Terms]:
        with self._autocast():
            return {
                name: paper.critic_terms(
                    self.nets[name],
                    inputs.real,
                    batch.source,
                    self.pools[name](inputs.fake.detach(), batch.swap),
                    batch.mix,
                    alpha=inputs.alpha,
                    beta=inputs.beta,
                    penalty=self.schedule.penalty,
                )
                for name, inputs in self.critic_inputs(batch, fakes).items()
                if self.critics
            }
