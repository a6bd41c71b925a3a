"""Key sentences of news articles, beside the usual way: each sentence encoded alone, then MMR."""

# ruff: noqa: E402
from benchmarks import harness

harness.one_thread()

import pyversity
from sentence_transformers import SentenceTransformer

import gistrank
from gistrank.settings import DEFAULT_MODEL
from gistrank.text.sentences import sentence_spans

ROUNDS, ARTICLES = 4, 20
OURS, PEER = "key_sentences", "sentence-transformers and pyversity"


def main():
    records = harness.read_jsonl(
        harness.arguments(__doc__).parse_args().data / "keyphrases/duc2001-dev.jsonl"
    )
    model = SentenceTransformer(DEFAULT_MODEL, device="cpu")

    def usual(text):
        vectors = model.encode([text[start:end] for start, end in sentence_spans(text)], batch_size=8)
        return pyversity.diversify(vectors, vectors @ model.encode(text), k=3, strategy="mmr")

    def on(work):
        return lambda number: [work(record["text"]) for record in records[number * ARTICLES :][:ARTICLES]]

    timings = harness.race({OURS: on(gistrank.key_sentences), PEER: on(usual)}, ROUNDS)
    harness.print_rates(timings, ARTICLES, "articles")
    harness.print_ratio(timings, OURS, PEER)


if __name__ == "__main__":
    main()
