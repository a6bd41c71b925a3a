"""The ledger on a real Redis. These tests play the workers' part, so that they can stop at any step."""

import time
import uuid
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gistrank.errors import MismatchError, NotFoundError, StoreError
from gistrank.ingest.accepting import Accepted
from gistrank.records import Outcome, Write
from gistrank.settings import QueueSettings
from gistrank.workers import ledger as ledger_module
from gistrank.workers.ledger import BacklogFullError


def item(id_, version=1, sender_versioned=True, text="Tide tables."):
    return Accepted(f"from {id_}", Write(id_, version, sender_versioned, {"id": id_, "text": text}))


def items(count):
    return [item(f"d{number}") for number in range(count)]


def held(batches):
    return [item for batch in batches for item in batch.items.values()]


def settle(queue, batch, status="indexed", cause=""):
    outcomes = [Outcome(item.write.id, status, cause) for item in batch.items.values()]
    return queue.ledger.settle(batch, outcomes, 1, refreshed=True)


def work_off(queue, status="indexed", cause=""):
    done = []
    while batches := queue.ledger.claim("w", 1):
        done += held(batches)
        for batch in batches:
            settle(queue, batch, status, cause)
    return done


def beat(queue, name="w", seconds=20, stopping=False):
    record = {"id": name, "host": "h", "pid": 1, "processes": 1, "stopping": stopping}
    return queue.ledger.sweep(record, seconds, reap=True)


def test_a_write_comes_back_exactly(queue):
    source = {"id": "я\n\0/", "text": "a\nb\u2028\\", "big": 2**70, "list": [], "none": None, "x": 0.1}
    sent = [
        Accepted("caf\udce9.txt", Write("я\n\0/", 2**63 - 1, True, source)),
        Accepted("gone", Write("gone", 1_800_000_000_000_001, False, None)),
    ]
    queue.submit(sent)
    back = work_off(queue, "failed", "refused \udce9")
    sent[1] = replace(sent[1], write=replace(sent[1].write, version=back[1].write.version))  # Redis dates it
    assert back == sent
    assert {failure.version for failure in queue.status().failures} == {item.write.version for item in sent}
    queue.retry()
    assert sorted(work_off(queue), key=str) == sorted(sent, key=str)


def test_a_ledger_in_format_1_is_read(queue):
    client, prefix = queue.ledger.broker.client, queue.ledger.prefix
    line = '{"number":0,"origin":"from a","id":"a","version":7,"sender_versioned":true,'
    line += '"source":{"id":"a","text":"Tide tables."}}'
    about = f'{{"job":"j","documents":1,"bytes":{len(line)},"accepted":1.5,"crashes":0,"place":1}}'
    client.hset(f"{prefix}meta", mapping={"format": 1, "bytes": len(line), "pending": 1, "places": 1})
    client.hset(f"{prefix}job:j", mapping={"created": 1.5, "accepted": 1, "pending": 1})
    client.hset(f"{prefix}batches", "1", about)
    client.hset(f"{prefix}payloads", "1", line)
    client.zadd(f"{prefix}ready", {"1": 1})
    assert work_off(queue) == [item("a", 7)]
    assert (queue.job("j").state, queue.status().bytes) == ("done", 0)


def test_a_later_format_is_refused_and_left_alone(queue):
    queue.submit(items(1))
    queue.ledger.broker.client.hset(f"{queue.ledger.prefix}meta", "format", 2)
    for call in (queue.status, lambda: queue.submit(items(1)), lambda: queue.ledger.claim("w", 1)):
        with pytest.raises(MismatchError, match="upgrade gistrank"):
            call()


def test_a_step_whose_reply_was_lost_can_be_repeated(queue):
    for _ in range(2):
        queue.ledger.add("job", 0, items(100), 10**9, {})
    batches = queue.ledger.claim("w", 1)
    assert sorted(queue.ledger.claim("w", 1), key=str) == sorted(batches, key=str)
    assert all(settle(queue, batch) for batch in batches * 2)
    job = queue.job("job")
    assert (job.state, job.accepted, job.indexed, job.pending) == ("running", 100, 64, 36)


