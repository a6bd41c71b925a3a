"""Spreading batches over the cores."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import BrokenExecutor, Future
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from gistrank.errors import GistrankError

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

Batch = TypeVar("Batch", bound=Sized)
Result = TypeVar("Result")

_LEAST_START_SECONDS = 0.4  # what starting processes costs even with no model to load
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


def ordered_map(
    function: Callable[[Batch], Result], batches: Iterable[Batch], processes: int | None = None
) -> Iterator[Result]:
    """The result for each non-empty batch, in order and in bounded memory. `function` must pickle.

    Work starts in this process. It moves to others once it has taken as long as starting them would, which
    the first batch shows: it loads the model. An empty batch only lets finished results out.
    """
    batches = iter(batches)
    start_cost, spent = None, 0.0
    for batch in batches:
        if not batch:
            continue
        if processes != 1 and start_cost and spent >= start_cost:
            from loky import cpu_count

            if (processes := processes or cpu_count()) > 1:
                yield from _in_processes(function, chain([batch], batches), processes)
                return
        started = time.perf_counter()
        result = function(batch)
        if start_cost is None:
            start_cost = max((time.perf_counter() - started) / 2, _LEAST_START_SECONDS)
        else:
            spent += time.perf_counter() - started
        yield result


def process_pool(processes: int, idle_seconds: float | None = None) -> "ProcessPoolExecutor":
    """Processes of one thread each, which end with this one or when they have been idle so long."""
    # Unlike multiprocessing, loky does not run the caller's script again, so that needs no main guard.
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        processes, timeout=idle_seconds, initializer=_follow_parent, initargs=[os.getpid()], env=_ONE_THREAD
    )


def _in_processes(
    function: Callable[[Batch], Result], batches: Iterable[Batch], processes: int
) -> Iterator[Result]:
    pool = process_pool(processes)
    running: deque[Future[Result]] = deque()
    try:
        for batch in batches:
            if batch:
                running.append(pool.submit(function, batch))
            while running and (running[0].done() or len(running) > 3 * processes):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenExecutor as error:
        raise GistrankError(
            "a working process died, perhaps for lack of memory; run again, with a lower GISTRANK_PROCESSES"
        ) from error
    finally:
        pool.shutdown(kill_workers=bool(running))


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
