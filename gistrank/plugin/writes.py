"""Enriching documents on their way to the cluster. One that cannot be enriched goes on as it came."""

import json
import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from starlette.requests import Request

from gistrank.documents import Document
from gistrank.errors import GistrankError, InputError
from gistrank.ingest.batching import BATCH_CHARACTERS, BATCH_DOCUMENTS
from gistrank.ingest.parallel import Pool
from gistrank.plugin import mapping, rawjson
from gistrank.plugin.recipe import Recipe
from gistrank.plugin.served import Served
from gistrank.plugin.settings import ProxySettings
from gistrank.plugin.upstream import Answer, Call, Upstream, without
from gistrank.stores.opensearch.bulk import outweighs_the_heap
from gistrank.web.bodies import Intake
from gistrank.web.metrics import RequestMetrics

log = logging.getLogger(__name__)

UNENRICHED_HEADER = b"gistrank-unenriched"
_NICENESS = 5  # so that searches go first
_REPEAT_SECONDS = 60  # before the same cause is logged again
_NO_TIME = "there was no time left for it (GISTRANK_PROXY_ENRICH_SECONDS); send less at once"
_PIPED = "an ingest pipeline may change its text (GISTRANK_PROXY_BEFORE_PIPELINES)"
_PARTS = 4  # a process takes this part of a batch at once, so that even a small request is shared out


@dataclass(slots=True)
class _Item:
    """A document for one of the served indexes."""

    line: int
    index: str
    id: str | None
    pipeline: str | None
    cause: str = ""  # why it goes unenriched


class _Destination(NamedTuple):
    recipe: Recipe
    default_pipeline: bool
    final_pipeline: bool


class Writes:
    def __init__(
        self, served: Served, limits: ProxySettings, upstream: Upstream, metrics: RequestMetrics
    ) -> None:
        self._served, self._limits, self._upstream, self._metrics = served, limits, upstream, metrics
        self._intake = Intake("writes", limits)
        self._pool = Pool(served.settings.processes, niceness=_NICENESS)
        self._told: dict[str, float] = {}
        metrics.writing.set_function(lambda: self._intake.requests)

    def close(self) -> None:
        self._pool.close()

    async def forward(
        self, request: Request, call: Call, index: str | None, id_: str | None, *, bulk: bool
    ) -> Answer:
        deadline, pipeline = (
            time.monotonic() + self._limits.proxy_enrich_seconds,
            request.query_params.get("pipeline"),
        )
        async with self._intake.admitted(request) as body:
            if bulk:
                lines, items = await self._intake.in_thread(partial(self._read_bulk, body, index, pipeline))
            else:
                lines, items = [body], [_Item(0, str(index), id_, pipeline)]
            if not items:
                return await self._upstream.fetch(call.carrying(body))
            await self._enrich(call, lines, items, deadline)
            if await request.is_disconnected():  # it will send them again, and new ids would be made twice
                return Answer(499, [], b"")
            plain = replace(call, headers=without(call.headers, b"accept-encoding"))
            answer = await self._upstream.fetch(plain.carrying(b"\n".join(lines)))
            if answer.status == 413 or (answer.status == 429 and outweighs_the_heap(str(answer.body))):
                _give_up(items, "with our field the request is too large for the cluster; send less at once")
                answer = await self._upstream.fetch(call.carrying(body))
        if answer.status < 300 and (unenriched := self._account(items)):
            answer.headers.append((UNENRICHED_HEADER, b"%d" % unenriched))
        return answer

    def _read_bulk(
        self, body: bytes, index: str | None, pipeline: str | None
    ) -> tuple[list[bytes], list[_Item]]:
        """Lines are paired as the servers pair them. A body that they will refuse has no items."""
        lines, items = body.split(b"\n"), []
        numbers = iter(range(len(lines) - 1))  # what follows the last line break is no line
        for number in numbers:
            if not lines[number].strip():
                continue
            try:
                ((action, options),) = json.loads(lines[number]).items()
                named = options.get("_index") or index
            except (ValueError, AttributeError, RecursionError):
                return lines, []
            source = None if action == "delete" else next(numbers, None)
            if source and action in ("index", "create") and self._served.has(named):
                items.append(
                    _Item(source, str(named), options.get("_id"), options.get("pipeline") or pipeline)
                )
        _give_up(items[self._limits.max_request_documents :], "it is past GISTRANK_MAX_REQUEST_DOCUMENTS")
        return lines, items

    async def _enrich(self, call: Call, lines: list[bytes], items: list[_Item], deadline: float) -> None:
        by_index: dict[str, list[_Item]] = {}
        for item in items:
            by_index.setdefault(item.index, []).append(item)
        for index, own in by_index.items():
            if time.monotonic() > deadline:
                _give_up(own, _NO_TIME)
                continue
            try:
                destination = await self._destination(call, index)
                if not self._limits.proxy_before_pipelines:
                    piped = [item for item in own if _meets_a_pipeline(item, destination)]
                    _give_up(piped, _PIPED)
                await self._intake.in_thread(partial(self._spread, destination.recipe, lines, own, deadline))
            except (GistrankError, ValueError) as error:  # the latter: an answer that is no JSON
                _give_up(own, str(error))

    async def _destination(self, call: Call, index: str) -> _Destination:
        """Asked anew each time, which also has the cluster check the caller before any work is done."""
        served = self._served
        wanted = f"*.mappings.properties.{served.into},*.settings.index.*_pipeline,*.settings.index.uuid"
        asking = call.asking(f"/{quote(index, safe='', errors='replace')}", f"filter_path={wanted}")
        headers = without(asking.headers, b"accept", b"content-type")
        answer = await self._upstream.fetch(replace(asking, headers=headers))
        if answer.status in (401, 403):
            raise InputError("the caller may not read the index's mapping; see the manual's least roles")
        if answer.status not in (200, 404):
            raise InputError(f"the cluster did not give the index's mapping (HTTP status {answer.status})")
        described = list(json.loads(answer.body).values()) if answer.status == 200 else []
        records = [mapping.recorded(description, served.into) for description in described]
        if not records or not all(records):
            raise InputError(f"the index has no mapping for {served.into!r} yet; run `gistrank enrich` on it")
        settings = [description["settings"]["index"] for description in described]
        pipelines = (
            any(one.get(f"{kind}_pipeline", "_none") != "_none" for one in settings)
            for kind in ("default", "final")
        )
        return _Destination(
            mapping.recipe_for(records[0], served.settings, served.into, served.fields), *pipelines
        )

    def _spread(self, recipe: Recipe, lines: list[bytes], items: list[_Item], deadline: float) -> None:
        batches = list(_batches([item for item in items if not item.cause], lines))
        sources = ([lines[item.line] for item in batch] for batch in batches if time.monotonic() < deadline)
        done, cause = 0, _NO_TIME
        try:
            for results in self._pool.map(partial(enriched, recipe), sources):
                for item, result in zip(batches[done], results, strict=True):
                    lines[item.line], item.cause = result
                done += 1
        except Exception as error:  # whatever befell the model or its process, the documents must go on
            cause = str(error) if isinstance(error, GistrankError) else f"{error!r:.300}"
        _give_up([item for batch in batches[done:] for item in batch], cause)

    def _account(self, items: Sequence[_Item]) -> int:
        """Count and log. Gives how many went unenriched."""
        left = [item for item in items if item.cause]
        self._metrics.writes.labels("enriched").inc(len(items) - len(left))
        self._metrics.writes.labels("unenriched").inc(len(left))
        now = time.monotonic()
        self._told = {cause: when for cause, when in self._told.items() if now - when < _REPEAT_SECONDS}
        examples = {(item.index, item.cause): item.id for item in left}
        for (index, cause), count in Counter((item.index, item.cause) for item in left).most_common(10):
            if (told := f"{index} {cause}") not in self._told:
                self._told[told] = now
                such_as = f", such as {id_!r:.100}" if (id_ := examples[index, cause]) else ""
                log.warning("%.200s: %d passed on unenriched%s: %s", index, count, such_as, cause)
        return len(left)


