"""Backups. A backup is an index in a SQLite file, so copying entries between stores is all there is to it."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from gistrank.errors import InputError, MismatchError, NotFoundError, StoreError
from gistrank.ingest.rebuilding import catch_up
from gistrank.ingest.report import Progress, Report
from gistrank.records import Entry
from gistrank.stores.protocol import FORMAT_VERSION, NO_FILTERS, Generation, Store
from gistrank.stores.retrying import outlasts_reindex
from gistrank.stores.sqlite.store import SqliteStore

SHELVES = ("settings", "tag-model")
_MARK = "backup"  # the shelf that tells a backup, which may be replaced, from an index in use
_AT_ONCE = 256  # entries


@outlasts_reindex
def back_up(store: Store, path: str, progress: Progress | None) -> int:
    """The file appears whole or not at all. Returns its number of documents."""
    if "://" in path:
        raise InputError("a backup is a file; to fill another index, restore that file into it")
    target = Path(path).expanduser().resolve()
    if str(target) == store.location or (target.exists() and not _is_untouched_backup(target)):
        raise InputError(f"{path} exists, and is no backup, or one that was written to; name another file")
    source = _whole(store)
    if not target.parent.is_dir():
        raise InputError(f"there is no folder {target.parent}")
    with tempfile.TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as scratch:
        with closing(SqliteStore(draft := f"{scratch}/draft")) as backup:
            copy = backup.create(replace(source.record, generation=1))
            catch_up(source, partial(_copy, copy, progress))
            _copy_edits(store, backup)
            backup.shelf(_MARK).publish(1, str(copy.checkpoint()).encode())
            documents = _count(copy)
        os.replace(draft, target)  # noqa: PTH105
    return documents


def restore(path: str, store: Store, progress: Progress | None) -> int:
    """The index appears whole or not at all, and only where there is none. Returns its documents' number."""
    _check_vacant(store)
    with closing(SqliteStore(path)) as backup:
        source = _whole(backup)
        for unfinished in store.generations():
            store.drop(unfinished)
        # Unlike the first generation, the second is not live until it is promoted.
        copy = store.create(replace(source.record, generation=2))
        _copy(copy, progress, source.scan(), True)
        _check_vacant(store)
        _copy_edits(backup, store)
    copy.refresh()
    store.promote(copy)
    return _count(copy)


def _whole(store: Store) -> Generation:
    if not (live := store.live()):
        raise NotFoundError(f"there is no index or backup at {store.location}")
    if live.record.format != FORMAT_VERSION:
        raise MismatchError(
            f"{store.location} was made by an earlier gistrank; `gistrank reindex --from` copies it, "
            "and leaves it as it is"
        )
    if store.generations()[0].record.generation < live.record.generation:
        raise StoreError(
            f"a reindex of {store.location} has not ended, so its last writes would be missing; "
            "wait for it, or run `gistrank reindex` to finish it"
        )
    return live


def _check_vacant(store: Store) -> None:
    if store.live():
        raise InputError(f"there is an index at {store.location} already; restore to another --store")


def _is_untouched_backup(path: Path) -> bool:
    try:
        with closing(SqliteStore(str(path))) as old:
            live = old.live()
            return bool(live and old.shelf(_MARK).read()[1] == str(live.checkpoint()).encode())
    except StoreError:
        return False


def _copy(target: Generation, progress: Progress | None, entries: Iterable[Entry], first: bool) -> Report:
    report, remaining = Report(), iter(entries)
    while batch := list(islice(remaining, _AT_ONCE)):
        for outcome in target.write(batch, rewrite=True, refresh=False):
            if outcome.status == "failed":
                raise StoreError(f"the document {outcome.id!r} cannot be copied: {outcome.cause}")
        report.indexed += len(batch)
        if progress and first:
            progress(Report(indexed=sum(bool(entry.enrichment) for entry in batch)))
    return report


def _copy_edits(source: Store, target: Store) -> None:
    """The rules and the shelves. A restore that was cut off may have left some of them."""
    rules, left = source.rules(), target.rules()
    values = {name: source.shelf(name).read() for name in SHELVES}
    if left != rules[: len(left)] or any(
        target.shelf(n).read() not in ((0, b""), values[n]) for n in SHELVES
    ):
        raise InputError(f"{target.location} holds the rules of another index; restore to another --store")
    for rule in rules[len(left) :]:
        target.add_rule(rule)
    for name, (number, value) in values.items():
        if number:
            target.shelf(name).publish(number, value)


def _count(generation: Generation) -> int:
    return generation.match(None, NO_FILTERS, 0).total
