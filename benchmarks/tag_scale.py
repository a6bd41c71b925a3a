"""Learning's time and memory as an index grows. Run `portal_tags` first, with the same `--work`.

The documents are the stored Reuters stories, repeated with their sentences in another order and noise on
their vectors, so nothing is encoded. Three quarters keep their tags. Each size learns in a new process.
"""

from benchmarks import harness

harness.one_thread()

import random  # noqa: E402
import subprocess  # noqa: E402
import sys  # noqa: E402
import tempfile  # noqa: E402
from dataclasses import replace  # noqa: E402
from pathlib import Path  # noqa: E402

import numpy as np  # noqa: E402

from benchmarks import indexes  # noqa: E402
from gistrank import Index  # noqa: E402
from gistrank.encoders.protocol import unit  # noqa: E402

LEARN = """
import resource, sys, time, gistrank
learned = gistrank.Index(sys.argv[1]).vocabulary.learn()
seconds, peak = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
each = 1000 * seconds / learned.documents
print(f"{learned.documents:>9,} documents: CPU {seconds:.0f} s, {each:.2f} ms each; peak {peak:,.0f} MB")
"""


def varied(entry, number, noise):
    made = entry.enrichment
    sentences = made.text.split(". ")
    random.Random(number).shuffle(sentences)
    vector = made.vector
    if vector is not None:
        vector = unit(vector + noise.standard_normal(len(vector), np.float32) / 100)
    made = replace(made, text=". ".join(sentences), vector=vector)
    return replace(
        entry, write=replace(entry.write, id=str(number)), enrichment=made, keywords=unmarked(entry)
    )


def unmarked(entry):
    return {facet: values for facet, values in entry.keywords.items() if facet != "tag_model"}


def main():
    parser = indexes.arguments(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50_000, 200_000])
    arguments = parser.parse_args()
    if not arguments.work:
        parser.error("give the --work folder of `portal_tags`")
    with Index(arguments.work / "reuters-trained.db") as index:
        stories = list(index.entries())
    noise = np.random.default_rng(0)
    with tempfile.TemporaryDirectory(dir=arguments.work) as folder, Index(Path(folder) / "large.db") as index:
        index.create()
        for size in arguments.sizes:
            for start in range(index.count(), size, 1000):
                numbers = range(start, min(start + 1000, size))
                index.generation.write([varied(stories[n % len(stories)], n, noise) for n in numbers])
            subprocess.run([sys.executable, "-c", LEARN, index.location], check=True)


if __name__ == "__main__":
    main()
