"""Tagging beside KeyBERT, YAKE and the bare int8 encoder, one thread each, on abstracts and on news.

Each round has documents that no contender has seen. Ours take one document a call, as the peers do.
"""

from benchmarks.harness import arguments, one_thread, print_rates, print_ratio, race, read_jsonl

one_thread()

import numpy as np  # noqa: E402
import torch  # noqa: E402
import yake  # noqa: E402
from keybert import KeyBERT  # noqa: E402
from sentence_transformers import SentenceTransformer  # noqa: E402
from sklearn.feature_extraction.text import CountVectorizer  # noqa: E402

import gistrank  # noqa: E402
from benchmarks.bare_encoder import bare_encoder  # noqa: E402
from gistrank.evaluation.keyphrases import prepare  # noqa: E402
from gistrank.settings import DEFAULT_MODEL  # noqa: E402
from gistrank.tagging.keyphrases import candidates_of  # noqa: E402

ROUNDS = 4
SLOW_SHARE = (
    5  # KeyBERT and embedrank get every fifth document, and their time is scaled by the text's length
)


def whole(record):
    return f"{record['title']}. {record['text']}" if record.get("title") else record["text"]


def ours(method):
    return lambda record: gistrank.keyphrases(record["text"], record.get("title"), method=method)


def our_candidates(record):
    found = candidates_of(*prepare(gistrank.Document(title=record.get("title", ""), text=record["text"])))
    return [found.words.phrase(*found.spans(i)[0]) for i in np.flatnonzero(found.stands_alone)]


def compare(records, each_round, keybert, unit):
    parts = [records[number * each_round :][:each_round] for number in range(ROUNDS + 1)]
    encode, extractor = bare_encoder(), yake.KeywordExtractor(lan="en", top=10)

    def with_ours(record):
        vectorizer = CountVectorizer(analyzer=lambda _: our_candidates(record))
        keybert.extract_keywords(whole(record), vectorizer=vectorizer, use_mmr=True, top_n=10)

    def on(work, step=1):
        return lambda number: [work(record) for record in parts[number][::step]]

    # `fast` comes first, and so pays for every new word: the others find those in its caches.
    quick = {
        "fast": ours("fast"),
        "attention": ours("attention"),
        "bare int8 encoder": lambda r: encode(whole(r)),
    }
    quick["YAKE"] = lambda record: extractor.extract_keywords(whole(record))
    slow = {
        "embedrank": ours("embedrank"),
        "KeyBERT, same candidates": with_ours,
        "KeyBERT, 1-3 words, MMR": lambda record: keybert.extract_keywords(
            whole(record), keyphrase_ngram_range=(1, 3), use_mmr=True, top_n=10
        ),
    }
    timings = race(
        {name: on(work) for name, work in quick.items()}
        | {name: on(work, SLOW_SHARE) for name, work in slow.items()},
        ROUNDS,
    )
    for name in slow:
        for number, part in enumerate(parts[:ROUNDS]):
            timings[name][number] *= sum(len(whole(r)) for r in part) / sum(
                len(whole(r)) for r in part[::SLOW_SHARE]
            )
    print_rates(timings, each_round, unit)
    print_ratio(timings, "attention", "bare int8 encoder")
    print_ratio(timings, "attention", "KeyBERT, 1-3 words, MMR")
    print_ratio(timings, "fast", "YAKE")
    print_ratio(timings, "fast", "KeyBERT, 1-3 words, MMR")
    print_ratio(timings, "embedrank", "KeyBERT, same candidates")


def main():
    data = arguments(__doc__).parse_args().data
    torch.set_num_threads(1)
    keybert = KeyBERT(SentenceTransformer(DEFAULT_MODEL, device="cpu"))
    print("Abstracts (inspec-valid)")
    compare(read_jsonl(data / "keyphrases/inspec-valid.jsonl"), 100, keybert, "abstracts")
    print("News (duc2001-dev)")
    compare(read_jsonl(data / "keyphrases/duc2001-dev.jsonl"), 20, keybert, "articles")


if __name__ == "__main__":
    main()
