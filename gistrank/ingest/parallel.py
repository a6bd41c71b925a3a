"""Spreading batches over the cores."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing
from itertools import chain
from typing import Any, TypeVar

from gistrank.errors import UnavailableError

Batch = TypeVar("Batch", bound=Sized)
Result = TypeVar("Result")

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)
_LEAST_START_SECONDS = 0.4  # what starting processes costs even with no model to load


class Pool:
    """Processes of one thread each. They start when first needed, and end with this process, or when they
    have been idle so long. Threads may share one."""

    def __init__(
        self, processes: int | None, *, idle_seconds: float | None = None, niceness: int = 0
    ) -> None:
        from loky import cpu_count

        self.count: int = processes or cpu_count()
        self._idle_seconds, self._niceness = idle_seconds, niceness
        self._starting = threading.Lock()
        self._executor: Any = None

    def map(self, function: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
        """The result for each non-empty batch, in order. An empty one only lets finished results out.

        Few batches are handed over at a time, which bounds the memory and gives other callers their turns.
        """
        executor = self._started()
        running: deque[Future[Result]] = deque()
        try:
            for batch in batches:
                if batch:
                    running.append(executor.submit(function, batch))
                while running and (running[0].done() or len(running) > 2 * self.count):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor as error:
            with self._starting:
                self._executor = None if self._executor is executor else self._executor
            raise UnavailableError(
                "a working process died, perhaps for lack of memory; try again, or lower GISTRANK_PROCESSES"
            ) from error

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)

    def _started(self) -> Any:
        # Unlike multiprocessing, loky does not run the caller's script again, so that needs no main guard.
        from loky import ProcessPoolExecutor

        with self._starting:
            self._executor = self._executor or ProcessPoolExecutor(
                self.count,
                timeout=self._idle_seconds,
                initializer=_serve_parent,
                initargs=[os.getpid(), self._niceness],
                env=ONE_THREAD,
            )
            return self._executor


class Cores:
    """As a `Pool`, for one job, but work starts in this process. It moves to others once it has taken as long
    as starting them would, which the first batch shows: it loads the model."""

    def __init__(self, processes: int | None) -> None:
        self._processes = processes
        self._pool: Pool | None = None

    def map(self, function: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
        batches = iter(batches)
        start_cost, spent = None, 0.0
        for batch in filter(None, batches):
            if not self._pool and self._processes != 1 and start_cost and spent >= start_cost:
                self._pool = Pool(self._processes)
            if self._pool and self._pool.count > 1:
                yield from self._pool.map(function, chain([batch], batches))
                return
            started = time.perf_counter()
            result = function(batch)
            if start_cost is None:
                start_cost = max((time.perf_counter() - started) / 2, _LEAST_START_SECONDS)
            else:
                spent += time.perf_counter() - started
            yield result

    def close(self) -> None:
        if self._pool:
            self._pool.close()


def ordered_map(
    function: Callable[[Batch], Result], batches: Iterable[Batch], processes: int | None = None
) -> Iterator[Result]:
    """A job of one step."""
    with closing(Cores(processes)) as cores:
        yield from cores.map(function, batches)


def collect_seldom() -> None:
    """For a process of our own. Documents are many small objects with no cycles, and at Python's usual rate
    the garbage collector takes a fifth of the time of learning."""
    gc.set_threshold(50_000)


def _serve_parent(parent: int, niceness: int) -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if niceness and hasattr(os, "nice"):
        os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    threading.Thread(target=watch, daemon=True).start()
