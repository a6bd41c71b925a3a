"""The way to the server: TLS, passwords, outages and refusals, through a proxy before a real server."""

import base64
import json
import logging
import os
import re
import socket
import ssl
import subprocess
import threading
import traceback
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import opensearchpy
import pytest
import urllib3
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from gistrank.errors import GistrankError, InputError, StoreError, UnavailableError
from gistrank.settings import Settings
from gistrank.stores.opensearch import bulk
from gistrank.stores.opensearch.store import OpenSearchStore
from gistrank.stores.protocol import NO_FILTERS
from scripts.servers import OpenSearch, free_port
from tests.stores.test_contract import RECORD, entry, found, statuses, words

PASSWORD = "s3cr/et#пар@оль"


@contextmanager
def proxy(index_url, answer=lambda request, body: None, certificate=None):
    """The index's `HOST:PORT/behind/NAME`. Unless `answer` gives a status and a body, the server answers."""
    upstream, _, name = index_url.rpartition("/")

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if not (reply := answer(self, body)):
                url, headers = (
                    upstream + self.path.removeprefix("/behind"),
                    {"content-type": "application/json"},
                )
                real = urllib3.request(self.command, url, body=body or None, headers=headers)
                reply = real.status, real.data
            self.send_response(reply[0])
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(reply[1])))
            self.end_headers()
            self.wfile.write(reply[1])

        do_GET = do_PUT = do_POST = relay

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}/behind/{name}"
        finally:
            server.shutdown()


