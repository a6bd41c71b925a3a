"""Adding our field to stored documents while their owner goes on writing.

A document is written back under the version that it has, with `external_gte`. That leaves the version as it
is, so the owner's next external version is still the higher. And it is refused once the owner has written or
deleted the document, since either raises the version.
"""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gistrank.configuration import Configuration
from gistrank.documents import Document
from gistrank.errors import InputError, StoreError, UnavailableError
from gistrank.plugin import mapping, rawjson
from gistrank.plugin.target import Target
from gistrank.records import Json, Outcome
from gistrank.stores.opensearch.bulk import (
    PAUSES,
    in_requests,
    is_the_documents_fault,
    outweighs_the_heap,
)
from gistrank.stores.opensearch.client import BusyError, RefusedError, cause


@dataclass(frozen=True, slots=True)
class Pointer:
    index: str
    id: str
    routing: str | None = None

    def address(self) -> Json:
        return {"_index": self.index, "_id": self.id} | ({"routing": self.routing} if self.routing else {})


class _Rewritten(NamedTuple):
    pointer: Pointer
    lines: bytes
    outcome: Outcome  # if the server takes it


class _Stored(NamedTuple):
    version: int
    text: str  # the `_source`, as its owner wrote it
    source: Json


def rewrite(settings: Configuration, into: str, pointers: Sequence[Pointer]) -> list[Outcome]:
    """Bring these documents' field up to date, as the index's mapping records. Any process may call it."""
    with Target(settings.as_recorded().updated(model=settings.model), into) as target:
        return _Rewrite(target, pointers).run()


