"""Writing, reading and deleting documents."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from gistrank.dates import iso
from gistrank.errors import InputError, NotFoundError
from gistrank.ingest.accepting import Accepted, accept, accept_delete
from gistrank.ingest.report import Report
from gistrank.records import Json, Rejection, Status, Write
from gistrank.web import schemas
from gistrank.web.bulk import overruled
from gistrank.web.parsing import check_count, parse_json, records
from gistrank.web.replies import Reply
from gistrank.web.routes.paths import Id, path_of
from gistrank.web.service import Service, TheService

router = APIRouter(tags=["Documents"])

_DOCUMENT = path_of("/documents", "id", "related", "enrichment")
_QUEUED: dict[int | str, Json] = {202: {"model": schemas.Job, "description": "Queued, under `--queue`."}}
_ONE = schemas.Document.model_json_schema()
_MANY = {
    "application/json": {
        "schema": {"anyOf": [_ONE, {"type": "array", "items": {}}]},
        "example": _ONE["examples"][0],
    },
    "application/x-ndjson": {"schema": {"type": "string"}},
}


class Ingested(BaseModel):
    ids: list[str] = Field(description="Of the documents that passed the checks, in order.")
    indexed: int
    replaced: int = Field(description="Those of `indexed` that took a live document's place.")
    unchanged: int
    superseded: int = Field(description="The same or a newer version was stored already.")
    rejected: list[Rejection]
    conflicts: list[Rejection] = Field(description="Superseded by the same version of other content.")


class Written(BaseModel):
    id: str
    status: Status
    version: int
    existed: bool = Field(description="A live document had this id before.")


class Enrichment(BaseModel):
    id: str
    version: int
    title: str
    text: str = Field(description="Without markup.")
    lang: str
    url: str | None
    published: str | None
    tags: list[str]
    portal_tags: list[Json] = Field(
        description="The same, each with `label`, `slug`, `confidence` and `origin`."
    )
    keyphrases: list[schemas.Keyphrase]
    key_sentences: list[str]


@router.post(
    "/documents",
    response_model=Ingested,
    responses=_QUEUED,
    openapi_extra={"requestBody": {"required": True, "content": _MANY}},
)
async def add_documents(request: Request, service: TheService) -> Reply:
    """Index one document, an array or JSON Lines. Bad ones are listed in `rejected`, unless all are."""
    return await service.writes.run(request, lambda body: _ingest(service, *_accept_all(service, body)))


@router.get(f"{_DOCUMENT}/enrichment", response_model=Enrichment)
def get_enrichment(id: Id, service: TheService) -> Reply:
    """What gistrank made of a document."""
    entry, vocabulary = service.index.entry(id), service.index.vocabulary
    if not entry or not (made := entry.enrichment):
        raise _missing(id)
    keyphrases = vocabulary.keyphrases(made.keyphrases, made.lang)
    return Reply(
        {
            "id": id,
            "version": entry.write.version,
            "title": made.title,
            "text": made.text,
            "lang": made.lang,
            "url": entry.url,
            "published": None if entry.published is None else iso(entry.published),
            "tags": vocabulary.labels(entry.tags),
            "portal_tags": [tag._asdict() for tag in vocabulary.portal_tags(entry)],
            "keyphrases": [keyphrase.to_json() for keyphrase in keyphrases],
            "key_sentences": made.key_sentences,
        }
    )


@router.get(_DOCUMENT, response_model=schemas.Document)
def get_document(id: Id, service: TheService) -> Reply:
    """A document as it came in, with its `keyphrases`."""
    if not (document := service.index.get(id)):
        raise _missing(id)
    return Reply(document)


@router.put(
    _DOCUMENT,
    response_model=Written,
    responses=_QUEUED | {201: {"model": Written, "description": "The id is new."}},
    openapi_extra=schemas.json_body(schemas.Document),
)
async def put_document(id: Id, request: Request, service: TheService) -> Reply:
    """Index a document under this id. An older `version` than the stored one gets 409."""

    def work(body: bytes) -> Reply:
        document = parse_json(body, "body")
        if not isinstance(document, dict):
            raise InputError("body: a document must be a JSON object")
        if document.get("id") is None:
            document["id"] = id
        if str(document["id"]) != id:
            raise InputError(f"id: the body has {document['id']!r:.80}, and the address {id!r:.80}")
        return _write(service, accept(document, service.limits))

    return await service.writes.run(request, work)


@router.delete(_DOCUMENT, response_model=Written, responses=_QUEUED)
async def delete_document(
    id: Id,
    request: Request,
    service: TheService,
    version: Annotated[int | None, Query(ge=0, description="For an id that its sender versions.")] = None,
) -> Reply:
    """Delete a document. An unknown id is no error: its delete may have overtaken its write."""
    write = accept_delete(id, version, service.limits)
    return await service.writes.run(request, lambda _: _write(service, write))


def _missing(id_: str) -> NotFoundError:
    return NotFoundError(f"no document has the id {id_!r:.80}")


def _write(service: Service, write: Write) -> Reply:
    if service.queue:
        return _enqueue(service, [Accepted(write.id, write)], [])
    (outcome,) = service.apply([write])
    if refusal := overruled(write, outcome):
        raise refusal
    written = {
        "id": write.id,
        "status": outcome.status,
        "version": outcome.version,
        "existed": outcome.existed,
    }
    return Reply(written, 201 if outcome.status == "indexed" and not outcome.existed else 200)


def _accept_all(service: Service, body: bytes) -> tuple[list[Accepted], list[Rejection]]:
    accepted: list[Accepted] = []
    rejected: list[Rejection] = []
    kind = InputError
    for count, (origin, record) in enumerate(records(body), 1):
        check_count(count, service.settings.max_request_documents)
        try:
            if isinstance(record, InputError):
                raise record
            accepted.append(Accepted(origin, accept(record, service.limits)))
        except InputError as error:
            kind = kind if rejected else type(error)
            rejected.append(Rejection(origin, str(error), _given_id(record)))
    if rejected and not accepted:
        raise kind(_none_stored(rejected))
    return accepted, rejected


def _given_id(record: Any) -> str | None:
    given = record.get("id") if isinstance(record, dict) else None
    return str(given)[:512] if isinstance(given, str | int) else None


def _ingest(service: Service, accepted: Sequence[Accepted], rejected: list[Rejection]) -> Reply:
    if service.queue and accepted:
        return _enqueue(service, accepted, rejected)
    writes, report = [item.write for item in accepted], Report(rejected=rejected)
    for item, outcome in zip(accepted, service.apply(writes), strict=True):
        report.add(item.origin, outcome)
    if report.rejected and not report.done:
        raise InputError(_none_stored(report.rejected))
    return Reply({"ids": [write.id for write in writes]} | report.to_json())


def _enqueue(service: Service, accepted: Sequence[Accepted], rejected: list[Rejection]) -> Reply:
    job, ids = service.enqueue(accepted), [item.write.id for item in accepted]
    return Reply({"job": job, "status": "queued", "ids": ids, "rejected": list(map(asdict, rejected))}, 202)


def _none_stored(rejected: Sequence[Rejection]) -> str:
    others = f" (the other {len(rejected) - 1:,} were refused too)" if len(rejected) > 1 else ""
    return f"{rejected[0].origin}: {rejected[0].cause}{others}"
