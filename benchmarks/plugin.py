"""`enrich` beside inline ingest; the proxy beside the bare cluster, LangChain's MMR and OpenSearch's own."""

import statistics
from functools import partial

from langchain_community.vectorstores import OpenSearchVectorSearch
from opensearchpy import OpenSearch as Client
from opensearchpy import helpers

from benchmarks import harness
from benchmarks.mmr_peers import NATIVE_MMR, QueryEmbeddings
from benchmarks.plugged import enrich, proxy_before
from gistrank.encoders.embedding import embed_queries
from gistrank.encoders.loading import load_encoder
from gistrank.evaluation.measures import alpha_ndcg, subtopic_recall
from gistrank.evaluation.trec import read_qrels, read_queries
from gistrank.index import Index
from gistrank.settings import DEFAULT_MODEL
from scripts.servers import OpenSearch

STORIES, QUERIES, ROUNDS, WARM_UP_ROUNDS = 1500, 50, 7, 12
TOP, POOL = 10, 100
STEM = "plugin-benchmark"
ASKED = {"ext": {"gistrank": {}}}


def load(client: Client, name: str, documents: list[dict]) -> None:
    """An index as its owner might have it, with `copy_to` so that a plain `match` sees the title too."""
    fields = {name: {"type": "text", "copy_to": "all"} for name in ("title", "text")} | {
        "all": {"type": "text"}
    }
    settings = {"knn": True, "number_of_replicas": 0}
    client.indices.create(index=name, body={"settings": settings, "mappings": {"properties": fields}})
    sources = ({"_id": d["id"], "title": d.get("title", ""), "text": d.get("text", "")} for d in documents)
    helpers.bulk(client, sources, index=name, refresh=True)


def time_enrichment(client: Client, url: str, stories: list[dict], rounds: int) -> None:
    def ingest(number: int) -> None:
        with Index(f"{url}/{STEM}-own-{number}", learning="manual") as index:
            index.ingest(stories)

    for number in range(rounds):
        load(client, f"{STEM}-news-{number}", stories)
    with Index(f"{url}/{STEM}-warm", learning="manual") as index:
        index.ingest(stories[:200])
    contenders = {"enrich": lambda number: enrich(url, f"{STEM}-news-{number}"), "inline ingest": ingest}
    timings = harness.race(contenders, rounds, warm_up=False)
    harness.print_rates(timings, len(stories), "documents")
    harness.print_ratio(timings, "enrich", "inline ingest")


def searches(direct: Client, proxy: Client, url: str, name: str) -> dict:
    """Each takes a query's text, and gives ids. LangChain gets an index of its own with the same vectors."""
    from sentence_transformers import SentenceTransformer

    usual = partial(SentenceTransformer(DEFAULT_MODEL, device="cpu").encode, show_progress_bar=False)
    embeddings, peer = QueryEmbeddings(partial(embed_queries, load_encoder())), f"{name}-peer"
    as_usual = OpenSearchVectorSearch(url, peer, QueryEmbeddings(usual), engine="lucene")
    store = OpenSearchVectorSearch(url, peer, embeddings, engine="lucene")
    found = {hit["_id"]: hit["_source"] for hit in helpers.scan(direct, index=name)}
    found = {id_: source for id_, source in found.items() if "vector" in source.get("gistrank", {})}
    pairs = [(f"{one['title']}\n{one['text']}", one["gistrank"]["vector"]) for one in found.values()]
    store.add_embeddings(pairs, ids=list(found), bulk_size=len(found), space_type="cosinesimil")
    direct.indices.forcemerge(index=f"{name},{peer}", max_num_segments=1, request_timeout=120)
    direct.indices.refresh(index=f"{name},{peer}")

    def ids(client: Client, index: str, search: dict) -> list[str]:
        return [hit["_id"] for hit in client.search(index=index, body=search)["hits"]["hits"]]

    def match(client: Client, more: dict, query: str) -> list[str]:
        return ids(client, name, {"query": {"match": {"all": query}}} | more)

    def native(query: str) -> list[str]:
        knn = {"knn": {"vector_field": {"vector": embeddings.embed_query(query), "k": POOL}}}
        mmr = {"mmr": {"diversity": 0.5, "candidates": POOL}}
        return ids(direct, peer, {"query": knn, "ext": mmr, "_source": {"excludes": ["vector_field"]}})

    def langchain(store: OpenSearchVectorSearch, query: str) -> list[str]:
        return [hit.id for hit in store.max_marginal_relevance_search(query, k=TOP, fetch_k=POOL)]

    return {
        "match, direct": partial(match, direct, {}),
        "match, passed through": partial(match, proxy, {}),
        "match, diversified": partial(match, proxy, ASKED),
        "LangChain MMR": partial(langchain, as_usual),
        "LangChain MMR, our encoder": partial(langchain, store),
        "native MMR, our encoder": native,
    }


