"""Run every benchmark, each in a process of its own: `make bench DATA=FOLDER`."""

import subprocess
import sys
import time

from benchmarks import indexes

# Quality first, then speed. True for those that keep their indexes in one folder, and share them.
MODULES = {
    **dict.fromkeys(["portal_tags", "portal_search", "retrieval"], True),
    **dict.fromkeys(["keyphrase_quality", "diversity", "bm25_parity", "pages"], False),
    **dict.fromkeys(["tagging", "summaries", "ranking_speed", "opensearch_search", "plugin"], False),
    **dict.fromkeys(["ingest_rate", "queued_ingest", "sync"], False),
    **dict.fromkeys(["ingest", "search_speed", "stores", "service", "startup", "growth", "web_page"], True),
}


def main():
    parser = indexes.arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=MODULES, default=MODULES)
    parser.add_argument("--annif", help="a Python that has Annif, for `portal_tags`")
    arguments = parser.parse_args()
    failed = []
    with indexes.work_folder(arguments.work) as work:
        for name in arguments.only:
            print(f"\n== {name}", flush=True)
            started, shared = time.monotonic(), ["--work", work] if MODULES[name] else []
            if name == "portal_tags" and arguments.annif:
                shared += ["--annif", arguments.annif]
            if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", arguments.data, *shared]):
                failed.append(name)
            print(f"({time.monotonic() - started:.0f} s)", flush=True)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
