"""Acceptance: input is checked and given its version, once and for all."""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from gistrank.documents import Document, check_id, check_source, check_version, content_hash, parse
from gistrank.errors import InputError
from gistrank.ingest.seen import Seen
from gistrank.readers.source import Record
from gistrank.records import Rejection, Write
from gistrank.settings import Settings

Input: TypeAlias = Mapping[str, Any] | Document | str | Record | Rejection  # or a document of LangChain's

log = logging.getLogger(__name__)

_PLACE = re.compile(r":\d+$")  # in an origin, after the file
_TABLE = re.compile(r"\.(csv|tsv|tab)(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Accepted:
    origin: str  # where it came from, for a message
    write: Write


class _Clock:
    """Microseconds since 1970, but never the same twice: of two writes, the later must win."""

    def __init__(self) -> None:
        self._last, self._lock = 0, threading.Lock()

    def __call__(self) -> int:
        with self._lock:
            self._last = max(self._last + 1, time.time_ns() // 1000)
            return self._last


_now = _Clock()


def accept(record: Mapping[str, Any] | Document, settings: Settings) -> Write:
    source = check_source(record, settings)
    version = parse(source).version
    return Write(str(source["id"]), _now() if version is None else version, version is not None, source)


def accept_delete(id_: object, version: object, settings: Settings) -> Write:
    given = version is not None
    return Write(check_id(id_, settings), check_version(version) if given else _now(), given, None)


def accept_all(inputs: Iterable[Input], settings: Settings) -> Iterator[Accepted | Rejection]:
    check_iterable(inputs)
    with closing(Seen()) as seen:
        yield from _accept_all(inputs, settings, seen)


def _accept_all(inputs: Iterable[Input], settings: Settings, seen: Seen) -> Iterator[Accepted | Rejection]:
    for number, item in enumerate(inputs, 1):
        if isinstance(item, Rejection):
            yield item
            continue
        origin, data = (
            (item.origin, item.data) if isinstance(item, Record) else (f"document {number}", _record(item))
        )
        try:
            accepted = Accepted(origin, accept(data, settings))
            if isinstance(item, Record):
                _check_clash(accepted, seen)
            yield accepted
        except InputError as error:
            given = data.get("id") if isinstance(data, Mapping) else getattr(data, "id", None)
            named = (
                str(given)[:512].encode(errors="replace").decode() if isinstance(given, str | int) else None
            )
            yield Rejection(origin, str(error), named)


def _check_clash(item: Accepted, seen: Seen) -> None:
    """Two files, or two rows of a table, that give one id to different documents would lose the first.
    JSON Lines may be a log of changes, so there the later wins."""
    write = item.write
    if write.sender_versioned or not write.source:
        return
    content = content_hash(write.source)
    first_content, _, origin = (seen.earlier(write.id, f"{content} {item.origin}") or content).partition(" ")
    if first_content == content:
        return
    file = _PLACE.sub("", item.origin)
    if file != _PLACE.sub("", origin) or _TABLE.search(file):
        raise InputError(
            f"its id {write.id!r:.80} is that of another document, at {origin}; give each its own id "
            "(--field id=NAME), or give both a version"
        )
    if seen.earlier("", "told") is None:  # no document has the empty id
        log.warning(
            "%s replaces %s, which has the same id; later cases are only counted.", item.origin, origin
        )


class AboveStored:
    """Raises the versions that a clock gave above the stored ones, which a clock that was ahead may have
    given. It sees one sender's writes in their order, before any of them is applied."""

    def __init__(self, stored_versions: Callable[[list[str]], Mapping[str, int]]) -> None:
        self._stored_versions, self._raised = stored_versions, dict[str, int]()

    def __call__(self, writes: Sequence[Write]) -> list[Write]:
        ids = [write.id for write in writes if not write.sender_versioned]
        stored = self._stored_versions(ids) if ids else {}
        return [write if write.sender_versioned else self._above(write, stored) for write in writes]

    def _above(self, write: Write, stored: Mapping[str, int]) -> Write:
        newest = max(stored.get(write.id, 0), self._raised.get(write.id, 0))
        if write.version > newest:
            return write
        self._raised[write.id] = newest + 1
        return replace(write, version=newest + 1)


def check_iterable(inputs: object) -> None:
    if isinstance(inputs, str | bytes | Mapping | Document) or not isinstance(inputs, Iterable):
        raise InputError(f"expected a list or other iterable of documents, not one {type(inputs).__name__}")


def as_document(
    item: Input | InputError, settings: Settings, lang: str | None = None
) -> Document | InputError:
    """For enrichment with no index. `lang` stands in where the document names none."""
    if isinstance(item, InputError):
        return item
    try:
        document = item if isinstance(item, Document) else parse(check_source(_record(item), settings))
    except InputError as error:
        return error
    return replace(document, lang=lang) if lang and not document.lang else document


def _record(item: Any) -> Any:
    if isinstance(item, str):
        return {"text": item}
    if hasattr(item, "page_content"):
        named = {"id": item.id} if getattr(item, "id", None) else {}
        return {**item.metadata, **named, "text": item.page_content}
    return item
