"""What the routes share: the index, and the ways into it."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, TypeVar

import anyio
from fastapi import Depends, Request

from gistrank.index import Index
from gistrank.ingest.accepting import Accepted
from gistrank.ingest.batching import characters
from gistrank.ingest.parallel import Batch, Pool
from gistrank.records import Outcome, Write
from gistrank.web.bodies import Intake
from gistrank.web.metrics import Metrics
from gistrank.web.settings import WebSettings
from gistrank.web.upkeep import Upkeep
from gistrank.workers.queue import Queue

Result = TypeVar("Result")

_WRITE_CHARACTERS = 200  # what a write costs beyond its text, counted as text
_SMALL_CHARACTERS = 10_000  # one article; more would hold up searches, and fill the word caches here
_TURN_SECONDS = 0.1  # that a small job waits for its turn here before it goes to the pool
_IDLE_SECONDS = 300  # after which a process ends, and gives back its copy of the model
_NICENESS = 5  # against a busy service, a process still gets a quarter of a core


class Service:
    """Writes, texts, health checks and reads each have their own threads, so none starves another."""

    def __init__(self, index: Index, settings: WebSettings) -> None:
        self.settings, self.limits = settings, index.settings
        self.name, self.is_remote = index.name, index.is_remote
        self.queue = Queue(index) if settings.queue else None
        self.writes, self.texts = Intake("writes", settings), Intake("texts", settings)
        self.probes = anyio.CapacityLimiter(2)
        self.metrics = Metrics()
        self.metrics.writing.set_function(lambda: self.writes.requests)
        self.upkeep = Upkeep(index)
        self._pool = Pool(index.settings.processes, idle_seconds=_IDLE_SECONDS, niceness=_NICENESS)
        self._index, self._created, self._encoding = index, False, threading.Lock()

    @property
    def index(self) -> Index:
        """Made on first use, as the store may be down when the service starts. Not for the event loop."""
        if not self._created:
            self._index.create()
            self._created = True
        return self._index

    def run(self, function: Callable[[Batch], Result], batches: Sequence[Batch], size: int) -> list[Result]:
        """Each batch's result. Threads take turns, so encoding more than a little text here would slow
        every search; it goes to other processes, of a lower priority. `size` counts the characters."""
        if size <= _SMALL_CHARACTERS and self._encoding.acquire(timeout=_TURN_SECONDS):
            try:
                return list(map(function, batches))
            finally:
                self._encoding.release()
        return list(self._pool.map(function, batches))

    def apply(self, writes: Sequence[Write]) -> list[Outcome]:
        """How each write ended. On return all are durable and searchable."""
        size = sum(characters(write) + _WRITE_CHARACTERS for write in writes)
        outcomes = self.index.apply(writes, partial(self.run, size=size), self._pool.count)
        for outcome in outcomes:
            self.metrics.writes.labels(outcome.status).inc()
        return outcomes

    def enqueue(self, items: Sequence[Accepted]) -> str:
        """The job's id. On return all are durable."""
        assert self.queue
        job = self.queue.submit(items)
        self.metrics.writes.labels("queued").inc(len(items))
        return job

    def close(self) -> None:
        self.upkeep.stop()
        self._pool.close()
        if self.queue:
            self.queue.close()
        self._index.close()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]
