"""A training step replayed as one CUDA graph.

The compact networks' kernels finish faster than Python can launch them. A graph launches a whole
step at once, optimizers included.
"""

from collections.abc import Callable

import torch

from chirogan.datamodules.store import Batch

WARMUP = 3  # eager steps, in which cuDNN chooses its kernels and Adam makes its state


class GraphedStep:
    """Calls `step`, which must keep its shapes and leave its results in place on the GPU."""

    def __init__(self, step: Callable[[Batch], None]) -> None:
        self._step = step
        self._calls = 0
        self._stream = torch.cuda.Stream()
        self._graph = torch.cuda.CUDAGraph()

    def __call__(self, batch: Batch) -> None:
        self._calls += 1
        if self._calls <= WARMUP:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._step(batch)
            torch.cuda.current_stream().wait_stream(self._stream)
            return
        if self._calls == WARMUP + 1:
            self._inputs = Batch(*(tensor.clone() for tensor in batch))
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._step(self._inputs)
        for captured, tensor in zip(self._inputs, batch, strict=True):
            captured.copy_(tensor)
        self._graph.replay()
