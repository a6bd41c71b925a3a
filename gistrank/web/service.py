"""What the routes share: the index, and the ways into it."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Annotated

import anyio
from fastapi import Depends, Request

from gistrank.index import Index
from gistrank.ingest.accepting import Accepted
from gistrank.ingest.batching import BATCH_CHARACTERS, BATCH_DOCUMENTS, characters
from gistrank.ingest.writer import following
from gistrank.records import Outcome, Write
from gistrank.stores.protocol import NO_FILTERS
from gistrank.web.bodies import Intake
from gistrank.web.cores import Cores
from gistrank.web.metrics import Metrics
from gistrank.web.settings import WebSettings
from gistrank.workers.queue import Queue

_WRITE_CHARACTERS = 200  # what a write costs beyond its text, counted as text


class Service:
    """Writes, texts, health checks and reads each have their own threads, so none starves another."""

    def __init__(self, index: Index, settings: WebSettings) -> None:
        self.settings, self.limits, self.name = settings, index.settings, index.store.name
        self.queue = Queue(index) if settings.queue else None
        self.writes, self.texts = Intake("writes", settings), Intake("texts", settings)
        self.probes = anyio.CapacityLimiter(2)
        self.cores = Cores(index.settings.processes)
        self.metrics = Metrics()
        self.metrics.writing.set_function(lambda: self.writes.requests)
        self._index, self._created = index, False

    @property
    def index(self) -> Index:
        """Made on first use, as the store may be down when the service starts. Not for the event loop."""
        if not self._created:
            self._index.create()
            self._created = True
        return self._index

    @property
    def model(self) -> str:
        return self.index.generation.record.model

    def count(self) -> int:
        return following(lambda: self.index.generation.match(None, NO_FILTERS, 0).total)

    def live(self, ids: Sequence[str]) -> set[str]:
        entries = following(lambda: self.index.generation.get(ids)) if ids else {}
        return {id_ for id_, entry in entries.items() if entry.write.source}

    def apply(self, writes: Sequence[Write]) -> list[Outcome]:
        """How each write ended. On return all are durable and searchable."""
        batches = list(_batches(writes, self.cores.count))
        apply = partial(self.index.writer.apply, refresh=False)
        jobs = (partial(apply, [writes[place] for place in batch]) for batch in batches)
        size = sum(characters(write) + _WRITE_CHARACTERS for write in writes)
        outcomes: dict[int, Outcome] = {}
        for batch, ended in zip(batches, self.cores.run(jobs, size), strict=True):
            outcomes.update(zip(batch, ended, strict=True))
        following(lambda: self.index.generation.refresh())
        for outcome in outcomes.values():
            self.metrics.writes.labels(outcome.status).inc()
        return [outcomes[place] for place in range(len(writes))]

    def enqueue(self, items: Sequence[Accepted]) -> str:
        """The job's id. On return all are durable."""
        assert self.queue
        job = self.queue.submit(items)
        self.metrics.writes.labels("queued").inc(len(items))
        return job

    def close(self) -> None:
        self.cores.close()
        if self.queue:
            self.queue.close()
        self._index.close()


def _batches(writes: Sequence[Write], cores: int) -> Iterator[list[int]]:
    """Places in `writes`. Batches run side by side, so all of an id's writes stay in one, in their order."""
    most = min(BATCH_DOCUMENTS, max(-(-len(writes) // cores), BATCH_DOCUMENTS // 8))
    batch: list[int] = []
    size = 0
    by_id = sorted(range(len(writes)), key=lambda place: writes[place].id)
    for _, places in groupby(by_id, key=lambda place: writes[place].id):
        if len(batch) >= most or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        for place in places:
            batch.append(place)
            size += characters(writes[place])
    if batch:
        yield batch


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]
