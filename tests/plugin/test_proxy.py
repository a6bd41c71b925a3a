"""What the proxy passes on, and what it does to writes."""

import gzip
import json
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import elasticsearch.helpers
import opensearchpy.helpers
import pytest

from scripts.servers import OpenSearch, free_port
from tests.plugin.conftest import NDJSON, Cluster, on_one_server, proxy_before
from tests.plugin.test_enriching import BREAD, HEAT, JSON
from tests.web.serving import refused

MATCH = {"query": {"match": {"text": "jaguar"}}}
# `X` stands for an enriched index.
UNCONCERNED = [
    *(("GET", path, None) for path in "/ /X /X/_mapping /X/_settings /X/_alias /X/_count /none /X/".split()),
    *(("HEAD", path, None) for path in "/ /X /none /X/_doc/car-1 /X/_doc/none".split()),
    *(
        ("GET", f"/X/{path}", None)
        for path in (
            "_doc/car-1 _doc/none _doc/a%2Fb%20c%3F _doc/%D1%91 _doc/.. _source/cat-0 "
            "_doc/car-1?_source=n&pretty "
            "_search?q=kind:cat&sort=n _search?q=text:%22big+spotted%22 _search?size=0 _search?nonsense=1 "
            "_search?format=yaml&filter_path=hits.hits._id _search?q=diversity _field_caps?fields=* "
            "_mapping/field/text _termvectors/cat-0?fields=text _no_such_thing"
        ).split()
    ),
    ("GET", "/_cat/count/X?h=count", None),
    ("GET", "/_cat/indices/X?h=index,docs.count&v", None),
    ("GET", "/_cluster/health/X?filter_path=status", None),
    ("GET", "/_resolve/index/X", None),
    ("GET", "/X/_search", MATCH),
    ("POST", "/X/_search", MATCH | {"highlight": {"fields": {"text": {}}}, "explain": True}),
    ("POST", "/X/_search", {"sort": ["n", "kind"], "search_after": [1, "car"]}),
    ("POST", "/X/_search", {"size": 0, "aggs": {"tags": {"terms": {"field": "gistrank.keyphrases"}}}}),
    ("POST", "/X/_search", {"query": {"terms": {"kind": [f"k{n}" for n in range(20_000)]}}}),
    ("POST", "/X/_search", {"query": {"nonsense": {}}}),
    ("POST", "/X/_search", '{"gistrank": '),
    ("POST", "/X/_search", {"ext": {"other": {"gistrank": 1}}}),
    ("POST", "/X,none/_search?ignore_unavailable=true", MATCH),
    ("POST", "/X/_count", {"query": {"terms": {"kind": [f"k{n}" for n in range(20_000)]}}}),
    ("POST", "/X/_mget", {"ids": ["cat-0", "none"]}),
    ("POST", "/X/_msearch", '{}\n{"size": 1}\n{"index": "none"}\n{}\n'),
    ("POST", "/X/_explain/cat-0", MATCH),
    ("POST", "/_analyze", {"text": "Größe ёж 🙂"}),
    ("POST", "/_search/scroll", {"scroll_id": "none"}),
    ("POST", "/X/_update/none", {"doc": {"n": 1}}),
    ("POST", "/X/_bulk", '{"index": {}}\n{"text": "No line break ends it."}'),
    ("POST", "/X/_bulk", '{"index": {}}\n{"text": "a"}\nnonsense\n'),
    ("POST", "/_bulk", ""),
    ("PUT", "/X", {}),
    ("PUT", "/Upper", None),
    ("PUT", "/X/_doc/a", "[1]"),
    ("DELETE", "/none", None),
    ("PATCH", "/X", None),
    ("OPTIONS", "/X/_search", None),
]


