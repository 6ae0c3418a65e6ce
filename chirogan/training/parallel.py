"""Data parallelism: Lightning's DDP launch and process group, without torch's wrapper.

The wrapper expects one backward pass through all parameters for each forward pass. A GAN's step
has several, each through a different network, so we average each update's gradients ourselves.
"""

import atexit
from collections.abc import Sequence
from typing import override

import torch
import torch.distributed as dist
from lightning.pytorch.strategies import DDPStrategy
from torch import Tensor

AGREE_EVERY = 10  # steps between the ranks' exchanges of time and signals, each of which waits


class UnwrappedDDP(DDPStrategy):
    """The wrapper would also overwrite each rank's history pool, which a resumed run needs."""

    @override
    def configure_ddp(self) -> None:
        assert self.model is not None
        if dist.get_backend() == "gloo":  # Lightning closes only NCCL's group
            atexit.register(_leave)
        for parameter in self.model.parameters():
            first = parameter.detach().contiguous()
            dist.broadcast(first, src=0)
            parameter.data.copy_(first)


def _leave() -> None:
    """End the group's threads while Python is still whole."""
    if dist.is_initialized():
        dist.destroy_process_group()


def average(tensors: Sequence[Tensor]) -> None:
    """Replace each tensor by its mean over the ranks, in one exchange."""
    flat = torch.cat([tensor.flatten() for tensor in tensors])
    dist.all_reduce(flat)
    flat /= dist.get_world_size()
    for tensor, mean in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
        tensor.copy_(mean.view(tensor.shape))


def is_due(step: int, ranks: int) -> bool:
    return ranks == 1 or step % AGREE_EVERY == 0


def with_doubles(device: torch.device) -> torch.device:
    """Where to keep 64-bit numbers, which Apple's GPUs do not have."""
    return torch.device("cpu") if device.type == "mps" else device


def maximum(value: float, device: torch.device) -> float:
    """Over all ranks, each of which must call this."""
    if not dist.is_initialized():
        return value
    values = torch.tensor(value, dtype=torch.float64, device=device)
    dist.all_reduce(values, dist.ReduceOp.MAX)
    return values.item()
