"""Acceptance: input is checked and given its version, once and for all."""

import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from gistrank.documents import Document, check_id, check_source, check_version, parse
from gistrank.errors import InputError
from gistrank.readers import Record
from gistrank.records import Rejection, Write
from gistrank.settings import Settings

Input: TypeAlias = Mapping[str, Any] | Document | str | Record | Rejection  # or a document of LangChain's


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
    for number, item in enumerate(inputs, 1):
        if isinstance(item, Rejection):
            yield item
            continue
        origin, data = (
            (item.origin, item.data) if isinstance(item, Record) else (f"document {number}", _record(item))
        )
        try:
            yield Accepted(origin, accept(data, settings))
        except InputError as error:
            given = data.get("id") if isinstance(data, Mapping) else getattr(data, "id", None)
            named = (
                str(given)[:512].encode(errors="replace").decode() if isinstance(given, str | int) else None
            )
            yield Rejection(origin, str(error), named)


def check_iterable(inputs: object) -> None:
    if isinstance(inputs, str | bytes | Mapping | Document) or not isinstance(inputs, Iterable):
        raise InputError(f"expected a list or other iterable of documents, not one {type(inputs).__name__}")


def as_document(item: Input, settings: Settings, lang: str | None = None) -> Document | InputError:
    """For enrichment with no index. `lang` stands in where the document names none."""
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
