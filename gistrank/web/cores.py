"""Where encoding runs. Python threads take turns, so long work in the service's process would slow every
search; it goes to other processes, of a lower priority."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Future
from functools import cache
from typing import Any, TypeVar

from loky import cpu_count

from gistrank.errors import UnavailableError
from gistrank.ingest.parallel import process_pool

Result = TypeVar("Result")

SMALL_CHARACTERS = 10_000  # one article. More would hold up searches, and fill this process with word caches.
_TURN_SECONDS = 0.1  # that a small job waits for its turn here before it goes to the processes
_IDLE_SECONDS = 300  # after which a process ends, and gives back its copy of the model
_NICENESS = 5  # against a busy service, a process still gets a quarter of a core


class Cores:
    def __init__(self, processes: int | None) -> None:
        self.count: int = processes or cpu_count()
        self._here, self._starting = threading.Lock(), threading.Lock()
        self._pool: Any = None

    def run(self, jobs: Iterable[Callable[[], Result]], characters: int) -> list[Result]:
        """Each job's result. The jobs must pickle; `characters` is how much text they hold in all."""
        if characters <= SMALL_CHARACTERS and self._here.acquire(timeout=_TURN_SECONDS):
            try:
                return [job() for job in jobs]
            finally:
                self._here.release()
        with self._starting:
            pool = self._pool = self._pool or process_pool(self.count, _IDLE_SECONDS)
        try:
            return self._spread(pool, jobs)
        except BrokenExecutor:
            with self._starting:
                self._pool = None if self._pool is pool else self._pool
            raise UnavailableError(
                "an encoding process died, perhaps for lack of memory; try again"
            ) from None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def _spread(self, pool: Any, jobs: Iterable[Callable[[], Result]]) -> list[Result]:
        """Only a few jobs of a request are handed over at a time, so other requests get their turns."""
        results: list[Result] = []
        running: deque[Future[Result]] = deque()
        for job in jobs:
            running.append(pool.submit(_politely, job))
            if len(running) > self.count:
                results.append(running.popleft().result())
        return results + [future.result() for future in running]


def _politely(job: Callable[[], Result]) -> Result:
    _lower_priority()
    return job()


@cache
def _lower_priority() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
