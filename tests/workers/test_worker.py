"""Real workers, with the real model."""

import itertools
import signal
import threading
import time

import numpy as np
import pytest
import redis

from benchmarks.faults import leases, run_trial, until
from gistrank.configuration import Configuration
from gistrank.documents import parse
from gistrank.index import Index
from gistrank.ingest.pipeline import Enricher
from gistrank.settings import DEFAULT_MODEL, QueueSettings

OTHER_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # of the same dimension


def documents(count, start=0):
    return [
        {"id": f"d{number}", "text": f"Harbour {number} publishes its tide tables."}
        for number in range(start, start + count)
    ]


def ingest(queue, sent):
    return queue.wait(queue.ingest(sent).job, 180)


def test_two_processes_give_what_an_inline_ingest_gives(open_queue, start_worker, location, tmp_path):
    queue = open_queue(location)
    queue.settings = QueueSettings(max_backlog_bytes=15_000)  # so the sender has to wait
    worker = start_worker(queue, processes=2)
    assert ingest(queue, documents(200)).indexed == 200
    assert queue.index.search("harbour", mode="lexical").total == 200
    assert queue.wait(queue.delete("d1").job, 60).deleted == 1
    assert queue.index.search("harbour", mode="lexical").total == 199
    with Index(tmp_path / "inline.db") as inline:
        inline.ingest(documents(1))
        assert queue.index.get("d0")["keyphrases"] == inline.get("d0")["keyphrases"]
    until(lambda: not queue.index.vocabulary.is_learning_due())
    assert queue.index.store.shelf("tag-model").number() > 0
    assert queue.status().rate > 0
    assert worker.stop() == 0
    assert queue.workers() == []


def test_a_poison_document_fails_alone_and_can_be_retried(queue, start_worker, trap, tmp_path):
    start_worker(queue, env=trap)
    bad = [{"id": "poison", "text": "POISON ivy."}, {"id": "wrong", "text": "WRONG turn."}]
    report = ingest(queue, [*documents(5), *bad, *documents(5, 5)])
    assert report.indexed == len(list(queue.index.export())) == 10
    causes = {rejection.id: rejection.cause for rejection in report.rejected}
    assert "crashed its worker 4 times" in causes["poison"]
    assert "no good" in causes["wrong"]
    versions = {failure.id: failure.version for failure in queue.status().failures}
    (tmp_path / "plugin/cured").touch()
    assert queue.wait(queue.retry().job, 60).indexed == 1
    assert queue.index.entry("poison").write.version == versions["poison"]
    assert [failure.id for failure in queue.status().failures] == ["wrong"]


def test_a_document_that_never_ends_fails_alone(queue, start_worker, trap):
    limits = {"GISTRANK_BATCH_SECONDS": "4", "GISTRANK_MAX_CRASHES": "2", "GISTRANK_LEASE_SECONDS": "4"}
    start_worker(queue, env=trap | limits)
    report = ingest(queue, [{"id": "stuck", "text": "STUCK fast."}, *documents(3)])
    assert report.indexed == 3
    assert "took over 4 seconds" in report.rejected[0].cause


@pytest.mark.parametrize("stop", ["SIGTERM", "Ctrl-C"])
def test_a_stopped_worker_ends_its_batch_and_takes_no_other(queue, start_worker, trap, stop):
    slow = queue.ingest([{"text": "SLOW boat."}]).job
    worker = start_worker(queue, env=trap | {"GISTRANK_LEASE_SECONDS": "3"})
    until(lambda: leases(queue))
    later = queue.ingest(documents(1)).job
    worker.process.terminate() if stop == "SIGTERM" else worker.signal(signal.SIGINT)
    time.sleep(4)
    assert queue.workers(), "its lease must outlast the batch"
    assert worker.process.wait(60) == 0
    assert (queue.job(slow).indexed, queue.job(later).state) == (1, "queued")


def test_a_store_that_refuses_everything_is_waited_out(queue, start_worker, tmp_path):
    (tmp_path / "portal.db").write_text("This is no database. " * 100)
    job = queue.ingest(documents(3)).job
    worker = start_worker(queue, env={"GISTRANK_MAX_CRASHES": "2"})
    assert "not a database" in until(lambda: queue.workers() and queue.workers()[0].trouble)
    time.sleep(2)
    (tmp_path / "portal.db").unlink()
    assert queue.wait(job, 60).indexed == 3
    until(lambda: not queue.workers()[0].trouble)
    assert worker.log.count("not a database") == 1

    queue.index.close()
    until(lambda: not (tmp_path / "portal.db-wal").exists())
    (tmp_path / "portal.db").unlink()  # a user starts afresh, and leaves the worker running
    assert ingest(queue, documents(2, 3)).indexed == 2
    with Index(tmp_path / "portal.db") as index:
        assert [document["id"] for document in index.export()] == ["d3", "d4"]