class _Rewrite:
    def __init__(self, target: Target, pointers: Sequence[Pointer]) -> None:
        self._target, self._client, self._pointers = target, target.client, pointers
        described = target.describe()
        target.check_rewritable(described)
        self._recipe = target.recipe(described, {})
        self._indexes = {pointer.index for pointer in pointers} & described.keys()
        for index in self._indexes:
            if not mapping.recorded(described[index], target.into):
                raise StoreError(f"{index} has no mapping for {target.into!r}; run `gistrank enrich` on it")
            target.check_sees_all(index)
        self._values: dict[str, str | InputError] = {}  # by fingerprint
        self._outcomes: dict[Pointer, Outcome] = {}
        self._trouble = ""

    def run(self) -> list[Outcome]:
        pending = list(dict.fromkeys(self._pointers))
        for pause in (0, *PAUSES):
            time.sleep(pause)
            self._trouble = ""
            self._enrich(self._read(pending))
            # Enrichment takes a while, so what is written back is read afresh.
            began = time.monotonic()
            for request in in_requests(self._rewritten(self._read(self._unsettled(pending)))):
                self._send(request, began)
                if time.monotonic() - began > mapping.LATE_SECONDS:
                    break
            if not (pending := self._unsettled(pending)):
                break
        if pending and self._trouble:
            raise UnavailableError(self._trouble)
        return [
            self._outcomes.get(pointer) or Outcome(pointer.id, "superseded") for pointer in self._pointers
        ]

    def _unsettled(self, pointers: list[Pointer]) -> list[Pointer]:
        return [pointer for pointer in pointers if pointer not in self._outcomes]

    def _read(self, pointers: list[Pointer]) -> dict[Pointer, _Stored]:
        """The documents as they are now. Those that are gone are settled."""
        found = {}
        if wanted := [pointer for pointer in pointers if pointer.index in self._indexes]:
            body = json.dumps({"docs": [pointer.address() for pointer in wanted]}).encode()
            answer = self._client.text("POST", "/_mget", body)
            hits = rawjson.elements(answer, rawjson.find(answer, "docs"))
            for pointer, (text, hit) in zip(wanted, hits, strict=True):
                if "error" in hit:
                    raise self._client.failure(503, hit["error"])
                if "_source" in hit:
                    found[pointer] = _Stored(
                        hit["_version"], rawjson.members(text)["_source"], hit["_source"]
                    )
        self._outcomes |= {
            one: Outcome(one.id, "deleted", existed=True) for one in pointers if one not in found
        }
        return found

    def _enrich(self, found: dict[Pointer, _Stored]) -> None:
        recipe, new = self._recipe, dict[str, Document]()
        for pointer, stored in found.items():
            if isinstance(document := self._document(stored), InputError):
                continue
            if recipe.is_current(stored.source, document):
                self._outcomes[pointer] = Outcome(pointer.id, "unchanged")
            elif (fingerprint := recipe.fingerprint(document)) not in self._values:
                new[fingerprint] = document
        self._values |= zip(new, recipe.values(list(new.values())), strict=True)

    def _document(self, stored: _Stored) -> Document | InputError:
        try:
            return self._recipe.document(stored.source)
        except InputError as error:
            return error

    def _rewritten(self, found: dict[Pointer, _Stored]) -> Iterator[_Rewritten]:
        recipe = self._recipe
        for pointer, stored in found.items():
            document = self._document(stored)
            value = (
                document
                if isinstance(document, InputError)
                else self._values.get(recipe.fingerprint(document))
            )
            if value is None:  # its text has changed meanwhile
                continue
            outcome = Outcome(pointer.id, "indexed")
            if isinstance(value, InputError):
                outcome, value = Outcome(pointer.id, "failed", str(value)), None
                held = stored.source.get(recipe.into)
                if not held or not recipe.is_ours(held):  # else the field of an earlier text is taken out
                    self._outcomes[pointer] = outcome
                    continue
            action = pointer.address() | {"version": stored.version, "version_type": "external_gte"}
            # A line break can stand only between JSON's tokens.
            source = rawjson.with_member(stored.text, recipe.into, value).replace("\n", " ")
            lines = f"{json.dumps({'index': action})}\n{source}\n".encode(errors="surrogatepass")
            yield _Rewritten(pointer, lines, outcome)

    def _send(self, request: list[_Rewritten], read_at: float) -> None:
        if time.monotonic() - read_at > mapping.LATE_SECONDS:
            self._trouble = f"{self._client.server} is too slow now for documents to be rewritten safely"
            return
        try:
            results = self._bulk(b"".join(lines for _, lines, _ in request))
        except (RefusedError, BusyError) as error:
            if isinstance(error, RefusedError) and error.status != 413:
                raise
            if isinstance(error, BusyError) and not outweighs_the_heap(str(error)):
                self._trouble = str(error)
            elif len(request) == 1:
                self._outcomes[request[0].pointer] = Outcome(request[0].pointer.id, "failed", str(error))
            else:
                self._send(request[::2], read_at)
                self._send(request[1::2], read_at)
            return
        for (pointer, _, outcome), item in zip(request, results, strict=True):
            self._settle(pointer, item["index"], outcome)

    def _settle(self, pointer: Pointer, result: Json, outcome: Outcome) -> None:
        error = result.get("error")
        if not error and result["result"] == "created":
            # The write was held up until the server had forgotten the owner's delete.
            ours = {"if_seq_no": result["_seq_no"], "if_primary_term": result["_primary_term"]}
            self._bulk(json.dumps({"delete": pointer.address() | ours}).encode() + b"\n")
            self._outcomes[pointer] = Outcome(pointer.id, "deleted", existed=True)
        elif not error:
            self._outcomes[pointer] = outcome
        elif is_the_documents_fault(error):
            self._outcomes[pointer] = Outcome(pointer.id, "failed", f"the server refuses it ({cause(error)})")
        elif result["status"] in (401, 403):
            raise self._client.failure(result["status"], error)
        elif error["type"] != "version_conflict_engine_exception":
            self._trouble = str(self._client.failure(result["status"], error))

    def _bulk(self, body: bytes) -> list[Json]:
        # The default pipeline has run on these documents already.
        options = {"pipeline": "_none", "timeout": f"{mapping.LATE_SECONDS}s"}
        items: list[Json] = json.loads(self._client.text("POST", "/_bulk", body, **options))["items"]
        return items
