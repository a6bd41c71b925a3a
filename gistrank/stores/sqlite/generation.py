"""One generation's documents: writes, and the answers that ranking asks for."""

import json
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from sqlite3 import Connection
from typing import Any

from gistrank.errors import StaleGenerationError
from gistrank.records import Entry, Facet, Field, Outcome, Vectors
from gistrank.stores import format_one
from gistrank.stores.protocol import (
    COMPLETIONS,
    NO_FILTERS,
    Candidate,
    FieldStatistics,
    Filters,
    IndexRecord,
    Pool,
    Ranked,
    Sort,
    TermQuery,
)
from gistrank.stores.sqlite.clauses import selection
from gistrank.stores.sqlite.database import Database, marks
from gistrank.stores.sqlite.rows import read_candidates, read_entries, write_entries
from gistrank.stores.sqlite.term_scores import TermScores, Twins
from gistrank.stores.sqlite.vectors import PassageVectors

_PAGE = 256  # entries read at a time
_LAST_CHARACTER = "\U0010ffff"


class SqliteGeneration:
    has_vector_search, is_remote = True, False

    def __init__(self, database: Database, record: IndexRecord) -> None:
        self.record = record
        self._database, self._g = database, record.generation
        self._vectors = PassageVectors(record.generation, record.dimension)
        self._term_scores = TermScores(record.generation, -1, Twins(record.generation))
        self._frequencies = lru_cache(20_000)(self._count_term)

    def check_current(self, db: Connection) -> None:
        """Raise unless this very generation is live or being filled."""
        row = db.execute(
            "SELECT record FROM generations WHERE number = ? "
            "AND number >= coalesce((SELECT number FROM generations WHERE live), 0)",
            [self._g],
        ).fetchone()
        if not row or IndexRecord(**json.loads(row[0])) != self.record:
            raise StaleGenerationError(f"{self._database.path} was reindexed meanwhile")

    def write(
        self, entries: Sequence[Entry], *, rewrite: bool = False, refresh: bool = True
    ) -> list[Outcome]:
        with self._database.transaction(write=True) as db:
            self.check_current(db)
            outcomes = write_entries(db, self._g, entries, self._last_change(db) + 1, rewrite)
        if refresh:
            self.refresh()
        return outcomes

    def refresh(self) -> None:
        """A commit is searchable at once; this makes the file whole without its log."""
        self._database.settle()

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

    def ids(self) -> Iterator[str]:
        sql, after = f"SELECT number, id FROM entries_{self._g} WHERE number > ? ORDER BY 1 LIMIT {_PAGE}", 0
        while True:
            with self._database.connection() as db:
                if not (page := db.execute(sql, [after]).fetchall()):
                    return
            yield from (id_ for _, id_ in page)
            after = page[-1][0]

    def match(
        self, query: TermQuery | None, filters: Filters, limit: int, *, sort: Sort | None = None
    ) -> Ranked:
        with self._database.transaction() as db:
            return self._match(db, query, filters, limit, sort)

    def nearest(self, vector: Vectors, filters: Filters, limit: int, *, floor: float) -> Ranked:
        with self._database.transaction() as db:
            return self._nearest(db, vector, filters, limit, floor)

    def candidates(self, ids: Sequence[str], vector: "Vectors | None" = None) -> dict[str, Candidate]:
        with self._database.transaction() as db:
            return read_candidates(db, self._g, ids, vector)

    def pool(
        self, query: TermQuery | None, vector: "Vectors | None", filters: Filters, size: int, *, floor: float
    ) -> Pool:
        with self._database.transaction() as db:
            lexical = self._match(db, query, filters, size) if query else Ranked()
            semantic = Ranked() if vector is None else self._nearest(db, vector, filters, size, floor)
            ids = list(dict.fromkeys([*lexical.ids, *semantic.ids]))
            return Pool(lexical, semantic, read_candidates(db, self._g, ids, vector))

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

    def words(self, near: Sequence[str] = (), prefix: str = "", *, any_start: bool = False) -> dict[str, int]:
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        starting = f"FROM words_{self._g} WHERE word BETWEEN ?1 AND ?1 || '{_LAST_CHARACTER}'"
        found = []
        with self._database.transaction() as db:
            for word in near:
                sql = f"SELECT group_concat(word, ' ') {starting} AND length(word) BETWEEN ?2 - 2 AND ?2 + 2"
                (others,) = db.execute(sql, ["" if any_start else word[0], len(word)]).fetchone()
                close = extract(word, (others or "").split(), scorer=OSA.distance, score_cutoff=2, limit=None)
                found += [other for other, _, _ in close]
            sql = f"SELECT * FROM words_{self._g} WHERE word IN (SELECT value FROM json_each(?))"
            counts = dict(db.execute(sql, [json.dumps(found)]))
            if prefix:
                sql = f"SELECT * {starting} ORDER BY documents DESC, word LIMIT {COMPLETIONS}"
                counts.update(db.execute(sql, [prefix]))
        return counts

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
        whole = not query and filters == NO_FILTERS and prefixes is None and values is None
        if name == "lang" and whole and self.record.format > 1:  # asked for after every write
            sql = f"SELECT * FROM languages_{self._g} WHERE documents >= max(?, 1) ORDER BY 2 DESC, 1 LIMIT ?"
            with self._database.connection() as db:
                return dict(db.execute(sql, [min_count, -1 if limit is None else limit]))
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

    def _allowed(self, db: Connection, filters: Filters, query: TermQuery | None = None) -> list[int] | None:
        selected = selection(self._g, filters, query)
        return [doc for (doc,) in db.execute(*selected)] if selected else None

    def _scores(self, db: Connection) -> TermScores:
        scores, revision = self._term_scores, self._last_change(db)
        if scores.revision != revision:
            scores = self._term_scores = TermScores(self._g, revision, scores.twins)
        return scores

    def _nearest(self, db: Connection, vector: Vectors, filters: Filters, limit: int, floor: float) -> Ranked:
        docs, cosines = self._vectors.snapshot(db).near(vector, self._allowed(db, filters), floor)
        return self._scores(db).ranked(db, docs, cosines, limit)

    def _match(
        self, db: Connection, query: TermQuery | None, filters: Filters, limit: int, sort: Sort | None = None
    ) -> Ranked:
        g = self._g
        if query and limit and not sort:
            plain = filters == NO_FILTERS and not query.required and not query.also
            return self._scores(db).best(
                db, query, None if plain else self._allowed(db, filters, query), limit
            )
        matching, arguments = selection(g, filters, query) or (f"SELECT doc FROM entries_{g} WHERE live", [])
        order, bounds = "", []
        if sort:
            value, direction = "published", "DESC" if sort.descending else "ASC"
            if sort.key is not None:
                value = f"""(SELECT {"max" if sort.descending else "min"}(value) FROM keywords_{g} k
                    WHERE k.doc = e.doc AND facet = 'order' AND value BETWEEN ? AND ?)"""
                bounds = [f"{sort.key}\t", f"{sort.key}\n"]
            order = f"{value} {direction} NULLS LAST, "
        sql = f"SELECT id FROM entries_{g} e WHERE doc IN ({matching}) ORDER BY {order}id LIMIT ?"
        ids = [id_ for (id_,) in db.execute(sql, [*arguments, *bounds, limit])] if limit else []
        total = len(ids)
        if total == limit:
            (total,) = db.execute(f"SELECT count(*) FROM ({matching})", arguments).fetchone()
        return Ranked(ids, [0.0] * len(ids), total)
