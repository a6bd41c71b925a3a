import pytest

import gistrank
from tests.web.serving import refused


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({}, {}),
        ({"mode": "lexical", "scorer": "tfidf", "diversity": 0, "explain": True}, None),
        ({"top": 3, "page": 2, "sort": "date", "facets": 5}, None),
        ({"facet_by": ["section"], "show": ["section"], "sort": "-section", "as_typed": True}, None),
        ({"filter": "published>2024-03-02", "fresh": 7}, {"filters": "published>2024-03-02", "fresh": 7}),
        ({"tag": ["cats", "rainforest"]}, {"tags": ["cats", "rainforest"]}),
        (
            {"filter": "section=car", "since": "2024-03-02"},
            {"filters": ["section=car"], "since": "2024-03-02"},
        ),
    ],
)
def test_search_answers_as_the_python_call(portal, parameters, options):
    with gistrank.Index(portal.store) as index:
        expected = index.search("jaguar", **(parameters if options is None else options)).to_json()
    assert expected["hits"]
    assert portal.client.get("/search", params={"q": "jaguar", **parameters}).json() == expected


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("diversity=2", "diversity"),
        ("diversity=nan", "diversity"),
        ("top=many", "top"),
        ("top=1001", "GISTRANK_MAX_TOP"),
        ("page=0", "page"),
        ("mode=magic", "mode"),
        ("scorer=magic", "scorer"),
        ("since=soon", "since"),
        ("filter=section", "filter"),
        ("filter=views>=many", "views"),
        ("fresh=0", "fresh"),
        ("tags=cats", "tags"),
        ("q=caf%E9", "UTF-8"),
        ("q=" + "+".join(f"w{n}" for n in range(1100)), "GISTRANK_MAX_QUERY_TERMS"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_parameter_is_named(portal, query, field):
    refused(portal.client.get(f"/search?q=jaguar&{query}"), 400, field)


def test_unknown_routes_and_methods_get_the_same_shape(portal):
    refused(portal.client.get("/nowhere"), 404, "/nowhere")
    refused(portal.client.post("/search"), 405, "POST")
    refused(portal.client.get("/static/nothing.js"), 404)
    refused(portal.client.get("/jobs/17"), 404, "--queue")


def test_compare_gives_movements_against_the_first_ranker(portal):
    asked = {"q": "jaguar car", "ranker": ["hybrid:0", "hybrid:1"], "explain": True}
    left, right = portal.client.get("/compare", params=asked).json()["rankers"]
    ranks = {hit["id"]: hit["rank"] for hit in left["hits"]}
    assert [hit["movement"] for hit in right["hits"]] == [ranks[h["id"]] - h["rank"] for h in right["hits"]]
    assert any(hit["movement"] for hit in right["hits"])
    refused(portal.client.get("/compare?q=jaguar&ranker=magic"), 400, "ranker")


def test_related_documents_leave_out_the_document(portal):
    ids = [hit["id"] for hit in portal.client.get("/documents/cat-0/related?top=3").json()["hits"]]
    assert len(ids) == 3 and "cat-1" in ids and "cat-0" not in ids
    refused(portal.client.get("/documents/dog/related"), 404, "dog")


def test_related_documents_and_completions_stay_within_a_filter(portal):
    def found(path, name):
        return {one["id"][:3] for one in portal.client.get(path).json()[name]}

    assert (
        found("/suggest?q=jagu", "titles") > found("/suggest?q=jagu&filter=section=cat", "titles") == {"cat"}
    )
    assert found("/documents/cat-0/related?filter=section=cat", "hits") == {"cat"}
    refused(portal.client.get("/documents/cat-0/related?filter=section=car"), 404, "cat-0")
    assert [portal.client.get(f"/facets{only}").json()["keys"] for only in ("", "?filter=section=cat")] == [
        ["section"],
        [],
    ]
    refused(portal.client.get("/suggest?q=j&filters=section=cat"), 400, "filters")


def test_keyphrases_are_the_python_calls(portal):
    text = "Heat pumps save money. A heat pump is quiet, and the World Health Organization likes quiet."
    answer = portal.client.post("/keyphrases", json={"text": text, "top": 3}).json()
    assert answer == {"keyphrases": [keyphrase.to_json() for keyphrase in gistrank.keyphrases(text, top=3)]}


def test_spans_cover_every_form_of_a_keyphrase(portal):
    text = "😀 Heat pumps save money. A heat pump is quiet."
    first = portal.client.post("/keyphrases", json={"text": text, "spans": True}).json()["keyphrases"][0]
    assert [text[start:end] for start, end in first["spans"]] == ["Heat pumps", "heat pump"]


def test_rerank_is_the_python_calls(portal):
    hits = [
        {"id": n, "text": text, "own": [n]} for n, text in enumerate(["A fast car", "A quick car", "A cat"])
    ]
    answer = portal.client.post("/rerank", json={"query": "jaguar", "hits": hits, "diversity": 0.9}).json()
    assert answer == {"query": "jaguar", "hits": gistrank.rerank("jaguar", hits, diversity=0.9)}


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/keyphrases", b"", "body"),
        ("/keyphrases", b"{}", "text"),
        ("/keyphrases", b'{"text": 5}', "text"),
        ("/keyphrases", b'{"text": "\\ud800"}', "body"),
        ("/keyphrases", b'{"text": "a", "method": "magic"}', "method"),
        ("/keyphrases", b"[" * 5000, "body"),
        ("/rerank", b'{"query": "a", "hits": [1]}', "hits.0"),
        ("/rerank", b'{"query": "a", "hits": [{"text": "a", "score": NaN}]}', "score"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_body_is_named(portal, path, body, field):
    refused(portal.client.post(path, content=body), 400, field)


def test_metrics_take_no_label_from_a_request(portal):
    for request in (
        "GET /documents/secret",
        "GET /secret",
        "PURGE /search",
        "GET /tags/secret",
        "GET /healthz",
    ):
        portal.client.request(*request.split())
    metrics = portal.client.get("/metrics").text
    assert 'gistrank_requests_total{method="GET",route="/documents/{id}",status="404"}' in metrics
    assert "gistrank_documents 10.0" in metrics
    assert "secret" not in metrics and "PURGE" not in metrics
