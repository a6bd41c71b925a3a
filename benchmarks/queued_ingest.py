"""Queued ingest beside inline ingest and a plain KeyBERT script, and two worker processes beside one.

Every contender is timed with its model loaded and its processes started, until the documents are searchable.
"""

import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from loky import cpu_count

from benchmarks.faults import Worker
from benchmarks.harness import arguments, print_rates, print_ratio, race, read_jsonl
from gistrank.index import Index
from gistrank.settings import DEFAULT_MODEL
from gistrank.workers.queue import Queue
from scripts.servers import OpenSearch, Redis

QUEUED, INLINE, PLAIN = "queued, OpenSearch", "inline, OpenSearch", "plain script, OpenSearch"
ONE, TWO = "one worker process, SQLite", "two worker processes, SQLite"
PLAIN_SHARE = 32  # the plain script gets one document in so many, for its rate is far lower


def queued(stack: ExitStack, store: str, broker: str, processes: int):
    queue = stack.enter_context(Queue(stack.enter_context(Index(store, broker=broker))))
    stack.enter_context(Worker(store, broker, processes=processes))

    def run(documents: list[dict]) -> float:
        started = time.perf_counter()
        report = queue.wait(queue.ingest(documents).job)
        assert report.indexed == len(documents), report
        return (time.perf_counter() - started) / len(documents)

    return run


def inline(stack: ExitStack, store: str, lead_in: list[dict]):
    """Each ingest starts its processes anew, so the clock starts once `lead_in` has gone through them."""
    index = stack.enter_context(Index(store))

    def run(documents: list[dict]) -> float:
        ended: list[float] = []  # for each document
        fresh = [story | {"id": f"{story['id']} before {documents[0]['id']}"} for story in lead_in]
        report = index.ingest(fresh + documents, lambda part: ended.extend([time.perf_counter()] * part.done))
        assert report.indexed == len(ended), report
        start = ended[len(fresh)]
        return (time.perf_counter() - start) / (sum(end > start for end in ended) or 1)

    return run


def plain(url: str):
    from keybert import KeyBERT
    from opensearchpy import OpenSearch as Client
    from opensearchpy import helpers
    from sentence_transformers import SentenceTransformer

    client, model = Client(url, timeout=120), SentenceTransformer(DEFAULT_MODEL, device="cpu")
    vector = {"type": "knn_vector", "dimension": 384, "method": {"name": "hnsw", "engine": "lucene"}}
    definition = {"settings": {"index.knn": True}, "mappings": {"properties": {"vector": vector}}}
    client.indices.create(index="plain", body=definition)
    tagger = KeyBERT(model)

    def run(documents: list[dict]) -> float:
        started, share = time.perf_counter(), documents[::PLAIN_SHARE]
        texts = [f"{document['title']}. {document['text']}" for document in share]
        vectors = model.encode(texts)
        found = tagger.extract_keywords(
            texts, keyphrase_ngram_range=(1, 3), use_mmr=True, top_n=10, doc_embeddings=vectors
        )
        sources = [
            document | {"tags": [tag for tag, _ in tags], "vector": vector.tolist()}
            for document, tags, vector in zip(share, found, vectors, strict=True)
        ]
        actions = [{"_index": "plain", "_id": source["id"], "_source": source} for source in sources]
        helpers.bulk(client, actions, refresh=True)
        return (time.perf_counter() - started) / len(share)

    return run


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--documents", type=int, default=1024, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    size, rounds = given.documents, given.rounds
    stories = [
        {"id": story["id"], "title": story["title"], "text": story["text"]}
        for story in read_jsonl(given.data / "corpora/reuters21578.jsonl")
        if story.get("title") and story.get("text")
    ]
    lead_in = stories[-192 * cpu_count() :]
    shares = [stories[number * size : (number + 1) * size] for number in range(rounds)] + [lead_in[:128]]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        server = stack.enter_context(OpenSearch(quick=False, heap="2g")).url
        broker = stack.enter_context(Redis()).url
        contenders = {
            QUEUED: queued(stack, f"{server}/queued", broker, cpu_count()),
            INLINE: inline(stack, f"{server}/inline", lead_in),
            PLAIN: plain(server),
            ONE: queued(stack, str(folder / "one.db"), broker, 1),
            TWO: queued(stack, str(folder / "two.db"), broker, 2),
        }
        timings: dict[str, list[float]] = {name: [] for name in contenders}  # seconds a document

        def timed(name: str):
            return lambda number: timings[name].append(contenders[name](shares[number]))

        race({name: timed(name) for name in contenders}, rounds)
    timings = {name: seconds[1:] for name, seconds in timings.items()}  # the first is the warm-up
    print(f"Reuters stories, {size:,} a round, on {cpu_count()} cores")
    print_rates(timings, 1, "documents")
    for ours, peer in ((QUEUED, INLINE), (QUEUED, PLAIN), (TWO, ONE)):
        print_ratio(timings, ours, peer)


if __name__ == "__main__":
    main()
