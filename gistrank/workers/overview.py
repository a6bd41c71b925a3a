"""Reading the ledger: jobs, workers, failures and the rate."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from gistrank.errors import NotFoundError
from gistrank.workers.broker import USABLE_MEMORY
from gistrank.workers.ledger import RATE_SECONDS, Ledger, ListedFailure
from gistrank.workers.records import Failure, Job, JobDocument, QueueStatus, WorkerStatus

SHOWN_JOBS, SHOWN_FAILURES = 20, 100
_COUNTS = (
    "accepted",
    "pending",
    "indexed",
    "unchanged",
    "deleted",
    "superseded",
    "failed",
    "replaced",
    "missing",
    "conflicts",
)
_PAGE = 64  # failures at a time; each may have 5 MB


def read_job(ledger: Ledger, id_: str, *, documents: bool) -> Job:
    missing = NotFoundError(f"this index has no job {id_!r:.80}; a finished job is kept for a week at most")
    if not (id_.isascii() and id_.isalnum()):
        raise missing
    key = f"{ledger.prefix}job:{id_}"
    with ledger.broker.explained():
        pipeline = ledger.broker.client.pipeline().hgetall(key)
        found, *rest = (pipeline.hgetall(f"{key}:documents") if documents else pipeline).execute()
    if not found:
        raise missing
    listed = rest[0] if rest else {}
    return _job(id_, found, [JobDocument(**json.loads(listed[n])) for n in sorted(listed, key=int)])


def read_status(ledger: Ledger, max_bytes: int) -> QueueStatus:
    prefix, client = ledger.prefix, ledger.broker.client
    with ledger.broker.explained():
        first = client.pipeline().time().hgetall(f"{prefix}meta").hgetall(f"{prefix}rate")
        first.hlen(f"{prefix}failures").zrevrange(f"{prefix}failure-times", 0, SHOWN_FAILURES - 1)
        (now, _), meta, rate, failed, keys, ids = first.zrevrange(
            f"{prefix}jobs", 0, SHOWN_JOBS - 1
        ).execute()
        ledger.check_format(int(meta.get(b"format", 0)))
        second = client.pipeline()
        for id_ in ids:
            second.hgetall(prefix.encode() + b"job:" + id_)
        jobs = [_job(id_.decode(), job, []) for id_, job in zip(ids, second.execute(), strict=True) if job]
        failures = client.hmget(f"{prefix}failures", keys) if keys else []
    held, refused, memory = int(meta.get(b"bytes", 0)), int(meta.get(b"refused", 0)), ledger.broker.info()
    return QueueStatus(
        backlog=int(meta.get(b"pending", 0)),
        bytes=held,
        max_bytes=max_bytes,
        full=(held > 0 and held + refused > max_bytes)
        or 0 < USABLE_MEMORY * memory.get("maxmemory", 0) < memory["used_memory"],
        rate=_rate(rate, now + 1),
        failed=failed,
        workers=read_workers(ledger),
        jobs=jobs,
        failures=[_failure(text) for text in failures if text],
    )


def read_workers(ledger: Ledger) -> list[WorkerStatus]:
    """Those that are alive."""
    prefix = ledger.prefix
    with ledger.broker.explained():
        pipeline = ledger.broker.client.pipeline().time().hvals(f"{prefix}workers").hvals(f"{prefix}leases")
        (now, _), workers, leases, troubles = pipeline.hgetall(f"{prefix}troubles").execute()
    holders = {(lease["worker"], lease["process"]) for lease in map(json.loads, leases)}
    busy = Counter(worker for worker, _ in holders)
    return [
        WorkerStatus(
            **{name: worker[name] for name in ("id", "host", "pid", "processes")},
            busy=busy[worker["id"]],
            trouble=troubles.get(worker["id"].encode(), b"").decode(),
        )
        for worker in sorted(map(json.loads, workers), key=lambda worker: worker["id"])
        if worker["expires"] > now
    ]


def failure_pages(ledger: Ledger, ids: Sequence[str], job: str | None) -> Iterator[list[ListedFailure]]:
    """The failures listed now, oldest first; or only those of some ids, or of a job."""
    prefix, client = ledger.prefix, ledger.broker.client
    with ledger.broker.explained():
        keys = [key.decode() for key in client.zrange(f"{prefix}failure-times", 0, -1)]
        if ids:
            wanted = set(ids)
            keys = [key for key in keys if key.partition(":")[2] in wanted]
            if missing := wanted - {key.partition(":")[2] for key in keys}:
                raise NotFoundError(f"{min(missing)!r:.80} is not among the failed documents")
        remaining = iter(keys)
        while page := list(islice(remaining, _PAGE)):
            found = zip(page, client.hmget(f"{prefix}failures", page), strict=True)
            if chosen := [
                ListedFailure(key, text.decode())
                for key, text in found
                if text and job in (None, _failure(text).job)
            ]:
                yield chosen


def _job(id_: str, stored: dict[bytes, Any], documents: list[JobDocument]) -> Job:
    counts = {name: int(stored.get(name.encode(), 0)) for name in _COUNTS}
    state: Any = "done" if not counts["pending"] else "running" if b"started" in stored else "queued"
    return Job(id_, state, _time(float(stored[b"created"])), **counts, documents=documents)


def _failure(text: bytes) -> Failure:
    stored = json.loads(text)
    version, failed_at = int(stored["version"]), _time(stored["failed_at"])
    return Failure(stored["id"], stored["origin"], stored["job"], version, stored["cause"], failed_at)


def _rate(stored: dict[bytes, bytes], now: int) -> float:
    """Documents that ended in the last minute, over the time since the first of them was begun."""
    recent = [second for second in stored if second.isdigit() and int(second) >= now - RATE_SECONDS]
    if not recent:
        return 0.0
    since = min(float(stored.get(b"since:" + second, second)) for second in recent)
    return round(sum(int(stored[second]) for second in recent) / max(now - since, 1), 1)


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
