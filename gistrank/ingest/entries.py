"""Applying writes to one generation. Inline ingest, workers, HTTP and reindex all come through here."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from gistrank.dates import timestamp
from gistrank.documents import Document, content_hash, filter_values, parse
from gistrank.errors import InputError
from gistrank.ingest.pipeline import Enricher
from gistrank.records import Enrichment, Entry, Outcome, Write
from gistrank.stores.protocol import Generation
from gistrank.vocabulary.keywords import tag_keywords
from gistrank.vocabulary.listed import ListedTags


def apply_writes(
    generation: Generation, enricher: Enricher, listed: ListedTags, writes: Sequence[Write], *, refresh: bool
) -> list[Outcome]:
    """One outcome for each write, in order. Only what is new and has changed is enriched."""
    stored = generation.get(list({write.id for write in writes}))
    newest = {id_: entry.write for id_, entry in stored.items()}
    outcomes: dict[int, Outcome] = {}
    entries: dict[int, Entry] = {}
    to_enrich: dict[int, tuple[Document, str]] = {}
    existed, unchanged = set(), set()
    for place, write in enumerate(writes):
        before = newest.get(write.id)
        if before and (outcome := _overruled(write, before)):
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
        mark, old = _fingerprint(content_hash(write.source), enricher.signature), stored.get(write.id)
        if old and old.enrichment and old.fingerprint == mark:
            entries[place] = make_entry(write, document, old.enrichment, mark, listed)
            unchanged |= {place} if before is old.write else set()
        else:
            to_enrich[place] = (document, mark)

    enriched = enricher.enrich([document for document, _ in to_enrich.values()]) if to_enrich else []
    for (place, (document, mark)), result in zip(to_enrich.items(), enriched, strict=True):
        if isinstance(result, InputError):
            outcomes[place] = Outcome(writes[place].id, "failed", str(result))
        else:
            entries[place] = make_entry(writes[place], document, result, mark, listed)

    places = sorted(entries)
    written = generation.write([entries[place] for place in places], refresh=refresh) if places else []
    lost = [outcome.id for outcome in written if outcome.status == "superseded"]
    winners = generation.get(lost) if lost else {}  # another writer came between
    for place, outcome in zip(places, written, strict=True):
        if outcome.status == "superseded":
            outcomes[place] = _overruled(writes[place], winners[outcome.id].write) or outcome
        else:
            status = "unchanged" if place in unchanged and outcome.status == "indexed" else outcome.status
            outcomes[place] = replace(outcome, status=status, existed=place in existed)
    return [outcomes[place] for place in range(len(writes))]


def make_entry(
    write: Write, document: Document, enrichment: Enrichment, fingerprint: str, listed: ListedTags
) -> Entry:
    labels = [*document.tags, *listed.found_in(enrichment)]
    tags, keywords = tag_keywords(labels, enrichment.keyphrases, enrichment.lang)
    keywords["meta"] = list(dict.fromkeys(filter_values({**enrichment.extra, **document.metadata})))
    keywords["lang"] = [enrichment.lang]
    published = None if document.published is None else timestamp(document.published)
    return Entry(write, enrichment, fingerprint, document.url, published, tags, keywords)


def _overruled(write: Write, stored: Write) -> Outcome | None:
    """How a write ends if what is stored keeps it out."""
    existed = stored.source is not None
    if write.sender_versioned != stored.sender_versioned:
        cause = (
            f"this id is versioned by its sender (now at {stored.version}), so give this write a version too"
            if stored.sender_versioned
            else "this id was first written with no version, so leave the version out, or use a new id"
        )
        return Outcome(write.id, "failed", cause, existed)
    if write.version > stored.version:
        return None
    if write.version < stored.version:
        return Outcome(write.id, "superseded", existed=existed)
    if write.source == stored.source:
        return Outcome(write.id, "unchanged" if existed else "deleted", existed=existed)
    cause = f"version {write.version} is stored already with other content; send a higher version"
    return Outcome(write.id, "superseded", cause, existed)


def _fingerprint(content: str, signature: str) -> str:
    return hashlib.blake2b(f"{content} {signature}".encode(), digest_size=16).hexdigest()
