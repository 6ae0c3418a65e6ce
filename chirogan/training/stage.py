"""The training loop that all stages share.

A stage says what its generator makes of a batch, and what the losses of its critics and its
generator are. The optimizers, the schedule and the order of updates are here.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, override

import torch
from lightning.pytorch import LightningModule
from torch import nn

from chirogan.configs.schema import Config, StageConfig
from chirogan.datamodules.store import Batch
from chirogan.losses import paper
from chirogan.losses.paper import Terms
from chirogan.training import parallel
from chirogan.training.cuda_graphs import GraphedStep
from chirogan.training.loss_meter import LossMeter
from chirogan.training.muon import AdamWithMuon
from chirogan.training.networks import Networks

CRITIC_BETAS = (0.5, 0.999)
ENDLESS = 2**40  # steps, where a time budget ends the stage


class Stage[Fakes](LightningModule, ABC):
    name: ClassVar[str]
    critics: tuple[str, ...]

    def __init__(self, config: Config, networks: Networks, generators: tuple[str, ...]) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.config, self.networks, self.generators = config, networks, generators
        self.schedule: StageConfig = getattr(config, self.name)
        if not self.schedule.has_critics():
            self.critics = ()
        self.nets = nn.ModuleDict(networks.by_name)
        for name, network in self.nets.items():
            network.requires_grad_(name in generators + self.critics)
        networks.trained.update(generators + self.critics)

        self.ranks = config.trainer.ranks()
        self.pools = nn.ModuleDict()
        self.loss_meter = LossMeter()
        self._bf16 = False
        self.step = 0
        self.seconds = 0.0
        self.headline: dict[str, float] = {}
        """The latest held-out IoU, for the progress bar."""
        self.saved_adam: dict[str, Any] = {}
        """Optimizer states from a checkpoint, for `configure_optimizers` to take up."""

    @abstractmethod
    def generate(self, batch: Batch) -> Fakes:
        """Run the generators."""

    @abstractmethod
    def critic_terms(self, batch: Batch, fakes: Fakes) -> dict[str, Terms]:
        """The loss of each critic."""

    @abstractmethod
    def generator_terms(self, batch: Batch, fakes: Fakes) -> dict[str, Terms]:
        """The loss of each generator."""

    @property
    def progress(self) -> float:
        """From 0 to 1, by the steps or by the time budget."""
        if self.schedule.minutes:
            return min(1.0, self.seconds / 60 / self.schedule.minutes)
        return self.step / self.schedule.steps

    def draws(self) -> tuple[str, range, int]:
        """The seed, the steps that remain, and the glyphs that a step takes over all ranks."""
        schedule = self.schedule
        steps = range(self.step, ENDLESS if schedule.minutes else schedule.steps)
        return f"{self.config.seed}/{self.name}", steps, schedule.batch_size * schedule.critic_steps

    @override
    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        trainer, on_gpu = self.config.trainer, self.device.type == "cuda"
        has_bf16 = on_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        self._bf16 = trainer.precision == "bf16" or (trainer.precision == "auto" and has_bf16)
        replay = on_gpu and trainer.cuda_graphs and self.ranks == 1 and not self.schedule.muon
        self._update: Callable[[Batch], None] = GraphedStep(self.update) if replay else self.update

        own_betas = self.schedule.beta1, self.schedule.beta2
        self.adam: dict[str, torch.optim.Optimizer] = {}
        for name in self.generators + self.critics:
            muon = self.schedule.muon and name in self.generators
            adam = self.adam[name] = (AdamWithMuon if muon else torch.optim.Adam)(
                self.nets[name].parameters(),
                lr=torch.zeros((), device=self.device),  # a tensor, which a graph reads anew
                betas=CRITIC_BETAS if name in self.critics else own_betas,
                fused=True,
                capturable=replay,
            )
            if name in self.saved_adam:
                rate = adam.param_groups[0]["lr"]
                adam.load_state_dict(adam.state_dict() | {"state": self.saved_adam.pop(name)})
                adam.param_groups[0]["lr"] = rate
        return list(self.adam.values())

    def peak_rate(self, name: str) -> float:
        return self.schedule.critic_lr if name in self.critics else self.schedule.lr

    def rate_factor(self) -> float:
        """A linear rise, a plateau and a linear fall."""
        schedule, progress = self.schedule, self.progress
        rise = (progress + 0.001) / schedule.warmup if schedule.warmup else 1
        fall = (1 - progress) / schedule.decay if schedule.decay else 1
        return min(rise, 1, fall)

    @override
    def training_step(self, batch: Batch) -> None:
        factor = self.rate_factor()
        for name, adam in self.adam.items():
            adam.param_groups[0]["lr"].fill_(self.peak_rate(name) * factor)
        self._update(batch)
        self.step += 1
        self.networks.steps += 1

    def update(self, batch: Batch) -> None:
        """`critic_steps` updates of the critics, then one of the generators on the last batch."""
        *earlier, last = batch.chunks(self.schedule.critic_steps)
        for part in earlier:
            with torch.no_grad(), self._autocast():
                fakes = self.generate(part)
            self._descend(self.critic_terms(part, fakes))

        with self._autocast():
            fakes = self.generate(last)
        of_critics = self.critic_terms(last, fakes)
        self._descend(of_critics)
        with self._autocast():
            of_generators = self.generator_terms(last, fakes)
        self._descend(of_generators)
        self.loss_meter.add(of_critics | of_generators)

    def _descend(self, terms: dict[str, Terms]) -> None:
        """One step of each named network down its own loss."""
        for name, loss in terms.items():
            adam = self.adam[name]
            parameters = adam.param_groups[0]["params"]
            adam.zero_grad()
            self.manual_backward(paper.total(loss), inputs=parameters)
            if self.ranks > 1:
                parallel.average([parameter.grad for parameter in parameters])
            adam.step()

    def _autocast(self) -> torch.autocast:
        # Its cache of cast weights would outlive the optimizers' steps.
        return torch.autocast(self.device.type, torch.bfloat16, self._bf16, cache_enabled=False)

    @override
    def on_train_end(self) -> None:
        self._update = self.update  # frees the graph's memory for the next stage
