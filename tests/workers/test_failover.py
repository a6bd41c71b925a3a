"""Redis as it runs in production: behind an address that moves, or as a cluster."""

import select
import socket
import threading
import time
from contextlib import contextmanager
from socketserver import BaseRequestHandler, ThreadingTCPServer

import redis

from benchmarks.faults import Worker, until
from gistrank.records import Write
from scripts.servers import Redis, free_port
from tests.web.serving import Served, refused


@contextmanager
def address_of(current):
    """A port that leads new connections to `current()`. Old ones stay where they are, as behind DNS."""

    class Pipe(BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", current().port)) as server:
                other = {self.request: server, server: self.request}
                while data := (side := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[side].sendall(data)

    class Relay(ThreadingTCPServer):
        daemon_threads = True

        def handle_error(self, *_):
            """Either side may hang up."""

    with Relay(("127.0.0.1", 0), Pipe) as relay:
        threading.Thread(target=relay.serve_forever).start()
        try:
            yield f"redis://127.0.0.1:{relay.server_address[1]}/0"
        finally:
            relay.shutdown()


def test_the_service_and_the_worker_follow_a_promoted_replica(tmp_path):
    store, quick = tmp_path / "portal.db", ["--repl-diskless-sync-delay", "0"]
    with (
        Redis(arguments=quick) as old,
        Redis(arguments=[*quick, "--replicaof", "127.0.0.1", old.port]) as new,
    ):
        behind = [old]
        with (
            address_of(lambda: behind[0]) as url,
            Served(store, "--queue", "--broker", url) as served,
            Worker(str(store), url, "--concurrency", "1"),
        ):
            client = served.client

            def is_indexed_once_put(id):
                until(lambda: client.put(f"/documents/{id}", json={"text": "Owls."}).status_code == 202)
                until(lambda: client.get(f"/documents/{id}").is_success)

            is_indexed_once_put("before")
            first, second = redis.Redis(port=old.port), redis.Redis(port=new.port)
            until(lambda: second.info("replication")["master_link_status"] == "up")
            second.replicaof("NO", "ONE")
            first.replicaof("127.0.0.1", new.port)
            refused(client.get("/healthz"), 503, "broker")
            behind[0] = new
            is_indexed_once_put("after")
            assert client.get("/healthz").is_success


def test_a_redis_cluster_is_refused_at_once(cli):
    with Redis(arguments=["--cluster-enabled", "yes", "--cluster-port", free_port()]) as node:
        redis.Redis(port=node.port).execute_command("CLUSTER ADDSLOTSRANGE 0 16383")
        for command, url in ((["ingest", "-", "--queue"], node.url), (["worker"], node.url[:-1] + "1")):
            done = cli(*command, "--broker", url, stdin='{"text": "Owls."}', status=2)
            assert "Redis Cluster" in done.stderr and "queued" not in done.stdout


def test_queued_writes_are_dated_by_redis_and_one_that_still_loses_says_so(queue, start_worker, monkeypatch):
    ahead = time.time_ns() + 3600 * 10**9
    queue.index.writer.apply([Write("b", ahead // 1000, False, {"id": "b", "text": "from the future"})])
    with monkeypatch.context() as patch:
        patch.setattr("gistrank.ingest.accepting._now", lambda: ahead // 1000)
        queue.ingest([{"id": "a", "text": "old"}])
    receipt = queue.ingest([{"id": "a", "text": "new"}, {"id": "b", "text": "new"}])
    start_worker(queue, "--concurrency", "1")
    report = queue.wait(receipt.job, 200)
    assert (queue.index.get("a")["text"], report.replaced, report.superseded) == ("new", 1, 1)
    assert "clock" in report.conflicts[0].cause
    assert queue.wait(queue.delete("nobody").job, 200).missing == 1
