"""What the paper's three stages share: WGAN-GP critics, each with a history pool."""

import math
from abc import abstractmethod
from typing import NamedTuple, override

from torch import Tensor

from chirogan.configs.schema import AdversarialStageConfig, Config
from chirogan.datamodules.store import Batch
from chirogan.losses import paper
from chirogan.losses.paper import Terms
from chirogan.training.networks import Networks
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

    def __init__(self, config: Config, networks: Networks, generators: tuple[str, ...]) -> None:
        super().__init__(config, networks, generators)
        batch = self.schedule.batch_size
        shape = math.ceil(self.schedule.pool / batch), batch // self.ranks, config.data.size
        self.pools.update({name: HistoryPool(*shape) for name in self.critics})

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
