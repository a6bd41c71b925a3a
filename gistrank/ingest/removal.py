"""Deleting documents that are chosen by what they are, and not named one by one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from gistrank.documents import MAX_VERSION
from gistrank.errors import InputError
from gistrank.ingest.accepting import Accepted, accept_delete
from gistrank.ingest.writer import Writer
from gistrank.records import Write
from gistrank.stores.protocol import MAX_DEPTH, NO_FILTERS, Filters
from gistrank.stores.retrying import outlasts_reindex

_AT_A_TIME = 64  # entries; each may have megabytes


@outlasts_reindex
def matching(writer: Writer, filters: Filters) -> list[str]:
    """The ids of all live documents that pass the filters, however many they are."""
    if filters == NO_FILTERS:
        raise InputError("a delete needs ids or a filter")
    generation = writer.live()
    generation.refresh()
    found = generation.match(None, filters, MAX_DEPTH)
    if found.total <= len(found.ids):
        return sorted(found.ids)
    ids: list[str] = []
    every = (
        entry.write.id for entry in generation.scan() if not filters.ids or entry.write.id in filters.ids
    )
    while some := frozenset(islice(every, MAX_DEPTH)):
        ids += generation.match(None, replace(filters, ids=some), MAX_DEPTH).ids
    return sorted(ids)


def deletes(writer: Writer, ids: Sequence[str]) -> Iterator[Accepted]:
    """A document that its sender versions is deleted at its next version."""
    for id_, old in zip(ids, stored_writes(writer, ids), strict=True):
        version = min(old.version + 1, MAX_VERSION) if old and old.sender_versioned else None
        yield Accepted(id_, accept_delete(id_, version, writer.settings))


def stored_writes(writer: Writer, ids: Sequence[str]) -> Iterator[Write | None]:
    """The newest write of each id, in order and in bounded memory."""
    for start in range(0, len(ids), _AT_A_TIME):
        yield from _some_writes(writer, ids[start : start + _AT_A_TIME])


@outlasts_reindex
def _some_writes(writer: Writer, ids: Sequence[str]) -> list[Write | None]:
    entries = generation.get(ids) if (generation := writer.store.live()) else {}
    return [entries[id_].write if id_ in entries else None for id_ in ids]
