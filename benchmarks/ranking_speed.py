"""Textbook MMR beside pyversity and LangChain; `ast` beside a plain tree; the matrix's growth."""

from benchmarks import harness

harness.one_thread()

import multiprocessing  # noqa: E402
import resource  # noqa: E402
import time  # noqa: E402
from concurrent.futures import ProcessPoolExecutor  # noqa: E402

import numpy as np  # noqa: E402

from gistrank.encoders.embedding import embed_queries, embed_texts  # noqa: E402
from gistrank.encoders.loading import load_encoder  # noqa: E402
from gistrank.ranking.ordering import textbook_mmr  # noqa: E402
from gistrank.ranking.scorers.registry import load_scorer  # noqa: E402
from gistrank.ranking.settings import RankingSettings  # noqa: E402
from gistrank.ranking.suffix_tree import SuffixTree, strings_of  # noqa: E402
from gistrank.records import Enrichment, Entry, Write  # noqa: E402
from gistrank.settings import DEFAULT_MODEL  # noqa: E402
from gistrank.text.analysis import analyze  # noqa: E402
from gistrank.topics.matrix import scored_matrix  # noqa: E402


def race_mmr(titles):
    from langchain_core.vectorstores.utils import maximal_marginal_relevance
    from pyversity import mmr

    encoder = load_encoder(DEFAULT_MODEL)
    corpus, queries = embed_texts(encoder, titles[:3000]), embed_queries(encoder, titles[3000:3020])
    for size in (100, 1000):
        cases = []
        for query in queries:
            vectors = corpus[np.argsort(-corpus @ query)[:size]]
            cases.append((query, vectors, vectors @ query))
        pickers = {
            "gistrank": lambda query, vectors, scores: textbook_mmr(scores, vectors, 0.5, 10),
            "pyversity": lambda query, vectors, scores: mmr(vectors, scores, 10, 0.5).indices.tolist(),
            "LangChain": lambda query, vectors, scores: maximal_marginal_relevance(query, vectors, 0.5, 10),
        }
        contenders = {
            name: lambda _, pick=pick, cases=cases: [pick(*case) for case in cases]
            for name, pick in pickers.items()
        }
        same = sum(a == b for a, b in zip(contenders["gistrank"](0), contenders["LangChain"](0), strict=True))
        print(f"Textbook MMR, 10 of {size:,} (LangChain's very picks for {same} of {len(cases)} queries)")
        timings = harness.race(contenders, rounds=9)
        harness.print_rates(timings, len(cases), "queries")
        for peer in ("pyversity", "LangChain"):
            harness.print_ratio(timings, "gistrank", peer)


class PlainTree:
    """A node is [count, {character: node}]."""

    def __init__(self, strings):
        self.root = [sum(map(len, strings)), {}]
        for string in strings:
            for start in range(len(string)):
                node = self.root
                for character in string[start:]:
                    child = node[1].get(character)
                    if child is None:
                        child = node[1][character] = [0, {}]
                    child[0] += 1
                    node = child

    def score(self, query):
        total = 0.0
        for start in range(len(query)):
            node, raw, depth = self.root, 0.0, 0
            for character in query[start:]:
                child = node[1].get(character)
                if child is None:
                    break
                node, raw, depth = child, raw + child[0] / node[0], depth + 1
            total += raw / depth if depth else 0
        return total / len(query)


def race_ast(texts, phrases):
    for documents, queries in ((100, 1), (500, 100)):
        strings = [strings_of(text) for text in texts[:documents]]
        asked = ["".join(filter(str.isalnum, phrase.upper())) for phrase in phrases[:queries]]

        def ours(_, strings=strings, asked=asked):
            tree = SuffixTree(strings)
            return np.array([tree.score(query) for query in asked]).T

        def plain(_, strings=strings, asked=asked):
            return np.array([[tree.score(query) for query in asked] for tree in map(PlainTree, strings)])

        np.testing.assert_allclose(ours(0), plain(0))
        print(f"ast: build for {documents} stories, then score {queries} phrase(s) in each")
        timings = harness.race({"gistrank": ours, "dict-of-nodes tree": plain}, rounds=3, warm_up=False)
        harness.print_rates(timings, documents, "stories")
        harness.print_ratio(timings, "gistrank", "dict-of-nodes tree")


def time_matrix(path, count, phrases, scorer):
    """Runs in a process of its own, so that the peak memory is the matrix's."""
    entries = []
    for story in harness.read_jsonl(path, count):
        title, text = story.get("title", ""), story["text"]
        tokens = {"title": " ".join(analyze(title, "en")), "text": " ".join(analyze(text, "en"))}
        enrichment = Enrichment(title, text, "en", (), (), tokens, None, np.empty(0))
        entries.append(Entry(Write(story["id"], 1, False, story), enrichment))
    start = time.process_time()
    scored_matrix(entries, phrases, load_scorer(scorer, RankingSettings()))
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    path = harness.arguments(__doc__).parse_args().data / "corpora/reuters21578.jsonl"
    stories = harness.read_jsonl(path)
    titles = list(dict.fromkeys(story["title"] for story in stories if story.get("title")))
    runs = (" ".join(title.lower().split()[1 : 2 + number % 3]) for number, title in enumerate(titles))
    phrases = list(dict.fromkeys(run for run in runs if run.replace(" ", "").isalpha()))[:1000]
    print(f"A matrix of {len(phrases):,} phrases")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for scorer in ("bm25", "ast"):
            for count in (len(stories) // 4, len(stories) // 2, len(stories)):
                seconds, peak = pool.submit(time_matrix, path, count, phrases, scorer).result()
                each = 1000 * seconds / count
                print(
                    f"  {scorer:<5}{count:>7,} stories{seconds:>6.1f} s{each:>7.3f} ms each, {peak:,.0f} MB"
                )
    race_mmr(titles)
    race_ast([story["text"] for story in stories], phrases)


if __name__ == "__main__":
    main()
