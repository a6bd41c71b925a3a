"""What one pool process does: take batches from the ledger, and apply them as an inline ingest does."""

import logging
import mmap
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from gistrank.encoders.embedding import embed_texts
from gistrank.encoders.loading import load_encoder
from gistrank.errors import GistrankError, InputError, StoreError, UnavailableError
from gistrank.index import Index
from gistrank.records import Outcome, Write
from gistrank.workers.broker import Broker
from gistrank.workers.ledger import Batch, Ledger
from gistrank.workers.naming import note_cluster
from gistrank.workers.queue import Queue

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_TENDING_SECONDS = 10  # of work, after which a process sees whether the tags are to be learned
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 15.0  # seconds between tries in an outage; each is twice the one before


class Flag:
    """Shared with forked processes. It has no lock, so none can die holding it."""

    def __init__(self) -> None:
        self._byte = mmap.mmap(-1, 1)

    def __bool__(self) -> bool:
        return bool(self._byte[0])

    def set(self) -> None:
        self._byte[0] = 1

    def wait(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self and time.monotonic() < deadline:
            time.sleep(0.05)
        return bool(self)


class Work:
    """What is done with queued writes. Made before the fork."""

    def __init__(self) -> None:
        self.started = Flag()  # a process has taken up the model and settings that were asked for

    def prepare(self, index: Index) -> None:
        """Load all that any document needs before taking one, so that none is blamed for a failure here."""
        index.create()
        self.started.set()
        embed_texts(load_encoder(index.generation.record.model, index.settings.device), ["ready"])

    def apply(self, index: Index, writes: Sequence[Write]) -> list[Outcome]:
        return index.writer.apply(writes, refresh=False)

    def refresh(self, index: Index) -> None:
        index.writer.refresh()

    def is_learning_due(self, index: Index, unrefreshed: bool) -> bool:
        """If not, it mends the documents that were tagged by an older model."""
        if unrefreshed:  # the counts must see this process's own writes
            self.refresh(index)
        if not (due := index.vocabulary.is_learning_due()):
            index.vocabulary.retag_stragglers()
        return due


class PoolProcess:
    """Made before the fork. It opens the store, Redis and the model only after it, in `work`."""

    def __init__(self, worker: str, queue: Queue, work: Work, stopping: Flag) -> None:
        self._worker, self._work, self._stopping = worker, work, stopping
        self._settings, self._prefix = queue.settings, queue.ledger.prefix
        self._opened: tuple[Index, Ledger] | None = None
        self._trouble: str | None = None  # None: what the ledger shows may be a dead process's
        self._just_worked = self._unrefreshed = False
        self._tended = time.monotonic()

    def work(self) -> None:
        """Work until the ledger is empty. What stops all documents alike is waited out, however long."""
        pause = FIRST_PAUSE
        while not self._stopping:
            index, ledger = self._opened or self._open()
            try:
                if not self._opened:
                    self._work.prepare(index)
                    note_cluster(ledger.broker, index.store, ledger.prefix)
                    self._opened = index, ledger
                worked = self._take_turn(index, ledger)
                if not worked or time.monotonic() - self._tended > _TENDING_SECONDS:
                    worked |= self._tend(index, ledger)
            except Exception as error:
                self._give_back(ledger, error)
                self._opened = None
                index.close()
                ledger.broker.close()
                self._stopping.wait(pause)
                pause = min(2 * pause, LONGEST_PAUSE)
                continue
            self._tell(ledger, "")
            if not worked:
                if not index.is_remote:
                    index.store.close()  # or writes would go on into a file that was deleted meanwhile
                return
            pause = FIRST_PAUSE

    def _open(self) -> tuple[Index, Ledger]:
        # A model or setting that was asked for is taken up once. After that, all processes follow the index.
        index = Index(self._settings.as_recorded() if self._work.started else self._settings)
        return index, Ledger(Broker(index.settings.broker), index.store, self._prefix)

    def _take_turn(self, index: Index, ledger: Ledger) -> bool:
        """False if there was nothing to do."""
        batches = self._persist(partial(ledger.claim, self._worker, os.getpid()))
        started = time.monotonic()
        if not batches:
            return False
        just_worked, self._just_worked = self._just_worked, False
        try:
            outcomes = iter(self._apply(index, batches))
        except Exception as error:
            if not _is_the_documents_fault(error, just_worked):
                raise
            log.error("a batch raised %.300r", error)
            self._persist(partial(ledger.release, self._worker, os.getpid(), f"it raised {error!r:.300}"))
            return True
        self._just_worked = self._unrefreshed = True
        refreshed = False
        for batch in batches:
            own = [next(outcomes) for _ in batch.items]
            settle = partial(ledger.settle, batch, own, time.monotonic() - started)
            while not self._persist(partial(settle, refreshed=refreshed)):
                self._work.refresh(index)
                refreshed = True
            for outcome in own:
                if outcome.status == "failed":
                    log.warning("%r failed: %s", outcome.id, outcome.cause)
        return True

    def _tend(self, index: Index, ledger: Ledger) -> bool:
        """Learn the tags if that is due and no other process is at it. True if it has learned."""
        learner, renewed = f"{self._worker} {os.getpid()}", time.monotonic()

        def go_on(*_: object) -> None:
            nonlocal renewed
            if self._stopping:
                raise InterruptedError
            if time.monotonic() - renewed > _TENDING_SECONDS:
                renewed = time.monotonic()
                ledger.claim_learning(learner)

        try:
            unrefreshed, self._unrefreshed = self._unrefreshed, False
            if not (self._work.is_learning_due(index, unrefreshed) and ledger.claim_learning(learner)):
                return False
            try:
                return index.vocabulary.learn_if_due(go_on) is not None
            finally:
                ledger.end_learning(learner)
        except Exception as error:  # it must not hold up the documents
            if not isinstance(error, UnavailableError | InterruptedError):
                log.error("the tags could not be learned: %.300r", error)
            return False
        finally:
            self._tended = time.monotonic()

    def _apply(self, index: Index, batches: Sequence[Batch]) -> list[Outcome]:
        writes = [item.write for batch in batches for item in batch.items.values()]
        first = batches[0]
        if first.crashes < self._settings.max_crashes:
            return self._work.apply(index, writes)
        cause = f"it crashed its worker {first.crashes} times; the last time, {first.cause}"
        return [Outcome(write.id, "failed", cause) for write in writes]

    def _persist(self, call: Callable[[], Result]) -> Result:
        """Call until Redis answers, so that finished work need not be done again."""
        while True:
            try:
                return call()
            except UnavailableError:
                if self._stopping.wait(FIRST_PAUSE):
                    raise

    def _give_back(self, ledger: Ledger, error: Exception) -> None:
        self._tell(ledger, str(error) if isinstance(error, GistrankError) else f"{error!r:.300}")
        if self._opened:
            with suppress(GistrankError):
                self._persist(partial(ledger.release, self._worker, os.getpid()))

    def _tell(self, ledger: Ledger, trouble: str) -> None:
        if trouble != (self._trouble or ""):
            log.warning("%s", f"waiting: {trouble}" if trouble else "working again")
        if trouble or self._trouble != "":
            with suppress(GistrankError):
                ledger.tell_trouble(self._worker, trouble)
        self._trouble = trouble


def _is_the_documents_fault(error: Exception, just_worked: bool) -> bool:
    """A store that refuses one batch right after taking another may object to what is in it. One that goes
    on refusing, as with a wrong password, is an outage."""
    if isinstance(error, StoreError):
        return just_worked
    return isinstance(error, InputError) or not isinstance(error, GistrankError)
