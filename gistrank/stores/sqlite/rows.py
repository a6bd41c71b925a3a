"""Entries to rows, and back."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from sqlite3 import Connection
from typing import Any

import numpy as np

from gistrank.records import FIELDS, Enrichment, Entry, Facet, Outcome, Vectors, Write
from gistrank.stores.details import detailed_entry, details_of, prints_of, words_of
from gistrank.stores.protocol import Candidate
from gistrank.stores.sqlite.database import marks
from gistrank.stores.sqlite.schema import TOKEN_COLUMNS


def to_vector(blob: bytes | None) -> "Vectors | None":
    return np.frombuffer(blob, "<f4") if blob else None


def passage_cosines(blobs: list[bytes], vector: Vectors) -> list[list[float]]:
    """The cosine of each passage of each blob."""
    cosines = np.vecdot(np.frombuffer(b"".join(blobs), "<f4").reshape(-1, len(vector)), vector).tolist()
    ends = accumulate((len(blob) // (4 * len(vector)) for blob in blobs), initial=0)
    return [cosines[start:end] for start, end in pairwise(ends)]


class StoredTags(Mapping[str, str]):
    """Parsed when first read: of a pool's documents, only a page's are shown."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _tags(self) -> dict[str, str]:
        return dict(json.loads(self._text))

    def __getitem__(self, key: str) -> str:
        return self._tags[key]

    def __contains__(self, key: object) -> bool:
        return f'"{key}":' in self._text and key in self._tags

    def __iter__(self) -> Iterator[str]:
        return iter(self._tags)

    def __len__(self) -> int:
        return len(self._tags)


def write_entries(
    db: Connection, g: int, entries: Sequence[Entry], change: int, rewrite: bool
) -> list[Outcome]:
    """`change` is the first entry's number."""
    words: Counter[str] = Counter()
    outcomes = [_write(db, g, entry, at, rewrite, words) for at, entry in enumerate(entries, change)]
    db.executemany(
        f"INSERT INTO words_{g} VALUES (?1, ?2) ON CONFLICT (word) DO UPDATE SET documents = documents + ?2",
        sorted(item for item in words.items() if item[1]),
    )
    gone = [[word] for word, count in words.items() if count < 0]
    db.executemany(f"DELETE FROM words_{g} WHERE word = ? AND documents <= 0", gone)
    return outcomes


def _write(db: Connection, g: int, entry: Entry, change: int, rewrite: bool, words: Counter[str]) -> Outcome:
    write = entry.write
    sql = f"SELECT version, sender_versioned, doc, live, fingerprint FROM entries_{g} WHERE id = ?"
    version, by_sender, doc, existed, fingerprint = db.execute(sql, [write.id]).fetchone() or (
        -1,
        0,
        0,
        0,
        "",
    )
    outdated = version > write.version or (version == write.version and not rewrite)
    if outdated and (existed or by_sender or not write.sender_versioned):
        return Outcome(write.id, "superseded", existed=bool(existed))
    enrichment = entry.enrichment
    if not (enrichment and entry.fingerprint == fingerprint != "" and _has_terms(db, g, doc, enrichment)):
        if existed:
            words.subtract(_remove_content(db, g, doc))
        doc = change
        if enrichment:
            _add_content(db, g, doc, entry, enrichment)
            words.update(words_of(enrichment.title, enrichment.text, enrichment.aside))
    live = enrichment is not None
    if enrichment:
        _describe(db, g, doc, entry, enrichment)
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
        f"""SELECT doc, id, version, sender_versioned, source, details, published, url, tags,
            lang, title, text, aside, passage_ends, vector, vectors, {TOKEN_COLUMNS}
            FROM entries_{g} LEFT JOIN sources_{g} USING (doc)
            LEFT JOIN content_{g} USING (doc) LEFT JOIN passages_{g} USING (doc) WHERE {clause}""",
        arguments,
    )
    return [_entry(db, g, dimension, row) for row in rows.fetchall()]


def read_candidates(
    db: Connection, g: int, ids: Sequence[str], vector: "Vectors | None"
) -> dict[str, Candidate]:
    passages = "NULL" if vector is None else f"(SELECT vectors FROM passages_{g} p WHERE p.doc = e.doc)"
    rows = db.execute(
        f"""SELECT {passages}, id, title, text, url, published, tags, vector, lang, prints, aside,
            passage_ends, {TOKEN_COLUMNS}
            FROM entries_{g} e JOIN content_{g} USING (doc) WHERE id IN ({marks(ids)})""",
        ids,
    ).fetchall()
    cosines = iter(() if vector is None else passage_cosines([row[0] for row in rows], vector))
    return {
        id_: Candidate(
            *(id_, title, text, url, published, StoredTags(tags), dict(zip(FIELDS, tokens, strict=True))),
            *(to_vector(own), next(cosines, ()), lang, prints.split(), aside, list(map(int, ends.split()))),
        )
        for _, id_, title, text, url, published, tags, own, lang, prints, aside, ends, *tokens in rows
    }