def test_a_redis_that_lost_its_data_is_found_out_and_loses_no_more(queue):
    queue.ledger.add("old", 0, items(1), 10**9, {})
    [batch] = queue.ledger.claim("w", 1)
    client = queue.ledger.broker.client
    client.delete(*client.scan_iter(f"{queue.ledger.prefix}*", 1000))
    with pytest.raises(StoreError, match="has lost documents"):
        queue.ledger.add("old", 1, items(1), 10**9, {})
    queue.submit([item("new")])
    settle(queue, batch)
    assert work_off(queue) == [item("new")]


def test_small_jobs_are_taken_together_and_in_order(queue):
    for one in items(70):
        queue.submit([one])
    assert held(queue.ledger.claim("w", 1)) == items(64)
    assert held(queue.ledger.claim("w", 2)) == items(70)[64:]


def test_a_small_job_is_shared_among_the_processes(queue):
    beat(queue, "first")
    beat(queue, "second")
    queue.submit(items(64))
    assert [len(held(queue.ledger.claim(name, 1))) for name in ("first", "second")] == [32, 16]


def test_a_job_is_not_done_before_a_refresh(queue):
    job = queue.submit(items(17))
    first, second = queue.ledger.claim("w", 1)
    assert queue.ledger.settle(second, [Outcome("d16", "indexed")], 1, refreshed=False)
    assert not queue.ledger.settle(first, [Outcome("d", "indexed")] * 16, 1, refreshed=False)
    assert queue.job(job).state == "running"


def test_a_crash_splits_a_batch_and_an_outage_does_not(queue):
    queue.submit(items(12))
    for _ in range(10):
        [batch] = queue.ledger.claim("w", 1)
        queue.ledger.release("w", 1)
    assert (len(batch.items), batch.crashes) == (12, 0)
    queue.ledger.claim("w", 1)
    queue.ledger.release("w", 1, "it died")
    alone = [queue.ledger.claim("w", process) for process in range(12)]
    assert [held(batches) for batches in alone] == [[one] for one in items(12)]
    assert {(batch.crashes, batch.cause) for [batch] in alone} == {(1, "it died")}


@pytest.mark.parametrize(("stopping", "crashes"), [(False, 1), (True, 0)])
def test_only_a_silent_workers_batch_is_taken_back(queue, stopping, crashes):
    queue.submit(items(1))
    beat(queue, "first")
    queue.ledger.claim("first", 1)
    beat(queue, "second")
    assert not queue.ledger.claim("second", 1)
    beat(queue, "first", 0.01, stopping)
    time.sleep(0.05)
    beat(queue, "second")
    assert [batch.crashes for batch in queue.ledger.claim("second", 1)] == [crashes]
    assert [worker.id for worker in queue.workers()] == ["second"]


@pytest.mark.parametrize(
    ("later", "still_listed"),
    [(item("a", 9), 1), (item("a", 10), 0), (item("a", 11), 0), (item("a", 1, False), 0), (item("b", 11), 1)],
)
def test_a_failure_is_listed_until_a_write_replaces_it(queue, later, still_listed):
    queue.submit([item("a", 10)])
    work_off(queue, "failed", "refused")
    queue.submit([later])
    work_off(queue)
    status = queue.status()
    assert (status.failed, bool(status.bytes)) == (still_listed, bool(still_listed))


def test_of_two_failed_versions_the_newer_is_kept(queue):
    queue.submit([item("a", 1), item("a", 3), item("a", 2)])
    work_off(queue, "failed", "refused")
    queue.retry()
    assert work_off(queue) == [item("a", 3)]


def test_retry_and_discard_choose_by_id_and_by_job(queue):
    first = queue.submit(items(200))
    queue.submit([item("a"), item("b"), item("c")])
    work_off(queue, "failed", "refused")
    with pytest.raises(NotFoundError, match="'z' is not among"):
        queue.retry(["a", "z"])
    assert queue.retry(["a"]).accepted == 1
    assert queue.discard(["b"]) == 1
    assert queue.job(queue.retry(job=first).job).accepted == 200
    assert [failure.id for failure in queue.status().failures] == ["c"]
    assert len(work_off(queue)) == 201


