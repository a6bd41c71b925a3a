"""Diversified searches through the proxy."""

import pytest

from tests.plugin.conftest import JAGUARS, on_one_server, proxy_before
from tests.web.serving import refused

MATCH = {"query": {"match": {"text": "jaguar"}}}
ASKED = {"ext": {"gistrank": {"diversity": 0.5}}}


def ids(answer):
    return [hit["_id"] for hit in answer["hits"]["hits"]]


def subjects(answer):
    return {id_.partition("-")[0] for id_ in ids(answer)}


def test_the_first_hits_cover_the_meanings_that_the_clusters_do_not(cluster, proxy, jaguars):
    path, search = f"/{jaguars}/_search", MATCH | {"size": 4}
    assert subjects(cluster.call("POST", path, search)) == {"car"}
    diversified = proxy.call("POST", path, search | ASKED)
    assert subjects(diversified) == {"car", "cat", "guitar"}
    assert ids(proxy.call("GET", path, q="text:jaguar", size=4, diversity=0.5)) == ids(diversified)
    assert ids(proxy.call("POST", path, search, diversity=0)) == ids(cluster.call("POST", path, search))


def test_all_but_the_order_is_the_clusters_own(cluster, proxy, jaguars):
    search = {
        "query": {"bool": {"must": MATCH["query"], "filter": {"range": {"n": {"lt": 7, "_name": "early"}}}}},
        "post_filter": {"terms": {"kind": ["car", "cat"]}},
        "aggs": {"kinds": {"terms": {"field": "kind"}}},
        "highlight": {"fields": {"text": {}}},
        "_source": ["title"],
        "docvalue_fields": ["n"],
        "suggest": {"meant": {"text": "jagwar", "term": {"field": "text"}}},
        "seq_no_primary_term": True,
        "rescore": {"window_size": 100, "query": {"rescore_query": {"match": {"text": "engine"}}}},
        "size": 20,
    }
    options = {"typed_keys": "true", "version": "true", "rest_total_hits_as_int": "true"}
    theirs = cluster.call("POST", f"/{jaguars}/_search", search, **options)
    ours = proxy.call("POST", f"/{jaguars}/_search", search | ASKED, **options)
    assert ids(ours) != ids(theirs) and "<em>" in ours["hits"]["hits"][0]["highlight"]["text"][0]
    for answer in (ours, theirs):
        answer["hits"]["hits"].sort(key=lambda hit: hit["_id"])
        del answer["took"]
    assert ours == theirs


@pytest.mark.parametrize("pool", [100, 7])
def test_pages_neither_repeat_nor_miss_a_hit(proxy, jaguars, pool):
    search = MATCH | {"ext": {"gistrank": {"diversity": 0.5, "pool": pool}}}
    pages = [
        ids(proxy.call("POST", f"/{jaguars}/_search", search | {"from": at, "size": 4}))
        for at in range(0, 20, 4)
    ]
    whole = ids(proxy.call("POST", f"/{jaguars}/_search", search, size=200))
    assert [id_ for page in pages for id_ in page] == whole
    assert sorted(whole) == sorted(JAGUARS)


def test_hits_with_no_vector_are_compared_by_their_words(cluster, proxy, index):
    cluster.create(index, {id_: {"story": one["text"]} for id_, one in JAGUARS.items()})
    search = {"query": {"match": {"story": "jaguar"}}, "size": 4, "_source": False}
    assert subjects(proxy.call("POST", f"/{index}/_search", search | ASKED)) == {"car", "cat", "guitar"}


def test_two_indexes_may_share_ids(cluster, proxy, jaguars, index):
    cluster.create(index, JAGUARS)
    hits = proxy.call("POST", f"/{jaguars},{index}/_search", MATCH | ASKED, size=30)["hits"]["hits"]
    assert len({(hit["_index"], hit["_id"]) for hit in hits}) == 30
    assert all(("gistrank" in hit["_source"]) == (hit["_index"] == jaguars) for hit in hits)


def test_copies_on_several_shards_and_nested_hits_are_told_apart(cluster, proxy, index):
    """Copies share a fingerprint, and on different shards also a sequence number."""
    copies = {
        f"{id_}-{n}": JAGUARS[id_] | {"parts": {"n": n}} for id_ in ("car-0", "cat-0") for n in range(6)
    }
    cluster.create(index, copies, {"properties": {"parts": {"type": "nested"}}}, number_of_shards=3)
    cluster.enrich(index)
    nested = {"nested": {"path": "parts", "query": {"exists": {"field": "parts.n"}}, "inner_hits": {}}}
    for query in (MATCH["query"], {"bool": {"must": MATCH["query"], "filter": nested}}):
        search = {"query": query, "size": 2} | ASKED
        pages = [proxy.call("POST", f"/{index}/_search", search | {"from": at}) for at in range(0, 12, 2)]
        assert sorted(id_ for page in pages for id_ in ids(page)) == sorted(copies)
    assert all(hit["inner_hits"]["parts"]["hits"]["hits"] for hit in pages[0]["hits"]["hits"])


