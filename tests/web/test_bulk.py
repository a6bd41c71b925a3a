import json
from collections import Counter

import elasticsearch
import pytest
from opensearchpy import OpenSearch, helpers

from gistrank.index import Index
from tests.web.serving import Served, refused

HELPERS = {
    "bulk": lambda client, actions: helpers.bulk(client, actions, chunk_size=5)[0],
    "streaming": lambda client, actions: sum(ok for ok, _ in helpers.streaming_bulk(client, actions, 5)),
    "parallel": lambda client, actions: sum(ok for ok, _ in helpers.parallel_bulk(client, actions, 4, 3)),
}


def send(served, *lines, path="/_bulk"):
    body = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    answer = served.client.post(path, content=body).json()
    items = [item for wrapped in answer["items"] for item in wrapped.values()]
    assert answer["errors"] == any("error" in item for item in items)
    return items


def statuses(items):
    return [item["status"] for item in items]


def count(served, batch):
    return served.client.get("/search", params={"filter": f"batch={batch}", "top": 0}).json()["total"]


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("helper", HELPERS)
def test_the_helpers_of_opensearch_py_index_and_delete(scratch, helper, compress):
    batch = f"{helper}-{compress}"
    ids = [{"_index": "portal", "_id": f"{batch}-{n}"} for n in range(12)]
    with OpenSearch(scratch.url, http_compress=compress, timeout=60) as client:
        assert client.ping() and client.info()["version"]["distribution"] == "opensearch"
        documents = [id_ | {"text": f"Ferry {id_['_id']} sails.", "batch": batch} for id_ in ids]
        assert HELPERS[helper](client, documents) == count(scratch, batch) == 12
        assert HELPERS[helper](client, [id_ | {"_op_type": "delete"} for id_ in ids[:7]]) == 7
    assert count(scratch, batch) == 5


def test_items_end_as_they_do_in_opensearch(scratch, opensearch_index):
    def versioned(name, version):
        return {name: {"_id": "e", "version": version, "version_type": "external"}}

    lines = [
        *({"index": {"_id": "o"}}, {"text": "One."}),
        *({"index": {"_id": "o"}}, {"text": "Two."}),
        *({"create": {"_id": "o"}}, {"text": "Three."}),
        {"delete": {"_id": "o"}},
        {"delete": {"_id": "o"}},
        *({"create": {"_id": "o"}}, {"text": "Four."}),
        *({"create": {}}, {"text": "Five."}),
        *({"index": {"_id": "broken"}}, '{"text": '),
        *(versioned("index", 5), {"text": "Five."}),
        *(versioned("index", 4), {"text": "Four."}),
        *(versioned("index", 5), {"text": "Other."}),
        versioned("delete", 5),
        versioned("delete", 6),
    ]
    server, _, name = opensearch_index.rpartition("/")
    with OpenSearch(server, timeout=60) as client:
        theirs = [
            item for wrapped in client.bulk(body=lines, index=name)["items"] for item in wrapped.values()
        ]
    ours = send(scratch, *lines)
    assert [(i["status"], i.get("result")) for i in ours] == [(i["status"], i.get("result")) for i in theirs]
    assert scratch.client.get("/documents/o").json()["text"] == "Four."
    assert statuses(send(scratch, {"create": {"_id": "o"}}, {"text": "Six."})) == [409]


