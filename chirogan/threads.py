"""Work that takes turns between torch and NumPy, spread so that no core waits."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import torch

WORKERS = 2


def side_by_side[A, B](work: Callable[[A], B], items: Iterable[A]) -> Iterator[tuple[A, B]]:
    """Each item with its result, in order. Meanwhile the workers share out torch's threads."""
    threads = torch.get_num_threads()
    workers = min(WORKERS, threads)
    pool = ThreadPoolExecutor(workers, "chirogan", torch.set_num_threads, (threads // workers,))
    try:
        yield from pool.map(lambda item: (item, work(item)), items, buffersize=workers + 1)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
