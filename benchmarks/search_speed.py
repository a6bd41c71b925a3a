"""Warm search over Reuters on SQLite, against its floor: encoding the query, and one product with all
passage vectors. Then the same search at a tenth of the documents and, with --large, at ten times as many."""

from benchmarks import harness

harness.one_thread()

import random  # noqa: E402
from dataclasses import replace  # noqa: E402
from itertools import islice  # noqa: E402

import numpy as np  # noqa: E402

from benchmarks import indexes  # noqa: E402
from gistrank.encoders.embedding import embed_queries  # noqa: E402
from gistrank.encoders.loading import load_encoder  # noqa: E402
from gistrank.index import Index  # noqa: E402
from gistrank.stores.protocol import NO_FILTERS  # noqa: E402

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


def varied(entry, copy, rng):
    """The entry under another id, a fifth of its words left out and its vectors disturbed."""
    found = entry.enrichment

    def thinned(text):
        return " ".join(word for word in text.split() if rng.random() > 0.2)

    def disturbed(vectors):
        moved = vectors + rng.normal(0, 0.02, vectors.shape)
        return (moved / np.linalg.norm(moved, axis=-1, keepdims=True)).astype(np.float32)

    found = replace(found, tokens={field: thinned(terms) for field, terms in found.tokens.items()})
    if found.vector is not None:
        found = replace(found, vector=disturbed(found.vector), passages=disturbed(found.passages))
    return replace(entry, write=replace(entry.write, id=f"{entry.write.id}~{copy}"), enrichment=found)


def derived(path, entries, count):
    index = Index(path)
    if index.create().match(None, NO_FILTERS, 0).total < count:
        while batch := list(islice(entries, 1000)):
            index.generation.write(batch)
    return index


def searching(index, queries, **options):
    """Each round has queries of its own, so only their common words were seen before."""
    return lambda number: [index.search(query, **options) for query in queries[number]]


def main():
    parser = indexes.arguments(__doc__)
    parser.add_argument("--large", action="store_true", help="also search ten varied copies (4 GB of disk)")
    arguments = parser.parse_args()
    with indexes.work_folder(arguments.work) as work:
        index = indexes.open_built(work / "reuters.db", arguments.data / "corpora/reuters21578.jsonl")
        entries = list(index.generation.scan())
        found = [entry.enrichment for entry in entries]
        passages = np.concatenate([each.passages for each in found])
        sizes = {"a tenth": derived(work / "reuters-tenth.db", iter(entries[::10]), len(entries[::10]))}
        if arguments.large:
            rng = np.random.default_rng(0)
            copies = (varied(entry, copy, rng) for copy in range(10) for entry in entries)
            sizes["ten times"] = derived(work / "reuters-tenfold.db", copies, 10 * len(entries))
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
                f"default search, {name}": searching(other, queries) for name, other in sizes.items()
            }
            contenders |= {
                name: searching(index, own, **OTHERS[name]) for name, own in zip(OTHERS, others, strict=True)
            }
            timings = harness.race(contenders, ROUNDS)
            harness.print_rates(timings, QUERIES, "queries")
            harness.print_ratio(timings, "floor", "default search")
            harness.print_ratio(timings, "default search, a tenth", "default search")
            if arguments.large:
                harness.print_ratio(timings, "default search", "default search, ten times")


if __name__ == "__main__":
    main()
