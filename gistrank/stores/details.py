"""What every store makes of an entry: the JSON of the parts that are only kept, its prints and its words."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from gistrank.records import Enrichment, Entry, Facet, Keyphrase, PortalTag, Write
from gistrank.text.analysis import written_words


def details_of(entry: Entry, enrichment: Enrichment) -> str:
    details = {
        "fingerprint": entry.fingerprint,
        "synced": entry.write.synced,
        "keyphrases": [keyphrase.to_json() for keyphrase in enrichment.keyphrases],
        "key_sentences": enrichment.key_sentences,
        "extra": enrichment.extra,
        "added": enrichment.added,
        "portal_tags": entry.portal_tags,
    }
    return json.dumps(details, ensure_ascii=False, separators=(",", ":"))


def detailed_entry(
    write: Write,
    details: str,
    url: str | None,
    published: float | None,
    tags: Mapping[str, str],
    keywords: Mapping[Facet, Iterable[str]],
    **searched: Any,
) -> Entry:
    """`searched` are the fields of the enrichment that the details lack."""
    kept = json.loads(details)
    enrichment = Enrichment(
        keyphrases=tuple(map(Keyphrase.from_json, kept["keyphrases"])),
        key_sentences=tuple(kept["key_sentences"]),
        extra=kept["extra"],
        added=tuple(kept["added"]),
        **searched,
    )
    write, portal_tags = (
        replace(write, synced=kept["synced"]),
        tuple(PortalTag(*tag) for tag in kept["portal_tags"]),
    )
    return Entry(write, enrichment, kept["fingerprint"], url, published, tags, keywords, portal_tags)


def prints_of(entry: Entry) -> list[str]:
    return [*entry.keywords.get("text", ()), *sorted(entry.keywords.get("band", ()))]


def words_of(title: str, text: str, aside: str) -> set[str]:
    return written_words(f"{title} {text} {aside}")
