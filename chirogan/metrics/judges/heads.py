"""The layers of the two judges that learn. They sit on the trunk's features."""

from collections.abc import Callable
from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from chirogan.metrics.judges.trunk import CHANNELS

BATCH = 64
LEAST_STEPS = 100
STRICTNESS = 2  # the cost of accepting an unmatched pair, against that of refusing a matched one


class StyleHead(nn.Sequential):
    """A linear classifier of `Features.texture`. Deeper layers add more of content than style."""

    def __init__(self, styles: int) -> None:
        width = 2 * CHANNELS
        super().__init__(nn.BatchNorm1d(width, eps=1e-3, affine=False), nn.Linear(width, styles))

    def fit(self, inputs: Tensor, styles: Tensor) -> None:
        balance = 1 / styles.bincount()

        def loss(index: Tensor) -> Tensor:
            return F.cross_entropy(self(inputs[index]), styles[index], balance)

        _descend(self, loss, len(inputs), epochs=20, rate=1e-2)


class ContentHead(nn.Module):
    """Turns `Features.grid` into a code, which is near the codes of the same character."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(CHANNELS, 96, 1, bias=False),
            nn.BatchNorm2d(96),
            nn.ReLU(),
            nn.Conv2d(96, 48, 3, bias=False),
            nn.BatchNorm2d(48, affine=False),
        )
        self.threshold = nn.Parameter(torch.tensor(0.3))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]

    @override
    def forward(self, grid: Tensor) -> Tensor:
        code = self.layers(grid.float())
        return code / code.square().mean((1, 2, 3), keepdim=True).sqrt()

    def same(self, first: Tensor, second: Tensor) -> Tensor:
        """The log-odds that two codes are of one character.

        Of nine overlapping regions the least alike decides, since look-alikes differ in one part.
        """
        product, squares = (
            F.avg_pool2d(each.mean(1, keepdim=True), 3, 2).flatten(1)
            for each in (first * second, first * first + second * second)
        )
        return -(20 * (self.threshold - 2 * product / (squares + 0.1))).logsumexp(1)

    def fit(self, grids: Tensor, matched: Tensor, unmatched: Tensor) -> None:
        def loss(index: Tensor) -> Tensor:
            pairs = torch.cat([matched[index], unmatched[index]])
            yes, no = self.same(*self(grids[pairs.T.flatten()]).chunk(2)).chunk(2)
            return (F.softplus(-yes) + STRICTNESS * F.softplus(no)).mean()

        _descend(self, loss, len(matched), epochs=10, rate=3e-3)


def _descend(
    head: nn.Module, loss: Callable[[Tensor], Tensor], count: int, epochs: int, rate: float
) -> None:
    steps = max(LEAST_STEPS, epochs * count // BATCH)
    adam = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, rate, total_steps=steps)
    order = torch.cat([torch.randperm(count) for _ in range(steps * BATCH // count + 1)])
    head.train()
    with torch.enable_grad():
        for index in order.split(BATCH)[:steps]:
            adam.zero_grad()
            loss(index).backward()
            adam.step()
            schedule.step()
    head.eval().requires_grad_(False)
