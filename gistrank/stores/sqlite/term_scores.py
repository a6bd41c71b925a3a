"""FTS5's scores, kept term by term until the next write.

Its `bm25()` is a sum over the query's phrases, and costs a microsecond for each document that matches.
Common words match the most documents, and come again in the most queries.
"""

import threading
from collections import Counter
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from gistrank.mmr import Scores
from gistrank.records import FIELDS
from gistrank.stores.protocol import FAVOUR, Phrase, Ranked, TermQuery
from gistrank.stores.sqlite.clauses import expression, favoured
from gistrank.stores.sqlite.database import marks

MOST_POSTINGS = 4_000_000  # 64 MB
_POSTING = np.dtype([("doc", np.int64), ("score", np.float64)])
_ENTRY_COST = 32  # in postings: what a term takes besides them

Postings = NDArray[np.void]


class Twins:
    """The documents whose text is another's too. One that is gone may stay: it matches nothing."""

    def __init__(self, generation: int) -> None:
        self._g, self._lock = generation, threading.Lock()
        self._read, self._docs = 0, np.empty(0, np.int64)
        self._texts: dict[int, str] = {}

    def among(self, db: Connection, docs: NDArray[np.int64]) -> dict[int, str]:
        """Those of the ascending `docs`, each with its `text` keyword."""
        with self._lock:
            if new := db.execute(f"SELECT * FROM twins_{self._g} WHERE number > ?", [self._read]).fetchall():
                self._texts |= {doc: text for _, doc, text in new}
                self._read, self._docs = new[-1][0], np.union1d(self._docs, [doc for _, doc, _ in new])
            twins = self._docs
        held = twins[docs.searchsorted(twins) < docs.searchsorted(twins, "right")]
        return {doc: self._texts[doc] for doc in held.tolist()}


class TermScores:
    """Of one revision of one generation. Call it inside a transaction that sees that revision."""

    def __init__(self, generation: int, revision: int, twins: Twins) -> None:
        self._g, self.revision, self.twins = generation, revision, twins
        self._kept: dict[tuple[object, ...], Postings] = {}
        self._size = 0

    def best(self, db: Connection, query: TermQuery, among: list[int] | None, limit: int) -> Ranked:
        """Of the documents that hold a phrase; or of those `among`, whether they hold one or not."""
        postings = [self._postings(db, phrase, query) for phrase in query.phrases]
        postings.append(np.zeros(len(among or ()), _POSTING))
        postings[-1]["doc"] = among or ()
        docs, scores = (np.concatenate([each[name] for each in postings]) for name in ("doc", "score"))
        if not len(docs):
            return Ranked()
        order = docs.argsort(kind="stable")  # merges the sorted runs
        firsts = np.diff(docs[order], prepend=-1).nonzero()[0]
        docs, scores = docs[order[firsts]], np.add.reduceat(scores[order], firsts)
        if query.favoured:
            sql = f"SELECT rowid FROM postings_{self._g} WHERE postings_{self._g} MATCH ?"
            if titled := [doc for (doc,) in db.execute(sql, [favoured(query)])]:
                scores += FAVOUR * np.isin(docs, titled)
        kept = slice(None) if among is None else np.isin(docs, among)
        return self.ranked(db, docs[kept], scores[kept], limit)

    def ranked(self, db: Connection, docs: NDArray[np.int64], scores: Scores, limit: int) -> Ranked:
        """The best of these matches, which come by ascending `doc`."""
        places = np.arange(len(docs))
        if 0 < limit < len(docs):  # by value, so that ties at the cut fall the same way at any limit
            places = places[scores >= np.partition(scores, -limit)[-limit]]
        places = places[np.argsort(-scores[places], kind="stable")[:limit]]
        best = docs[places].tolist()
        ids = dict(db.execute(f"SELECT doc, id FROM entries_{self._g} WHERE doc IN ({marks(best)})", best))
        counts = Counter((texts := self.twins.among(db, docs)).values())
        # Another thread may have loaded vectors that are newer than this transaction's view.
        seen = [(doc, score) for doc, score in zip(best, scores[places].tolist(), strict=True) if doc in ids]
        return Ranked(
            [ids[doc] for doc, _ in seen],
            [score for _, score in seen],
            len(docs),
            {ids[doc]: texts[doc] for doc, _ in seen if doc in texts},
            {text: count for text, count in counts.items() if count > 1},
        )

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