@pytest.mark.parametrize(
    ("lines", "word"),
    [
        ([{"update": {"_id": "u"}}, {"doc": {"text": "a"}}], "update"),
        ([{"upsert": {"_id": "u"}}, {"text": "a"}], "upsert"),
        ([{"purge": {}}], "purge"),
        ([{"index": {"_id": "u", "pipeline": "p"}}, {"text": "a"}], "pipeline"),
        ([{"delete": {"_id": "u", "if_seq_no": 1}}], "if_seq_no"),
        (
            [{"index": {"_id": "u", "version": 1, "version_type": "external_gte"}}, {"text": "a"}],
            "external_gte",
        ),
        ([{"index": {"_id": "u", "version": -1}}, {"text": "a"}], "version"),
        ([{"index": {"_id": "u" * 513}}, {"text": "a"}], "GISTRANK_MAX_ID_BYTES"),
        ([{"index": {"_id": "u"}}, {"text": "a " * 60_000}], "GISTRANK_MAX_DOCUMENT_BYTES"),
        ([{"index": {"_id": "u"}}, [1]], "object"),
        ([{"delete": {}}], "_id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_supported_is_refused_by_name_and_alone(scratch, lines, word):
    bad, good = send(scratch, *lines, {"index": {"_id": "after", "routing": None}}, {"text": "Next."})
    assert bad["status"] == 400 and word in bad["error"]["reason"]
    assert good["status"] in (200, 201)
    assert scratch.client.get("/documents/u").status_code == 404


def test_a_write_for_another_index_does_not_land(scratch):
    lines = [
        {"index": {"_id": "x1"}},
        {"text": "a"},
        {"index": {"_id": "x2", "_index": "portal"}},
        {"text": "a"},
    ]
    other, ours = send(scratch, *lines, path="/logs/_bulk")
    assert (other["status"], other["error"]["type"], ours["status"]) == (
        404,
        "index_not_found_exception",
        201,
    )
    assert statuses(send(scratch, {"delete": {"_id": "x2", "_index": "logs"}})) == [404]
    assert [scratch.client.get(f"/documents/{id_}").status_code for id_ in ("x1", "x2")] == [404, 200]
    assert statuses(send(scratch, *lines[:2], path="/news-2024.03/_bulk")) == [201]
    assert statuses(send(scratch, *lines[:2], path="/_bulk?pipeline=p")) == [400]


def test_a_typed_path_and_a_refresh_are_taken(scratch):
    (item,) = send(scratch, {"index": {"_id": "typed"}}, {"text": "a"}, path="/portal/_doc/_bulk")
    assert (item["_index"], item["status"]) == ("portal", 201)
    for method, path in [("POST", "/portal/_refresh"), ("GET", "/_all/_refresh"), ("POST", "/_refresh")]:
        assert scratch.client.request(method, path).json()["_shards"]["failed"] == 0
    refused(scratch.client.post("/logs/_refresh"), 404, "GISTRANK_BULK_INDEXES")


def test_elasticsearchs_client_is_told_of_the_proxy_before_anything_is_stored(scratch):
    with (
        elasticsearch.Elasticsearch(scratch.url) as client,
        pytest.raises(elasticsearch.BadRequestError) as raised,
    ):
        client.bulk(index="portal", operations=[{"index": {"_id": "elastic"}}, {"text": "a"}])
    assert "gistrank proxy" in raised.value.body["error"]["reason"]
    assert scratch.client.get("/documents/elastic").status_code == 404


def test_a_setting_names_the_text_of_a_shippers_events(scratch, tmp_path):
    lines = [
        {"index": {"_id": "e"}},
        {"message": "The ferry is late."},
        {"index": {"_id": "d"}},
        {"body": "Owls."},
    ]
    assert "GISTRANK_BULK_TEXT_FIELD" in send(scratch, *lines[:2])[0]["error"]["reason"]
    with Served(tmp_path / "events.db", bulk_text_field="message") as served:
        assert statuses(send(served, *lines)) == [201, 201]
        assert served.client.get("/documents/e").json()["text"] == "The ferry is late."


def test_a_broken_action_line_refuses_the_whole_request(scratch):
    body = '{"index": {"_id": "whole"}}\n{"text": "a"}\n{"text": "no action"}\n'
    refused(scratch.client.post("/_bulk", content=body), 400, "line 3")
    refused(scratch.client.post("/_bulk", content="\n"), 400, "no actions")
    assert scratch.client.get("/documents/whole").status_code == 404


def test_a_documents_own_id_and_version_are_kept_as_metadata(scratch):
    send(scratch, {"index": {"_id": "outer"}}, {"id": 7, "Version": "2.1", "text": "Release notes."})
    stored = scratch.client.get("/documents/outer").json()
    assert (stored["id"], stored["given_id"], stored["given_version"]) == ("outer", 7, "2.1")
    assert statuses(send(scratch, {"delete": {"_id": "outer"}})) == [200]


def test_a_large_request_keeps_each_ids_order_and_outlives_a_kill(location):
    lines = [
        line
        for turn in range(3)
        for n in range(70)
        for line in ({"index": {"_id": n}}, {"text": f"Barge {n} carries {('coal', 'salt', 'grain')[turn]}."})
    ]
    with Served(location, processes=2) as served:
        assert Counter(statuses(send(served, *lines))[:70]) == {201: 70}
        assert served.client.get("/search?q=grain&mode=lexical&diversity=0").json()["total"] == 70
        assert (
            statuses(send(served, *({"delete": {"_id": n}} for n in range(200)))) == [200] * 70 + [404] * 130
        )
        send(served, *lines[:2])
        served.process.kill()
    with Index(location) as index:
        assert [document["text"] for document in index.export()] == ["Barge 0 carries coal."]
