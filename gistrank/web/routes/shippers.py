"""What clients of OpenSearch call: the greeting and `_bulk`."""

import time
from fnmatch import fnmatchcase
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from gistrank.ingest.accepting import Accepted
from gistrank.records import Json
from gistrank.web import bulk
from gistrank.web.assets import PAGE
from gistrank.web.guard import wants_page
from gistrank.web.parsing import check_count
from gistrank.web.replies import Refusal, Reply
from gistrank.web.routes.paths import path_of
from gistrank.web.service import Service, TheService

router = APIRouter(tags=["Shippers"])

_INDEX = path_of("", "index", "_doc")
# Clients choose their dialect by this. It is the OpenSearch whose wire format the service speaks.
_VERSION = {
    "distribution": "opensearch",
    "number": "3.5.0",
    "minimum_wire_compatibility_version": "2.19.0",
    "minimum_index_compatibility_version": "2.0.0",
}
_EXAMPLE = '{"index": {"_id": "a-17"}}\n{"title": "Heat pumps", "text": "A heat pump saves money."}\n'
_LINES = {
    "text/plain": {"schema": {"type": "string", "examples": [_EXAMPLE]}},
    "application/x-ndjson": {"schema": {"type": "string"}},
}


class Greeting(BaseModel):
    name: str
    cluster_name: str
    version: dict[str, str]
    tagline: str


class Items(BaseModel):
    took: int = Field(description="Milliseconds.")
    errors: bool
    items: list[dict[str, Json]] = Field(
        description="For each action, in order: its `status`, and any `error`."
    )
    job: str | None = Field(None, description="Under `--queue`.")


_BULK: Json = {
    "response_model": Items,
    "openapi_extra": {"requestBody": {"required": True, "content": _LINES}},
}


@router.head("/", include_in_schema=False)
@router.get("/", response_model=Greeting)
async def greet(request: Request, service: TheService) -> Response:
    """The greeting that clients of OpenSearch expect. A browser gets the page."""
    if wants_page(request.headers):
        return FileResponse(PAGE)
    tagline = "gistrank: OpenSearch's _bulk, with enrichment"
    return Reply({"name": "gistrank", "cluster_name": service.name, "version": _VERSION, "tagline": tagline})


@router.put("/_bulk", operation_id="put_bulk", **_BULK)
@router.post("/_bulk", **_BULK)
async def bulk_write(request: Request, service: TheService) -> Reply:
    """`index`, `create` and `delete` in OpenSearch's format. An item is acknowledged once it is durable."""
    return await bulk_write_to(service.name, request, service)


@router.put(f"{_INDEX}/_doc/_bulk", include_in_schema=False)  # as shippers for older servers write it
@router.post(f"{_INDEX}/_doc/_bulk", include_in_schema=False)
@router.put(f"{_INDEX}/_bulk", operation_id="put_bulk_to", **_BULK)
@router.post(f"{_INDEX}/_bulk", **_BULK)
async def bulk_write_to(
    index: Annotated[str, Path(examples=["portal"])], request: Request, service: TheService
) -> Reply:
    """The same. An item for another index than the service's gets 404."""
    if "x-elastic-client-meta" in request.headers:  # it would reject the answer once the documents are stored
        raise Refusal(
            400,
            "Elasticsearch's clients talk only to Elasticsearch: use OpenSearch's here, "
            "or put `gistrank proxy` before your cluster",
        )
    given = request.query_params
    defaults: dict[str, Any] = {name: given[name] for name in ("pipeline", "routing") if given.get(name)}
    return await service.writes.run(request, lambda body: _bulk(service, body, defaults | {"_index": index}))


@router.api_route("/_refresh", methods=["GET", "POST"], include_in_schema=False)
@router.api_route(f"{_INDEX}/_refresh", methods=["GET", "POST"], include_in_schema=False)
async def refresh(request: Request, service: TheService) -> Reply:
    """Bulk helpers end with it. There is nothing to do: a document is searchable once it is stored."""
    index = request.path_params.get("index", "_all")
    if index != "_all" and not _is_ours(service, index):
        raise Refusal(
            404, f"the index {index!r:.100} is not this service's; GISTRANK_BULK_INDEXES can add it"
        )
    return Reply({"_shards": {"total": 1, "successful": 1, "failed": 0}})


def _is_ours(service: Service, index: str) -> bool:
    return index == service.name or any(fnmatchcase(index, other) for other in service.settings.bulk_indexes)


def _bulk(service: Service, body: bytes, defaults: Json) -> Reply:
    started, items, is_ours = time.perf_counter(), [], partial(_is_ours, service)
    for action in bulk.actions(body):
        items.append(
            bulk.read_item(action, defaults, is_ours, service.limits, service.settings.bulk_text_field)
        )
        check_count(len(items), service.settings.max_request_documents)
    created = [item.id for item in items if item.only_new]
    bulk.refuse_existing(items, service.index.existing(created) if created else set())
    writes, job = [item.write for item in items if item.write], {}
    if writes and service.queue:
        job = {"job": service.enqueue([Accepted(write.id, write) for write in writes])}
    elif writes:
        for item, outcome in zip((item for item in items if item.write), service.apply(writes), strict=True):
            item.settle(outcome)
    took = round(1000 * (time.perf_counter() - started))
    errors = any(item.refusal for item in items)
    return Reply({"took": took, "errors": errors, "items": [item.to_json() for item in items]} | job)
