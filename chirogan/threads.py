"""Work that takes turns between the networks and NumPy, spread so that no core waits."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

WORKERS = 2


def side_by_side[A, B](work: Callable[[A], B], items: Iterable[A]) -> Iterator[tuple[A, B]]:
    """Each item with its result, in order. Meanwhile the workers share out torch's threads."""
    first = list(islice(items := iter(items), 2))
    if len(first) < 2:
        yield from ((item, work(item)) for item in first)
        return
    torch = sys.modules.get("torch")
    threads = torch.get_num_threads() if torch else WORKERS
    workers = min(WORKERS, threads)
    share = torch.set_num_threads if torch else int
    pool = ThreadPoolExecutor(workers, "chirogan", share, (threads // workers,))
    try:
        yield from pool.map(
            lambda item: (item, work(item)), chain(first, items), buffersize=workers + 1
        )
    finally:
        pool.shutdown(cancel_futures=True)
        share(threads)
