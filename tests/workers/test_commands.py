"""`ingest --queue`, `status`, `retry`, `worker --check` and `doctor`, as users run them."""

import json
import signal
import subprocess
import sys

import pytest
import redis

from benchmarks.faults import until
from gistrank.configuration import Configuration
from gistrank.index import Index
from gistrank.workers.checkup import checks

LINES = [
    {"id": "a", "text": "Heat pumps save money."},
    {"id": "empty"},
    {"id": "a", "version": 3, "text": "[red]Another[/red] kind of version."},
    {"id": "b", "version": 2, "text": "Tide tables."},
    {"id": "b", "version": 2, "text": "Other tide tables."},
]


@pytest.fixture
def run(cli, queue, tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(line) + "\n" for line in LINES))
    env = {"GISTRANK_STORE": "portal.db", "GISTRANK_BROKER": queue.index.settings.broker}
    return lambda *arguments, **options: cli(*arguments, env=env, **options)


def failed(index):
    return {name: detail for name, passed, detail in checks(index) if not passed}


def test_a_queued_ingest_ends_as_an_inline_one_and_its_failures_can_be_handled(run, queue, start_worker):
    run("worker", "--check", status=1)
    start_worker(queue)
    inline = run("ingest", "in.jsonl", "--json", "--store", "inline.db", status=1)
    queued = run("ingest", "in.jsonl", "--json", "--queue", "--wait", status=1)
    assert queued.records == inline.records
    assert set(inline.stderr.splitlines()) <= set(queued.stderr.splitlines())
    run("worker", "--check")

    [status] = run("status", "--json").records
    assert (status["backlog"], status["failed"], len(status["workers"])) == (0, 1, 1)
    assert "first written with no version" in run("status").stdout
    shown = run("status", status["jobs"][0]["id"]).stdout
    assert "done; 2 indexed, 1 superseded, 1 failed" in shown
    assert "in.jsonl:5" in shown
    assert list(failed(queue.index)) == ["failed documents"]

    assert "1 rejected" in run("retry", "--wait", status=2).stdout
    assert run("retry", "--discard", "a").stdout == "1 discarded\n"
    assert "no failed documents" in run("retry").stderr
    assert run("delete", "a", "--queue", "--wait").stdout == "1 deleted\n"
    assert all(finding["ok"] for finding in run("doctor", "--json").records)


def test_with_no_worker_the_job_is_printed_and_the_lack_is_told(run, queue):
    done = run("ingest", "in.jsonl", "--queue", status=1)
    assert done.stdout == f"job {queue.status().jobs[0].id}: 4 queued, 1 rejected\n"
    assert "no worker is running" in done.stderr
    assert "no job 'nope'" in run("status", "nope", status=2).stderr
    assert list(failed(queue.index)) == ["workers"]


def test_a_sender_cannot_ask_for_another_model(run, queue):
    queue.index.create()
    assert "made with" in run("ingest", "in.jsonl", "--queue", "--model", "a/b", status=2).stderr
    assert queue.status().backlog == 0


def test_a_sender_that_waits_for_room_stops_at_ctrl_c(queue, tmp_path):
    (tmp_path / "many.jsonl").write_text('{"text": "Tide tables."}\n' * 1000)
    command = ["ingest", "many.jsonl", "--queue", "--store", "portal.db", "--broker"]
    with subprocess.Popen(
        [sys.executable, "-m", "gistrank", *command, queue.index.settings.broker],
        cwd=tmp_path,
        env={"GISTRANK_MAX_BACKLOG_BYTES": "1000"},
        stderr=subprocess.PIPE,
        text=True,
    ) as sender:
        try:
            until(lambda: "the queue is full" in sender.stderr.readline(), 60)
            sender.send_signal(signal.SIGINT)
            assert sender.wait(30) != 0
            assert f"{queue.status().backlog} queued before this stopped" in sender.stderr.read()
        finally:
            sender.kill()


def test_doctor_judges_redis_only_where_it_is_used(own_redis, tmp_path, open_queue):
    named = open_queue(tmp_path / "portal.db", own_redis.url).index
    with redis.Redis.from_url(own_redis.url) as client:
        client.config_set("appendfsync", "everysec", "maxmemory", "1mb", "maxmemory-policy", "allkeys-lru")
    unnamed = Index(tmp_path / "portal.db")
    unnamed.settings = Configuration.model_construct(set(), **dict(named.settings))
    assert list(failed(named)) == ["durability", "eviction", "memory", "workers"]
    assert failed(unnamed) == {}
    own_redis.kill()
    assert "cannot reach Redis" in failed(named)["broker"]
    assert failed(unnamed) == {}
    assert not (tmp_path / "portal.db").exists()


def test_doctor_finds_an_unfinished_reindex_and_a_wrong_model(open_queue, location, redis_url):
    index = open_queue(location).index
    index.create()
    assert not {"index", "reindex", "model"} & failed(index).keys()
    index.store.create(index.writer.new_record(2, None))
    assert "gistrank reindex" in failed(index)["reindex"]
    with Index(location, broker=redis_url, model="other/model") as other:
        assert "not other/model" in failed(other)["index"]
