"""The sweeper: a thread in each worker's main process that keeps the ledger moving."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from gistrank.errors import GistrankError
from gistrank.ingest.batching import BATCH_CHARACTERS
from gistrank.records import Json
from gistrank.settings import QueueSettings
from gistrank.workers.ledger import Lease, Ledger
from gistrank.workers.messages import Bell
from gistrank.workers.process import Flag

log = logging.getLogger(__name__)

_LOOK_SECONDS = 60  # an idle process is woken this often, in case a learner has died
SWEEP_SECONDS = 0.5


class Sweeper:
    """Shows that its worker lives, takes batches back from dead and stuck processes, and wakes idle ones."""

    def __init__(
        self,
        ledger: Ledger,
        worker: Json,
        limits: QueueSettings,
        processes: Callable[[], Collection[int]],
        stopping: Flag,
    ) -> None:
        self._ledger, self._worker, self._limits = ledger, worker, limits
        self._processes, self._stopping = processes, stopping
        self._bell = Bell(ledger)
        self._ended, self._sweeping = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._run, name="gistrank-sweeper", daemon=True)
        self._in_touch_since: float | None = None
        self._living: set[int] = set()

    def start(self) -> None:
        # A process forked in mid-sweep would inherit whatever locks this thread holds.
        lock = self._sweeping
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
        self._thread.start()

    def stop(self) -> None:
        """Call once the pool has ended. What its processes still held goes back to the others."""
        self._ended.set()
        if self._thread.is_alive():
            self._thread.join()
        with suppress(GistrankError):
            self._ledger.leave(self._worker["id"])

    def _run(self) -> None:
        told, unwoken = "", self._worker["processes"]  # each loads its model before the first document comes
        woken = time.monotonic()
        while not self._ended.is_set():
            if time.monotonic() - woken > _LOOK_SECONDS:
                woken, unwoken = time.monotonic(), unwoken or 1
            with self._sweeping:
                try:
                    self._sweep()
                    self._bell.ring(unwoken)
                    trouble, unwoken = "", 0
                except Exception as error:  # without this thread, the worker would count as dead
                    trouble = str(error) if isinstance(error, GistrankError) else repr(error)
                    self._in_touch_since = None
                if bool(trouble) != bool(told):
                    log.warning("%s", f"waiting: {trouble}" if trouble else "Redis answers again")
                told = trouble
            self._ended.wait(SWEEP_SECONDS)

    def _sweep(self) -> None:
        # After an outage of Redis everyone looks dead or stuck, so all get time to show that they are not.
        now, lease_seconds = time.monotonic(), self._limits.lease_seconds
        judge = self._in_touch_since is not None and now - self._in_touch_since > lease_seconds / 2
        record = self._worker | {"stopping": bool(self._stopping)}
        leases = self._ledger.sweep(record, lease_seconds, reap=judge)
        self._in_touch_since = self._in_touch_since or now
        living = set(filter(None, self._processes()))  # one that is starting has no id yet
        for process in () if self._stopping else self._living - living:
            log.warning("process %d died, and another takes its place", process)
        self._living = living
        for lease in leases:
            if lease.process not in living:
                self._take_back(lease, "its process died, perhaps for lack of memory")
            elif judge and lease.seconds > (limit := self._time_limit(lease)):
                with suppress(ProcessLookupError):
                    os.kill(lease.process, signal.SIGKILL)
                self._take_back(lease, f"it took over {limit:,.0f} seconds (GISTRANK_BATCH_SECONDS)")

    def _time_limit(self, lease: Lease) -> float:
        return self._limits.batch_seconds * max(1, lease.bytes / BATCH_CHARACTERS)

    def _take_back(self, lease: Lease, cause: str) -> None:
        self._ledger.release(self._worker["id"], lease.process, None if self._stopping else cause)
