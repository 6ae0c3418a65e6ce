"""The signals that ask a process to end: Ctrl-C, `kill`, and a terminal that closes."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STOPS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


@contextmanager
def on_stop(handler: Callable[[int], None]) -> Iterator[None]:
    """Meanwhile, each of them calls `handler`. One that `nohup` has turned off stays off."""
    earlier = {}
    if threading.current_thread() is threading.main_thread():  # no other thread gets signals
        for stop in _STOPS:
            if stop.name != "SIGHUP" or signal.getsignal(stop) != signal.SIG_IGN:
                earlier[stop] = signal.signal(stop, lambda number, _: handler(number))
    try:
        yield
    finally:
        for stop, each in earlier.items():
            signal.signal(stop, each)
