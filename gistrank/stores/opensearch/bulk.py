"""Bulk writes, with every item's answer classified."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

from gistrank.documents import MAX_VERSION
from gistrank.errors import InputError, UnavailableError
from gistrank.records import Entry, Json, Outcome
from gistrank.stores.opensearch.client import WRITE_SECONDS, BusyError, Client, RefusedError, cause, encode
from gistrank.stores.opensearch.dialect import DOCUMENT_ERRORS
from gistrank.stores.opensearch.entries import to_document

# Far below the share of the heap that a node gives to pending writes. A larger document goes alone.
MAX_REQUEST_BYTES = 5 * 1024 * 1024
# Seconds before each further try. Longer trouble is the caller's to wait out.
PAUSES = (0.1, 0.4, 1.5, 4)

# These outlast the pauses here. A full disk gives the first, with status 429.
_LASTING_ERRORS = {"cluster_block_exception", "index_closed_exception"}
_PRESSURE = re.compile(r"coordinating_operation_bytes=(\d+), max_coordinating_and_primary_bytes=(\d+)")


def is_the_documents_fault(error: Json) -> bool:
    """Any other error leaves the document pending. The status does not tell: a closed index gives 400 too."""
    return error["type"] in DOCUMENT_ERRORS and "no write index" not in cause(error)


def outweighs_the_heap(said: str) -> bool:
    """Whether a 429 is for a request that even an idle node would refuse."""
    sizes = _PRESSURE.search(said)
    return bool(sizes and int(sizes[1]) > int(sizes[2]))


class _Encoded(Protocol):
    @property
    def lines(self) -> bytes: ...


E = TypeVar("E", bound=_Encoded)


def in_requests(items: Iterable[E]) -> Iterator[list[E]]:
    """The items in order, as many at a time as fit in one request."""
    request: list[E] = []
    size = 0
    for item in items:
        if request and size + len(item.lines) > MAX_REQUEST_BYTES:
            yield request
            request, size = [], 0
        request.append(item)
        size += len(item.lines)
    if request:
        yield request


class _Item(NamedTuple):
    place: int
    entry: Entry
    lines: bytes


class BulkWrite:
    """One call of `Generation.write`."""

    def __init__(self, client: Client, alias: str, *, knn: bool, rewrite: bool) -> None:
        self._client, self._alias, self._knn = client, alias, knn
        self._version_type = "external_gte" if rewrite else "external"
        self._outcomes: dict[int, Outcome] = {}
        self._trouble = ""

    def run(self, entries: Sequence[Entry], offsets: Mapping[str, int] | None = None) -> list[Outcome]:
        """`offsets` are added to the versions that the server keeps for those ids."""
        for pending in in_requests(self._items(entries, offsets or {})):
            pauses = list(PAUSES)
            while pending := self._send(pending):
                if not pauses:
                    raise UnavailableError(self._trouble)
                time.sleep(pauses.pop(0))
        return [self._outcomes[place] for place in range(len(entries))]

    def _items(self, entries: Sequence[Entry], offsets: Mapping[str, int]) -> Iterator[_Item]:
        for place, entry in enumerate(entries):
            version = min(entry.write.version + offsets.get(entry.write.id, 0), MAX_VERSION)
            action = {"_id": entry.write.id, "version": version, "version_type": self._version_type}
            try:
                lines = b"%b\n%b\n" % (encode({"index": action}), encode(to_document(entry, self._knn)))
            except InputError as error:
                self._outcomes[place] = Outcome(entry.write.id, "failed", str(error))
                continue
            yield _Item(place, entry, lines)

    def _send(self, items: list[_Item]) -> list[_Item]:
        """Record the items' outcomes, and return those to send again."""
        try:
            answer = self._client.request(
                "POST",
                f"/{self._alias}/_bulk",
                b"".join(item.lines for item in items),
                timeout=WRITE_SECONDS,
                require_alias="true",  # or a write to a dropped generation would make a new index
            )
        except BusyError as error:
            if outweighs_the_heap(str(error)):
                return self._halve(items, "it is too large for the server's heap")
            self._trouble = str(error)
            return items
        except RefusedError as error:
            if error.status == 413:
                return self._halve(items, "it is larger than the server or its proxy takes (HTTP status 413)")
            if error.kind == "action_request_validation_exception":
                return self._halve(items, str(error))
            raise
        results = zip(items, answer["items"], strict=True)
        return [item for item, result in results if not self._settle(item, result["index"])]

    def _halve(self, items: list[_Item], why: str) -> list[_Item]:
        if len(items) == 1:
            self._outcomes[items[0].place] = Outcome(items[0].entry.write.id, "failed", why)
            return []
        middle = len(items) // 2
        return self._send(items[:middle]) + self._send(items[middle:])

    def _settle(self, item: _Item, result: Json) -> bool:
        """False if the item is to be sent again."""
        write, error = item.entry.write, result.get("error")
        if error is None:
            outcome = Outcome(write.id, "deleted" if write.source is None else "indexed")
        elif error["type"] == "version_conflict_engine_exception":
            outcome = Outcome(write.id, "superseded")
        elif is_the_documents_fault(error):
            outcome = Outcome(write.id, "failed", f"the server refuses it ({cause(error)})")
        else:
            failure = self._client.failure(result["status"], error)
            if result["status"] in (401, 403, 404) or error["type"] in _LASTING_ERRORS:
                raise failure
            self._trouble = str(failure)
            return False
        self._outcomes[item.place] = outcome
        return True
