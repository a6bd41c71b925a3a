"""Entries to rows, and back."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from sqlite3 import Connection
from typing import Any

import numpy as np

from gistrank.records import FIELDS, Enrichment, Entry, Facet, Keyphrase, Outcome, Vectors, Write
from gistrank.stores.sqlite.database import marks
from gistrank.stores.sqlite.schema import TOKEN_COLUMNS


def to_vector(blob: bytes | None) -> "Vectors | None":
    return np.frombuffer(blob, "<f4") if blob else None


def best_cosines(blobs: list[bytes], vector: Vectors) -> list[float]:
    """The cosine of each blob's best passage."""
    cosines = np.vecdot(np.frombuffer(b"".join(blobs), "<f4").reshape(-1, len(vector)), vector)
    starts = np.cumsum([0, *map(len, blobs)])[:-1] // (4 * len(vector))
    return list(np.maximum.reduceat(cosines, starts).tolist())


class StoredTags(Mapping[str, str]):
    """Parsed when first read: of a pool's documents, only a page's are shown."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _tags(self) -> dict[str, str]:
        return dict(json.loads(self._text))

    def __getitem__(self, key: str) -> str:
        return self._tags[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tags)

    def __len__(self) -> int:
        return len(self._tags)


def write_entry(db: Connection, g: int, entry: Entry, change: int, rewrite: bool) -> Outcome:
    write = entry.write
    found = db.execute(f"SELECT version, doc, live, fingerprint FROM entries_{g} WHERE id = ?", [write.id])
    version, doc, existed, fingerprint = found.fetchone() or (-1, 0, False, "")
    if version > write.version or (version == write.version and not rewrite):
        return Outcome(write.id, "superseded", existed=bool(existed))
    if entry.fingerprint and entry.fingerprint == fingerprint and not rewrite:
        db.execute(f"UPDATE sources_{g} SET source = ? WHERE doc = ?", [_json(write.source), doc])
    else:
        if existed:
            _remove_content(db, g, doc)
        doc = change
        if entry.enrichment:
            _add_content(db, g, doc, entry, entry.enrichment)
    live = entry.enrichment is not None
    row = (
        write.id,
        write.version,
        write.sender_versioned,
        change,
        doc,
        live,
        entry.fingerprint,
        entry.published,
    )
    number = f"(SELECT number FROM entries_{g} WHERE id = ?)"
    db.execute(f"REPLACE INTO entries_{g} VALUES ({number}, {marks(row)})", (write.id, *row))
    return Outcome(write.id, "indexed" if live else "deleted", existed=bool(existed))


def read_entries(db: Connection, g: int, dimension: int, clause: str, arguments: list[Any]) -> list[Entry]:
    rows = db.execute(
        f"""SELECT doc, id, version, sender_versioned, source, details, fingerprint, published, url, tags,
            lang, title, text, vector, vectors, {TOKEN_COLUMNS}
            FROM entries_{g} LEFT JOIN sources_{g} USING (doc)
            LEFT JOIN content_{g} USING (doc) LEFT JOIN passages_{g} USING (doc) WHERE {clause}""",
        arguments,
    )
    return [_entry(db, g, dimension, row) for row in rows.fetchall()]


def _entry(db: Connection, g: int, dimension: int, row: tuple[Any, ...]) -> Entry:
    doc, id_, version, sender_versioned, source, details, *content = row
    write = Write(id_, version, bool(sender_versioned), source and json.loads(source))
    if source is None:
        return Entry(write)
    fingerprint, published, url, tags, lang, title, text, vector, passages, *tokens = content
    details = json.loads(details)
    enrichment = Enrichment(
        title=title,
        text=text,
        lang=lang,
        keyphrases=tuple(map(Keyphrase.from_json, details["keyphrases"])),
        key_sentences=tuple(details["key_sentences"]),
        tokens=dict(zip(FIELDS, tokens, strict=True)),
        vector=to_vector(vector),
        passages=np.frombuffer(passages, "<f4").reshape(-1, dimension),
        extra=details["extra"],
    )
    keywords: dict[Facet, list[str]] = defaultdict(list)
    for facet, value in db.execute(f"SELECT facet, value FROM keywords_{g} WHERE doc = ?", [doc]):
        keywords[facet].append(value)
    return Entry(write, enrichment, fingerprint, url, published, json.loads(tags), dict(keywords))


def _add_content(db: Connection, g: int, doc: int, entry: Entry, enrichment: Enrichment) -> None:
    tokens = [enrichment.tokens.get(field, "") for field in FIELDS]
    vector = None if enrichment.vector is None else _blob(enrichment.vector)
    tags = _json(dict(entry.tags))
    content = (doc, enrichment.lang, entry.url, tags, vector, *tokens, enrichment.title, enrichment.text)
    details = {
        "keyphrases": [keyphrase.to_json() for keyphrase in enrichment.keyphrases],
        "key_sentences": enrichment.key_sentences,
        "extra": enrichment.extra,
    }
    keywords = [(facet, value, doc) for facet, values in entry.keywords.items() for value in values]
    db.execute(f"INSERT INTO content_{g} VALUES ({marks(content)})", content)
    db.execute(f"INSERT INTO sources_{g} VALUES (?, ?, ?)", (doc, _json(entry.write.source), _json(details)))
    db.execute(f"INSERT INTO passages_{g} VALUES (?, ?)", (doc, _blob(enrichment.passages)))
    db.executemany(f"INSERT OR IGNORE INTO keywords_{g} VALUES (?, ?, ?)", keywords)
    db.execute(
        f"INSERT INTO postings_{g} (rowid, {TOKEN_COLUMNS}) VALUES (?, {marks(tokens)})", (doc, *tokens)
    )
    _count_lengths(db, g, tokens, +1)


def _remove_content(db: Connection, g: int, doc: int) -> None:
    tokens = db.execute(f"SELECT {TOKEN_COLUMNS} FROM content_{g} WHERE doc = ?", [doc]).fetchone()
    _count_lengths(db, g, tokens, -1)
    db.execute(f"DELETE FROM postings_{g} WHERE rowid = ?", [doc])  # first: it reads the content
    for table in ("content", "sources", "passages", "keywords"):
        db.execute(f"DELETE FROM {table}_{g} WHERE doc = ?", [doc])


def _count_lengths(db: Connection, g: int, tokens: list[str], sign: int) -> None:
    db.executemany(
        f"""INSERT INTO lengths_{g} VALUES (?, ?, ?) ON CONFLICT (field)
            DO UPDATE SET documents = documents + excluded.documents, tokens = tokens + excluded.tokens""",
        [
            (field, sign, sign * (terms.count(" ") + 1))
            for field, terms in zip(FIELDS, tokens, strict=True)
            if terms
        ],
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _blob(vectors: Vectors) -> bytes:
    return vectors.astype("<f4", copy=False).tobytes()
