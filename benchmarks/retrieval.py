"""nDCG@10 of each mode and scorer on Cranfield and SciFact, and what the default diversity costs."""

from benchmarks import indexes
from gistrank.evaluation.experiment import Experiment
from gistrank.evaluation.trec import read_qrels, read_queries
from gistrank.search.request import SearchRequest

RANKERS = [
    "native",
    "lexical:0",
    "lexical",
    "semantic:0",
    "semantic",
    "hybrid:0",
    "hybrid",
    "hybrid:textbook",
]
RANKERS += ["bm25:0", "tfidf:0", "ast:0"]


def main():
    arguments = indexes.arguments(__doc__).parse_args()
    with indexes.work_folder(arguments.work) as work:
        for name in ("cranfield", "scifact"):
            folder = arguments.data / "retrieval" / name
            queries, qrels = read_queries(folder / "queries.jsonl"), read_qrels(folder / "qrels.txt")
            print(f"{name:<20}{'nDCG@10':>9}{'MAP@100':>9}{'R@100':>9}{'ms':>7}")
            ndcg = {}
            with indexes.open_built(work / f"{name}.db", folder / "corpus.jsonl") as index:
                for result in Experiment(index.searcher, queries, qrels, SearchRequest("")).results(RANKERS):
                    means = result.to_json()["measures"]
                    ndcg[result.ranker] = means["nDCG@10"]
                    figures = "".join(f"{value:>9.3f}" for value in means.values())
                    print(f"  {result.ranker:<18}{figures}{result.latency_ms:>7.1f}")
            kept = (
                f"{mode} {ndcg[mode] / ndcg[f'{mode}:0']:.1%}" for mode in ("lexical", "semantic", "hybrid")
            )
            print(f"  nDCG@10 kept at the default diversity: {', '.join(kept)}")


if __name__ == "__main__":
    main()