def require_password(request, body):
    given = request.headers.get("authorization", "")
    if given != "Basic " + base64.b64encode(f"editor:{PASSWORD}".encode()).decode():
        return 401, b"Unauthorized: " + base64.b64decode(given[6:])
    return None


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "proxy.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=proxy -addext subjectAltName=IP:127.0.0.1"
    files = ["-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    return path


@pytest.fixture
def secured(opensearch_index, certificate):
    with proxy(opensearch_index, require_password, certificate) as address:
        yield address


def opened(url, **settings):
    return OpenSearchStore(Settings(store=url, **settings))


def test_tls_is_verified_unless_told_otherwise(secured, certificate):
    url = f"https://editor:{PASSWORD}@{secured}"
    with pytest.raises(UnavailableError, match=r"not trusted.*GISTRANK_CA_FILE"):
        opened(url).live()
    with pytest.raises(UnavailableError, match=r"(?i)hostname mismatch"):
        opened(url.replace("127.0.0.1", "localhost"), ca_file=str(certificate)).live()
    with pytest.raises(InputError, match="GISTRANK_CA_FILE"):
        opened(url, ca_file=str(certificate.with_suffix(".missing")))
    assert opened(url, verify_tls=False).live() is None
    live = opened(url, ca_file=str(certificate)).create(RECORD)
    live.write([entry("a", "fox")])
    assert found(live, words("fox")) == {"a"}


def test_the_wrong_scheme_is_named(secured, opensearch_index):
    with pytest.raises(UnavailableError, match="write https://"):
        opened(f"http://{secured}").live()
    with pytest.raises(UnavailableError, match="write http://"):
        opened(opensearch_index.replace("http:", "https:")).live()


def test_a_password_comes_from_the_url_or_the_settings_and_shows_nowhere(secured, certificate, caplog):
    caplog.set_level(logging.DEBUG)
    trust = {"ca_file": str(certificate)}
    stores = [
        opened(f"https://editor:s3cr%2Fet%23пар%40оль@{secured}", **trust),
        opened(f"https://{secured}", store_user="editor", store_password=PASSWORD, **trust),
        opened(f"https://editor@{secured}", store_password=PASSWORD, **trust),
    ]
    shown = [repr([store.live(), store.location, vars(store), store.health()]) for store in stores]
    for url in [
        f"https://nobody:{PASSWORD}@{secured}",
        f"https://editor:{PASSWORD}@127.0.0.1:{free_port()}/portal",
        f"https://editor:{PASSWORD}@{secured}/Portal",
        f"https://editor:{PASSWORD}@127.0.0.1:port/portal",
        f"https://editor:{PASSWORD}@127.0.0.1:{free_port()}",
        "https://editor:s3cret/portal",
    ]:
        with pytest.raises(GistrankError) as raised:
            opened(url, **trust).live()
        shown += traceback.format_exception(raised.value)
    assert "GISTRANK_STORE_PASSWORD" in str(shown)
    assert "s3cr" not in str(shown) + caplog.text


def test_requests_for_amazons_service_are_signed(opensearch_index, monkeypatch):
    made_up = {"ACCESS_KEY_ID": "MADEUP", "SECRET_ACCESS_KEY": "made-up", "EC2_METADATA_DISABLED": "true"}
    for name, value in (made_up | {"CONFIG_FILE": os.devnull, "SHARED_CREDENTIALS_FILE": os.devnull}).items():
        monkeypatch.setenv(f"AWS_{name}", value)

    def require_signature(request, body):
        """Signs what arrived once more, as the service does."""
        given, sent = request.headers.get("authorization", ""), request.headers
        if not (listed := re.search("SignedHeaders=([^,]+)", given)):
            return 403, b"{}"
        headers = {name: sent[name] for name in listed[1].split(";")}
        arrived = AWSRequest(request.command, f"http://{sent['host']}{request.path}", headers, body)
        arrived.context["timestamp"] = sent["x-amz-date"]
        signer = SigV4Auth(Credentials("MADEUP", "made-up"), "es", "eu-west-1")
        signature = signer.signature(
            signer.string_to_sign(arrived, signer.canonical_request(arrived)), arrived
        )
        return None if given.endswith(signature) else (403, b"{}")

    with proxy(opensearch_index, require_signature) as address:
        with pytest.raises(StoreError, match="GISTRANK_AWS_REGION"):
            opened(f"http://{address}").live()
        live = opened(f"http://{address}", aws_region="eu-west-1").create(RECORD)
        live.write([entry("a", "fox")])
        assert found(live, words("fox")) == {"a"}


def test_an_unreachable_server_gives_one_line_that_names_it(caplog):
    server = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(UnavailableError) as raised:
        opened(f"{server}/portal").live()
    assert (str(raised.value), caplog.text) == (f"cannot reach {server}: Connection refused", "")


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        (
            (200, b'{"version": {"number": "7.17.0"}, "tagline": "You Know"}'),
            StoreError,
            "Elasticsearch 7.17.0, and gistrank needs 8.15",
        ),
        ((200, b"<html>Welcome</html>"), StoreError, "not as OpenSearch"),
        ((200, b"[]"), StoreError, "not as OpenSearch"),
        ((404, b"Not found"), StoreError, "404"),
        ((502, b"<html>Bad gateway</html>"), UnavailableError, "502"),
    ],
)
def test_another_kind_of_server_is_named(opensearch_index, reply, error, message):
    with proxy(opensearch_index, lambda *_: reply) as address, pytest.raises(error, match=message):
        opened(f"http://{address}").live()


def bulk_reply(*items):
    errors = {429: "rejected_execution_exception", 400: "mapper_parsing_exception", 418: "unheard_of"}
    results = [
        {"status": s} | ({"error": {"type": errors[s], "reason": "why"}} if s > 201 else {}) for s in items
    ]
    return 200, json.dumps({"items": [{"index": result} for result in results]}).encode()


def test_of_201_429_and_400_only_the_second_is_sent_again(opensearch_index):
    replies, sent = [bulk_reply(201, 429, 400), (429, b""), None], []

    def answer(request, body):
        if "_bulk" in request.path:
            sent.append([json.loads(line)["id"] for line in body.splitlines()[1::2]])
            return replies.pop(0)
        return None

    with proxy(opensearch_index, answer) as address:
        outcomes = opened(f"http://{address}").create(RECORD).write([entry(id) for id in "abc"])
    assert sent == [["a", "b", "c"], ["b"], ["b"]]
    assert statuses(outcomes) == ["indexed", "indexed", "failed"]
    assert "mapper_parsing_exception: why" in outcomes[2].cause


