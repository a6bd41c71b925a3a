"""The ledger: every accepted write stays in Redis until it is indexed, superseded or listed as failed.

This side turns records into the stored form and back. `ledger.lua` makes each change in one step.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple

from gistrank.errors import LimitError, MismatchError, StoreError
from gistrank.ingest.accepting import Accepted
from gistrank.ingest.batching import BATCH_CHARACTERS, BATCH_DOCUMENTS
from gistrank.ingest.report import counted_as
from gistrank.records import Json, Outcome, Write
from gistrank.stores.protocol import Store
from gistrank.workers.broker import USABLE_MEMORY, BacklogFullError, Broker
from gistrank.workers.naming import addresses_key, ledger_prefix, own_prefix

__all__ = ["BacklogFullError", "Batch", "Lease", "Ledger", "ListedFailure"]

FORMAT = 1  # as in ledger.lua
LISTED_DOCUMENTS = 1000  # of a job; after them, only those that have a cause
MAX_TOLD = 20_000  # a job lists no more version conflicts once it lists this many documents
RATE_SECONDS = 60
LEARNING_SECONDS = 120  # of silence, after which another process may learn; two at once only waste work
# Finished jobs are kept for a week. While their records are over about 30 MB, the oldest go sooner.
_JOB_RECORDS = {"max_age": 7 * 86_400, "max_records": 200_000, "least_age": 60}
# A stored batch is this part of what a process takes at once, so that even a small job is shared out.
_PARTS = 4
_SCRIPT = files(__package__).joinpath("ledger.lua").read_text()


@dataclass(frozen=True, slots=True)
class Batch:
    id: str
    items: dict[int, Accepted]  # by their numbers in the job
    crashes: int
    cause: str  # of the last crash


class Lease(NamedTuple):
    """All that one process holds."""

    process: int
    seconds: float
    bytes: int


class ListedFailure(NamedTuple):
    key: str
    record: str  # as stored, so that a later failure under the same key can be told from this one


class Ledger:
    """One index's ledger. Safe to share between threads."""

    def __init__(self, broker: Broker, store: Store, prefix: str | None = None) -> None:
        self.broker, self._store = broker, store
        self._script = broker.client.register_script(_SCRIPT)
        self._prefix = prefix

    @property
    def prefix(self) -> str:
        """Only looking leaves no trace in Redis."""
        self._prefix = self._prefix or ledger_prefix(self.broker, self._store, create=False)
        return self._prefix or own_prefix(self._store)

    def create(self) -> None:
        self._prefix = self._prefix or ledger_prefix(self.broker, self._store, create=True)

    def add(
        self,
        job: str,
        first: int,
        items: Sequence[Accepted],
        max_bytes: int,
        memory: Json,
    ) -> None:
        """Store all the items or none, as the job's numbers from `first` on. `memory` is Redis's account."""
        lines = [_line(number, item) for number, item in enumerate(items, first)]
        self._check_memory(sum(map(len, lines)), memory)
        answer = self._submit(job, first, items, lines, max_bytes=max_bytes, retried=[])
        limit = f"{max_bytes:,} bytes (GISTRANK_MAX_BACKLOG_BYTES)"
        if answer == b"full":
            raise BacklogFullError(f"the queue is full, at its limit of {limit}")
        if answer == b"full of failures":
            raise BacklogFullError(
                f"the queue is full of failed documents, at its limit of {limit}; see `gistrank status`, "
                "then `gistrank retry` or `gistrank retry --discard`"
            )

    def requeue(self, job: str, first: int, failures: Sequence[ListedFailure]) -> int:
        """Move failed documents to a job, with the versions that they were accepted with."""
        with self.broker.explained():
            payloads = self.broker.client.hmget(f"{self.prefix}failed", [key for key, _ in failures])
        items = [_item(payload)[1] for payload in payloads if payload]
        if items:
            lines = [_line(number, item) for number, item in enumerate(items, first)]
            self._submit(job, first, items, lines, retried=failures)
        return len(items)

    def discard(self, failures: Sequence[ListedFailure]) -> int:
        return int(self._step("discard", failures=failures))

    def keep_job(self, job: str) -> None:
        """Count a job as recent, while its sender may yet add to it."""
        with self.broker.explained():
            now = self.broker.client.time()[0]
            self.broker.client.zadd(f"{self.prefix}finished", {job: now}, xx=True)

    def claim(self, worker: str, process: int) -> list[Batch]:
        """Lease the oldest work to a process. A process that holds some already gets that again."""
        limits = {"documents": BATCH_DOCUMENTS, "bytes": BATCH_CHARACTERS}
        batches = []
        for id_, text, payload in self._step("claim", worker=worker, process=process, **limits):
            about, items = json.loads(text), dict(map(_item, payload.split(b"\n")))
            batches.append(Batch(id_.decode(), items, about["crashes"], about.get("cause", "")))
        return batches

    def settle(self, batch: Batch, outcomes: Sequence[Outcome], seconds: float, *, refreshed: bool) -> bool:
        """End a batch that took `seconds`. False if it is its job's last: refresh, and call again."""
        results, failed = [], []
        for (number, item), outcome in zip(batch.items.items(), outcomes, strict=True):
            kind = "sender" if item.write.sender_versioned else "clock"
            version = f"{item.write.version:019}"  # Lua compares them as text
            conflicts = ["conflicts"] if outcome.status == "superseded" and outcome.cause else []
            results.append(
                _described(item, outcome.status, outcome.cause)
                | {
                    "number": number,
                    "kind": kind,
                    "version": version,
                    "counts": [*counted_as(outcome), *conflicts],
                }
            )
            if outcome.status == "failed":
                failed.append(_line(number, item))
        limits = {"max_listed": LISTED_DOCUMENTS, "max_told": MAX_TOLD}
        given = {"batch": batch.id, "results": results, "seconds": seconds, "refreshed": refreshed}
        return bool(self._step("settle", *failed, **given, **limits) == b"settled")

    def release(self, worker: str, process: int, crash: str | None = None) -> None:
        """Put a process's batches back. With the cause of a `crash`, it counts against their documents."""
        self._step("release", worker=worker, process=process, cause=crash is not None and _text(crash))

    def sweep(self, worker: Mapping[str, Any], lease_seconds: float, *, reap: bool) -> list[Lease]:
        """Show that a worker lives, and give its leases. With `reap`, take back those of dead workers."""
        given = {"worker": worker, "lease_seconds": lease_seconds, "reap": reap, "cause": "the worker died"}
        if self._store.is_remote:  # senders must find this ledger, even after Redis was emptied
            given |= {"addresses": addresses_key(self._store), "address": self._store.location}
        leases = self._step("sweep", **given, rate_seconds=RATE_SECONDS, **_JOB_RECORDS)
        held: dict[int, Lease] = {}
        for process, milliseconds, size in leases:
            size += held[process].bytes if process in held else 0
            held[process] = Lease(process, milliseconds / 1000, size)
        return list(held.values())

    def claim_learning(self, learner: str) -> bool:
        """Become the one that learns the index's tags, or stay it, for a while."""
        return bool(self._step("learn", learner=learner, seconds=LEARNING_SECONDS))

    def end_learning(self, learner: str) -> None:
        self._step("learn", learner=learner, seconds=0)

    def leave(self, worker: str) -> None:
        self._step("leave", worker=worker)

    def tell_trouble(self, worker: str, trouble: str) -> None:
        with self.broker.explained():
            self.broker.client.hset(f"{self.prefix}troubles", worker, _text(trouble))

    def check_format(self, found: int) -> None:
        if found > FORMAT:
            raise MismatchError(
                f"a later gistrank wrote the queue of {self._store.location} at {self.broker.location}; "
                "upgrade gistrank"
            )

    def _submit(
        self, job: str, first: int, items: Sequence[Accepted], lines: list[bytes], **given: Any
    ) -> Any:
        batches = list(_batches(lines))
        listed = [_described(item, "queued") for item in items[: max(LISTED_DOCUMENTS - first, 0)]]
        given |= {"job": job, "first": first, "sizes": list(map(len, batches)), "listed": listed}
        answer = self._step("submit", *map(b"\n".join, batches), **given)
        if answer == b"lost":
            raise StoreError(
                f"Redis at {self.broker.location} has lost documents that it accepted for job {job}; "
                "check it with `gistrank doctor`, and send them all again"
            )
        return answer

    def _check_memory(self, size: int, memory: Json) -> None:
        usable, where = USABLE_MEMORY * memory.get("maxmemory", 0), self.broker.location
        if not usable or not size or memory["used_memory"] + size <= usable:
            return
        if memory.get("used_memory_startup", 0) + size > usable:
            raise LimitError(f"{size:,} bytes at once do not fit in Redis at {where}; raise its maxmemory")
        raise BacklogFullError(
            f"the queue is full: Redis at {where} is at {USABLE_MEMORY:.0%} of its maxmemory; "
            "see `gistrank status`"
        )

    def _step(self, name: str, *payloads: bytes, **given: Any) -> Any:
        self.create()
        with self.broker.explained():
            answer = self._script([self.prefix], [name, json.dumps(given), *payloads])
        self.check_format(FORMAT + (answer == b"format"))
        return answer


def _line(number: int, item: Accepted) -> bytes:
    write = item.write
    stored = {"number": number, "origin": item.origin, "id": write.id, "version": write.version}
    stored |= {"sender_versioned": write.sender_versioned, "source": write.source}
    stored |= {name: value for name in ("synced", "like") if (value := getattr(write, name))}
    return json.dumps(stored, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def _item(line: bytes) -> tuple[int, Accepted]:
    stored = json.loads(line)
    write = Write(**{name: value for name, value in stored.items() if name not in ("number", "origin")})
    return stored["number"], Accepted(stored["origin"], write)


def _batches(lines: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    start = size = 0
    for end, line in enumerate(lines, 1):
        size += len(line)
        if (
            end - start == BATCH_DOCUMENTS // _PARTS
            or size >= BATCH_CHARACTERS // _PARTS
            or end == len(lines)
        ):
            yield lines[start:end]
            start, size = end, 0


def _described(item: Accepted, status: str, cause: str = "") -> Json:
    return {"id": item.write.id, "origin": _text(item.origin), "status": status, "cause": _text(cause)}


def _text(told: str) -> str:
    """Short, and with no lone surrogate, which a file's name may hold and Lua's JSON refuses."""
    return told[:2000].encode(errors="backslashreplace").decode()
