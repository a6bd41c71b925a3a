"""The sender's side, and what it makes of the Redis that it is given."""

import socket

import pytest
import redis

from gistrank.errors import InputError, LimitError, NotFoundError, StoreError, UnavailableError
from gistrank.index import Index
from gistrank.ingest.accepting import accept_all
from gistrank.workers.broker import Broker
from gistrank.workers.ledger import BacklogFullError
from gistrank.workers.queue import Queue

DOCUMENT = {"id": "a", "text": "Heat pumps save money."}


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def configure(server, **values):
    with redis.Redis.from_url(server.url) as client:
        for name, value in values.items():
            client.config_set(name.replace("_", "-"), value)


def test_bad_documents_are_rejected_and_the_rest_queued_with_no_store(queue, tmp_path):
    receipt = queue.ingest([DOCUMENT, {"id": "b"}, 7])
    assert [rejection.origin for rejection in receipt.rejected] == ["document 2", "document 3"]
    job = queue.job(receipt.job)
    assert (job.state, job.accepted, job.documents[0].status) == ("queued", 1, "queued")
    assert not (tmp_path / "portal.db").exists()
    assert queue.ingest([]).job is None
    assert queue.job(queue.submit([])).state == "done"


def test_a_server_that_is_down_does_not_stop_a_sender(open_queue, closed_port, tmp_path):
    assert open_queue(f"http://127.0.0.1:{closed_port}/{tmp_path.name}").ingest([DOCUMENT]).accepted == 1


@pytest.mark.parametrize("suffix", ["0", ":documents", "\udce9", "*"])
def test_an_unknown_job_is_not_found(queue, suffix):
    with pytest.raises(NotFoundError, match="no job"):
        queue.job(queue.ingest([DOCUMENT]).job + suffix)


def test_waiting_with_no_worker_says_so_and_can_time_out(queue, caplog):
    with pytest.raises(TimeoutError):
        queue.wait(queue.ingest([DOCUMENT]).job, 0.3)
    assert caplog.text.count("no worker is running") == 1


def test_files_of_one_name_have_their_own_queues(open_queue, tmp_path):
    open_queue(tmp_path / "a/portal.db").ingest([DOCUMENT])
    assert open_queue(tmp_path / "b/portal.db").status().backlog == 0
    assert open_queue(tmp_path / "b/../a/portal.db").status().backlog == 1


def test_one_clusters_addresses_share_a_queue_and_another_clusters_do_not(
    open_queue, opensearch_index, plain_opensearch_url, closed_port, redis_url
):
    name = opensearch_index.rpartition("/")[2]
    open_queue(opensearch_index).ingest([DOCUMENT])
    assert open_queue(opensearch_index.replace("://", "://user:secret@")).status().backlog == 1
    assert open_queue(opensearch_index.replace("127.0.0.1", "localhost")).status().backlog == 1
    assert open_queue(f"{plain_opensearch_url}/{name}").status().backlog == 0
    unknown = Queue(Index(f"http://127.0.0.1:{closed_port}/{name}", broker=redis_url))
    with unknown, pytest.raises(UnavailableError, match="must answer once"):
        unknown.ingest([DOCUMENT])


def test_an_unreachable_redis_is_named_without_its_password(open_queue, closed_port, tmp_path):
    queue = open_queue(tmp_path / "portal.db", f"redis://:s3/c#r@t@127.0.0.1:{closed_port}/2")
    for call in (queue.status, lambda: queue.ingest([DOCUMENT]), lambda: queue.submit([])):
        with pytest.raises(UnavailableError, match=f"at redis://127.0.0.1:{closed_port}/2: ") as caught:
            call()
        assert "s3" not in str(caught.value)


@pytest.mark.parametrize(
    "url", ["amqp://u:secret@host", "host:6379", "redis://user:secret", "redis://host/secret", "redis://"]
)
def test_a_wrong_address_is_refused_unquoted(url):
    with pytest.raises(InputError, match="must have the form") as caught:
        Broker(url)
    assert "secret" not in str(caught.value)


def test_tls_is_verified_unless_turned_off():
    assert Broker("rediss://host").tls == {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    assert Broker("rediss://host?ssl_ca_certs=/ca.pem&password=secret").location == "rediss://host:6379/0"


def test_a_redis_that_evicts_is_refused_and_one_that_forgets_is_warned_of(
    open_queue, own_redis, tmp_path, caplog
):
    queue = open_queue(tmp_path / "portal.db", own_redis.url)
    configure(own_redis, appendonly="no")
    assert queue.ingest([DOCUMENT] * 200).accepted == 200
    assert caplog.text.count("appendonly is off") == 1
    configure(own_redis, maxmemory="100mb", maxmemory_policy="allkeys-lru")
    with pytest.raises(StoreError, match="set it to noeviction"):
        queue.ingest([DOCUMENT])


def test_the_queue_refuses_well_before_redis_is_full(open_queue, own_redis, tmp_path):
    queue = open_queue(tmp_path / "portal.db", own_redis.url)
    configure(own_redis, maxmemory="8mb")
    large = list(accept_all([{"text": "tide " * 50_000}], queue.index.settings))
    with pytest.raises(LimitError, match="raise its maxmemory"):
        queue.submit(large * 30)
    with pytest.raises(BacklogFullError, match="60% of its maxmemory"):
        while True:
            queue.submit(large)
    assert queue.status().backlog > 3
    assert queue.ledger.broker.info()["used_memory"] < 0.8 * 8 * 2**20
