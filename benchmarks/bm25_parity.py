"""Our BM25 against OpenSearch's `_score`, for the first 100 hits of every Cranfield query."""

import os
import sys
from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks import harness
from gistrank.index import Index
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.bm25 import Bm25
from gistrank.ranking.scoring import Words
from gistrank.ranking.settings import FIELD_WEIGHTS
from gistrank.ranking.stages import rank
from gistrank.stores.protocol import NO_FILTERS, Generation, TermQuery
from gistrank.text.analysis import analyze
from scripts.servers import OpenSearch

TOLERANCE = 1e-5


def bm25_scores(
    generation: Generation, terms: Sequence[str], weights: Mapping
) -> tuple[np.ndarray, np.ndarray]:
    """Our scores and the server's, for the server's first 100 hits."""
    phrases, fields = tuple((term,) for term in terms), list(weights)
    pool = generation.pool(TermQuery(phrases, weights), None, NO_FILTERS, 100, floor=0)
    words = Words(Bm25(), weights, generation.statistics(terms, fields))
    ours = rank(Query("", phrases), [pool.candidates[id] for id in pool.lexical.ids], [words])
    return ours.scores, np.array(pool.lexical.scores)


def main() -> None:
    folder = harness.arguments(__doc__).parse_args().data / "retrieval/cranfield"
    os.environ["GISTRANK_KEYPHRASE_METHOD"] = "fast"  # any keyphrases will do
    queries = [analyze(query["text"], "en") for query in harness.read_jsonl(folder / "queries.jsonl")]
    worst = 0.0
    with OpenSearch() as server:
        for shards in (1, 3):
            with Index(f"{server.url}/cranfield-{shards}", shards=shards) as index:
                index.ingest(harness.read_jsonl(folder / "corpus.jsonl"))
                pairs = [bm25_scores(index.generation, terms, FIELD_WEIGHTS) for terms in queries]
            errors = np.concatenate([np.abs(ours / theirs - 1) for ours, theirs in pairs])
            print(f"  shards {shards}: worst relative error {errors.max():.1e} in {len(errors):,} hits")
            worst = max(worst, errors.max())
    if not worst <= TOLERANCE:
        sys.exit(f"past the tolerance of {TOLERANCE}")


if __name__ == "__main__":
    main()
