"""Learning, ingest and search as an index grows tenfold, and while writes arrive, on both stores.

The index grows by varied copies of Reuters' stored entries, so nothing more is encoded; most have editors'
tags. At each size, a new process learns and retags, and another ingests stories that the index lacks.
Between two searches "under writes", another `Index` object stores a document; only the search is timed.
"""

# ruff: noqa: E402
from benchmarks import harness

harness.one_thread()

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice
from statistics import median

import numpy as np

from benchmarks import indexes, portal_tags
from gistrank.index import Index
from gistrank.ranking.copies import prints_of
from gistrank.records import Entry
from scripts.servers import OpenSearch

QUERIES, WARM_UP = 100, 200
INGESTED = 200  # stories; too few to make learning due
# The peak is from /proc, since `getrusage` would start from that of the process that starts this one.
APART = """
import json, sys, time, gistrank
index, stories, started = gistrank.Index(sys.argv[1], **{settings}), json.load(sys.stdin), time.perf_counter()
{statement}
[peak] = [int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM")]
print(f"  {name:<20}{{time.perf_counter() - started:7.1f}} s; at most {{peak / 1024:,.0f}} MB", flush=True)
"""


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


def grow(index: Index, more: Iterator[Entry]) -> None:
    """Without the marks of their own index's tag model."""
    generation = index.create()
    while batch := list(islice(more, 1000)):
        generation.write([replace(e, keywords={**e.keywords, "tag_model": []}) for e in batch], refresh=False)
    generation.refresh()


def apart(name: str, statement: str, index: Index, stories: list[dict], **settings) -> None:
    script = APART.format(name=name, statement=statement, settings=settings)
    command = [sys.executable, "-c", script, index.location]
    subprocess.run(command, input=json.dumps(stories), text=True, check=True)


def timed(ask: Callable[[str], object], queries: list[str], before: Callable[[], object]) -> float:
    seconds = []
    for query in queries:
        before()
        start = time.perf_counter()
        ask(query)
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def measure(index: Index, writer: Index, entries: list[Entry], size: int) -> dict[str, tuple[float, float]]:
    """Milliseconds when quiet and under writes. No query is asked twice."""
    phrases = sorted(
        {entry.enrichment.keyphrases[0].text for entry in entries if entry.enrichment.keyphrases}
    )
    queries = iter(random.Random(0).sample(phrases, len(phrases)))
    arriving = copies(entries, first=size)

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


def follow(place: str, entries: list[Entry], unseen: Iterator[dict], sizes: list[int]) -> None:
    supply, smaller = copies(entries), {}
    for size in sizes:
        print(f"{'OpenSearch' if '://' in place else 'SQLite'}, {size:,} documents", flush=True)
        with Index(place) as index, Index(place) as writer:
            grow(index, islice(supply, size - (index.count() if index.exists() else 0)))
            apart("learn and retag", "index.vocabulary.learn()", index, [])
            stories = list(islice(unseen, INGESTED))
            apart(f"ingest {INGESTED}, one core", "index.ingest(stories)", index, stories, processes=1)
            figures = measure(index, writer, entries[: sizes[0]], size)
        for name, (quiet, busy) in figures.items():
            growth = f"; {quiet / smaller[name][0]:.1f} times the smaller index" if smaller else ""
            print(
                f"  {name:<20}{quiet:>7.1f} ms; {busy / quiet:.1f} times that under writes{growth}",
                flush=True,
            )
        smaller = figures


def main() -> None:
    parser = indexes.arguments(__doc__)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[2000, 20_000], help="200000 takes 10 GB of disk"
    )
    parser.add_argument(
        "--stores", nargs="+", choices=["SQLite", "OpenSearch"], default=["SQLite", "OpenSearch"]
    )
    arguments = parser.parse_args()
    documents, training = portal_tags.read_site(arguments.data, "reuters")
    with (
        indexes.work_folder(arguments.work) as work,
        portal_tags.built(work / "reuters-trained.db", portal_tags.hiding(documents, training)) as source,
    ):
        entries = list(source.entries())
    random.Random(0).shuffle(entries)
    known = {document["id"] for document in documents}
    corpus = harness.read_jsonl(arguments.data / "corpora/reuters21578.jsonl")
    unseen = [story for story in corpus if story["id"] not in known and story["text"]]
    if "SQLite" in arguments.stores:
        with tempfile.TemporaryDirectory() as scratch:
            follow(f"{scratch}/growth.db", entries, iter(unseen), arguments.sizes)
    if "OpenSearch" in arguments.stores:
        with OpenSearch(quick=False, heap="2g") as server:
            follow(f"{server.url}/growth", entries, iter(unseen), arguments.sizes)


if __name__ == "__main__":
    main()
