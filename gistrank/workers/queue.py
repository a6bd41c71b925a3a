"""Handing writes to the workers, and asking how they went."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from gistrank.errors import StoreError, UnavailableError
from gistrank.index import Index
from gistrank.ingest.accepting import Accepted, Input, accept_all, accept_delete
from gistrank.ingest.batching import Batch, feed
from gistrank.ingest.report import Report
from gistrank.records import Rejection
from gistrank.workers.broker import BacklogFullError, Broker, evicts, forgets
from gistrank.workers.ledger import Ledger
from gistrank.workers.overview import failure_pages, read_job, read_status, read_workers
from gistrank.workers.records import Job, QueueStatus, Receipt, WorkerStatus

if TYPE_CHECKING:
    from gistrank.workers.messages import Bell

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_PAUSE_SECONDS = 0.5  # between tries, while the queue is full or Redis is away


class Queue:
    """An index's queue, on the Redis that its `broker` setting names. Threads may share one.

    A sender needs no model, and its documents wait out an outage of the store.
    """

    def __init__(self, index: Index) -> None:
        self.index, self.settings = index, index.settings
        self.ledger = Ledger(Broker(index.settings.broker), index.store)
        self._bell: Bell | None = None
        self._told: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._bell:
            self._bell.close()
        self.ledger.broker.close()

    def ingest(self, documents: Iterable[Input]) -> Receipt:
        """Queue a stream of documents as one job. Waits while the queue is full."""
        return self.stream(accept_all(documents, self.index.settings))

    def delete(self, *ids: str | int, version: int | None = None) -> Receipt:
        writes = [accept_delete(id_, version, self.index.settings) for id_ in ids]
        return self.stream(Accepted(write.id, write) for write in writes)

    def submit(self, items: Iterable[Accepted]) -> str:
        """Queue all the items or none, and give the job's id. Never waits: raises `BacklogFullError`."""
        job = _new_job()
        self._add(job, 0, list(items))
        return job

    def stream(
        self, items: Iterable[Accepted | Rejection], watch: Callable[[Receipt], object] | None = None
    ) -> Receipt:
        """Queue items as they come. Once Redis has answered, an outage of it is waited out.

        `watch` gets a receipt for each batch.
        """
        job, accepted, refused, interrupted = _new_job(), 0, Report(), threading.Event()
        self.ping()

        def consume(batches: Iterator[Batch]) -> None:
            nonlocal accepted
            for batch in batches:
                good = [item for item in batch if isinstance(item, Accepted)]
                bad = [item for item in batch if isinstance(item, Rejection)]
                while not self._offer(job, accepted, good):
                    if interrupted.wait(_PAUSE_SECONDS):
                        return
                accepted += len(good)
                refused.include(Report(rejected=bad))
                if watch:
                    watch(Receipt(job if good else None, len(good), bad))

        try:
            feed(items, consume, interrupted)
        finally:
            interrupted.set()
        return Receipt(job if accepted else None, accepted, refused.rejected, refused.unlisted)

    def wait(
        self, job: str, timeout: float | None = None, watch: Callable[[Job], object] | None = None
    ) -> Report:
        """Wait until a job is done, through any outage. Then its documents are searchable."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while True:
            try:
                found = read_job(self.ledger, job, documents=False)
                if watch:
                    watch(found)
                if not found.pending:
                    return self.job(job).report()
                self.explain_delay()
            except UnavailableError as error:
                self._tell(f"{error}; waiting")
            if deadline is not None and time.monotonic() > deadline:
                raise TimeoutError(f"job {job} is not done after {timeout:g} seconds; it goes on")
            time.sleep(_POLL_SECONDS)

    def ping(self) -> None:
        """Raise unless Redis answers and may be trusted with documents."""
        self._check_broker()
        self.ledger.create()

    def job(self, id: str) -> Job:
        return read_job(self.ledger, id, documents=True)

    def status(self) -> QueueStatus:
        return read_status(self.ledger, self.settings.max_backlog_bytes)

    def workers(self) -> list[WorkerStatus]:
        return read_workers(self.ledger)

    def retry(self, ids: Sequence[str] = (), job: str | None = None) -> Receipt:
        """Queue failed documents again as a new job: all, or those of `ids` or of `job`.

        Each keeps its version, so it cannot replace what was sent after it.
        """
        new, accepted = _new_job(), 0
        for page in failure_pages(self.ledger, ids, job):
            accepted += self.ledger.requeue(new, accepted, page)
            self._ring()
        return Receipt(new if accepted else None, accepted)

    def discard(self, ids: Sequence[str] = (), job: str | None = None) -> int:
        """Give up on failed documents, for good: all, or those of `ids` or of `job`."""
        return sum(map(self.ledger.discard, failure_pages(self.ledger, ids, job)))

    def explain_delay(self) -> None:
        """Log why queued work stands still, if it does; each reason once."""
        workers = self.workers()
        if not workers:
            self._tell(
                f"no worker is running for {self.index.location} yet; the queue waits for `gistrank worker`"
            )
        elif all(worker.trouble for worker in workers):
            self._tell(f"the workers are waiting: {workers[0].trouble}")

    def _offer(self, job: str, first: int, items: Sequence[Accepted]) -> bool:
        """False if it is to be tried again."""
        try:
            try:
                if items:
                    self._add(job, first, items)
                elif first:
                    self.ledger.keep_job(job)
                return True
            except BacklogFullError:
                self.ledger.keep_job(job)
                self.explain_delay()
                raise
        except UnavailableError as error:
            self._tell(f"{error}; waiting")
            return not items

    def _add(self, job: str, first: int, items: Sequence[Accepted]) -> None:
        memory = self._check_broker()
        # Storing a write takes over a microsecond, so no later call can give these times again.
        timed = [
            item if item.write.sender_versioned else replace(item, write=replace(item.write, version=now))
            for now, item in enumerate(items, self.ledger.broker.microseconds())
        ]
        self.ledger.add(job, first, timed, self.settings.max_backlog_bytes, memory)
        self._ring()

    def _check_broker(self) -> dict[str, object]:
        broker = self.ledger.broker
        info = broker.info()
        if fault := evicts(info):
            raise StoreError(f"Redis at {broker.location} is not safe for a queue: {fault}")
        if fault := forgets(info):
            self._tell(f"Redis at {broker.location} is not durable: {fault}")
        return info

    def _ring(self) -> None:
        from gistrank.workers.messages import Bell

        self._bell = self._bell or Bell(self.ledger)
        self._bell.ring()

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            log.warning("%s", message)


def _new_job() -> str:
    return os.urandom(8).hex()