@pytest.mark.parametrize("status", [429, 418])
def test_an_item_that_stays_busy_or_unexplained_is_left_pending(opensearch_index, monkeypatch, status):
    monkeypatch.setattr(bulk, "PAUSES", (0, 0))
    with proxy(
        opensearch_index, lambda request, _: "_bulk" in request.path and bulk_reply(status)
    ) as address:
        live = opened(f"http://{address}").create(RECORD)
        with pytest.raises(UnavailableError, match="why"):
            live.write([entry("a")])


def test_a_forked_process_uses_connections_of_its_own(opensearch_index):
    live = opened(opensearch_index).create(RECORD)
    live.write([entry("parent"), entry("child")])
    child = os.fork()
    own, right = "parent" if child else "child", False
    try:
        right = all(list(live.get([own])) == [own] for _ in range(100))
    finally:
        if not child:
            os._exit(not right)
    assert (right, os.waitpid(child, 0)[1]) == (True, 0)


def test_a_cluster_that_is_starting_is_not_taken_for_an_empty_one():
    class Starting(OpenSearch):
        def _answers(self):
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

    with Starting(knn=False, heap="256m", settings={"gateway.recover_after_data_nodes": "2"}) as server:
        store = opened(f"{server.url}/portal")
        for call in (store.live, store.rules, lambda: store.create(RECORD)):
            with pytest.raises(UnavailableError, match="not recovered"):
                call()


@pytest.fixture(scope="module")
def small_server():
    limits = {
        "http.max_content_length": "400kb",
        "indexing_pressure.memory.limit": "200kb",
        "node.attr.zone": "a",
    }
    with OpenSearch(knn=False, heap="512m", settings=limits) as server:
        yield server


def test_a_request_that_is_too_large_is_halved_until_the_large_document_fails_alone(small_server):
    live = opened(f"{small_server.url}/halved").create(RECORD)
    entries = [entry(str(n), "fox " * 500) for n in range(100)]
    entries[30], entries[70] = entry("huge", "hen " * 30_000), entry("heavy", "hen " * 10_000)
    failed = {outcome.id: outcome.cause for outcome in live.write(entries) if outcome.status != "indexed"}
    assert list(failed) == ["huge", "heavy"]
    assert "413" in failed["huge"]
    assert "heap" in failed["heavy"]
    assert live.match(words("fox"), NO_FILTERS, 0).total == 98


def test_acknowledged_writes_outlive_a_crash_and_the_same_object_goes_on(small_server):
    live = opened(f"{small_server.url}/crashed").create(RECORD)
    live.write([entry("a", "fox")], refresh=False)
    small_server.kill()
    with pytest.raises(UnavailableError, match=small_server.url):
        live.write([entry("b", "fox")])
    small_server.start()
    live.write([entry("c", "fox")])
    assert found(live, words("fox")) == {"a", "c"}


def test_an_index_is_made_in_a_cluster_that_balances_three_zones(small_server):
    zones = {"attributes": "zone", "force.zone.values": "a,b,c", "balance": True}
    with opensearchpy.OpenSearch(small_server.url) as client:
        client.cluster.put_settings(body={"transient": {"cluster.routing.allocation.awareness": zones}})
        try:
            live = opened(f"{small_server.url}/zoned").create(RECORD)
            assert statuses(live.write([entry("a", "fox")])) == ["indexed"]
            made = client.indices.get_settings(index=live.index)[live.index]["settings"]["index"]
            assert made["auto_expand_replicas"] == "0-2"
        finally:
            client.cluster.put_settings(body={"transient": {"cluster.routing.allocation.awareness.*": None}})


@pytest.mark.parametrize(
    ("mark", "roomy"), [("100%", True), ("0.0001", False), ("1kb", True), ("900tb", False)]
)
def test_health_names_a_missing_plugin_and_a_full_disk(small_server, mark, roomy):
    disk = {f"watermark.{level}": mark for level in ("low", "high", "flood_stage")} | {
        "threshold_enabled": True
    }
    with opensearchpy.OpenSearch(small_server.url) as client:
        client.cluster.put_settings(body={"transient": {"cluster.routing.allocation.disk": disk}})
        passed = {check: passed for check, passed, _ in opened(f"{small_server.url}/portal").health()}
    assert (passed["OpenSearch"], passed["k-NN plugin"], passed["disk"]) == (True, False, roomy)
