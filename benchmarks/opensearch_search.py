"""Diversified search on OpenSearch, 10 hits of a pool of 100, beside LangChain's MMR and the server's own.

Times are for Reuters stories, asked with the first words of other stories' headlines, and include the query's
encoding. The peers run twice: with sentence-transformers, as their users do, and with our int8 encoder, which
leaves only the search to compare. Their index holds our document vectors. Quality is measured on AMBIENT.
"""

# ruff: noqa: E402
from benchmarks import harness

harness.one_thread()

import os
import statistics
from collections.abc import Callable
from functools import partial

from langchain_community.vectorstores import OpenSearchVectorSearch
from sentence_transformers import SentenceTransformer

from benchmarks.mmr_peers import NATIVE_MMR, QueryEmbeddings
from gistrank.encoders.embedding import embed_queries
from gistrank.encoders.loading import load_encoder
from gistrank.evaluation.measures import alpha_ndcg, subtopic_recall
from gistrank.evaluation.trec import read_qrels
from gistrank.index import Index
from gistrank.settings import DEFAULT_MODEL
from gistrank.stores.opensearch import cards
from scripts.servers import OpenSearch

STORIES, QUERIES, ROUNDS, WARM_UP_ROUNDS = 3000, 50, 7, 14
TOP, POOL = 10, 100

Search = Callable[[str], list[str]]


def ours(index: Index, mode: str, query: str) -> list[str]:
    return [hit.id for hit in index.search(query, mode=mode, top=TOP).hits]


def langchain_mmr(store: OpenSearchVectorSearch, query: str) -> list[str]:
    return [hit.id for hit in store.max_marginal_relevance_search(query, k=TOP, fetch_k=POOL)]


def native_mmr(store: OpenSearchVectorSearch, query: str) -> list[str]:
    search = {
        "size": TOP,
        "query": {"knn": {"vector_field": {"vector": store.embeddings.embed_query(query), "k": POOL}}},
        "ext": {"mmr": {"diversity": 0.5, "candidates": POOL}},
        "_source": {"excludes": ["vector_field"]},
    }
    return [hit["_id"] for hit in store.client.search(index=store.index_name, body=search)["hits"]["hits"]]


def contenders(
    url: str, name: str, documents: list[dict], encoders: dict[str, Callable]
) -> dict[str, Search]:
    index = Index(f"{url}/{name}")
    index.ingest(documents)
    searches = {f"gistrank {mode}": partial(ours, index, mode) for mode in ("semantic", "hybrid")}
    for label, encode in encoders.items():
        store = OpenSearchVectorSearch(url, f"peer-{name}", QueryEmbeddings(encode), engine="lucene")
        searches[f"LangChain MMR{label}"] = partial(langchain_mmr, store)
        searches[f"native MMR{label}"] = partial(native_mmr, store)
    found = {e.write.id: e.enrichment for e in index.generation.scan() if e.enrichment.vector is not None}
    pairs = [(f"{e.title}\n{e.text}", e.vector.tolist()) for e in found.values()]
    store.add_embeddings(pairs, ids=list(found), bulk_size=len(found), space_type="cosinesimil")
    # The two were written in batches of different sizes, and a vector search visits every segment.
    store.client.indices.forcemerge(index=f"{name},peer-{name}", max_num_segments=1, request_timeout=120)
    store.client.indices.refresh()
    return searches


def time_searches(searches: dict[str, Search], queries: list[str]) -> None:
    def batch(search: Search, number: int) -> None:
        for query in queries[number * QUERIES : (number + 1) * QUERIES]:
            assert len(search(query)) == TOP, query

    batches = {name: partial(batch, search) for name, search in searches.items()}
    for number in range(ROUNDS + 1, ROUNDS + 1 + WARM_UP_ROUNDS):  # until the server has compiled every path
        for name, run in batches.items():
            if name.startswith("gistrank") or name.endswith("our encoder"):
                run(number)
    timings = harness.race(batches, ROUNDS)
    harness.print_rates(timings, QUERIES, "queries")
    for peer in list(searches)[2:]:
        harness.print_ratio(timings, "gistrank semantic", peer)
        if peer.startswith("LangChain"):
            harness.print_ratio(timings, "gistrank hybrid", peer)


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--no-cache", action="store_true", help="fetch every document of every pool")
    arguments = parser.parse_args()
    data = arguments.data
    if arguments.no_cache:
        cards.MOST_KEPT = 0
    os.environ["GISTRANK_MIN_SIMILARITY"] = "-1"  # always a full pool, as the peers have
    stories = harness.read_jsonl(data / "corpora/reuters21578.jsonl", 2 * STORIES)
    titles = (story["title"] for story in stories[STORIES:] if story.get("title"))
    headlines = [title.lower().replace('"', "").split() for title in titles]  # quotes would narrow our pool
    queries = list(dict.fromkeys(" ".join(words[: 2 + n % 6]) for n, words in enumerate(headlines)))
    ambient = data / "diversity/ambient-dev"
    judged = read_qrels(ambient / "qrels.txt")
    usual = {"": partial(SentenceTransformer(DEFAULT_MODEL, device="cpu").encode, show_progress_bar=False)}
    lent = {", our encoder": partial(embed_queries, load_encoder(DEFAULT_MODEL))}
    with OpenSearch(quick=False, heap="2g", settings=NATIVE_MMR) as server:
        print(f"{STORIES:,} Reuters stories")
        time_searches(contenders(server.url, "reuters", stories[:STORIES], usual | lent), queries)
        print(f"AMBIENT, {len(judged)} queries")
        documents = harness.read_jsonl(ambient / "corpus.jsonl")
        for name, search in contenders(server.url, "ambient", documents, usual).items():
            runs = [
                (search(q["text"]), judged[q["id"]]) for q in harness.read_jsonl(ambient / "queries.jsonl")
            ]
            alpha, recall = (
                statistics.mean(m(*run, TOP) for run in runs) for m in (alpha_ndcg, subtopic_recall)
            )
            print(f"  {name:<44}alpha-nDCG@10 {alpha:.3f}   subtopic recall@10 {recall:.3f}")


if __name__ == "__main__":
    main()
