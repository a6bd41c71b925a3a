"""Warm search over Reuters on SQLite, against its floor: encoding the query, and one product with all
passage vectors."""

from benchmarks import harness

harness.one_thread()

import random  # noqa: E402

import numpy as np  # noqa: E402

from benchmarks import indexes  # noqa: E402
from gistrank.encoders.embedding import embed_queries  # noqa: E402
from gistrank.encoders.loading import load_encoder  # noqa: E402

ROUNDS, QUERIES = 5, 40
OTHERS = {
    "hybrid, diversity 0": {"diversity": 0},
    "lexical": {"mode": "lexical"},
    "semantic": {"mode": "semantic"},
    "lexical tfidf": {"mode": "lexical", "scorer": "tfidf"},
    "lexical frequency": {"mode": "lexical", "scorer": "frequency"},
    "lexical ast": {"mode": "lexical", "scorer": "ast"},
    "hybrid, explained, with facets": {"explain": True, "facets": 10},
}


def searching(index, queries, **options):
    """Each round has queries of its own, so only their common words were seen before."""
    return lambda number: [index.search(query, **options) for query in queries[number]]


def main():
    arguments = indexes.arguments(__doc__).parse_args()
    with indexes.work_folder(arguments.work) as work:
        index = indexes.open_built(work / "reuters.db", arguments.data / "corpora/reuters21578.jsonl")
        entries = list(index.generation.scan())
        found = [entry.enrichment for entry in entries]
        passages = np.concatenate([each.passages for each in found])
        encoder, sample = load_encoder(index.generation.record.model), random.Random(0).sample
        kinds = {
            "keyphrases": sorted({each.keyphrases[0].text for each in found if each.keyphrases}),
            "headlines": sorted({each.title.lower() for each in found if each.title}),
        }
        del entries, found
        for kind, texts in kinds.items():
            queries, *others = (
                [sample(texts, QUERIES) for _ in range(ROUNDS + 1)] for _ in range(1 + len(OTHERS))
            )

            def floor(number, queries=queries):
                return [passages @ embed_queries(encoder, [query])[0] for query in queries[number]]

            print(f"Stories' {kind} as queries; {len(passages):,} passages")
            contenders = {"floor": floor, "default search": searching(index, queries)}
            contenders |= {
                name: searching(index, own, **OTHERS[name]) for name, own in zip(OTHERS, others, strict=True)
            }
            timings = harness.race(contenders, ROUNDS)
            harness.print_rates(timings, QUERIES, "queries")
            harness.print_ratio(timings, "floor", "default search")


if __name__ == "__main__":
    main()
