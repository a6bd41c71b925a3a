"""Entries as OpenSearch documents, and back.

All that ranking needs of a document is packed in one binary field, its card. The server reads that from doc
values as it is, where `_source` would have to be decompressed, parsed and filtered for each hit. A card is:

    4 bytes    n, the number of vectors, little-endian
    n vectors  the document's, then its passages', left out if the only one equals it; each value times 32,767
               as a little-endian int16, which moves a cosine by about 0.00001
    the rest   JSON in UTF-8: [title, text, url, published, tags, tokens, lang, prints, aside, passage ends]
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from pybase64 import b64decode, b64encode_as_string
from pydantic_core import from_json

from gistrank.dates import iso
from gistrank.records import Enrichment, Entry, Json, Vectors, Write
from gistrank.stores.details import detailed_entry, details_of, prints_of, words_of
from gistrank.stores.opensearch.client import encode
from gistrank.stores.protocol import Candidate

ENTRY_FIELDS = "sender_versioned,version,source,details,card,facets"
_SHORT, _SHORT_SCALE = np.dtype("<i2"), 32767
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
    source, card = json.dumps(write.source, ensure_ascii=False), _pack(entry, enrichment)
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
    packed, (title, text, url, published, tags, tokens, lang, _, aside, ends) = _unpack(
        document["card"], dimension
    )
    rows = _vectors(packed, dimension)
    return detailed_entry(
        *(write, document["details"], url, published, tags, document.get("facets", {})),
        title=title,
        text=text,
        aside=aside,
        passage_ends=tuple(ends),
        lang=lang,
        tokens=tokens,
        vector=rows[0] if len(rows) else None,
        passages=rows[1:] if len(rows) > 1 else rows,
    )


def to_candidates(cards: Mapping[str, str], dimension: int, vector: "Vectors | None") -> dict[str, Candidate]:
    unpacked = [_unpack(card, dimension) for card in cards.values()]
    rows = _vectors(b"".join(packed for packed, _ in unpacked), dimension)
    # Row by row: a matrix product may round equal rows differently, and copies must tie.
    cosines = [] if vector is None else np.vecdot(rows, vector).tolist()
    found, end = {}, 0
    for id_, (packed, fields) in zip(cards, unpacked, strict=True):
        start, end = end, end + len(packed) // (_SHORT.itemsize * dimension)
        own = rows[start] if packed else None
        passages = cosines[start + 1 : end] or cosines[start:end]
        title, text, url, published, tags, tokens, *rest = fields
        found[id_] = Candidate(id_, title, text, url, published, tags, tokens, own, passages, *rest)
    return found


def _pack(entry: Entry, enrichment: Enrichment) -> str:
    rows = [] if enrichment.vector is None else [enrichment.vector]
    if not np.array_equal(rows, enrichment.passages):
        rows.extend(enrichment.passages)
    fields: list[Any] = [enrichment.title, enrichment.text, entry.url, entry.published]
    fields += [dict(entry.tags), dict(enrichment.tokens), enrichment.lang, prints_of(entry)]
    fields += [enrichment.aside, enrichment.passage_ends]
    shorts = np.rint(np.clip(rows, -1, 1) * _SHORT_SCALE).astype(_SHORT)
    card = len(rows).to_bytes(4, "little") + shorts.tobytes() + encode(fields)
    return b64encode_as_string(card)


def _unpack(card: str, dimension: int) -> tuple[bytes, list[Any]]:
    packed = b64decode(card + "=" * (-len(card) % 4), validate=True)  # doc values come unpadded
    end = 4 + int.from_bytes(packed[:4], "little") * _SHORT.itemsize * dimension
    return packed[4:end], from_json(packed[end:])


def _vectors(packed: bytes, dimension: int) -> Vectors:
    return np.frombuffer(packed, _SHORT).reshape(-1, dimension) * np.float32(1 / _SHORT_SCALE)
