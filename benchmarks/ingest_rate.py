"""A whole `gistrank ingest` beside the bare int8 encoder, both on every core, and ingest with no vectors.

Ours is timed from the command's start to its end, tag learning included. The encoder is the published one,
loaded beforehand, and is given each document's plain text.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from benchmarks import harness
from benchmarks.bare_encoder import bare_encoder
from gistrank.documents import parse
from gistrank.readers.markup import plain_document

SETS = {
    "Abstracts (SciFact)": "retrieval/scifact/corpus.jsonl",
    "Posts (Digital.gov)": "portals/digitalgov.jsonl.gz",
}
NO_VECTORS = {"GISTRANK_PROCESSORS": "keyphrases", "GISTRANK_KEYPHRASE_METHOD": "fast"}

loaded = cache(bare_encoder)


def encode(text):
    loaded()(text)


def plain_texts(corpus):
    with (gzip.open if corpus.suffix == ".gz" else open)(corpus, "rt", encoding="utf-8") as lines:
        documents = [plain_document(parse(json.loads(line))) for line in lines]
    return [f"{document.title}\n\n{document.text}" for document in documents]


def ingest(corpus, env):
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "gistrank", "ingest", corpus, "--store", Path(scratch, "timed.db")]
        subprocess.run(command, env=os.environ | env, check=True, capture_output=True)


def compare(corpus, pool, rounds):
    texts = plain_texts(corpus)
    contenders = {
        "ingest": lambda _: ingest(corpus, {}),
        "bare int8 encoder": lambda _: pool.map(encode, texts, 16),
        "no vectors": lambda _: ingest(corpus, NO_VECTORS),
    }
    timings = harness.race(contenders, rounds, warm_up=False)
    harness.print_rates(timings, len(texts), "documents")
    harness.print_ratio(timings, "ingest", "bare int8 encoder")
    harness.print_ratio(timings, "no vectors", "ingest")


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    with get_context("spawn").Pool(initializer=encode, initargs=["warm"]) as pool:
        for name, path in SETS.items():
            print(f"{name}, {os.cpu_count()} cores", flush=True)
            compare(arguments.data / path, pool, arguments.rounds)


if __name__ == "__main__":
    main()
