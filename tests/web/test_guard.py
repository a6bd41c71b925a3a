import socket

import pytest
from opensearchpy import OpenSearch, helpers

from tests.web.serving import Served, refused

READER, WRITER = ({"Authorization": f"Bearer {key}"} for key in ("reader", "wri:ter"))


def operations(served):
    for path, methods in served.client.get("/openapi.json").json()["paths"].items():
        yield from ((method.upper(), path.replace("{", "").replace("}", "")) for method in methods)


def test_every_route_but_health_needs_its_key(locked):
    for method, path in operations(locked):
        wrong = [
            {},
            {"Authorization": "Bearer reade"},
            {"Authorization": "Basic !"},
            {"Authorization": "Bearer"},
        ]
        assert {locked.client.request(method, path, headers=headers).status_code for headers in wrong} == {
            200 if path == "/healthz" else 401
        }, path
        reads = method == "GET" or path in ("/keyphrases", "/rerank", "/enrich", "/classify")
        assert (locked.client.request(method, path, headers=READER).status_code == 403) != reads, path
        assert locked.client.request(method, path, headers=WRITER).status_code not in (401, 403), path


def test_a_shipper_gives_the_key_as_its_password(locked):
    assert locked.client.post("/_bulk").headers["www-authenticate"].startswith("Basic")
    with OpenSearch(locked.url, http_auth=("anyone", "wrong")) as client:
        assert not client.ping()
    with OpenSearch(locked.url, http_auth=("anyone", "wri:ter"), timeout=60) as client:
        assert helpers.bulk(client, [{"_index": "portal", "text": "Otters float."}]) == (1, [])


@pytest.mark.parametrize(
    "host", ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "[", ""]
)
def test_another_sites_name_for_loopback_is_refused(portal, host):
    refused(portal.client.get("/search?q=jaguar", headers={"Host": host}), 403, "Host")


@pytest.mark.parametrize("host", ["localhost:1", "[::1]:8000", "Search.Example.org"])
def test_loopback_and_listed_names_pass(locked, host):
    assert locked.client.get("/tags", headers=READER | {"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_write(portal, headers):
    refused(portal.client.get("/search?q=jaguar", headers=headers), 403, "Origin")
    refused(portal.client.post("/documents", headers=headers, content=b'{"text": "a"}'), 403, "Origin")
    assert "access-control-allow-origin" not in portal.client.options("/search", headers=headers).headers


def test_the_page_passes_behind_a_proxy(locked):
    assert locked.client.get("/tags", headers=READER | {"Origin": "https://search.example.org"}).is_success


def test_every_answer_forbids_other_sources_and_framing(locked):
    for path in ("/", "/docs", "/search", "/static/js/main.js"):
        policy = locked.client.get(path, headers={"Accept": "text/html"}).headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )


def test_an_open_address_needs_a_key(cli, tmp_path):
    assert "GISTRANK_WRITE_KEY" in cli("serve", "--host", "0.0.0.0", status=2).stderr
    assert not list(tmp_path.iterdir())
    with Served(tmp_path / "a.db", "--host", "0.0.0.0", write_key="wri:ter") as served:
        refused(served.client.get("/search"), 401)
        assert served.client.get("/search", headers=WRITER | {"Host": "gistrank:8000"}).json()["total"] == 0


def test_a_port_in_use_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("serve", "--port", taken.getsockname()[1], status=2).stderr