def _entry(db: Connection, g: int, dimension: int, row: tuple[Any, ...]) -> Entry:
    doc, id_, version, sender_versioned, source, details, *content = row
    write = Write(id_, version, bool(sender_versioned), source and json.loads(source))
    if source is None:
        return Entry(write)
    published, url, tags, lang, title, text, aside, ends, vector, passages, *tokens = content
    keywords: dict[Facet, list[str]] = defaultdict(list)
    for facet, value in db.execute(f"SELECT facet, value FROM keywords_{g} WHERE doc = ?", [doc]):
        keywords[facet].append(value)
    return detailed_entry(
        *(write, details, url, published, json.loads(tags), dict(keywords)),
        title=title,
        text=text,
        aside=aside,
        passage_ends=tuple(map(int, ends.split())),
        lang=lang,
        tokens=dict(zip(FIELDS, tokens, strict=True)),
        vector=to_vector(vector),
        passages=np.frombuffer(passages, "<f4").reshape(-1, dimension),
    )


def _has_terms(db: Connection, g: int, doc: int, enrichment: Enrichment) -> bool:
    stored = db.execute(f"SELECT {TOKEN_COLUMNS} FROM content_{g} WHERE doc = ?", [doc]).fetchone()
    return bool(stored == tuple(enrichment.tokens.get(field, "") for field in FIELDS))


def _add_content(db: Connection, g: int, doc: int, entry: Entry, enrichment: Enrichment) -> None:
    tokens = [enrichment.tokens.get(field, "") for field in FIELDS]
    vector = None if enrichment.vector is None else _blob(enrichment.vector)
    tags = _json(dict(entry.tags))
    content: list[Any] = [doc, enrichment.lang, entry.url, tags, vector, *tokens]
    content += [" ".join(prints_of(entry)), " ".join(map(str, enrichment.passage_ends))]
    content += [enrichment.title, enrichment.text, enrichment.aside]
    db.execute(f"INSERT INTO content_{g} VALUES ({marks(content)})", content)
    db.execute(f"INSERT INTO passages_{g} VALUES (?, ?)", (doc, _blob(enrichment.passages)))
    db.execute(
        f"INSERT INTO postings_{g} (rowid, {TOKEN_COLUMNS}) VALUES (?, {marks(tokens)})", (doc, *tokens)
    )
    _count(db, g, enrichment.lang, tokens, +1)


def _describe(db: Connection, g: int, doc: int, entry: Entry, enrichment: Enrichment) -> None:
    """Write all that can change while the terms and vectors stay: the source, the tags and the keywords."""
    source, tags = _json(entry.write.source), _json(dict(entry.tags))
    db.execute(f"REPLACE INTO sources_{g} VALUES (?, ?, ?)", (doc, source, details_of(entry, enrichment)))
    db.execute(
        f"UPDATE content_{g} SET (tags, url) = (?1, ?2) WHERE doc = ?3 AND (tags, url) IS NOT (?1, ?2)",
        (tags, entry.url, doc),
    )
    old = set(db.execute(f"SELECT facet, value, doc FROM keywords_{g} WHERE doc = ?", [doc]))
    new = {(facet, value, doc) for facet, values in entry.keywords.items() for value in values}
    db.executemany(f"DELETE FROM keywords_{g} WHERE (facet, value, doc) = (?, ?, ?)", old - new)
    db.executemany(f"INSERT INTO keywords_{g} VALUES (?, ?, ?)", new - old)
    for text in (value for facet, value, _ in new - old if facet == "text"):
        holders = f"SELECT doc, value FROM keywords_{g} WHERE facet = 'text' AND value = ?"
        if len(twins := db.execute(f"{holders} ORDER BY doc DESC LIMIT 2", [text]).fetchall()) > 1:
            db.executemany(f"INSERT OR IGNORE INTO twins_{g} (doc, text) VALUES (?, ?)", twins)


def _remove_content(db: Connection, g: int, doc: int) -> set[str]:
    """Gives the words that it had."""
    stored = db.execute(
        f"SELECT lang, title, text, aside, {TOKEN_COLUMNS} FROM content_{g} WHERE doc = ?", [doc]
    )
    lang, title, text, aside, *tokens = stored.fetchone()
    _count(db, g, lang, tokens, -1)
    db.execute(f"DELETE FROM postings_{g} WHERE rowid = ?", [doc])  # first: it reads the content
    for table in ("content", "sources", "passages", "keywords", "twins"):
        db.execute(f"DELETE FROM {table}_{g} WHERE doc = ?", [doc])
    return words_of(title, text, aside)


def _count(db: Connection, g: int, lang: str, tokens: list[str], sign: int) -> None:
    sql = f"INSERT INTO languages_{g} VALUES (?1, ?2) ON CONFLICT DO UPDATE SET documents = documents + ?2"
    db.execute(sql, [lang, sign])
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