def test_what_does_not_concern_us_gets_the_clusters_own_answer(cluster, proxy, jaguars):
    def answer(way, method, path, body):
        content = json.dumps(body) if isinstance(body, dict) else body
        # As a target, the path is sent as it is written.
        target = {"target": path.replace("X", jaguars).encode()}
        reply = way.http.request(method, "/", content=content, headers=JSON, extensions=target)
        headers = {
            name: value for name, value in reply.headers.items() if not name.endswith(("length", "-encoding"))
        }
        return reply.status_code, headers, re.sub(r'"took":\d+', "", reply.text)

    assert len(UNCONCERNED) >= 50
    for request in UNCONCERNED:
        assert answer(proxy, *request) == answer(cluster, *request), request[:2]


def test_bulk_items_keep_their_order_and_their_bytes(cluster, proxy, index):
    other = f"other-{index}"
    cluster.create(index, mappings={"properties": {"n": {"type": "keyword"}, "count": {"type": "long"}}})
    cluster.enrich(index)
    written = f'{{"n":1.10 ,  "text": "{HEAT}"}}'
    lines = [
        *('{"index": {"_id": "a"}}', written, ""),
        *('{"create": {"_id": "b"}}\r', json.dumps({"text": BREAD}) + "\r"),
        *('{"update": {"_id": "b"}}', '{"doc": {"n": 2}}'),
        '{"delete": {"_id": "none"}}',
        *('{"index": {"_id": "bare"}}', '{"n": 3, "gistrank": {"keyphrases": ["stale"]}}'),
        *('{"index": {"_id": "broken"}}', '{"text": '),
        *('{"index": {"_id": "wrong"}}', '{"text": "Owls hunt.", "count": "many"}'),
        *(json.dumps({"index": {"_id": "a", "_index": other}}), written),
    ]
    body = gzip.compress("".join(f"{line}\n" for line in lines).encode())
    answer = proxy.http.post(f"/{index}/_bulk", content=body, headers=NDJSON | {"content-encoding": "gzip"})
    elsewhere = cluster.http.get(f"/{other}/_source/a").text
    cluster.call("DELETE", f"/{other}")
    items = [item for wrapped in answer.json()["items"] for item in wrapped.values()]
    assert [item["status"] for item in items] == [201, 201, 200, 404, 201, 400, 400, 201]
    assert (elsewhere, answer.headers["gistrank-unenriched"]) == (written, "2")
    assert cluster.http.get(f"/{index}/_source/a").text.startswith(written[:-1] + ',"gistrank":{"keyphrases"')
    assert cluster.sources(index)["bare"] == {"n": 3}
    assert f"{index}: 1 passed on unenriched, such as 'bare': no text" in proxy.log.read_text()
    assert 'gistrank_writes_total{outcome="unenriched"}' in proxy.http.get("/_gistrank/metrics").text
    report = cluster.enrich(index)
    assert (report.indexed, report.unchanged) == (0, 2)


def test_single_documents_are_enriched_once_the_mapping_is_there(cluster, proxy, index):
    early = proxy.http.put(f"/{index}/_doc/early", json={"text": HEAT})
    assert (early.status_code, early.headers["gistrank-unenriched"]) == (201, "1")
    assert "gistrank" not in cluster.sources(index)["early"]
    assert re.search(f"{index}: .*run `gistrank enrich`", proxy.log.read_text())
    cluster.enrich(index)
    made = proxy.call("PUT", f"/{index}/_doc/a%2Fb", {"text": BREAD})
    guard = {"if_seq_no": made["_seq_no"], "if_primary_term": made["_primary_term"]}
    stored = proxy.call("GET", f"/{index}/_source/a%2Fb")
    proxy.call("PUT", f"/{index}/_doc/a%2Fb", stored | {"text": HEAT}, **guard)
    assert proxy.http.put(f"/{index}/_doc/a%2Fb", json=stored, params=guard).status_code == 409
    proxy.call("POST", f"/{index}/_doc", {"text": HEAT})
    proxy.call("PUT", f"/{index}/_create/c", {"text": HEAT})
    fields = [source["gistrank"]["fingerprint"] for source in cluster.sources(index).values()]
    assert (len(fields), len(set(fields))) == (4, 1)


