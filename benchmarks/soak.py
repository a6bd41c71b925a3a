"""The service's memory under a long mixed load in which every request has words never seen before.

Writes replace the same 500 documents, so whatever grows is a cache or a leak, and not the index.
"""

import random
import string
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path

from benchmarks import harness
from tests.web.serving import Served

DOCUMENTS = 500
NEW_WORDS = 60  # in each text, so that the word caches fill early in the run
SAMPLES = 15


def requests(stories, chance):
    def new(words):
        return " ".join(
            "".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 9))) for _ in range(words)
        )

    for number in count():
        story = chance.choice(stories)
        words, text = story["title"].lower().split(), f"{story['text'][:600]} {new(NEW_WORDS)}."
        document = {"title": story["title"], "text": text, "desk": new(1)}
        yield "PUT", f"/documents/{number % DOCUMENTS}", {"json": document}
        yield (
            "POST",
            chance.choice(["/keyphrases", "/classify"]),
            {"json": {"text": f"{text} {new(NEW_WORDS)}."}},
        )
        for query in (" ".join(words[:3]), f"{words[0]} {new(2)}"):
            yield "GET", "/search", {"params": {"q": query, "facets": 10, "facet_by": "desk"}}
        yield "GET", "/suggest", {"params": {"q": new(1)[:4]}}


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    arguments = parser.parse_args()
    stories = harness.read_jsonl(arguments.data / "corpora/reuters21578.jsonl")
    load, statuses = (
        requests([story for story in stories if story.get("title", "").split()], random.Random(0)),
        Counter(),
    )
    with tempfile.TemporaryDirectory() as scratch, Served(Path(scratch, "soak.db")) as served:
        started = time.monotonic()
        for sample in range(1, SAMPLES + 1):
            minutes = arguments.minutes * sample / SAMPLES
            while time.monotonic() - started < 60 * minutes:
                method, path, options = next(load)
                statuses[served.client.request(method, path, **options).status_code] += 1
            print(
                f"  {minutes:4.0f} min {served.memory():6.0f} MB {statuses.total():9,} requests", flush=True
            )
    print(f"  statuses: {dict(statuses)}")


if __name__ == "__main__":
    main()
