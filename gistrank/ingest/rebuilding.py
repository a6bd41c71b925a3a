"""Rebuilding an index from stored sources: in place, or from another store."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from urllib.parse import urlsplit

from gistrank.configuration import Configuration
from gistrank.errors import ForeignIndexError, InputError, StoreError
from gistrank.ingest import migration
from gistrank.ingest.accepting import Accepted, accept_all
from gistrank.ingest.batching import BATCH_DOCUMENTS
from gistrank.ingest.report import Progress, Report
from gistrank.ingest.writer import Writer
from gistrank.readers.fields import check_fields, rename
from gistrank.records import Entry, Json
from gistrank.stores.protocol import Generation, IndexRecord

_CATCH_UPS = 3  # passes over what was written meanwhile; each is shorter, and the last comes after the switch


def reindex(writer: Writer, model: str | None, force: bool, progress: Progress | None) -> Report:
    """Enrich everything again into a new generation, then switch. After an interruption, it resumes.

    Readers and writers use the old generation until the switch. That stops its writes, so one more pass
    gets the last of them; only then is it dropped.
    """
    store, live = writer.store, writer.stored()
    generations = store.generations()
    number = live.record.generation
    replaced = [old for old in generations if old.record.generation < number]
    wanted = writer.new_record(generations[-1].record.generation + 1, model or live.record.model)
    _check_settings(writer, live, force)
    writer.recorded.record()
    report = Report()
    for old in replaced:  # a reindex was interrupted just after its switch
        store.promote(live)
        report.include(_copy(writer, old.scan(), live, progress))
        store.drop(old)
    if replaced and _alike(wanted, live.record):
        return report
    for begun in generations:
        if begun.record.generation <= number:
            continue
        if _alike(wanted, begun.record):
            wanted = begun.record
        else:
            store.drop(begun)
    successor = store.create(wanted)
    report, mark = catch_up(
        live, lambda entries, first: _copy(writer, entries, successor, progress if first else None)
    )
    migration.rekey_rules(live, store)
    store.promote(successor)
    _copy(writer, live.scan(mark), successor, None)
    store.drop(live)
    return report


def take_in(
    writer: Writer, location: str, fields: Mapping[str, str], force: bool, progress: Progress | None
) -> Report:
    """Copy another index into this one, with its versions, deletes and rules. The other is left as it is."""
    check_fields(fields)
    source = Writer(_source_settings(writer.settings, location))
    try:
        if source.store.location == writer.store.location:
            raise InputError("--from names the index itself; leave it out to reindex in place")
        try:
            old = source.stored()
        except ForeignIndexError:
            from gistrank.stores.opensearch.foreign import foreign_records

            records = _renamed(foreign_records(source.settings), fields)
            return writer.stream(accept_all(records, writer.settings), progress)
        if fields:
            raise InputError("--field is for an index that gistrank did not make")
        _check_settings(source, old, force)
        if not writer.store.live():
            writer.store.create(writer.new_record(1, writer.settings.model or old.record.model))
        writer.live()
        writer.recorded.record(inherited=source.recorded.stored())
        known = {rule["id"] for rule in writer.store.rules()}
        for rule in source.store.rules():
            if rule["id"] not in known:
                writer.store.add_rule(rule)
        migration.rekey_rules(old, writer.store)
        return catch_up(
            old,
            lambda entries, first: writer.stream(
                _accepted(entries), progress if first else None, copied=True
            ),
        )[0]
    finally:
        source.store.close()


def _check_settings(writer: Writer, old: Generation, force: bool) -> None:
    if old.record.format == 1 and not force and not writer.recorded.stored():
        migration.check_settings(old, writer.settings, writer.store.location)


def _alike(one: IndexRecord, other: IndexRecord) -> bool:
    return replace(one, generation=other.generation) == other


def catch_up(source: Generation, copy: Callable[[Iterable[Entry], bool], Report]) -> tuple[Report, int]:
    """Copy all, then what changed meanwhile. Gives the first pass's report and the last checkpoint."""
    mark = source.checkpoint()
    report = copy(source.scan(), True)
    report.missing = 0  # a tombstone that is copied is no delete that found nothing
    for _ in range(_CATCH_UPS):
        since, mark = mark, source.checkpoint()
        later = copy(source.scan(since), False)
        report.rejected += [rejection for rejection in later.rejected if rejection not in report.rejected]
        if later.indexed + later.deleted + later.missing < BATCH_DOCUMENTS:
            break
    return report, mark


def _copy(writer: Writer, entries: Iterable[Entry], target: Generation, progress: Progress | None) -> Report:
    report = writer.stream(_accepted(entries), progress, into=target.record.generation, copied=True)
    if report.rejected:
        first = report.rejected[0]
        raise StoreError(
            f"reindex stopped and kept the old documents, as {report.refused:,} could not be enriched, "
            f"such as {first.id!r}: {first.cause}. Mend or delete them, and run it again"
        )
    return report


def _renamed(records: Iterable[Json], fields: Mapping[str, str]) -> Iterator[Json]:
    for record in records:
        rename(record, fields)
        yield record


def _accepted(entries: Iterable[Entry]) -> Iterator[Accepted]:
    return (Accepted(entry.write.id, entry.write) for entry in entries)


def _source_settings(settings: Configuration, location: str) -> Configuration:
    """The target's password goes to no other server."""
    urls = [urlsplit(address) for address in (settings.store, location)]
    servers = {(url.scheme, url.netloc.rpartition("@")[2]) for url in urls if url.netloc}
    secrets = ("store_user", "store_password") if len(servers) > 1 else ()
    return settings.without("model", *secrets).updated(store=location)
