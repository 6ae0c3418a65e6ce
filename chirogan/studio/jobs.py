"""Long work, one job after another. A job belongs to the server, so it outlives a reload."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal

from chirogan import progress
from chirogan.errors import ChiroganError
from chirogan.studio.messages import Message, message_of

log = logging.getLogger(__name__)

KEPT = 50  # jobs that have ended
type State = Literal["waiting", "running", "done", "failed", "cancelled"]


class _Cancelled(BaseException):
    """No handler of errors may catch it."""


@dataclass
class Job:
    id: int
    title: Message
    project: str
    state: State = "waiting"
    phase: str = ""
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    result: dict[str, Any] = field(default_factory=dict)


class Jobs:
    def __init__(self) -> None:
        self.all: dict[int, Job] = {}
        self._ids, self._worker = count(time.time_ns() // 10**6), ThreadPoolExecutor(1, "studio")
        # A tab remembers the jobs that it has closed, so no later run may use their numbers.
        self._stopping: set[int] = set()

    def start(
        self, title: Message, work: Callable[[], dict[str, Any] | None], project: str = ""
    ) -> Job:
        """If the same job is waiting already, that is the one."""
        jobs = list(self.all.values())
        for job in jobs:
            if (job.title, job.project, job.state) == (title, project, "waiting"):
                return job
        for old in [job for job in jobs if job.state not in ("waiting", "running")][:-KEPT]:
            self.all.pop(old.id, None)
        job = Job(next(self._ids), title, project)
        self.all[job.id] = job
        self._worker.submit(self._run, job, work)
        return job

    def cancel(self, number: int) -> None:
        self._stopping.add(number)
        if (job := self.all.get(number)) and job.state == "waiting":
            job.state = "cancelled"

    def close(self) -> None:
        """Wait until the running job has stopped, and has saved what it made."""
        self._stopping |= set(self.all)
        self._worker.shutdown()

    def _run(self, job: Job, work: Callable[[], dict[str, Any] | None]) -> None:
        began = time.monotonic(), 0

        def watch(phase: str, done: int, total: int) -> None:
            nonlocal began
            if job.id in self._stopping:
                raise _Cancelled
            if phase != job.phase or done < job.done:
                began, job.seconds_left = (time.monotonic(), done), None
            if done > began[1] and (spent := time.monotonic() - began[0]) > 1:
                job.seconds_left = spent / (done - began[1]) * (total - done)
            job.phase, job.done, job.total = phase, done, total

        try:
            watch("", 0, 0)
            job.state = "running"
            with progress.watched(watch):
                job.result = work() or {}
            job.state = "done"
        except _Cancelled:
            job.state = "cancelled"
        except Exception as error:  # the page must hear of whatever ends a job
            if not isinstance(error, ChiroganError | OSError):
                log.exception("A job failed.")
            job.result, job.state = {"messages": [message_of(error)]}, "failed"
