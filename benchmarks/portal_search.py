"""Topic queries and look-ups on real portals, beside OpenSearch's `multi_match` and Meilisearch.

A portal is indexed with its tags removed. Each tag that five documents have is a query, and those documents
are its answers. A look-up is for one known page, and succeeds if that is among the first five hits.
"""

import gzip
import json
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, median

from benchmarks import harness, indexes, site_lookups
from benchmarks.search_peers import Meilisearch, Search, multi_match, scratch_index
from gistrank.evaluation.measures import Judgments, ndcg
from gistrank.index import Index
from gistrank.stores.protocol import NO_FILTERS
from gistrank.text.analysis import analyze
from scripts.servers import OpenSearch

LEAST_ANSWERS = 5
REUTERS_STORIES = 3000
KINDS = ("clean", "mistyped", "half typed", "code")


def portal(data: Path, name: str) -> tuple[list[dict], list[dict]]:
    """Its documents, with their tags, and its look-ups."""
    if name == "reuters":
        topics = {
            row["id"]: row["tags"] for row in harness.read_jsonl(data / "portals/reuters-modapte.jsonl")
        }
        stories = (s for s in harness.read_jsonl(data / "corpora/reuters21578.jsonl") if s["id"] in topics)
        tagged = [
            {"id": s["id"], "title": s.get("title", ""), "text": s["text"], "tags": topics[s["id"]]}
            for s in stories
        ]
        return tagged[:REUTERS_STORIES], []
    with gzip.open(data / f"portals/{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines)), harness.read_jsonl(data / f"portals/{name}-lookups.jsonl")


def topics_of(documents: list[dict]) -> dict[str, Judgments]:
    """Tags with the same stems are one."""
    labels, holders = {}, defaultdict(set)
    for document in documents:
        for tag in document.get("tags", ()):
            holders[labels.setdefault(tuple(analyze(tag, "en")), tag)].add(document["id"])
    return {
        tag: Judgments(dict.fromkeys(ids, 1)) for tag, ids in holders.items() if len(ids) >= LEAST_ANSWERS
    }


def ours(index: Index, **options) -> Search:
    return lambda query: [hit.id for hit in index.search(query, **options).hits]


def report(name: str, engines: dict[str, Search], topics: dict[str, Judgments], lookups: list[dict]) -> None:
    kinds = {kind: asked for kind in KINDS if (asked := [one for one in lookups if one["kind"] == kind])}
    heads = [f"{len(topics)} topics"] * bool(topics) + [
        f"{len(asked)} {kind}" for kind, asked in kinds.items()
    ]
    print(f"{name:<28}" + "".join(f"{head:>16}" for head in heads) + f"{'ms':>8}")
    for engine, search in engines.items():
        seconds = []

        def timed(query: str, search: Search = search, seconds: list = seconds) -> list[str]:
            start, ids = time.perf_counter(), search(query)
            seconds.append(time.perf_counter() - start)
            return ids

        figures = [fmean(ndcg(timed(tag), judged, 10) for tag, judged in topics.items())] if topics else []
        figures += [fmean(one["id"] in timed(one["query"])[:5] for one in asked) for asked in kinds.values()]
        print(
            f"  {engine:<26}" + "".join(f"{f:>16.3f}" for f in figures) + f"{1000 * median(seconds):>8.1f}",
            flush=True,
        )


def main() -> None:
    parser = indexes.arguments(__doc__)
    parser.add_argument("--portals", nargs="*", default=["18f", "digitalgov", "reuters"])
    parser.add_argument("--site", type=Path, help="also a folder of pages, for which look-ups are made")
    parser.add_argument("--opensearch", help="the URL of a server to use, in place of starting one")
    parser.add_argument(
        "--both-stores", action="store_true", help="also search gistrank's index on OpenSearch"
    )
    arguments = parser.parse_args()
    with ExitStack() as servers, indexes.work_folder(arguments.work) as work:
        url = arguments.opensearch or servers.enter_context(OpenSearch()).url
        meilisearch = servers.enter_context(Meilisearch())
        sets = {name: portal(arguments.data, name) for name in arguments.portals}
        if arguments.site:
            sets["site"] = site_lookups.read_site(arguments.site)
        for name, (documents, lookups) in sets.items():
            with ExitStack() as stack:
                index = stack.enter_context(Index(work / f"{name}-untagged.db"))
                if index.create().match(None, NO_FILTERS, 0).total < len(documents):
                    index.ingest({key: value for key, value in d.items() if key != "tags"} for d in documents)
                engines = {"gistrank": ours(index), "gistrank, diversity 0": ours(index, diversity=0)}
                if arguments.both_stores:
                    remote = stack.enter_context(Index(f"{url}/{stack.enter_context(scratch_index(url))}"))
                    remote.create().write(list(index.generation.scan()))
                    engines["gistrank on OpenSearch"] = ours(remote)
                plain = site_lookups.as_text(documents) if name == "site" else documents
                engines["OpenSearch multi_match"] = stack.enter_context(multi_match(url, plain))
                engines["Meilisearch"] = meilisearch.index(name, plain)
                report(name, engines, topics_of(documents), lookups)


if __name__ == "__main__":
    main()