def test_a_full_queue_takes_none_of_a_submission(queue):
    queue.settings = QueueSettings(max_backlog_bytes=5000)
    queue.submit(items(30))
    assert not queue.status().full
    with pytest.raises(BacklogFullError, match="GISTRANK_MAX_BACKLOG_BYTES"):
        queue.submit(items(30))
    assert queue.status().full
    assert (queue.status().backlog, len(queue.status().jobs)) == (30, 1)
    work_off(queue, "failed", "refused")
    with pytest.raises(BacklogFullError, match="full of failed documents"):
        queue.submit(items(30))
    queue.discard()
    assert not queue.status().full
    assert queue.job(queue.submit(items(300))).accepted == 300  # or it could never be sent


def test_a_job_tells_version_conflicts_from_writes_that_were_only_overtaken(queue):
    for cause, conflicts in [("", 0), ("the same version has other content", 3)]:
        job = queue.submit(items(3))
        work_off(queue, "superseded", cause)
        assert (queue.job(job).superseded, queue.job(job).conflicts) == (3, conflicts)


def test_one_process_at_a_time_is_the_learner(queue):
    assert [queue.ledger.claim_learning(name) for name in "aba"] == [True, False, True]
    queue.ledger.end_learning("b")
    assert not queue.ledger.claim_learning("b")
    queue.ledger.end_learning("a")
    assert queue.ledger.claim_learning("b")
    assert (
        0 < queue.ledger.broker.client.ttl(f"{queue.ledger.prefix}learner") <= ledger_module.LEARNING_SECONDS
    )


def test_job_records_are_bounded_and_failures_outlive_them(queue, monkeypatch):
    job = queue.submit(items(1100))
    while batches := queue.ledger.claim("w", 1):
        ends = [(one.write.id, one.write.id == "d1050") for one in held(batches[:1])]
        outcomes = [Outcome(id_, "failed", "no") if bad else Outcome(id_, "indexed") for id_, bad in ends]
        queue.ledger.settle(batches[0], outcomes, 1, refreshed=True)
    assert [document.id for document in queue.job(job).documents][998:] == ["d998", "d999", "d1050"]
    unfinished = queue.submit(items(1))
    beat(queue)
    assert queue.job(job).failed == 1
    monkeypatch.setattr(ledger_module, "_JOB_RECORDS", {"max_age": 99, "max_records": 500, "least_age": 0})
    beat(queue)
    with pytest.raises(NotFoundError):
        queue.job(job)
    assert [job.id for job in queue.status().jobs] == [unfinished]
    assert queue.retry(job=job).accepted == 1


STEPS = ["submit", "claim", "claim", "index", "fail", "outage", "crash", "leave", "retry"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(1, 3)), min_size=10, max_size=30))
def test_in_any_order_of_steps_each_document_ends_once(open_queue, tmp_path, steps):
    queue = open_queue(tmp_path / f"{uuid.uuid4().hex}.db")
    sent, indexed, claimed = [], [], {}
    for step, process in steps:
        if step == "submit":
            new = [item(f"d{len(sent) + number}") for number in range(process**2)]
            queue.submit(new)
            sent += new
        elif step == "claim":
            claimed[process] = queue.ledger.claim("w", process)
        elif step in ("index", "fail"):
            for batch in claimed.pop(process, []):
                settle(queue, batch, *(["indexed"] if step == "index" else ["failed", "refused"]))
                indexed += held([batch]) if step == "index" else []
        elif step == "leave":
            queue.ledger.leave("w")
            claimed.clear()
        elif step == "retry":
            queue.retry()
        else:
            queue.ledger.release("w", process, "it died" if step == "crash" else None)
            claimed.pop(process, None)
        status = queue.status()
        assert status.backlog + status.failed + len(indexed) == len(sent)
    queue.ledger.leave("w")
    queue.retry()
    assert sorted(indexed + work_off(queue), key=str) == sorted(sent, key=str)
    assert queue.status().bytes == 0
