"""What the queue tells about jobs, workers and failures. Times are ISO 8601, in UTC."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from gistrank.ingest.report import Report
from gistrank.records import Json, Outcome, Rejection, Status


@dataclass(frozen=True, slots=True)
class Receipt:
    """What a sender gets. The `accepted` documents are durable; the `rejected` ones were never queued."""

    job: str | None  # None: nothing was accepted
    accepted: int
    rejected: list[Rejection] = field(default_factory=list)
    unlisted: int = 0  # rejections past those that `rejected` lists

    def to_json(self) -> Json:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class JobDocument:
    id: str
    origin: str
    status: Status | Literal["queued"]
    cause: str = ""


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    state: Literal["queued", "running", "done"]  # done: what was indexed is searchable
    created: str
    accepted: int
    pending: int
    indexed: int
    unchanged: int
    deleted: int
    superseded: int
    failed: int
    replaced: int
    missing: int
    conflicts: int  # those of `superseded` that met the same version with other content, or the like
    documents: list[JobDocument]  # the first of them, and those that have a cause

    def report(self) -> Report:
        """The tally so far, as an inline ingest gives it."""
        told = Report()
        for document in self.documents:
            if document.status != "queued":
                told.add(document.origin, Outcome(document.id, document.status, document.cause))
        counts = (self.indexed, self.unchanged, self.deleted, self.superseded)
        return Report(*counts, told.rejected, told.conflicts, self.replaced, self.missing)

    def to_json(self) -> Json:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Failure:
    id: str
    origin: str
    job: str
    version: int
    cause: str
    failed_at: str


@dataclass(frozen=True, slots=True)
class WorkerStatus:
    id: str
    host: str
    pid: int
    processes: int
    busy: int
    trouble: str  # why it waits, if it does


@dataclass(frozen=True, slots=True)
class QueueStatus:
    backlog: int  # documents
    bytes: int  # of queued and failed documents
    max_bytes: int
    full: bool  # it has no room for what it last refused, or Redis has none at all
    rate: float  # documents a second, over the last minute
    failed: int
    workers: list[WorkerStatus]
    jobs: list[Job]  # the newest, without their documents
    failures: list[Failure]  # the newest

    def to_json(self) -> Json:
        return asdict(self)
