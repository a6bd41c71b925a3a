import json
import os
import signal
import sqlite3
import subprocess
import sys
import time

import pytest

from benchmarks.faults import until
from gistrank import Index


def lines(*records):
    return "".join((record if isinstance(record, str) else json.dumps(record)) + "\n" for record in records)


def start(*arguments, **options):
    return subprocess.Popen([sys.executable, "-m", "gistrank", *map(str, arguments)], text=True, **options)


def stored(path):
    with Index(path) as index:
        return index.search("", sort="date").total if index.store.live() else 0


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_ingest_get_export_and_delete(cli, tmp_path, location):
    env = {"GISTRANK_STORE": location}
    (tmp_path / "news.jsonl").write_text(lines({"id": "a", "text": "Heat pumps save."}, "{broken", {"n": 1}))
    done = cli("ingest", "news.jsonl", "--json", status=1, env=env)
    assert done.records[0]["indexed"] == 1
    assert [rejection["origin"] for rejection in done.records[0]["rejected"]] == [
        "news.jsonl:2",
        "news.jsonl:3",
    ]
    assert "news.jsonl:3: no text or title" in done.stderr
    export = cli("export", env=env)
    assert export.records == cli("get", "a", env=env).records
    assert cli("ingest", "-", stdin=export.stdout, env=env).stdout == "1 unchanged\n"
    assert cli("delete", "a", env=env).stdout == "1 deleted\n"
    assert "typo: no such document" in cli("delete", "typo", env=env).stderr
    assert "no document 'a'" in cli("get", "a", status=2, env=env).stderr


def test_a_mistake_is_one_line_and_leaves_no_file(cli, tmp_path):
    for arguments, message, env in [
        (["search", "tide"], "there is no index", {}),
        (["ingest", "missing.jsonl"], "missing.jsonl", {}),
        (["export", "--store", "redis://localhost"], "a store is a SQLite file or", {}),
        (["export"], "GISTRANK_SHARDS", {"GISTRANK_SHARDS": "many"}),
    ]:
        assert message in cli(*arguments, status=2, env=env).stderr.splitlines()[0]
    assert list(tmp_path.iterdir()) == []


def test_a_slow_pipe_s_documents_are_searchable_while_it_is_open(tmp_path):
    store = tmp_path / "portal.db"
    with start("ingest", "-", "--store", store, stdin=subprocess.PIPE) as process:
        for count in (1, 2):
            print(json.dumps({"id": count, "text": f"Tide table {count}."}), file=process.stdin, flush=True)
            wait_for(lambda count=count: stored(store) == count)
    assert process.returncode == 0


def test_a_killed_ingest_leaves_a_sound_store_and_a_rerun_completes_it(cli, tmp_path):
    store, text = tmp_path / "portal.db", "Barn owls hunt mice over wet meadows in long winter nights. " * 6
    (tmp_path / "in.jsonl").write_text(lines(*({"id": n, "text": f"{n} {text}"} for n in range(900))))
    with start("ingest", tmp_path / "in.jsonl", "--store", store) as process:
        wait_for(lambda: stored(store) >= 300)
        process.send_signal(signal.SIGKILL)
    report = cli("ingest", "in.jsonl", "--store", store, "--json").records[0]
    assert report["unchanged"] >= 300 and report["indexed"] > 0
    assert report["unchanged"] + report["indexed"] == stored(store) == 900
    with sqlite3.connect(store) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        db.execute("INSERT INTO postings_1 (postings_1, rank) VALUES ('integrity-check', 1)")


def test_the_demo_imports_no_torch_and_keeps_out_of_the_configured_store(cli, tmp_path):
    done = cli("demo", env={"GISTRANK_STORE": "real.db", "PYTHONPROFILEIMPORTTIME": "1"})
    assert "Diversified" in done.stdout
    assert " onnxruntime\n" in done.stderr and " torch\n" not in done.stderr
    assert not (tmp_path / "real.db").exists()


@pytest.mark.parametrize("presses", [1, 2])
def test_one_ctrl_c_or_two_end_an_ingest_cleanly(cli, tmp_path, presses):
    lines = (
        json.dumps({"id": n, "text": f"Tide {n} rose over the harbour wall. " * 3000}) for n in range(40)
    )
    (tmp_path / "long.jsonl").write_text("\n".join(lines))
    command = [sys.executable, "-m", "gistrank", "ingest", "long.jsonl"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as running:
        until((tmp_path / "gistrank.db").exists)
        for _ in range(presses):
            time.sleep(0.3)
            running.send_signal(signal.SIGINT)
        assert (running.wait(), running.stderr.read()) == (130, "")
    cli("export")


def test_one_process_means_one_thread_of_work():
    script = (
        "import sys, threadpoolctl; from gistrank.cli.app import main; sys.argv[1:] = ['tags', '-']\n"
        "try: main()\n"
        "finally: print({pool['num_threads'] for pool in threadpoolctl.threadpool_info()})"
    )
    env = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    done = subprocess.run(
        [sys.executable, "-c", script], input="Heat pumps.", env=env | {"GISTRANK_PROCESSES": "1"},
        capture_output=True, text=True,
    )  # fmt: skip
    assert done.stdout.endswith("{1}\n"), done.stderr
