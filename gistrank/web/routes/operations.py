"""Health, metrics, and the queue."""

import logging
import math
import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Literal, TypeVar
from urllib.parse import urlencode

import anyio
from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict, Field

from gistrank.errors import GistrankError, NotFoundError
from gistrank.ranking.scorers.registry import scorer_names
from gistrank.records import Json
from gistrank.search.request import DEFAULT_SCORER
from gistrank.web.parsing import parse_model
from gistrank.web.replies import Refusal, Reply
from gistrank.web.schemas import json_body
from gistrank.web.service import Service, TheService
from gistrank.workers.queue import Queue

Result = TypeVar("Result")

log = logging.getLogger(__name__)
router = APIRouter(tags=["Operations"])

_PROBE_SECONDS = 5  # a server that is frozen is as down as one that is gone
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


class Health(BaseModel):
    status: Literal["ok"]


class Status(BaseModel):
    index: str
    documents: int
    model: str
    scorers: list[str]
    scorer: str
    search_diversity: float
    keyphrase_diversity: float
    keyphrase_method: str
    keyphrase_count: int
    queue: bool = Field(description="Writes go through the workers.")


class JobState(BaseModel):
    id: str
    state: Literal["queued", "running", "done"] = Field(description="`done` means searchable.")
    created: str
    accepted: int
    pending: int
    indexed: int
    unchanged: int
    deleted: int
    superseded: int
    failed: int
    replaced: int = Field(description="Those of `indexed` that took a live document's place.")
    missing: int = Field(description="Deletes of an id that no live document had.")
    conflicts: int = Field(description="Those of `superseded` whose version other content has.")
    documents: list[Json] = Field(description="The first 1,000, and all with a `cause`.")


class QueueState(BaseModel):
    backlog: int
    bytes: int = Field(description="Of queued and failed documents.")
    max_bytes: int
    full: bool = Field(description="Writes are being refused.")
    rate: float = Field(description="Documents a second, over the last minute.")
    failed: int
    workers: list[Json]
    worker_command: str = Field(description="Starts a worker for this index. It holds no password.")
    jobs: list[JobState]
    failures: list[Json]


class Failures(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", json_schema_extra={"examples": [{}]})

    ids: list[str] = Field([], description="Only these documents.")
    job: str | None = Field(None, description="Only this job's.")


class Retried(BaseModel):
    job: str | None
    accepted: int


class Discarded(BaseModel):
    discarded: int


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", response_model=Health)
async def health(service: TheService) -> Reply:
    """Whether the store answers, and under `--queue` the broker. It needs no key, so it names no address."""
    await _probe(service, "store", lambda: service.index.existing(["healthz"]))
    if service.queue:
        await _probe(service, "broker", service.queue.ping)
    return Reply({"status": "ok"})


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(service: TheService) -> Response:
    """In Prometheus's text format. It answers even while the store or the broker is down."""
    documents = backlog = failed = math.nan
    with suppress(Refusal):
        documents = await _probe(service, "store", lambda: service.index.count())
    if service.queue:
        with suppress(Refusal):
            queued = await _probe(service, "broker", service.queue.status)
            backlog, failed = queued.backlog, queued.failed
    service.metrics.documents.set(documents)
    service.metrics.backlog.set(backlog)
    service.metrics.failed.set(failed)
    return PlainTextResponse(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/status", response_model=Status)
def status(service: TheService) -> Reply:
    """What is served, and its defaults."""
    settings = service.index.settings_in_force()
    return Reply(
        Status(
            index=service.name,
            documents=service.index.count(),
            model=str(settings.model),
            scorers=scorer_names(),
            scorer=DEFAULT_SCORER,
            search_diversity=settings.search_diversity,
            keyphrase_diversity=settings.keyphrase_diversity,
            keyphrase_method=settings.keyphrase_method,
            keyphrase_count=settings.keyphrase_count,
            queue=service.queue is not None,
        )
    )


@router.get("/jobs", response_model=QueueState)
def list_jobs(service: TheService) -> Reply:
    """The backlog, the workers, and the newest jobs and failures."""
    queue = _queue(service)
    return Reply(queue.status().to_json() | {"worker_command": _worker_command(queue)})


@router.post("/retry", response_model=Retried, openapi_extra=json_body(Failures))
async def retry(request: Request, service: TheService) -> Reply:
    """Queue failed documents again: with `{}`, all of them."""

    def work(body: bytes) -> Reply:
        queue, asked = _failures(service, body)
        return Reply(queue.retry(asked.ids, asked.job).to_json())

    return await service.writes.run(request, work)


@router.post("/discard", response_model=Discarded, openapi_extra=json_body(Failures))
async def discard(request: Request, service: TheService) -> Reply:
    """Give up on failed documents, for good: with `{}`, on all of them."""

    def work(body: bytes) -> Reply:
        queue, asked = _failures(service, body)
        return Reply({"discarded": queue.discard(asked.ids, asked.job)})

    return await service.writes.run(request, work)


@router.get("/jobs/{id}", response_model=JobState)
def get_job(id: Annotated[str, Path(examples=["3f9c2a7be41d8056"])], service: TheService) -> Reply:
    """How far the workers are with a queued request."""
    return Reply(_queue(service).job(id).to_json())


def _queue(service: Service) -> Queue:
    if not service.queue:
        raise NotFoundError("there are no jobs: this service writes inline; `serve --queue` uses the workers")
    return service.queue


def _failures(service: Service, body: bytes) -> tuple[Queue, Failures]:
    queue, asked = _queue(service), parse_model(Failures, body)
    if asked.job is not None:
        queue.job(asked.job)  # a mistyped job must not pass for one with no failures
    return queue, asked


def _worker_command(queue: Queue) -> str:
    """Whoever may read sees it, so USER:PASSWORD stands where an address has credentials."""

    def shown(location: str, has_login: bool) -> str:
        return location.replace("://", "://USER:PASSWORD@", 1) if has_login else location

    index, broker = queue.index, queue.ledger.broker
    store = shown(index.location, index.is_remote and "@" in str(index.settings.store))
    redis = shown(broker.location, any(broker.credentials.values()))
    if files := {name: broker.tls[name] for name in _TLS_FILES if name in broker.tls}:
        redis += f"?{urlencode(files, safe='/')}"
    return shlex.join(["gistrank", "worker", "--store", store, "--broker", redis])


async def _probe(service: Service, part: str, ask: Callable[[], Result]) -> Result:
    try:
        with anyio.fail_after(_PROBE_SECONDS):
            return await anyio.to_thread.run_sync(ask, abandon_on_cancel=True, limiter=service.probes)
    except (GistrankError, TimeoutError) as error:
        log.warning("%s", str(error) or f"the {part} gave no answer in {_PROBE_SECONDS} seconds")
        raise Refusal(503, f"the {part} cannot be used now; the service's log has the cause") from None
