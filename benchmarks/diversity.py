"""`rerank` on AMBIENT's ambiguous queries, beside the engine's order, LangChain's MMR and pyversity."""

from statistics import fmean

import numpy as np
import pyversity
from langchain_core.vectorstores.utils import maximal_marginal_relevance

from benchmarks import harness
from gistrank.encoders.embedding import embed_queries, embed_texts
from gistrank.encoders.loading import load_encoder
from gistrank.evaluation.measures import alpha_ndcg, subtopic_recall
from gistrank.evaluation.trec import read_qrels, read_queries
from gistrank.search.rerank import rerank
from gistrank.settings import DEFAULT_MODEL

DIVERSITIES = [step / 10 for step in range(1, 10)]


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--set", default="ambient-dev", help="a folder in DATA/diversity")
    arguments = parser.parse_args()
    folder = arguments.data / "diversity" / arguments.set
    corpus = {document["id"]: document for document in harness.read_jsonl(folder / "corpus.jsonl")}
    queries, qrels = read_queries(folder / "queries.jsonl"), read_qrels(folder / "qrels.txt")
    hits = {query: [] for query in queries}
    for query, _, id, _, score, _ in map(str.split, (folder / "run.txt").read_text().splitlines()):
        hits[query].append(corpus[id] | {"score": float(score)})
    encoder = load_encoder(DEFAULT_MODEL)
    asked = dict(zip(queries, embed_queries(encoder, list(queries.values())), strict=True))
    vectors = {
        q: embed_texts(encoder, [f"{hit['title']}\n{hit['text']}" for hit in hits[q]]) for q in queries
    }

    def measure(ids_of):
        runs = [(ids_of(query), qrels[query], 10) for query in queries]
        return fmean(alpha_ndcg(*run) for run in runs), fmean(subtopic_recall(*run) for run in runs)

    def picked(rows_of):
        return measure(lambda query: [hits[query][row]["id"] for row in rows_of(query)])

    def ours(query, **options):
        with_vectors = [hit | {"vector": row} for hit, row in zip(hits[query], vectors[query], strict=True)]
        return [hit["id"] for hit in rerank(queries[query], with_vectors, **options)]

    def show(name, figures):
        print(f"  {name:<64}{figures[0]:>8.3f}{figures[1]:>8.3f}")

    def langchain(diversity, fetched=20):
        return picked(
            lambda query: maximal_marginal_relevance(
                asked[query], vectors[query][:fetched], 1 - diversity, 10
            )
        )

    def strategy_at(strategy, diversity, relevance):
        return picked(
            lambda q: pyversity.diversify(vectors[q], relevance(q), 10, strategy, diversity).indices
        )

    print(f"{arguments.set}, {len(queries)} queries: alpha-nDCG@10 and subtopic recall@10")
    show("the engine's order", picked(lambda query: range(10)))
    show(
        "gistrank rerank, default settings",
        measure(lambda q: [hit["id"] for hit in rerank(queries[q], hits[q])]),
    )
    for diversity in (0.1, 0.2, 0.3, 0.5, 0.7, 1):
        show(f"gistrank rerank, diversity {diversity}", measure(lambda q, d=diversity: ours(q, diversity=d)))
    show("gistrank rerank, textbook", measure(lambda query: ours(query, diversifier="textbook")))
    show("LangChain's MMR, default settings (among the first 20)", langchain(0.5))
    show(
        "LangChain's MMR, at its best diversity, among 20 or all",
        max(langchain(d, n) for d in DIVERSITIES for n in (20, None)),
    )
    relevances = [lambda q: vectors[q] @ asked[q], lambda q: np.linspace(1, 0, len(hits[q]))]
    for strategy in pyversity.Strategy:
        best = max(strategy_at(strategy, d, relevance) for d in DIVERSITIES for relevance in relevances)
        show(f"pyversity {strategy.value}, at its best diversity, by rank or cosine", best)


if __name__ == "__main__":
    main()