def test_a_search_by_vector_is_diversified_too(cluster, proxy, index):
    elastic = cluster.kind == "elasticsearch"
    cluster.create(index, JAGUARS, **({} if elastic else {"knn": True}))
    cluster.enrich(index)
    vector = cluster.sources(index)["car-0"]["gistrank"]["vector"]
    with cluster.target(index) as target:
        knn = target.client.dialect.knn_query("gistrank.vector", vector, 15)
    for search in [{"query": knn}, knn][: 1 + elastic]:
        assert subjects(cluster.call("POST", f"/{index}/_search", search, size=6)) == {"car"}
        assert len(subjects(proxy.call("POST", f"/{index}/_search", search, size=6, diversity=0.9))) > 1


@pytest.mark.parametrize(
    "paths",
    ["hits.hits._source.title", "**._id,hits.total", "-took,-**.gistrank", "hits.*.*.ti*,-**.text", "none"],
)
@on_one_server
def test_filter_path_gives_what_the_cluster_gives(cluster, proxy, jaguars, paths):
    search, options = MATCH | {"size": 1}, {"filter_path": paths, "pretty": ""}
    theirs = cluster.call("POST", f"/{jaguars}/_search", search, **options)
    assert proxy.call("POST", f"/{jaguars}/_search", search | ASKED, **options) == theirs


@pytest.mark.parametrize(
    ("more", "parameters", "word"),
    [
        ({"sort": ["n"]}, {}, "sort"),
        ({}, {"sort": "n:desc"}, "sort"),
        ({}, {"scroll": "1m"}, "scroll"),
        ({"search_after": [1]}, {}, "search_after"),
        ({"collapse": {"field": "kind", "inner_hits": {"name": "all"}}}, {}, "collapse"),
        ({}, {"format": "yaml"}, "yaml"),
        ({}, {"diversity": "nan"}, "from 0 to 1"),
        ({"ext": {"gistrank": {"diversity": True}}}, {}, "from 0 to 1"),
        ({"ext": {"gistrank": {"pool": 10**6}}}, {}, "pool"),
        ({"ext": {"gistrank": {"lambda": 0.5}}}, {}, "ext.gistrank"),
        ({"ext": {"gistrank": 0.5}}, {}, "ext.gistrank"),
    ],
)
@on_one_server
def test_a_search_that_cannot_have_diversity_is_told_why(proxy, jaguars, more, parameters, word):
    refused(proxy.http.post(f"/{jaguars}/_search", json=MATCH | ASKED | more, params=parameters), 400, word)


def test_the_clusters_errors_pass_as_they_are(cluster, proxy, jaguars):
    wrong = [
        {"query": {"range": {"n": {"gt": "many"}}}},
        {"from": 20_000},
        {"size": -2},
        {"docvalue_fields": ["text"]},
    ]
    for path, search in [("/none/_search", {}), *((f"/{jaguars}/_search", more) for more in wrong)]:
        theirs, ours = cluster.http.post(path, json=search), proxy.http.post(path, json=search | ASKED)
        assert (ours.status_code, ours.json()) == (theirs.status_code, theirs.json())
        assert ours.status_code in (400, 404)


@on_one_server
def test_with_a_default_every_search_that_can_be_is_diversified(cluster, jaguars, index, tmp_path):
    cluster.create(index, JAGUARS)
    with proxy_before(cluster, tmp_path / "log", "--index", jaguars, "--diversity", 0.5) as proxy:
        assert len(subjects(proxy.call("POST", f"/{jaguars}/_search", MATCH, size=4))) == 3
        for name, more in [
            (index, {}),
            (jaguars, {"sort": ["_score", "n"]}),
            (jaguars, {"ext": {"gistrank": {"diversity": 0}}}),
        ]:
            assert subjects(proxy.call("POST", f"/{name}/_search", MATCH | more, size=4)) == {"car"}
        assert 'route="_search, diversified",status="200"} 1.0' in proxy.http.get("/_gistrank/metrics").text
