import pytest

from gistrank.index import Index
from gistrank.stores.protocol import NO_FILTERS, Filters, TermQuery


def test_kept_term_scores_rank_as_fts5_does_and_follow_writes(tmp_path):
    texts = ["red fox", "red red hen", "blue jay", "fox and hen", "cod", "eel", "red fox", "elk", "ant"]
    query = TermQuery(
        (("red",), ("fox",), ("fox",), ("red", "hen"), ("zebra",)), {"text": 1, "keyphrases": 0.1}
    )
    with Index(tmp_path / "portal.db") as index:
        for count in (5, 9):
            index.ingest({"id": number, "text": text} for number, text in enumerate(texts[:count]))
            every = Filters(ids=frozenset(map(str, range(count))))  # with a filter, FTS5 itself adds up
            for limit in (1, 3, 20):
                kept, direct = (index.generation.match(query, by, limit) for by in (NO_FILTERS, every))
                assert (kept.ids, kept.total) == (direct.ids, direct.total)
                assert kept.scores == pytest.approx(direct.scores)
