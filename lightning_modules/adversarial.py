"""What the paper's three stages share: WGAN-GP critics, each with a history pool."""

import math
from abc import abstractmethod
from typing import NamedTuple, override

from torch import Tensor

from chirogan.configs.schema import AdversarialStageConfig, Config
from chirogan.datamodules.store import Batch
from chirogan.lightning_modules import losses
from chirogan.lightning_modules.losses import Terms
from chirogan.lightning_modules.networks import Networks
from chirogan.lightning_modules.pool import HistoryPool
from chirogan.lightning_modules.stage import Stage


class Contest(NamedTuple):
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
    def contests(self, batch: Batch, fakes: Fakes) -> dict[str, Contest]:
        """One for each critic."""

    @override
    def critic_terms(self, batch: Batch, fakes: Fakes) -> dict[str, Terms]:
        with self._autocast():
            return {
                name: losses.critic_terms(
                    self.nets[name],
                    contest.real,
                    batch.source,
                    self.pools[name](contest.fake.detach(), batch.swap),
                    batch.mix,
                    alpha=contest.alpha,
                    beta=contest.beta,
                    penalty=self.schedule.penalty,
                )
                for name, contest in self.contests(batch, fakes).items()
                if self.critics
            }
