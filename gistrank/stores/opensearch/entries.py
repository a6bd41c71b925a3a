"""Entries as OpenSearch documents, and back."""

import json
from typing import Any

import numpy as np

from gistrank.dates import iso
from gistrank.records import Entry, Json, Vectors, Write
from gistrank.stores.details import detailed_entry, details_of, words_of
from gistrank.stores.opensearch.cards import pack, unpack

ENTRY_FIELDS = "sender_versioned,version,source,details,card,facets"
# A cosine ignores scale, and whole numbers are several times as quick to write and read as floats.
_VECTOR_SCALE = 1e6


def whole_numbers(vectors: Vectors) -> Any:
    """Unit vectors as the k-NN plugin is given them."""
    return np.rint(vectors * _VECTOR_SCALE).astype(int).tolist()


def to_document(entry: Entry, knn: bool) -> Json:
    write, enrichment = entry.write, entry.enrichment
    document: Json = {
        "id": write.id,
        "version": write.version,
        "sender_versioned": write.sender_versioned,
        "deleted": enrichment is None,
    }
    if enrichment is None:
        return document
    keyphrases = enrichment.keyphrases
    source, card = json.dumps(write.source, ensure_ascii=False), pack(entry, enrichment)
    document |= {
        "title": enrichment.title,
        "text": enrichment.text,
        "url": entry.url,
        "lang": enrichment.lang,
        "published": None if entry.published is None else iso(entry.published),
        "tags": list(entry.tags.values()),
        "portal_tags": [tag._asdict() for tag in entry.portal_tags],
        "keyphrases": [keyphrase.text for keyphrase in keyphrases],
        "aliases": [a.text for keyphrase in keyphrases for a in keyphrase.aliases if a.kind != "similar"],
        "key_sentences": enrichment.key_sentences,
        "timestamp": entry.published,
        "tokens": dict(enrichment.tokens),
        "facets": {facet: list(values) for facet, values in entry.keywords.items()},
        "orders": [
            {"key": value.partition("\t")[0], "value": value} for value in entry.keywords.get("order", ())
        ],
        "words": sorted(words_of(enrichment.title, enrichment.text, enrichment.aside)),
        "size": len(source) + len(card),
        "source": source,
        "details": details_of(entry, enrichment),
        "card": card,
    }
    if knn:
        document["passages"] = [{"vector": row} for row in whole_numbers(enrichment.passages) if any(row)]
    return document


def to_entry(id_: str, document: Json, dimension: int) -> Entry:
    source = json.loads(document["source"]) if "source" in document else None
    write = Write(id_, document["version"], document["sender_versioned"], source)
    if source is None:
        return Entry(write)
    card = unpack(document["card"], dimension)
    title, text, url, published, tags, tokens, lang, _, aside, ends = card.fields
    return detailed_entry(
        *(write, document["details"], url, published, tags, document.get("facets", {})),
        title=title,
        text=text,
        aside=aside,
        passage_ends=tuple(ends),
        lang=lang,
        tokens=tokens,
        vector=card.vector,
        passages=card.passages,
    )
