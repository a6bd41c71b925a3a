"""Rebuilding an index from stored sources: in place, from another store, or only its listed tags."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from urllib.parse import urlsplit

from gistrank.documents import parse
from gistrank.errors import ForeignIndexError, InputError, StoreError
from gistrank.ingest.accepting import Accepted, accept_all
from gistrank.ingest.batching import BATCH_DOCUMENTS
from gistrank.ingest.entries import make_entry
from gistrank.ingest.report import Progress, Report
from gistrank.ingest.writer import Writer, new_record
from gistrank.records import Entry
from gistrank.settings import Settings
from gistrank.stores.protocol import Generation

_CATCH_UPS = 3  # passes over what was written meanwhile; each is shorter, and the last comes after the switch


def reindex(writer: Writer, model: str | None, progress: Progress | None) -> Report:
    """Enrich everything again into a new generation, then switch. After an interruption, it resumes.

    Readers and writers use the old generation until the switch. That stops its writes, so one more pass
    gets the last of them; only then is it dropped.
    """
    store, live = writer.store, writer.stored()
    generations = store.generations()
    number = live.record.generation
    replaced = [old for old in generations if old.record.generation < number]
    wanted = new_record(generations[-1].record.generation + 1, model or live.record.model)
    report = Report()
    for old in replaced:  # a reindex was interrupted just after its switch
        store.promote(live)
        report.include(_copy(writer, old.scan(), live, progress))
        store.drop(old)
    if replaced and (wanted.model, wanted.analysis) == (live.record.model, live.record.analysis):
        return report
    for begun in generations:
        if begun.record.generation <= number:
            continue
        if (begun.record.model, begun.record.analysis) == (wanted.model, wanted.analysis):
            wanted = begun.record
        else:
            store.drop(begun)
    successor = store.create(wanted)
    report, mark = _follow(
        live, lambda entries, first: _copy(writer, entries, successor, progress if first else None)
    )
    store.promote(successor)
    _copy(writer, live.scan(mark), successor, None)
    store.drop(live)
    return report


def take_in(writer: Writer, location: str, progress: Progress | None) -> Report:
    """Copy another index into this one, with its versions, deletes and rules. The other is left as it is."""
    source = Writer(_source_settings(writer.settings, location))
    try:
        if source.store.location == writer.store.location:
            raise InputError("--from names the index itself; leave it out to reindex in place")
        try:
            old = source.stored()
        except ForeignIndexError:
            from gistrank.stores.opensearch.foreign import foreign_records

            return writer.stream(accept_all(foreign_records(source.settings), writer.settings), progress)
        if not writer.store.live():
            writer.store.create(new_record(1, writer.settings.model or old.record.model))
        writer.live()
        known = {rule["id"] for rule in writer.store.rules()}
        for rule in source.store.rules():
            if rule["id"] not in known:
                writer.store.add_rule(rule)
        return _follow(
            old, lambda entries, first: writer.stream(_accepted(entries), progress if first else None)
        )[0]
    finally:
        source.store.close()


def retag(writer: Writer) -> None:
    """Look for the imported list's names in every stored document. Nothing is encoded."""
    listed = writer.listed()
    for generation in writer.store.generations():
        if generation.record.generation < writer.live().record.generation:
            continue
        fresh = (
            (entry, make_entry(entry.write, parse(source), entry.enrichment, entry.fingerprint, listed))
            for entry in generation.scan()
            if entry.enrichment and (source := entry.write.source)
        )
        changed = (new for old, new in fresh if new.tags != old.tags)
        while batch := list(islice(changed, BATCH_DOCUMENTS)):
            generation.write(batch, rewrite=True, refresh=False)
        generation.refresh()


def _follow(source: Generation, copy: Callable[[Iterable[Entry], bool], Report]) -> tuple[Report, int]:
    """Copy all, then what changed meanwhile. Gives the first pass's report and the last checkpoint."""
    mark = source.checkpoint()
    report = copy(source.scan(), True)
    for _ in range(_CATCH_UPS):
        since, mark = mark, source.checkpoint()
        later = copy(source.scan(since), False)
        report.rejected += [rejection for rejection in later.rejected if rejection not in report.rejected]
        if later.indexed + later.deleted < BATCH_DOCUMENTS:
            break
    return report, mark


def _copy(writer: Writer, entries: Iterable[Entry], target: Generation, progress: Progress | None) -> Report:
    report = writer.stream(_accepted(entries), progress, into=target.record.generation)
    if report.rejected:
        first = report.rejected[0]
        raise StoreError(
            f"reindex stopped and kept the old documents, as {len(report.rejected):,} could not be enriched, "
            f"such as {first.id!r}: {first.cause}. Mend or delete them, and run it again"
        )
    return report


def _accepted(entries: Iterable[Entry]) -> Iterator[Accepted]:
    return (Accepted(entry.write.id, entry.write) for entry in entries)


def _source_settings(settings: Settings, location: str) -> Settings:
    """The target's password goes to no other server."""
    changes: dict[str, str | None] = {"store": location, "model": None}
    servers = [urlsplit(url) for url in (settings.store, location) if "://" in url]
    if len({(url.scheme, url.netloc.rpartition("@")[2]) for url in servers}) > 1:
        changes |= {"store_user": None, "store_password": None}
    return settings.model_copy(update=changes)
