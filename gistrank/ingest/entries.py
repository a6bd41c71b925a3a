"""Applying writes to one generation. Inline ingest, workers, HTTP and reindex all come through here."""

import time
from collections.abc import Sequence
from dataclasses import replace

from gistrank.documents import Document, content_hash, parse
from gistrank.errors import InputError
from gistrank.ingest.pipeline import Enricher
from gistrank.records import Entry, Outcome, Write
from gistrank.search.filing import filed
from gistrank.stores.protocol import Generation
from gistrank.vocabulary.tagger import Tagger


def apply_writes(
    generation: Generation, enricher: Enricher, tagger: Tagger, writes: Sequence[Write], *, refresh: bool
) -> list[Outcome]:
    """One outcome for each write, in order. Only what is new or has changed is enriched."""
    stored = generation.get(list({id_ for write in writes for id_ in (write.id, write.like) if id_}))
    newest = {id_: entry.write for id_, entry in stored.items()}
    outcomes: dict[int, Outcome] = {}
    entries: dict[int, Entry] = {}
    to_enrich: dict[int, tuple[Document, str]] = {}
    existed, unchanged, rewritten = set(), set(), set()
    for place, write in enumerate(writes):
        before, old = newest.get(write.id), stored.get(write.id)
        mark = enricher.fingerprint(write.source) if write.source else ""
        if old and before is old.write and before == write and old.fingerprint != mark:
            rewritten.add(place)  # the same write, under other settings
        elif before and (outcome := _overruled(write, before)):
            outcomes[place] = outcome
            continue
        newest[write.id] = write
        if before and before.source:
            existed.add(place)
        if write.source is None:
            entries[place] = Entry(write)
            continue
        try:
            document = parse(write.source)
        except InputError as error:
            outcomes[place] = Outcome(write.id, "failed", str(error))
            continue
        twin = old if old and old.fingerprint == mark else stored.get(write.like or write.id)
        if twin and twin.enrichment and twin.fingerprint == mark:
            entries[place] = filed(write, document, twin.enrichment, mark)
            if before is twin.write and content_hash(before.source or {}) == content_hash(write.source):
                unchanged.add(place)
        else:
            to_enrich[place] = (document, mark)

    enriched = enricher.enrich([document for document, _ in to_enrich.values()]) if to_enrich else []
    for (place, (document, mark)), result in zip(to_enrich.items(), enriched, strict=True):
        if isinstance(result, InputError):
            outcomes[place] = Outcome(writes[place].id, "failed", str(result))
        else:
            entries[place] = filed(writes[place], document, result, mark)

    for rewrite in (True, False):
        places = sorted(place for place in entries if (place in rewritten) == rewrite)
        tagged = tagger.tagged(generation, [entries[place] for place in places], stored) if places else []
        for place, outcome in zip(places, _write(generation, tagged, rewrite, refresh), strict=True):
            status = "unchanged" if place in unchanged and outcome.status == "indexed" else outcome.status
            outcomes[place] = replace(outcome, status=status, existed=outcome.existed or place in existed)
    return [replace(outcomes[place], version=write.version) for place, write in enumerate(writes)]


def _write(generation: Generation, entries: list[Entry], rewrite: bool, refresh: bool) -> list[Outcome]:
    """Where another writer came between, a write ends as it would have if that had been known before."""
    written = generation.write(entries, rewrite=rewrite, refresh=refresh) if entries else []
    lost = [outcome.id for outcome in written if outcome.status == "superseded"]
    winners = generation.get(lost) if lost else {}
    return [
        (outcome.status == "superseded" and _overruled(entry.write, winners[outcome.id].write)) or outcome
        for entry, outcome in zip(entries, written, strict=True)
    ]


def _overruled(write: Write, stored: Write) -> Outcome | None:
    """How a write ends if what is stored keeps it out."""
    existed = stored.source is not None
    if write.sender_versioned != stored.sender_versioned:
        if write.sender_versioned and not existed:  # the id is free again, for either kind of version
            return None
        cause = (
            f"this id is versioned by its sender (now at {stored.version}), so give this write a version too"
            if stored.sender_versioned
            else "this id was first written with no version, so leave the version out, or use a new id"
        )
        return Outcome(write.id, "failed", cause, existed)
    if write.version > stored.version:
        return None
    if write.version < stored.version:
        ahead = not write.sender_versioned and stored.version > time.time_ns() // 1000
        cause = "the stored write is dated in the future, by a clock that is ahead; write it inline" * ahead
        return Outcome(write.id, "superseded", cause, existed)
    if write.source == stored.source:
        return Outcome(write.id, "unchanged" if existed else "deleted", existed=existed)
    cause = f"version {write.version} is stored already with other content; send a higher version"
    return Outcome(write.id, "superseded", cause, existed)
