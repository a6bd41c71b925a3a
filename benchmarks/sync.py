"""Nights of `sync` on the 18F blog as a folder of Markdown files, as whole commands, against the first."""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import harness


def write_site(posts, site):
    with gzip.open(posts, "rt", encoding="utf-8") as lines:
        for post in map(json.loads, lines):
            file = site / f"{post['id']}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            front = {"title": post["title"], "date": post["published"], "tags": post["tags"]}
            file.write_text(f"{json.dumps(front, indent=1)}\n\n{post['text']}", encoding="utf-8")


def night(site, store):
    started = time.perf_counter()
    command = [sys.executable, "-m", "gistrank", "sync", site, "--store", store]
    tally = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return time.perf_counter() - started, tally


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--portal", default="18f", choices=["18f", "digitalgov"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        site, store = Path(work, "site"), Path(work, "site.db")
        write_site(arguments.data / f"portals/{arguments.portal}.jsonl.gz", site)
        nights = {"first": night(site, store)}
        nights["no change (median of 3)"] = sorted(night(site, store) for _ in range(3))[1]
        for file in sorted(site.rglob("*.md"))[::10]:
            file.rename(file.with_stem(f"{file.stem}-moved"))
        nights["a tenth renamed"] = night(site, store)
    for name, (seconds, tally) in nights.items():
        print(f"  {name:<26}{seconds:>7.2f} s {seconds / nights['first'][0]:>7.1%}   {tally}")


if __name__ == "__main__":
    main()
