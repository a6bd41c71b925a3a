"""Whole commands, from the shell's point of view, beside an idle Python and `import keybert`."""

import subprocess
import sys
from pathlib import Path

from benchmarks import harness, indexes

GISTRANK = Path(sys.executable).with_name("gistrank")


def command(*arguments):
    return lambda _: subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)


def main():
    arguments = indexes.arguments(__doc__).parse_args()
    with indexes.work_folder(arguments.work) as work:
        indexes.open_built(work / "reuters.db", arguments.data / "corpora/reuters21578.jsonl").close()
        [article] = harness.read_jsonl(arguments.data / "keyphrases/duc2001-dev.jsonl", 1)
        (work / "article.txt").write_text(article["text"])
        timings = harness.race(
            {
                "python -c pass": command(sys.executable, "-c", "pass"),
                "gistrank --help": command(GISTRANK, "--help"),
                "import keybert": command(sys.executable, "-c", "import keybert"),
                "gistrank search": command(GISTRANK, "search", "oil prices", "--store", work / "reuters.db"),
                "gistrank tags": command(GISTRANK, "tags", work / "article.txt"),
                "gistrank summarize": command(GISTRANK, "summarize", work / "article.txt"),
            }
        )
    harness.print_rates(timings, 1, "runs")
    harness.print_ratio(timings, "python -c pass", "gistrank --help")
    for name in ("search", "tags", "summarize"):
        harness.print_ratio(timings, f"gistrank {name}", "import keybert")


if __name__ == "__main__":
    main()