def test_a_worker_that_cannot_work_leaves_the_documents_to_others(queue, start_worker, tmp_path):
    queue.index.create()
    job = queue.ingest(documents(3)).job
    start_worker(queue, "--model", OTHER_MODEL)
    assert "was made with the model" in until(lambda: queue.workers() and queue.workers()[0].trouble)
    start_worker(queue, store="portal.db", cwd=tmp_path)
    assert queue.wait(job, 60).indexed == 3


def test_a_worker_outlasts_redis_and_never_shows_its_password(
    open_queue, start_worker, own_redis, tmp_path, cli
):
    def protect():
        with redis.Redis.from_url(own_redis.url) as client:
            client.config_set("requirepass", "s3cret/@x")

    protect()
    queue = open_queue(tmp_path / "portal.db", own_redis.url.replace("://", "://:s3cret%2F%40x@"))
    refused = cli("worker", "--broker", own_redis.url.replace("://", "://:s3cret@"), status=2)
    assert "refuses the user or password" in refused.stderr
    worker = start_worker(queue)
    assert ingest(queue, documents(1)).indexed == 1
    own_redis.kill()
    until(lambda: "cannot reach Redis" in worker.log)
    own_redis.start()
    protect()
    assert ingest(queue, documents(1, 1)).indexed == 1
    until(lambda: "Redis answers again" in worker.log)  # or it would take both outages for one
    own_redis.kill()
    until(lambda: worker.log.count("waiting: ") > 1)
    assert worker.stop() == 0
    assert "s3cret" not in worker.log + refused.stderr
    assert "Traceback" not in worker.log


def test_a_reindex_under_queued_writes_loses_none_and_keeps_no_old_vector(open_queue, start_worker, location):
    queue = open_queue(location)
    worker = start_worker(queue, "--model", DEFAULT_MODEL)
    ingest(queue, documents(60))
    expected, reindexed = {document["id"]: document["text"] for document in documents(60)}, threading.Event()

    def send():
        for number in itertools.count():
            last, id_ = reindexed.is_set(), f"d{number * 7 % 90}"
            if number % 5 == 4:
                expected.pop(id_, None)
                queue.delete(id_)
            else:
                expected[id_] = f"Ferry {number} leaves at dawn."
                queue.ingest([{"id": id_, "text": expected[id_]}])
            if last:
                return
            time.sleep(0.05)

    sender = threading.Thread(target=send)
    sender.start()
    try:
        with Index(location, processes=1) as index:
            index.reindex(model=OTHER_MODEL)
    finally:
        reindexed.set()
        sender.join()
    until(lambda: not queue.status().backlog)
    assert queue.status().failed == 0, worker.log
    with Index(location) as index:
        assert [generation.record.model for generation in index.store.generations()] == [OTHER_MODEL]
        live = [entry for entry in index.generation.scan() if entry.write.source]
    assert {entry.write.id: entry.write.source["text"] for entry in live} == expected
    fresh = Enricher(Configuration(model=OTHER_MODEL)).enrich([parse(entry.write.source) for entry in live])
    for entry, enrichment in zip(live, fresh, strict=True):
        assert np.allclose(entry.enrichment.vector, enrichment.vector, atol=1e-2)
        assert np.allclose(entry.enrichment.passages, enrichment.passages, atol=1e-2)


def test_every_document_ends_at_its_newest_version_through_all_faults(own_opensearch, own_redis):
    texts = [document["text"] for document in documents(250)]
    found = run_trial(texts, own_opensearch, own_redis, seed=1, env={"GISTRANK_LEASE_SECONDS": "5"})
    assert found["not at their newest version"] == found["failed"] == found["bytes left in the ledger"] == 0
    assert found["writes accounted for"] == found["writes"]
    assert found["searchable"] == 250 - found["deleted"] < 250
    assert found["exit statuses"] == [0, 0]
    assert max(found["seconds to resume"]) < 120
