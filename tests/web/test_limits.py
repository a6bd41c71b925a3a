import gzip
import resource
import socket
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.web.bodies import Inflater
from tests.web.serving import Served, refused

MB = 1024 * 1024
GZIP = {"Content-Encoding": "gzip"}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    limits = {"max_concurrent_requests": 2, "max_request_documents": 300, "body_timeout": 3, "processes": 1}
    with Served(tmp_path_factory.mktemp("small") / "portal.db", **limits) as served:
        yield served


def begin(served, length):
    """A write whose body does not come."""
    connection = socket.create_connection(("127.0.0.1", served.port), timeout=60)
    connection.sendall(b"POST /_bulk HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length)
    return connection


def await_writes(served, count):
    while f"gistrank_write_requests {count}.0" not in served.client.get("/metrics").text:
        time.sleep(0.02)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux caps another process's memory")
def test_a_body_past_the_limit_is_refused_under_a_memory_cap(small):
    def compressed_gigabytes():
        deflater = zlib.compressobj(wbits=31)
        start, block = (deflater.compress(b" " * MB) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
        return start + block * 4096

    pid, before = small.process.pid, resource.prlimit(small.process.pid, resource.RLIMIT_DATA)
    resource.prlimit(pid, resource.RLIMIT_DATA, (int(small.memory("VmData") + 200) * MB, before[1]))
    try:
        with begin(small, 100 * MB + 1) as connection:
            assert connection.recv(100).startswith(b"HTTP/1.1 413")
        for path in ("/_bulk", "/keyphrases"):
            streamed = small.client.post(path, content=(b" " * MB for _ in range(300)))
            refused(streamed, 413, "GISTRANK_MAX_REQUEST_BYTES")
            refused(
                small.client.post(path, content=compressed_gigabytes(), headers=GZIP), 413, "decompressed"
            )
        refused(small.client.post("/documents", content=b"[%s[]]" % (b"[]," * 10 * MB)), 413, "arrays")
    finally:
        resource.prlimit(pid, resource.RLIMIT_DATA, before)
    assert small.client.post("/documents", json={"text": "Still here."}).is_success


def test_too_many_documents_are_refused(small):
    refused(
        small.client.post("/_bulk", content='{"delete": {"_id": 1}}\n' * 301), 413, "MAX_REQUEST_DOCUMENTS"
    )
    refused(small.client.post("/documents", json=[{"text": "a"}] * 301), 413, "MAX_REQUEST_DOCUMENTS")


def test_broken_compression_is_named(small):
    whole = gzip.compress(b'{"text": "a"}')
    refused(small.client.post("/documents", content=whole[:-4], headers=GZIP), 400, "cut short")
    refused(small.client.post("/documents", content=b"plain", headers=GZIP), 400, "Content-Encoding")
    refused(small.client.post("/documents", content=whole, headers={"Content-Encoding": "br"}), 415, "br")


@given(
    st.lists(st.tuples(st.binary(max_size=9), st.integers(0, 90_000)), min_size=1, max_size=3),
    st.integers(1, 900),
)
def test_inflating_in_steps_loses_nothing(members, step):
    texts = [unit * times for unit, times in members]
    sent, inflater = b"".join(map(gzip.compress, texts)), Inflater()
    parts = [part for at in range(0, len(sent), step) for part in inflater.feed(sent[at : at + step])]
    assert b"".join(parts) == b"".join(texts) and inflater.ended


def test_writes_past_the_bound_get_429_while_reads_go_on(small):
    with ExitStack() as stack:
        stalled = [stack.enter_context(begin(small, 10)) for _ in range(2)]
        await_writes(small, 2)
        busy = small.client.put("/documents/a", json={"text": "a"})
        refused(busy, 429, "GISTRANK_MAX_CONCURRENT_REQUESTS")
        assert busy.headers["retry-after"]
        assert small.client.get("/search?q=a").is_success
        assert all(connection.recv(100).startswith(b"HTTP/1.1 408") for connection in stalled)
    assert small.client.put("/documents/a", json={"text": "a"}).is_success


def test_a_big_write_does_not_hold_up_other_requests(small):
    documents = [{"text": f"Tug {n} tows a barge of coal up the river. " * 15} for n in range(100)]
    with ThreadPoolExecutor() as threads:
        writing = threads.submit(small.client.post, "/documents", json=documents)
        await_writes(small, 1)
        assert small.client.get("/healthz").is_success and small.client.get("/search?q=coal").is_success
        assert small.client.put("/documents/quick", json={"text": "A quick note."}).is_success
        assert small.client.post("/keyphrases", json={"text": "A quick note."}).is_success
        assert not writing.done()
        assert writing.result().json()["indexed"] == 100
