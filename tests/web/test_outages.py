"""The queue, and a store or a broker that is down."""

import select
import socket
import threading
import time
from contextlib import contextmanager
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

from benchmarks.faults import Worker
from scripts.servers import free_port
from tests.web.serving import Served, refused

BULK = '{"index": {"_id": "b"}}\n{"text": "Badgers dig setts."}\n{"delete": {"_id": "gone"}}\n'


@contextmanager
def relay(port, url):
    """While this lasts, the server at `url` is up on `port`. It spares the test two starts of OpenSearch."""
    target, stopped = urlsplit(url), threading.Event()

    class Pipe(BaseRequestHandler):
        def handle(self):
            with socket.create_connection((target.hostname, target.port)) as server:
                other = {self.request: server, server: self.request}
                while not stopped.is_set():
                    for side in select.select(list(other), [], [], 0.05)[0]:
                        if not (data := side.recv(65536)):
                            return
                        other[side].sendall(data)

    class Relay(ThreadingTCPServer):
        allow_reuse_address = True

    with Relay(("127.0.0.1", port), Pipe) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield
        finally:
            stopped.set()
            server.shutdown()


def assert_down(client):
    refused(client.get("/healthz"), 503, "store")
    refused(client.get("/search?q=badger"), 503, "cannot reach")
    refused(client.post("/_bulk", content=BULK), 503)
    refused(client.put("/documents/a", json={"text": "a"}), 503)
    refused(client.delete("/documents/b"), 503)
    assert "gistrank_documents NaN" in client.get("/metrics").text


def test_the_service_starts_without_its_store_and_follows_it_up_and_down(opensearch_index):
    port = free_port()
    with Served(f"http://user:hunter2@127.0.0.1:{port}{urlsplit(opensearch_index).path}") as served:
        assert_down(served.client)
        with relay(port, opensearch_index):
            assert served.client.get("/healthz").is_success
            assert not served.client.post("/_bulk", content=BULK).json()["errors"]
            assert served.client.get("/search?q=badger").json()["total"] == 1
        assert_down(served.client)
        assert "hunter2" not in served.log + served.client.get("/search?q=a").text


def test_queued_writes_outlive_the_broker_and_the_service(own_redis, tmp_path):
    store = tmp_path / "portal.db"
    with Served(store, "--queue", "--broker", own_redis.url, max_backlog_bytes=4000) as served:
        client = served.client
        posted = client.post("/documents", json=[{"id": "a", "text": "Adders bask. " * 200}, {"id": "bad"}])
        assert (posted.status_code, posted.json()["rejected"][0]["id"]) == (202, "bad")
        bulk = client.post("/_bulk", content=BULK).json()
        assert [answer["status"] for item in bulk["items"] for answer in item.values()] == [201, 200]
        assert client.get(f"/jobs/{bulk['job']}").json()["state"] == "queued"
        refused(client.put("/documents/full", json={"text": "Voles hide. " * 200}), 429, "BACKLOG")

        own_redis.kill()
        refused(client.get("/healthz"), 503, "broker")
        refused(client.post("/_bulk", content=BULK), 503, "Redis")
        refused(client.delete("/documents/a"), 503, "Redis")
        assert client.get("/search?q=adder").is_success
        own_redis.start()
        assert "gistrank_queue_backlog 3.0" in client.get("/metrics").text

    with Served(store, "--queue", "--broker", own_redis.url) as served, Worker(str(store), own_redis.url):
        while served.client.get("/jobs").json()["backlog"]:
            time.sleep(0.2)
        job = served.client.get(f"/jobs/{posted.json()['job']}").json()
        assert (job["state"], job["indexed"]) == ("done", 1)
        assert {hit["id"] for hit in served.client.get("/search?sort=date").json()["hits"]} == {"a", "b"}
        refused(served.client.get("/jobs/none"), 404, "none")
