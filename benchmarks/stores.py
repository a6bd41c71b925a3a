"""The same Python calls on SQLite and on OpenSearch, over Reuters: search in each mode and with each scorer,
and the vocabulary. Then ingest and reindex, on a tenth of it."""

import random
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks import harness, indexes
from gistrank import Index
from scripts.servers import OpenSearch

ROUNDS, CALLS, WARM_UP = 5, 20, 1000
SEARCHES = {mode: {"mode": mode} for mode in ("hybrid", "lexical", "semantic")}
SEARCHES |= {
    f"lexical {name}": {"mode": "lexical", "scorer": name} for name in ("tfidf", "count", "frequency", "ast")
}
SEARCHES["hybrid with facets"] = {"facets": 10}


def compare(title, stores, call, items, unit, **options):
    print(title, flush=True)
    contenders = {name: lambda number, store=store: call(store, number) for name, store in stores.items()}
    timings = harness.race(contenders, **options)
    harness.print_rates(timings, items, unit)
    harness.print_ratio(timings, *stores)


def reads(stores):
    labels = [tag.label for tag in stores["SQLite"].vocabulary.tags(min_count=5)]
    sample = random.Random(0).sample
    for text in sample(labels, WARM_UP):  # until the server has compiled its code
        stores["OpenSearch"].search(text, facets=10)
    calls = {
        f"search, {name}": lambda index, text, options=options: index.search(text, **options)
        for name, options in SEARCHES.items()
    }
    calls |= {
        "search under a tag": lambda index, text: index.search("prices", tags=[text]),
        "vocabulary, related tags": lambda index, text: index.vocabulary.related(text),
        "vocabulary, autocomplete": lambda index, text: index.vocabulary.complete(text[:3]),
    }
    for title, call in calls.items():
        texts = [sample(labels, CALLS) for _ in range(ROUNDS + 1)]  # fresh each round, so no cache answers

        def each(index, number, call=call, texts=texts):
            return [call(index, text) for text in texts[number]]

        compare(title, stores, each, CALLS, "calls", rounds=ROUNDS)
    compare("vocabulary, the top 100", stores, lambda index, _: index.vocabulary.tags(limit=100), 1, "calls")
    compare("vocabulary, all", stores, lambda index, _: index.vocabulary.tags(), 1, "calls", rounds=2)


def main():
    arguments = indexes.arguments(__doc__).parse_args()
    corpus = arguments.data / "corpora/reuters21578.jsonl"
    with (
        indexes.work_folder(arguments.work) as work,
        tempfile.TemporaryDirectory() as scratch,
        OpenSearch(quick=False, heap="2g") as server,
    ):
        local, remote = indexes.open_built(work / "reuters.db", corpus), Index(f"{server.url}/reuters")
        copy, entries = remote.create(), local.generation.scan()
        while batch := list(islice(entries, 500)):
            copy.write(batch, refresh=False)
        copy.refresh()
        reads({"SQLite": local, "OpenSearch": remote})

        stores = {"SQLite": Index(Path(scratch) / "tenth.db"), "OpenSearch": Index(f"{server.url}/tenth")}
        stories, once = harness.read_jsonl(corpus)[::10], {"rounds": 1, "warm_up": False}
        compare("ingest", stores, lambda index, _: index.ingest(stories), len(stories), "documents", **once)
        compare("reindex", stores, lambda index, _: index.reindex(), len(stories), "documents", **once)


if __name__ == "__main__":
    main()
