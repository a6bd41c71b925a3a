import json
from urllib.parse import quote

import pytest

from tests.web.serving import refused


def found(served, query):
    return [
        hit["id"]
        for hit in served.client.get("/search", params={"q": query, "mode": "lexical"}).json()["hits"]
    ]


def test_a_document_is_searchable_once_put_and_gone_once_deleted(scratch):
    client, document = (
        scratch.client,
        {"text": "<p>Quokkas smile at tourists.</p>", "desk": {"name": "travel"}},
    )
    assert client.put("/documents/quokka", json=document).status_code == 201
    assert found(scratch, "quokka") == ["quokka"]
    stored = client.get("/documents/quokka").json()
    del stored["portal_tags"]
    assert stored.pop("keyphrases") and stored == {"id": "quokka", **document}
    assert client.get("/documents/quokka/enrichment").json()["text"] == "Quokkas smile at tourists."
    again = client.put("/documents/quokka", json=document)
    assert (again.status_code, again.json()["status"]) == (200, "unchanged")
    assert [client.delete("/documents/quokka").json()["existed"] for _ in range(2)] == [True, False]
    assert found(scratch, "quokka") == []
    refused(client.get("/documents/quokka"), 404, "quokka")


@pytest.mark.parametrize(
    "id_", ["a/b.md", "/abs//path/", "x/related", "x/_bulk", "50%2F ?#+", "end\n", "дом/房"]
)
def test_any_id_has_an_address(scratch, id_):
    path = f"/documents/{quote(id_, safe='')}"
    assert scratch.client.put(path, json={"text": "Wombats dig."}).json()["id"] == id_
    assert scratch.client.get(path).json()["id"] == id_
    assert scratch.client.get(f"{path}/related").status_code == 200
    assert scratch.client.delete(path).json()["existed"]


def test_slashes_in_an_id_need_no_encoding(scratch):
    scratch.client.put("/documents/notes/2024/a.md", json={"text": "Numbats eat termites."})
    assert scratch.client.get("/documents/notes%2F2024%2Fa.md").json()["id"] == "notes/2024/a.md"
    assert "hits" in scratch.client.get("/documents/notes/2024/a.md/related").json()
    refused(scratch.client.put("/documents/notes/related", json={"text": "a"}), 405)


def test_an_older_version_gets_409(scratch):
    client = scratch.client
    assert client.put("/documents/v", json={"text": "New.", "version": 5}).json()["version"] == 5
    refused(client.put("/documents/v", json={"text": "Old.", "version": 4}), 409, "version 4")
    refused(client.put("/documents/v", json={"text": "Other.", "version": 5}), 409, "other content")
    refused(client.delete("/documents/v"), 400, "version")
    refused(client.delete("/documents/v?version=3"), 409, "version 3")
    assert client.get("/documents/v").json()["text"] == "New."
    assert client.delete("/documents/v?version=6").json()["status"] == "deleted"


@pytest.mark.parametrize("form", ["array", "lines", "wrapped"])
def test_a_bad_document_fails_alone(scratch, form):
    documents = [
        {"id": f"{form}-1", "text": "Emus run."},
        {"id": "nan", "text": "a", "price": float("nan")},
        {"id": "\ud800", "text": "a"},
        {"id": "big", "text": "a " * 60_000},
        {"text": f"Emus swim in {form}."},
    ]
    whole = {"documents": documents} if form == "wrapped" else documents
    body = "\r\n".join(map(json.dumps, documents)) if form == "lines" else json.dumps(whole, indent=1)
    report = scratch.client.post("/documents", content=b"\xef\xbb\xbf" + body.encode()).json()
    assert report["indexed"] == 2
    assert [rejection["id"] for rejection in report["rejected"]] == ["nan", "\ud800", "big"]
    assert scratch.client.get(f"/documents/{report['ids'][1]}").json()["text"] == documents[-1]["text"]


def test_a_broken_line_is_named(scratch):
    report = scratch.client.post("/documents", content=b'{"text": \n\n{"text": "Kiwis hide."}\n').json()
    assert (report["indexed"], report["rejected"][0]["origin"]) == (1, "line 1")


@pytest.mark.parametrize(
    ("body", "status", "word"),
    [
        (b"", 400, "JSON"),
        (b'{"text": "caf\xe9"}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "nested"),
        (b"7", 400, "object"),
        (b'{"name": "a"}', 400, "text"),
        (b'{"text": "a", "published": "soon"}', 400, "published"),
        (b'{"text": "%s"}' % (b"a" * 100_001), 413, "GISTRANK_MAX_DOCUMENT_BYTES"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_request_that_stores_nothing_is_an_error(scratch, body, status, word):
    refused(scratch.client.post("/documents", content=body), status, word)
    refused(scratch.client.put("/documents/bad", content=body), status, word)


def test_the_body_cannot_name_another_id(scratch):
    refused(scratch.client.put("/documents/a", json={"id": "b", "text": "a"}), 400, "id")


def test_enrich_gives_each_document_its_result_or_its_error_and_stores_nothing(portal):
    before = portal.client.get("/status").json()["documents"]
    lines = '{"text": "Heat pumps save money."}\n{"size": 3}\n{broken\n'
    made, *errors = portal.client.post("/enrich", content=lines).json()["documents"]
    query = portal.client.get("/vector?q=home heating").json()["vector"]
    assert sum(a * b for a, b in zip(made["vector"], query, strict=True)) > 0.3
    assert made["keyphrases"][0]["text"].lower() == "heat pumps"
    assert [list(error) for error in errors] == [["error"], ["error"]]
    assert portal.client.get("/status").json()["documents"] == before


def test_every_route_but_the_shippers_refuses_a_parameter_that_it_does_not_know(scratch):
    for path, operations in scratch.client.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            if "Shippers" not in operation["tags"]:
                address = path.replace("{", "").replace("}", "") + "?acl=public"
                refused(scratch.client.request(method, address), 400, "acl")
