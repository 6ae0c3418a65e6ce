"""Running means of the loss terms, kept on the device so that a step never waits for it."""

import math

import torch
import torch.distributed as dist
from torch import Tensor

from chirogan.errors import RunError
from chirogan.losses.paper import Terms
from chirogan.training import parallel


class LossMeter:
    def __init__(self) -> None:
        self._names: list[str] = []
        self._sums = torch.zeros(1)  # of each term, and last the count of steps

    def add(self, terms: dict[str, Terms]) -> None:
        values: dict[str, Tensor] = {
            f"{network}/{name}": value.detach().float()
            for network, loss in terms.items()
            for name, (_, value) in loss.items()
        }
        step = torch.stack(list(values.values()))
        step = torch.cat([step, step.new_ones(1)])
        if not self._names:
            self._names, self._sums = list(values), torch.zeros_like(step)
        # One bad term soon spoils the rest. Stopping at the first bad step keeps its name.
        self._sums += torch.where(self._sums.isfinite().all(), step, 0)

    def means(self) -> dict[str, float]:
        """Over the steps since `reset` and all ranks, each of which must call this."""
        if not self._names:
            return {}
        sums = self._sums.clone()
        if dist.is_initialized():
            parallel.average([sums])
        *totals, steps = sums.tolist()
        means = {
            name: total / steps for name, total in zip(self._names, totals, strict=True) if steps
        }
        for name, mean in means.items():
            if not math.isfinite(mean):
                raise RunError(f"the loss {name} became {mean}; the last good checkpoint is kept")
        return means

    def reset(self) -> None:
        self._sums.zero_()
