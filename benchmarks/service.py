"""The HTTP service beside the Python calls: one client on a quiet server, `_bulk`, and then 16 clients who
search Reuters for a minute while `_bulk` keeps writing to it."""

from benchmarks import harness

harness.one_thread()

import http.client  # noqa: E402
import json  # noqa: E402
import random  # noqa: E402
import shutil  # noqa: E402
import statistics  # noqa: E402
import tempfile  # noqa: E402
import time  # noqa: E402
from collections import Counter  # noqa: E402
from concurrent.futures import ThreadPoolExecutor  # noqa: E402
from contextlib import closing  # noqa: E402
from itertools import count  # noqa: E402
from pathlib import Path  # noqa: E402
from urllib.parse import urlencode  # noqa: E402

from opensearchpy import OpenSearch, helpers  # noqa: E402

import gistrank  # noqa: E402
from benchmarks import indexes  # noqa: E402
from tests.web.serving import Served  # noqa: E402

CLIENTS = 16
BULK_ROUNDS, BULK_DOCUMENTS = 3, 500


class Client(http.client.HTTPConnection):
    """One kept-alive connection of the standard library. Its time, and that of reading the JSON, counts."""

    def __init__(self, served):
        super().__init__("127.0.0.1", served.port, timeout=120)

    def call(self, path, body=None):
        self.request("POST" if body else "GET", path, body and json.dumps(body).encode())
        response = self.getresponse()
        answer = json.loads(response.read())
        if response.status != 200:
            raise RuntimeError(answer)
        return answer

    def search(self, query, **options):
        return self.call(f"/search?{urlencode({'q': query, **options})}")


def overhead(name, inputs, in_python, over_http):
    """Each input is a round of its own, so no cache can answer it."""
    contenders = {"Python": lambda n: in_python(inputs[n]), "HTTP": lambda n: over_http(inputs[n])}
    timings = harness.race(contenders, rounds=len(inputs) - 1)
    direct, served = (1000 * statistics.median(seconds) for seconds in timings.values())
    print(f"  {name:<28}Python {direct:7.2f} ms, HTTP {served:7.2f} ms: {served / direct - 1:+.1%}")


def one_client(served, stories, queries):
    print("One client, medians")
    hits = [{"id": story["id"], "text": story["text"][:300]} for story in stories]
    with gistrank.Index(served.store) as index, closing(Client(served)) as client:
        overhead("search", queries[:401], index.search, client.search)
        overhead(
            "keyphrases of a story",
            [story["text"] for story in stories[:101]],
            gistrank.keyphrases,
            lambda text: client.call("/keyphrases", {"text": text}),
        )
        overhead(
            "rerank of 20 hits",
            [{"query": queries[n], "hits": hits[20 * n : 20 * n + 20]} for n in range(21)],
            lambda asked: gistrank.rerank(**asked),
            lambda asked: client.call("/rerank", asked),
        )


def ship(served, documents):
    """With the helper's defaults, but for the time that it waits for an answer."""
    name = Path(served.store).stem
    with OpenSearch(served.url, timeout=300) as client:
        return helpers.bulk(client, ({"_index": name, "_id": d["id"], "_source": d} for d in documents))[0]


def bulk(folder, stories):
    print(f"{BULK_DOCUMENTS} new stories a round, on all cores; only the service keeps its processes")
    rounds = [stories[n * BULK_DOCUMENTS : (n + 1) * BULK_DOCUMENTS] for n in range(BULK_ROUNDS + 1)]
    rounds[-1] = rounds[-1][:100]
    with Served(folder / "shipped.db") as served, gistrank.Index(folder / "ingested.db") as index:
        timings = harness.race(
            {"Index.ingest": lambda n: index.ingest(rounds[n]), "_bulk": lambda n: ship(served, rounds[n])},
            BULK_ROUNDS,
        )
    harness.print_rates(timings, BULK_DOCUMENTS, "documents")
    harness.print_ratio(timings, "_bulk", "Index.ingest")


def under_load(served, stories, queries, seconds):
    print(f"{CLIENTS} clients search for {seconds} seconds while _bulk writes")
    end, errors = time.monotonic() + seconds, Counter()

    def repeat(call, pause=0.0):
        latencies = []
        with closing(Client(served)) as client:
            while time.monotonic() < end:
                start = time.perf_counter()
                try:
                    call(client)
                except Exception as error:
                    errors[repr(error)[:200]] += 1
                latencies.append(1000 * (time.perf_counter() - start))
                time.sleep(pause)
        return latencies

    def search(client):
        client.search(random.choice(queries), facets=random.choice([0, 0, 0, 10]))

    def write(_):
        ship(served, [story | {"id": f"new-{next(written)}"} for story in random.sample(stories, 32)])

    written, memory = count(), []
    with ThreadPoolExecutor(CLIENTS + 2) as threads:
        searchers = [threads.submit(repeat, search) for _ in range(CLIENTS)]
        health = threads.submit(repeat, lambda client: client.call("/healthz"), 0.5)
        threads.submit(repeat, write)
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(f"{served.memory():.0f}")
    searches = [latency for searcher in searchers for latency in searcher.result()]
    for name, latencies in (("searches", searches), ("health checks", health.result())):
        median, worst = statistics.median(latencies), max(latencies)
        print(f"  {len(latencies):,} {name}: median {median:.0f} ms, slowest {worst:.0f} ms")
    print(f"  {next(written):,} documents written; {errors.total()} errors", *errors, sep="\n    ")
    print(f"  the service's memory at each sixth of the time, MB: {', '.join(memory)}")


def main():
    parser = indexes.arguments(__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="how long the load lasts")
    arguments = parser.parse_args()
    corpus = arguments.data / "corpora/reuters21578.jsonl"
    stories = [story for story in harness.read_jsonl(corpus) if story["text"]]
    random.seed(0)
    random.shuffle(stories)
    queries = [" ".join(story["title"].lower().split()[:4]) for story in stories if story["title"]]
    with indexes.work_folder(arguments.work) as work, tempfile.TemporaryDirectory() as scratch:
        indexes.open_built(work / "reuters.db", corpus).close()
        with Served(shutil.copy(work / "reuters.db", scratch)) as served:
            one_client(served, stories, queries)
            under_load(served, stories, queries, arguments.seconds)
        bulk(Path(scratch), stories)


if __name__ == "__main__":
    main()