def test_the_servers_own_python_client_works_unchanged(cluster, proxy, index):
    cluster.create(index)
    cluster.enrich(index)
    library = elasticsearch if cluster.kind == "elasticsearch" else opensearchpy
    make = elasticsearch.Elasticsearch if library is elasticsearch else opensearchpy.OpenSearch
    with make(proxy.url, http_compress=True) as client:
        client.index(index=index, id="first", body={"text": BREAD})
        documents = [{"_index": index, "_id": n, "text": f"Ferry {n} sails at dawn."} for n in range(30)]
        assert library.helpers.bulk(client, documents, chunk_size=20, refresh=True) == (30, [])
        hits = list(library.helpers.scan(client, index=index, size=7))
        assert sum("gistrank" in hit["_source"] for hit in hits) == 31
        search = {"query": {"match": {"text": "ferry"}}, "ext": {"gistrank": {"diversity": 0.5}}}
        assert len(client.search(index=index, body=search)["hits"]["hits"]) == 10
        bodiless = (
            {"accept": "application/vnd.elasticsearch+json; compatible-with=8"}
            if library is elasticsearch
            else {}
        )
        assert proxy.http.get(f"/{index}/_search?q=ferry&diversity=0.5", headers=bodiless).status_code == 200
        with pytest.raises(library.NotFoundError):
            client.get(index=index, id="none")


@on_one_server
def test_a_data_stream_is_refused_in_place_and_enriched_on_the_way(cluster, proxy, index, cli):
    cluster.call("PUT", f"/_index_template/{index}", {"index_patterns": [index], "data_stream": {}})
    event = {"@timestamp": "2024-01-01", "text": HEAT}
    try:
        cluster.call("POST", f"/{index}/_doc", event)
        assert "data stream" in cli("enrich", f"{cluster.url}/{index}", status=2).stderr
        cli("enrich", f"{cluster.url}/{index}", "--mapping-only")
        proxy.call("POST", f"/{index}/_doc", event)
        assert sorted("gistrank" in source for source in cluster.sources(index).values()) == [False, True]
    finally:
        cluster.call("DELETE", f"/_data_stream/{index}")
        cluster.call("DELETE", f"/_index_template/{index}")


@on_one_server
def test_text_that_a_pipeline_redacts_is_not_copied(cluster, proxy, index):
    redact = {"gsub": {"field": "text", "pattern": "yeast", "replacement": "something"}}
    cluster.call("PUT", f"/_ingest/pipeline/{index}", {"processors": [redact]})
    cluster.create(index)
    cluster.enrich(index)
    proxy.bulk(index, {"named": {"text": BREAD}}, pipeline=index)
    cluster.call("PUT", f"/{index}/_settings", {"default_pipeline": index})
    proxy.bulk(index, {"default": {"text": BREAD}})
    cluster.call("PUT", f"/{index}/_settings", {"default_pipeline": None})
    cluster.call("DELETE", f"/_ingest/pipeline/{index}")
    assert cluster.enrich(index).indexed == 2
    assert "yeast" not in str(cluster.sources(index))


