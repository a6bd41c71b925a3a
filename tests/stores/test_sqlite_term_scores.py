import sqlite3
from contextlib import closing

import pytest

from gistrank.index import Index
from gistrank.stores.protocol import NO_FILTERS, TermQuery
from gistrank.stores.sqlite.clauses import expression


def test_kept_term_scores_rank_as_fts5_does_and_follow_writes(tmp_path):
    texts = ["red fox", "red red hen", "blue jay", "fox and hen", "cod", "eel", "red fox", "elk", "ant"]
    query = TermQuery(
        (("red",), ("fox",), ("fox",), ("red", "hen"), ("zebra",)), {"text": 1, "keyphrases": 0.1}
    )
    with Index(tmp_path / "portal.db") as index:
        for count in (5, 9):
            index.ingest({"id": number, "text": text} for number, text in enumerate(texts[:count]))
            sql = "SELECT -bm25(postings_1, 0, 1, 0.1, 0, 0, 0) FROM postings_1(?) ORDER BY 1 DESC"
            with closing(sqlite3.connect(tmp_path / "portal.db")) as db:
                direct = [score for (score,) in db.execute(sql, [expression(query)])]
            for limit in (1, 3, 20):
                kept = index.generation.match(query, NO_FILTERS, limit)
                assert (kept.scores, kept.total) == (pytest.approx(direct[:limit]), len(direct))