def time_searches(contenders: dict, queries: list[str]) -> None:
    def batch(search, number: int) -> None:
        for place in range(number * QUERIES, (number + 1) * QUERIES):
            assert len(search(queries[place % len(queries)])) == TOP

    batches = {name: partial(batch, search) for name, search in contenders.items()}
    cold = {name: run for name, run in batches.items() if name != "LangChain MMR"}
    harness.race(cold, WARM_UP_ROUNDS, warm_up=False)  # until the server has compiled every path
    timings = harness.race(
        {n: partial(lambda run, k: run(k + WARM_UP_ROUNDS), b) for n, b in batches.items()}, ROUNDS
    )
    harness.print_rates(timings, QUERIES, "queries")
    for peer in list(contenders)[3:]:
        harness.print_ratio(timings, "match, diversified", peer)
    pairs = zip(timings["match, passed through"], timings["match, direct"], strict=True)
    print(f"  passing through adds {1000 * statistics.median(a - b for a, b in pairs) / QUERIES:.2f} ms")


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=2, help="of enrichment")
    arguments = parser.parse_args()
    news = harness.read_jsonl(arguments.data / "corpora/reuters21578.jsonl", 4 * STORIES)
    stories = [
        {name: one[name] for name in ("id", "title", "text")}
        for one in news
        if one.get("text") and one.get("title")
    ]
    headlines = [one["title"].lower().split() for one in stories[STORIES:]]
    queries = list(dict.fromkeys(" ".join(words[: 2 + n % 6]) for n, words in enumerate(headlines)))
    ambient = arguments.data / "diversity/ambient-dev"
    with (
        OpenSearch(quick=False, heap="2g", settings=NATIVE_MMR) as server,
        proxy_before(server.url, f"{STEM}*") as url,
    ):
        direct, proxy, name = Client(server.url, timeout=120), Client(url), f"{STEM}-news-0"
        print(f"{STORIES:,} Reuters stories")
        time_enrichment(direct, server.url, stories[:STORIES], arguments.rounds)
        # The peers always have a full pool, so only queries that give us one too are timed.
        full = [
            q
            for q in queries
            if direct.count(index=name, body={"query": {"match": {"all": q}}})["count"] >= POOL
        ]
        time_searches(searches(direct, proxy, server.url, name), full)

        judged, texts = read_qrels(ambient / "qrels.txt"), read_queries(ambient / "queries.jsonl")
        print(f"AMBIENT, {len(judged)} queries")
        load(direct, name := f"{STEM}-ambient", harness.read_jsonl(ambient / "corpus.jsonl"))
        enrich(server.url, name)
        for label, search in searches(direct, proxy, server.url, name).items():
            runs = [(search(text), judged[id_], TOP) for id_, text in texts.items()]
            alpha, recall = (statistics.mean(m(*run) for run in runs) for m in (alpha_ndcg, subtopic_recall))
            print(f"  {label:<44}alpha-nDCG@10 {alpha:.3f}   subtopic recall@10 {recall:.3f}")


if __name__ == "__main__":
    main()
