"""`gistrank ingest` into SQLite: growth with documents' number and size, a second run, and kill -9."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks import harness, indexes


def start(corpus, store):
    command = [sys.executable, "-m", "gistrank", "ingest", corpus, "--store", store, "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def ingest(label, corpus, store):
    started, process = time.perf_counter(), start(corpus, store)
    report = json.load(process.stdout)
    _, status, usage = os.wait4(process.pid, 0)  # its peak is that of the largest process under it
    seconds, count = time.perf_counter() - started, report["indexed"] + report["unchanged"]
    assert status == 0, report
    print(
        f"  {label:<24}{seconds:7.1f} s {count / seconds:8,.1f} documents/s {usage.ru_maxrss / 1024:6.0f} MB"
        f" a process   {report['indexed']:,} enriched, {report['unchanged']:,} unchanged",
        flush=True,
    )


def stored(store):
    with closing(sqlite3.connect(store)) as db:
        return db.execute("SELECT count(*) FROM entries_1").fetchone()[0]


def main():
    arguments = indexes.arguments(__doc__).parse_args()
    corpus = arguments.data / "corpora/reuters21578.jsonl"
    with indexes.work_folder(arguments.work) as work, tempfile.TemporaryDirectory() as folder:
        # Lines are streamed: a child's peak memory starts from that of the process that starts it.
        scratch, count = Path(folder), 0
        with corpus.open() as lines, (scratch / "tenth.jsonl").open("w") as tenth:
            for count, line in enumerate(lines, 1):
                tenth.write(line if count % 10 == 0 else "")
        print(f"Reuters, {os.cpu_count()} cores, start-up included")
        ingest("a tenth", scratch / "tenth.jsonl", scratch / "tenth.db")
        for old in work.glob("reuters.db*"):
            old.unlink()
        ingest("all", corpus, work / "reuters.db")
        ingest("all, again", corpus, work / "reuters.db")

        killed = scratch / "killed.db"
        count //= 10
        with start(scratch / "tenth.jsonl", killed) as process:
            time.sleep(5)
            while stored(killed) < count / 2:
                time.sleep(0.5)
            process.kill()
        ingest("a tenth, after kill -9", scratch / "tenth.jsonl", killed)
        with closing(sqlite3.connect(killed)) as db:
            db.execute("INSERT INTO postings_1 (postings_1, rank) VALUES ('integrity-check', 1)")
            print(
                f"  {stored(killed):,} of {count:,} stored; integrity:",
                *db.execute("PRAGMA integrity_check").fetchone(),
            )

        print("One document, made of stories")
        text = "\n\n".join(story["text"] for story in harness.read_jsonl(corpus, 8000))
        for size in (5_000, 500_000, 5_000_000):
            (scratch / "one.txt").write_text(text[:size])
            ingest(f"{size // 1000:,} kB", scratch / "one.txt", scratch / f"{size}.db")


if __name__ == "__main__":
    main()
