"""Run every benchmark, each in a process of its own: `make bench DATA=FOLDER`."""

import subprocess
import sys
import time

from benchmarks import indexes

PLAIN = (
    "tagging",
    "summaries",
    "keyphrase_quality",
    "diversity",
    "ranking_speed",
    "bm25_parity",
    "opensearch_search",
    "queued_ingest",
    "ingest_rate",
    "pages",
    "sync",
    "plugin",
)
# These share their indexes. `ingest` builds Reuters, and `portal_tags` builds what `tag_scale` copies.
WITH_INDEXES = (
    *("ingest", "retrieval", "search_speed", "stores", "service", "startup"),
    *("portal_tags", "tag_scale", "portal_search", "search_growth", "web_page"),
)


def main():
    parser = indexes.arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PLAIN + WITH_INDEXES, default=PLAIN + WITH_INDEXES)
    parser.add_argument("--annif", help="a Python that has Annif, for `portal_tags`")
    arguments = parser.parse_args()
    failed = []
    with indexes.work_folder(arguments.work) as work:
        for name in arguments.only:
            print(f"\n== {name}", flush=True)
            started, shared = time.monotonic(), ["--work", work] if name in WITH_INDEXES else []
            if name == "portal_tags" and arguments.annif:
                shared += ["--annif", arguments.annif]
            if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", arguments.data, *shared]):
                failed.append(name)
            print(f"({time.monotonic() - started:.0f} s)", flush=True)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
