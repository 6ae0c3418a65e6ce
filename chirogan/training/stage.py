"""The training loop that all stages share.

A stage says what its generator makes of a batch, and what the losses of its critics and its
generator are. The optimizers, the schedule and the order of updates are here.
"""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, override

import torch
from lightning.pytorch import LightningModule
from torch import nn

from chirogan.configs.schema import Config, StageConfig
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.datamodules.designs import Designs
from chirogan.datamodules.store import Batch, Store
from chirogan.errors import ConfigError
from chirogan.losses import paper
from chirogan.losses.paper import Terms
from chirogan.metrics.scores import Direction, logged
from chirogan.training import parallel
from chirogan.training.cuda_graphs import GraphedStep
from chirogan.training.loss_meter import LossMeter
from chirogan.training.muon import AdamWithMuon
from chirogan.training.networks import Networks

CRITIC_BETAS = (0.5, 0.999)


class Stage[Fakes](LightningModule, ABC):
    name: ClassVar[str]
    generators: tuple[str, ...]
    critics: tuple[str, ...]
    muon_for_critics: ClassVar[bool] = False

    def __init__(
        self, config: Config, data: GlyphDataModule, networks: Networks | None = None
    ) -> None:
        """`networks` are those of an earlier stage. By default they are new."""
        super().__init__()
        self.automatic_optimization = False
        data.setup()
        self.config, self.data = config, data
        self.networks = networks or Networks(config, data)
        self.schedule: StageConfig = getattr(config, self.name)
        if not self.schedule.has_critics():
            self.critics = ()
        self.nets = nn.ModuleDict(self.networks.by_name)
        self.model = self.networks.model  # a submodule, so that its buffers reach the device too
        self.ranks = config.trainer.ranks()
        self.pools = nn.ModuleDict()
        self.loss_meter = LossMeter()
        self._bf16 = False
        self.step = 0
        self.seconds = 0.0
        self.saved_adam: dict[str, Any] = {}
        """Optimizer states from a checkpoint, for `configure_optimizers` to take up."""
        self.build()
        for name, network in self.nets.items():
            network.requires_grad_(name in self.generators + self.critics)
        self.networks.trained.update(self.generators + self.critics)

    def build(self) -> None:
        """Add what only this stage needs."""

    def training_set(self) -> Store | Designs:
        """It is asked for once, when the networks are on their device."""
        return self.data.store

    @abstractmethod
    def generate(self, batch: Batch) -> Fakes:
        """Run the generators."""

    @abstractmethod
    def critic_terms(self, batch: Batch, fakes: Fakes) -> dict[str, Terms]:
        """The loss of each critic."""

    @abstractmethod
    def generator_terms(self, batch: Batch, fakes: Fakes) -> dict[str, Terms]:
        """The loss of each generator."""

    def loss_terms(self, batch: Batch, fakes: Fakes) -> dict[str, Terms]:
        """The same with any terms of the user's."""
        return self.generator_terms(batch, fakes)

    @property
    def progress(self) -> float:
        """From 0 to 1, by the steps or by the time budget."""
        if self.schedule.minutes:
            return min(1.0, self.seconds / 60 / self.schedule.minutes)
        return min(1.0, self.step / self.schedule.steps)

    @override
    def setup(self, stage: str) -> None:
        self.ranks = self.trainer.world_size
        if self.schedule.batch_size % self.ranks:
            raise ConfigError(f"{self.name}.batch_size must divide among {self.ranks} ranks")
        if self.trainer.precision not in ("32-true", "bf16-mixed"):
            raise ConfigError("the gradient penalty needs a precision of 32-true or bf16-mixed")

    @override
    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        trainer, on_gpu = self.config.trainer, self.device.type == "cuda"
        has_bf16 = on_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        asked = "bf16" if self.trainer.precision == "bf16-mixed" else trainer.precision
        self._bf16 = asked == "bf16" or (asked == "auto" and has_bf16)
        replay = on_gpu and trainer.cuda_graphs and self.ranks == 1
        self._update: Callable[[Batch], None] = GraphedStep(self.update) if replay else self.update

        own_betas = self.schedule.beta1, self.schedule.beta2
        self.adam: dict[str, torch.optim.Optimizer] = {}
        for name in self.generators + self.critics:
            muon = self.schedule.muon and (name in self.generators or self.muon_for_critics)
            adam = self.adam[name] = (AdamWithMuon if muon else torch.optim.Adam)(
                self.nets[name].parameters(),
                lr=torch.zeros((), device=self.device),
                betas=CRITIC_BETAS if name in self.critics else own_betas,
                fused=True,
                capturable=replay,
            )
            if name in self.saved_adam:
                adam.load_state_dict(adam.state_dict() | {"state": self.saved_adam.pop(name)})
        return list(self.adam.values())

    @override
    def on_train_start(self) -> None:
        for adam in self.adam.values():  # a tensor on the device, which a graph reads anew
            adam.param_groups[0]["lr"] = torch.zeros((), device=self.device)
        self._origin, self._logged_at = time.monotonic() - self.seconds, (self.step, self.seconds)
        self._count_steps()
        self.trainer.fit_loop.epoch_loop._batches_that_stepped = self.step  # the loggers' count
        self.trainer.should_stop = self.progress >= 1

    def _count_steps(self) -> None:
        """Lightning would count each optimizer's steps, and none that a CUDA graph replays."""
        counts = self.trainer.fit_loop.epoch_loop.manual_optimization.optim_step_progress
        counts.total.completed = self.step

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
        with torch.autocast(self.device.type, enabled=False):  # `update` casts where it is safe
            self._update(batch)
        self.step += 1
        self.networks.steps += 1
        self._count_steps()
        if parallel.is_due(self.step, self.ranks):
            self.seconds = parallel.maximum(time.monotonic() - self._origin, self.device)
        trainer: Any = self.trainer
        every = trainer.log_every_n_steps or math.inf
        trainer.should_stop |= self.progress >= 1
        if trainer.should_stop or self.step % every == 0:
            self._log_losses(factor)

    def _log_losses(self, rate: float) -> None:
        """Means since the last row. A step in between never waits for the device."""
        (step, seconds), means = self._logged_at, self.loss_meter.means()
        self._logged_at = self.step, time.monotonic() - self._origin
        speed = (self.step - step) / max(self._logged_at[1] - seconds, 1e-9)
        self.loss_meter.reset()
        self._log(means | {"run/steps_per_second": speed, "run/rate": rate})

    def _log(self, values: dict[str, float]) -> None:
        """On one axis through all stages. The ranks have agreed on the values already."""
        self.log_dict(values | {"step": self.networks.steps}, sync_dist=not self.training)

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
            of_generators = self.loss_terms(last, fakes)
        self._descend(of_generators)
        self.loss_meter.add(of_critics | of_generators)

    def _descend(self, terms: dict[str, Terms]) -> None:
        """One step of each named network down its own loss."""
        for name, loss in terms.items():
            adam = self.adam[name]
            parameters = adam.param_groups[0]["params"]
            adam.zero_grad()
            if self.trainer.model is self:
                self.manual_backward(paper.total(loss), inputs=parameters)
            else:  # DDP's wrapper would expect a gradient for every network
                paper.total(loss).backward(inputs=parameters)
            if self.ranks > 1:
                parallel.average([parameter.grad for parameter in parameters])
            self.trainer.strategy.optimizer_step(adam, closure=lambda: None)

    def _autocast(self) -> torch.autocast:
        # Its cache of cast weights would outlive the optimizers' steps.
        return torch.autocast(self.device.type, torch.bfloat16, self._bf16, cache_enabled=False)

    @override
    def on_validation_start(self) -> None:
        self.loss_meter.means()  # a loss that is not finite ends the run here, under its own name
        evaluator, trainer = self.data.evaluator, self.trainer
        directions = evaluator.redraws(self.model)
        if self.name != "rnet":
            directions += evaluator.translations
        self._shard = slice(trainer.global_rank, None, trainer.world_size)
        self._scores = evaluator.new_scores(
            directions, parallel.with_doubles(self.device), over_ranks=True
        )

    @override
    def validation_step(self, direction: Direction) -> None:
        """A batch is the first validation characters, from one style into one other."""
        if direction in self._scores.directions:
            evaluator, limit = self.data.evaluator, self.config.log.validation_glyphs
            chars = evaluator.scored_chars(direction)[:limit][self._shard]
            with torch.autocast(self.device.type, enabled=False):
                evaluator.update(self._scores, evaluator.by(self.model), direction, chars)

    @override
    def on_validation_epoch_end(self) -> None:
        self._log(logged(self._scores.summary()))

    @override
    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["progress"] = self.step, self.seconds, self.networks.steps

    @override
    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.step, self.seconds, self.networks.steps = checkpoint["progress"]

    @override
    def on_train_end(self) -> None:
        self._update = self.update  # frees the graph's memory for the next stage
