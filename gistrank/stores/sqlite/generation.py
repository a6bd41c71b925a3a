"""One generation's documents: writes, and the answers that ranking asks for."""

import json
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from sqlite3 import Connection
from typing import Any

from gistrank.errors import StaleGenerationError
from gistrank.records import FIELDS, Entry, Facet, Field, Outcome, Vectors
from gistrank.stores import format_one
from gistrank.stores.protocol import (
    NO_FILTERS,
    Candidate,
    FieldStatistics,
    Filters,
    IndexRecord,
    Pool,
    Ranked,
    TermQuery,
)
from gistrank.stores.sqlite.clauses import expression, selection
from gistrank.stores.sqlite.database import Database, marks
from gistrank.stores.sqlite.rows import StoredTags, best_cosines, read_entries, to_vector, write_entry
from gistrank.stores.sqlite.schema import TOKEN_COLUMNS
from gistrank.stores.sqlite.term_scores import TermScores
from gistrank.stores.sqlite.vectors import PassageVectors

_PAGE = 256  # entries read at a time
_LAST_CHARACTER = "\U0010ffff"


class SqliteGeneration:
    has_vector_search = True

    def __init__(self, database: Database, record: IndexRecord) -> None:
        self.record = record
        self._database, self._g = database, record.generation
        self._vectors = PassageVectors(record.generation, record.dimension)
        self._term_scores = TermScores(record.generation, -1)
        self._frequencies = lru_cache(20_000)(self._count_term)

    def check_current(self, db: Connection) -> None:
        """Raise unless this very generation is live or being filled."""
        row = db.execute(
            "SELECT record FROM generations WHERE number = ? "
            "AND number >= (SELECT number FROM generations WHERE live)",
            [self._g],
        ).fetchone()
        if not row or IndexRecord(**json.loads(row[0])) != self.record:
            raise StaleGenerationError(f"{self._database.path} was reindexed meanwhile")

    def write(
        self, entries: Sequence[Entry], *, rewrite: bool = False, refresh: bool = True
    ) -> list[Outcome]:
        with self._database.transaction(write=True) as db:
            self.check_current(db)
            changes = enumerate(entries, self._last_change(db) + 1)
            return [write_entry(db, self._g, entry, change, rewrite) for change, entry in changes]

    def refresh(self) -> None:
        """A commit is searchable at once."""

    def get(self, ids: Sequence[str]) -> dict[str, Entry]:
        with self._database.transaction() as db:
            pages = (list(ids[start : start + _PAGE]) for start in range(0, len(ids), _PAGE))
            return {
                e.write.id: e for page in pages for e in self._entries(db, f"id IN ({marks(page)})", page)
            }

    def clock_versions(self, ids: Sequence[str]) -> dict[str, int]:
        sql = f"""SELECT id, version FROM entries_{self._g}
            WHERE id IN (SELECT value FROM json_each(?)) AND NOT sender_versioned"""
        with self._database.connection() as db:
            return dict(db.execute(sql, [json.dumps(list(ids))]))

    def checkpoint(self) -> int:
        with self._database.connection() as db:
            return self._last_change(db)

    def revision(self) -> Hashable:
        with self._database.connection() as db:
            return self._last_change(db), db.execute("SELECT max(number) FROM rules").fetchone()

    def scan(self, since: int | None = None) -> Iterator[Entry]:
        # A transaction for each page: one held throughout would make the write-ahead log grow without end.
        column, after = ("number", 0) if since is None else ("change", since)
        page = f"SELECT {column} AS mark FROM entries_{self._g} WHERE mark > ? ORDER BY mark LIMIT {_PAGE}"
        while True:
            with self._database.transaction() as db:
                (last,) = db.execute(f"SELECT max(mark) FROM ({page})", [after]).fetchone()
                if last is None:
                    return
                entries = self._entries(
                    db, f"{column} > ? AND {column} <= ? ORDER BY {column}", [after, last]
                )
            yield from entries
            after = last

    def match(
        self, query: TermQuery | None, filters: Filters, limit: int, *, newest_first: bool = False
    ) -> Ranked:
        with self._database.transaction() as db:
            return self._match(db, query, filters, limit, newest_first)

    def nearest(self, vector: Vectors, filters: Filters, limit: int, *, floor: float) -> Ranked:
        with self._database.transaction() as db:
            snapshot = self._vectors.snapshot(db)
            return snapshot.nearest(snapshot.cosines(vector), self._allowed(db, filters), limit, floor)

    def candidates(self, ids: Sequence[str], vector: "Vectors | None" = None) -> dict[str, Candidate]:
        with self._database.transaction() as db:
            return self._candidates(db, ids, vector)

    def pool(
        self, query: TermQuery | None, vector: "Vectors | None", filters: Filters, size: int, *, floor: float
    ) -> Pool:
        with self._database.transaction() as db:
            lexical = self._match(db, query, filters, size) if query else Ranked()
            semantic = Ranked()
            if vector is not None:
                snapshot = self._vectors.snapshot(db)
                semantic = snapshot.nearest(snapshot.cosines(vector), self._allowed(db, filters), size, floor)
            found = self._candidates(db, list(dict.fromkeys([*lexical.ids, *semantic.ids])), vector)
        # Another thread may have loaded vectors that are newer than this transaction's view.
        seen = [place for place, id_ in enumerate(semantic.ids) if id_ in found]
        semantic = Ranked([semantic.ids[p] for p in seen], [semantic.scores[p] for p in seen], semantic.total)
        return Pool(lexical, semantic, found)

    def statistics(self, terms: Sequence[str], fields: Sequence[Field]) -> dict[Field, FieldStatistics]:
        with self._database.transaction() as db:
            revision = self._last_change(db)
            rows = db.execute(f"SELECT field, documents, tokens FROM lengths_{self._g}")
            lengths = {field: (documents, tokens) for field, documents, tokens in rows}
        counted = {term: self._frequencies(term, revision) for term in terms}
        return {
            field: FieldStatistics(
                *lengths.get(field, (0, 0)),
                {term: counts[field] for term, counts in counted.items() if field in counts},
            )
            for field in fields
        }

    def near_terms(self, term: str, limit: int) -> dict[str, int]:
        from rapidfuzz.distance import OSA

        with self._database.connection() as db:
            rows = db.execute(
                f"""SELECT term, max(doc) FROM terms_{self._g} WHERE term >= ? AND term <= ?
                    AND col IN ('title_tokens', 'text_tokens') AND abs(length(term) - ?) <= 2
                    GROUP BY term""",
                [term[:1], term[:1] + _LAST_CHARACTER, len(term)],
            ).fetchall()
        near = sorted((OSA.distance(term, other, score_cutoff=2), -count, other) for other, count in rows)
        return dict([(other, -count) for edits, count, other in near if 0 < edits <= 2][:limit])

    def facet(
        self,
        name: Facet,
        *,
        query: TermQuery | None = None,
        filters: Filters = NO_FILTERS,
        prefixes: Sequence[str] | None = None,
        values: Sequence[str] | None = None,
        min_count: int = 1,
        limit: int | None = None,
    ) -> dict[str, int]:
        source, among = f"keywords_{self._g} WHERE", []
        if selected := selection(self._g, filters, query):
            # By document; but by value where some are named, and the plus keeps SQLite off the other index.
            by = "WHERE +doc" if prefixes or values else f"INDEXED BY document_keywords_{self._g} WHERE doc"
            source, among = f"keywords_{self._g} {by} IN ({selected[0]}) AND", selected[1]
        if values is not None:
            wanted, bounds = "value IN (SELECT value FROM json_each(?))", [[json.dumps(list(values))]]
        else:
            starts = [""] if prefixes is None else prefixes
            wanted, bounds = "value BETWEEN ? AND ?", [[start, start + _LAST_CHARACTER] for start in starts]
        sql = f"""SELECT value, count(*) AS n FROM {source} facet = ? AND {wanted}
            GROUP BY value HAVING n >= ? ORDER BY n DESC, value LIMIT ?"""
        counts: dict[str, int] = {}
        with self._database.transaction() as db:
            for bound in bounds:
                counts.update(
                    db.execute(sql, [*among, name, *bound, min_count, -1 if limit is None else limit])
                )
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:limit])

    def _last_change(self, db: Connection) -> int:
        return int(db.execute(f"SELECT coalesce(max(change), 0) FROM entries_{self._g}").fetchone()[0])

    def _entries(self, db: Connection, clause: str, arguments: list[Any]) -> list[Entry]:
        if self.record.format == 1:
            return format_one.sqlite_entries(db, self._g, clause, arguments)
        return read_entries(db, self._g, self.record.dimension, clause, arguments)

    def _count_term(self, term: str, revision: int) -> dict[str, int]:
        """Documents by field. FTS5 walks the term's postings for this, hence the cache by revision."""
        with self._database.connection() as db:
            rows = db.execute(f"SELECT col, doc FROM terms_{self._g} WHERE term = ?", [term])
            return {column.removesuffix("_tokens"): count for column, count in rows}

    def _allowed(self, db: Connection, filters: Filters) -> list[int] | None:
        selected = selection(self._g, filters)
        return [doc for (doc,) in db.execute(*selected)] if selected else None

    def _match(
        self,
        db: Connection,
        query: TermQuery | None,
        filters: Filters,
        limit: int,
        newest_first: bool = False,
    ) -> Ranked:
        g = self._g
        if (
            query
            and query.phrases
            and limit
            and not (query.required or newest_first or filters != NO_FILTERS)
        ):
            scores, revision = self._term_scores, self._last_change(db)
            if scores.revision != revision:
                scores = self._term_scores = TermScores(g, revision)
            return scores.best(db, query, limit)
        matching, arguments = selection(g, filters, query) or (f"SELECT doc FROM entries_{g} WHERE live", [])
        if not limit:
            rows = []
        elif query and not newest_first:
            passing, values = selection(g, filters) or ("", [])
            # The plus keeps SQLite from running the full-text query again for each document that passes.
            best = f"""SELECT rowid AS doc, -bm25(postings_{g}, {marks(FIELDS)}) AS score FROM postings_{g}
                WHERE postings_{g} MATCH ? {passing and f"AND +rowid IN ({passing})"}
                ORDER BY score DESC, doc LIMIT ?"""
            rows = db.execute(
                f"SELECT id, score FROM ({best}) JOIN entries_{g} USING (doc) ORDER BY score DESC, doc",
                [*(query.weights.get(field, 0) for field in FIELDS), expression(query), *values, limit],
            ).fetchall()
        else:
            order = "published DESC, id" if newest_first else "id"
            sql = f"SELECT id, 0.0 FROM entries_{g} WHERE doc IN ({matching}) ORDER BY {order} LIMIT ?"
            rows = db.execute(sql, [*arguments, limit]).fetchall()
        total = len(rows)
        if total == limit:
            (total,) = db.execute(f"SELECT count(*) FROM ({matching})", arguments).fetchone()
        return Ranked([id_ for id_, _ in rows], [score for _, score in rows], total)

    def _candidates(
        self, db: Connection, ids: Sequence[str], vector: "Vectors | None"
    ) -> dict[str, Candidate]:
        g = self._g
        passages = "NULL" if vector is None else f"(SELECT vectors FROM passages_{g} p WHERE p.doc = e.doc)"
        rows = db.execute(
            f"""SELECT {passages}, id, title, text, url, published, lang, tags, vector, {TOKEN_COLUMNS}
                FROM entries_{g} e JOIN content_{g} USING (doc) WHERE id IN ({marks(ids)})""",
            ids,
        ).fetchall()
        cosines = iter(() if vector is None else best_cosines([row[0] for row in rows if row[0]], vector))
        found = {}
        for blob, id_, title, text, url, published, lang, tags, own, *tokens in rows:
            fields, similarity = dict(zip(FIELDS, tokens, strict=True)), next(cosines) if blob else None
            found[id_] = Candidate(
                id_, title, text, url, published, StoredTags(tags), fields, to_vector(own), similarity, lang
            )
        return found
