"""Search as an index grows tenfold, and while writes arrive, on both stores.

The larger indexes hold varied copies of Reuters' stored entries, so nothing more is encoded. Between two
searches "under writes", another `Index` object stores a document; only the search is timed.
"""

# ruff: noqa: E402
from benchmarks import harness

harness.one_thread()

import random
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import count, islice
from statistics import median

import numpy as np

from benchmarks import indexes
from benchmarks.search_peers import scratch_index
from gistrank.index import Index
from gistrank.ranking.copies import prints_of
from gistrank.records import Entry
from gistrank.stores.protocol import NO_FILTERS
from scripts.servers import OpenSearch

QUERIES, WARM_UP = 60, 200


def copies(entries: list[Entry], first: int = 0) -> Iterator[Entry]:
    """The entries; then copies without end, with a fifth of the words left out and the vectors disturbed."""
    rng = np.random.default_rng(first)

    def thinned(terms: list[str]) -> str:
        return " ".join(
            term for term, chance in zip(terms, rng.random(len(terms)), strict=True) if chance > 0.2
        )

    def disturbed(vectors: np.ndarray) -> np.ndarray:
        moved = vectors + rng.normal(0, 0.02, vectors.shape)
        return (moved / np.linalg.norm(moved, axis=-1, keepdims=True)).astype(np.float32)

    yield from () if first else entries
    for copy in count(first + 1):
        for entry in entries:
            found = entry.enrichment
            found = replace(
                found, tokens={field: thinned(terms.split()) for field, terms in found.tokens.items()}
            )
            if found.vector is not None:
                found = replace(found, vector=disturbed(found.vector), passages=disturbed(found.passages))
            prints = prints_of(found.tokens)
            keywords = {**entry.keywords, "text": prints[:1], "band": prints[1:]}
            write = replace(entry.write, id=f"{entry.write.id}~{copy}")
            yield replace(entry, write=write, enrichment=found, keywords=keywords)


def filled(index: Index, entries: list[Entry], size: int) -> Index:
    generation = index.create()
    if generation.match(None, NO_FILTERS, 0).total < size:
        pending = islice(copies(entries), size)
        while batch := list(islice(pending, 1000)):
            generation.write(batch, refresh=False)
        generation.refresh()
    return index


def timed(ask: Callable[[str], object], queries: list[str], before: Callable[[], object]) -> float:
    seconds = []
    for query in queries:
        before()
        start = time.perf_counter()
        ask(query)
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def measure(index: Index, writer: Index, entries: list[Entry]) -> dict[str, tuple[float, float]]:
    """Milliseconds when quiet and under writes. No query is asked twice."""
    phrases = sorted(
        {entry.enrichment.keyphrases[0].text for entry in entries if entry.enrichment.keyphrases}
    )
    queries = iter(random.Random(0).sample(phrases, len(phrases)))
    arriving = copies(entries, first=10**6)

    def write() -> None:
        writer.generation.write([next(arriving)], rewrite=True, refresh=False)

    asks = {
        "search": index.search,
        "search with facets": lambda query: index.search(query, facets=10),
        "autocomplete": lambda query: index.suggest(query[:4]),
    }
    figures = {}
    for name, ask in asks.items():
        timed(ask, list(islice(queries, WARM_UP if name == "search" else QUERIES)), list)
        figures[name] = tuple(timed(ask, list(islice(queries, QUERIES)), before) for before in (list, write))
    return figures


def main() -> None:
    parser = indexes.arguments(__doc__)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[2000, 20_000], help="200000 takes 5 GB of disk"
    )
    parser.add_argument(
        "--stores", nargs="+", choices=["SQLite", "OpenSearch"], default=["SQLite", "OpenSearch"]
    )
    parser.add_argument("--opensearch", help="the URL of a server to use, in place of starting one")
    parser.add_argument("--source", help="an index to copy from, in place of Reuters'")
    arguments = parser.parse_args()
    with indexes.work_folder(arguments.work) as work, ExitStack() as stack:
        corpus = arguments.data / "corpora/reuters21578.jsonl"
        source = (
            Index(arguments.source) if arguments.source else indexes.open_built(work / "reuters.db", corpus)
        )
        entries = [entry for entry in source.generation.scan() if entry.enrichment]
        random.Random(0).shuffle(entries)
        for store in arguments.stores:
            if store == "OpenSearch":
                url = arguments.opensearch or stack.enter_context(OpenSearch(quick=False, heap="2g")).url
            smaller: dict[str, tuple[float, float]] = {}
            for size in arguments.sizes:
                with ExitStack() as opened:
                    place = work / f"growth-{size}.db"
                    if store == "OpenSearch":
                        place = f"{url}/{opened.enter_context(scratch_index(url))}"
                    index, writer = (opened.enter_context(Index(place)) for _ in range(2))
                    figures = measure(filled(index, entries, size), writer, entries[: arguments.sizes[0]])
                print(f"{store}, {size:,} documents")
                for name, (quiet, busy) in figures.items():
                    growth = f"; {quiet / smaller[name][0]:.1f} times the smaller index" if smaller else ""
                    print(
                        f"  {name:<20}{quiet:>7.1f} ms; {busy / quiet:.1f} times that under writes{growth}",
                        flush=True,
                    )
                smaller = figures


if __name__ == "__main__":
    main()