@on_one_server
def test_the_limits_hold_and_lose_no_document(cluster, index, tmp_path):
    cluster.create(index)
    cluster.enrich(index)
    limits = {"max_request_bytes": 20_000, "max_document_bytes": 1000, "max_request_documents": 2}
    with proxy_before(cluster, tmp_path / "log", "--index", index, body_timeout=0.2, **limits) as proxy:
        answer = proxy.bulk(
            index, {"long": {"text": HEAT * 20}, "fits": {"text": HEAT}, "third": {"text": HEAT}}
        )
        assert answer.headers["gistrank-unenriched"] == "2"
        enriched = {id_: "gistrank" in source for id_, source in cluster.sources(index).items()}
        assert enriched == {"long": False, "fits": True, "third": False}
        bomb = {"content": gzip.compress(b" " * 10**6), "headers": NDJSON | {"content-encoding": "gzip"}}
        refused(proxy.http.post("/_bulk", **bomb), 413, "GISTRANK_MAX_REQUEST_BYTES")
        refused(proxy.http.get("/", headers={"host": "rebound.example"}), 403, "GISTRANK_ALLOWED_HOSTS")
        with socket.create_connection(("127.0.0.1", proxy.http.base_url.port)) as stalled:
            stalled.sendall(b"POST /_bulk HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
            assert stalled.recv(100).startswith(b"HTTP/1.1 408")


@on_one_server
def test_documents_for_which_no_time_is_left_go_on_unenriched(cluster, index, tmp_path):
    cluster.create(index)
    cluster.enrich(index)
    with proxy_before(cluster, tmp_path / "log", "--index", index, proxy_enrich_seconds=0.2) as proxy:
        answer = proxy.bulk(index, {str(n): {"text": f"Ferry {n} sails at dawn."} for n in range(300)})
    enriched = ["gistrank" in source for source in cluster.sources(index).values()]
    assert len(enriched) == 300 and 0 < enriched.count(False) == int(answer.headers["gistrank-unenriched"])


def test_a_request_that_our_field_makes_too_large_is_sent_as_it_came(ca_file, tmp_path):
    with OpenSearch(knn=False, heap="256m", settings={"http.max_content_length": "20kb"}) as server:
        small = Cluster(server.url, ca_file)
        small.create("small", {str(n): {"text": f"Ferry {n} sails at dawn."} for n in range(12)})
        assert small.enrich("small").indexed == 12  # in halves, and with no k-NN plugin
        with proxy_before(small, tmp_path / "log", "--index", "small") as proxy:
            answer = proxy.bulk("small", {f"new-{n}": {"text": HEAT} for n in range(12)})
            assert answer.headers["gistrank-unenriched"] == "12"
            assert len(proxy.call("GET", "/small/_search", q="ferry", diversity=0.5)["hits"]["hits"]) == 10
        assert len(small.sources("small")) == 24


@on_one_server
def test_a_model_that_cannot_be_had_loses_no_document(cluster, index, tmp_path):
    cluster.create(index)
    cluster.enrich(index)
    with proxy_before(cluster, tmp_path / "log", "--index", index, processors="vectors,missing") as proxy:
        proxy.bulk(index, {"a": {"text": HEAT}})
        assert "no processor 'missing'" in proxy.log.read_text()
    assert cluster.sources(index) == {"a": {"text": HEAT}}


def test_it_calls_only_its_cluster_and_keeps_nothing_of_a_caller(ca_file, tmp_path, cli):
    seen, elsewhere = [], f"http://127.0.0.1:{free_port()}/"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["cookie"], self.headers["authorization"]))
            self.send_response(307)
            for header in {"location": elsewhere, "set-cookie": "session=1", "content-length": "0"}.items():
                self.send_header(*header)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        mock = Cluster(f"http://localhost:{server.server_port}/behind", ca_file)
        secrets = {"store_user": "admin", "store_password": "secret"}
        with proxy_before(mock, tmp_path / "log", "--index", "a", **secrets) as proxy:
            for target in ("/a", elsewhere + "b", elsewhere.removeprefix("http:") + "c"):
                proxy.http.cookies.clear()
                answer = proxy.http.get("/", extensions={"target": target.encode()})
                assert (answer.status_code, answer.headers["location"]) == (307, elsewhere)
            assert seen == [(f"/behind{path}", None, None) for path in ("/a", "/b", elsewhere[5:] + "c")]
            server.shutdown()
            server.server_close()
            refused(proxy.http.get("/a"), 502, mock.url)
    assert (
        "no user or password" in cli("proxy", "--to", "http://a:b@127.0.0.1", "--index", "a", status=2).stderr
    )
