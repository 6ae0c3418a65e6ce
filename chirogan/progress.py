"""Long work says how far it is, to whoever watches. A watcher stops the work by raising."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

type Phase = Literal["reading", "layout", "strokes", "cutting", "drawing", "writing"]
type Watcher = Callable[[Phase, int, int], None]
"""Is told the phase, and how many of how many of its steps are done."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(phase: Phase, done: int, total: int) -> None:
    if watcher := _watcher.get():
        watcher(phase, done, total)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
