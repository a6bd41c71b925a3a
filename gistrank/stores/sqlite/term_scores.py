"""FTS5's scores, kept term by term until the next write.

Its `bm25()` is a sum over the query's phrases, and costs a microsecond for each document that matches.
Common words match the most documents, and come again in the most queries.
"""

from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from gistrank.records import FIELDS
from gistrank.stores.protocol import Phrase, Ranked, TermQuery
from gistrank.stores.sqlite.clauses import expression
from gistrank.stores.sqlite.database import marks

MOST_POSTINGS = 4_000_000  # 64 MB
_POSTING = np.dtype([("doc", np.int64), ("score", np.float64)])
_ENTRY_COST = 32  # in postings: what a term takes besides them

Postings = NDArray[np.void]


class TermScores:
    """Of one revision of one generation. Call it inside a transaction that sees that revision."""

    def __init__(self, generation: int, revision: int) -> None:
        self._g, self.revision = generation, revision
        self._kept: dict[tuple[object, ...], Postings] = {}
        self._size = 0

    def best(self, db: Connection, query: TermQuery, limit: int) -> Ranked:
        """For a query with phrases, none of them required, and no filters."""
        postings = [self._postings(db, phrase, query) for phrase in query.phrases]
        docs, scores = (np.concatenate([each[name] for each in postings]) for name in ("doc", "score"))
        if not len(docs):
            return Ranked()
        order = docs.argsort(kind="stable")  # merges the sorted runs
        firsts = np.diff(docs[order], prepend=-1).nonzero()[0]
        docs, scores = docs[order[firsts]], np.add.reduceat(scores[order], firsts)
        places = np.arange(len(docs))
        if limit < len(docs):  # by value, so that ties at the cut fall the same way at any limit
            places = places[scores >= np.partition(scores, -limit)[-limit]]
        places = places[np.argsort(-scores[places], kind="stable")[:limit]]
        best = docs[places].tolist()
        ids = dict(db.execute(f"SELECT doc, id FROM entries_{self._g} WHERE doc IN ({marks(best)})", best))
        return Ranked([ids[doc] for doc in best], scores[places].tolist(), len(docs))

    def _postings(self, db: Connection, phrase: Phrase, query: TermQuery) -> Postings:
        weights = [query.weights.get(field, 0) for field in FIELDS]
        found = self._kept.get(key := (phrase, *weights))
        if found is None:
            table = f"postings_{self._g}"
            sql = f"SELECT rowid, -bm25({table}, {marks(FIELDS)}) FROM {table} WHERE {table} MATCH ?"
            rows = db.execute(sql, [*weights, expression(TermQuery((phrase,), query.weights))])
            found = np.fromiter(rows, _POSTING)
            if self._size > MOST_POSTINGS:
                self._kept, self._size = {}, 0
            self._kept[key] = found
            self._size += len(found) + _ENTRY_COST
        return found