def enriched(recipe: Recipe, sources: Sequence[bytes]) -> list[tuple[bytes, str]]:
    """Each source with our field; or without it, and why."""
    read = [_read(recipe, source) for source in sources]
    values = iter(recipe.values([document for document, _ in read if isinstance(document, Document)]))
    results = []
    for source, (document, holds_ours) in zip(sources, read, strict=True):
        value = next(values) if isinstance(document, Document) else document
        if isinstance(value, str):
            results.append((rawjson.with_member(source.decode(), recipe.into, value).encode(), ""))
        elif holds_ours:  # a client that reads, changes and writes a document sends an earlier text's field
            results.append((rawjson.with_member(source.decode(), recipe.into, None).encode(), str(value)))
        else:
            results.append((source, str(value)))
    return results


def _read(recipe: Recipe, source: bytes) -> tuple[Document | InputError, bool]:
    """What enrichment reads of it, and whether it holds our field."""
    try:
        parsed = json.loads(source.decode())
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        return InputError("it is no JSON object"), False
    holds_ours = bool(parsed.get(recipe.into)) and recipe.is_ours(parsed[recipe.into])
    try:
        return recipe.document(parsed), holds_ours
    except InputError as error:
        return error, holds_ours


def _meets_a_pipeline(item: _Item, destination: _Destination) -> bool:
    named = item.pipeline != "_none" if item.pipeline else destination.default_pipeline
    return named or destination.final_pipeline


def _give_up(items: Sequence[_Item], cause: str) -> None:
    for item in items:
        item.cause = item.cause or cause


def _batches(items: Sequence[_Item], lines: Sequence[bytes]) -> Iterator[list[_Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(lines[item.line])
        if len(batch) * _PARTS >= BATCH_DOCUMENTS or size * _PARTS >= BATCH_CHARACTERS or item is items[-1]:
            yield batch
            batch, size = [], 0
