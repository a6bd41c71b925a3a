"""What the OpenSearch store promises beyond the contract, on a real server."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import opensearchpy
import pytest

from benchmarks.bm25_parity import bm25_scores
from gistrank.errors import (
    ForeignIndexError,
    InputError,
    LimitError,
    MismatchError,
    NotFoundError,
    StaleGenerationError,
    UnavailableError,
)
from gistrank.records import FIELDS
from gistrank.settings import Settings
from gistrank.stores.opensearch import cards, facets
from gistrank.stores.opensearch.foreign import foreign_records
from gistrank.stores.opensearch.store import OpenSearchStore
from gistrank.stores.protocol import FORMAT_VERSION, NO_FILTERS, Filters, TermQuery
from tests.stores.test_contract import EAST, RECORD, WEIGHTS, entry, found, statuses, tombstone, words


@pytest.fixture
def store(opensearch_index):
    with closing(OpenSearchStore(Settings(store=opensearch_index))) as store:
        yield store


@pytest.fixture
def live(store):
    return store.create(RECORD)


@pytest.fixture
def server(opensearch_url):
    """The server as a user's own program sees it."""
    with opensearchpy.OpenSearch(opensearch_url, timeout=60) as client:
        yield client


def test_users_query_plain_fields_through_the_alias_and_see_no_tombstone(store, live, server):
    live.write(
        [entry("a", "Foxes run.", published=86400.25, title="Fox news"), entry("b"), tombstone("b", 2)]
    )
    by_field = {name: {"terms": {"field": name}} for name in ("keyphrases", "aliases", "tags", "published")}
    answer = server.search(index=store.name, body={"aggs": by_field})
    assert [hit["_id"] for hit in answer["hits"]["hits"]] == ["a"]
    assert {name: [b["key"] for b in agg["buckets"]] for name, agg in answer["aggregations"].items()} == {
        "keyphrases": ["red fox"],
        "aliases": ["red foxes"],
        "tags": ["A", "Z"],
        "published": [86400250],
    }
    both = {"query_string": {"query": "title:NEWS AND text:run"}}
    assert server.count(index=store.name, body={"query": both})["count"] == 1


def test_nothing_is_written_round_the_enrichment(store, live, server):
    with pytest.raises(opensearchpy.RequestError, match="no write index"):
        server.index(index=store.name, body={"text": "fox"})
    with pytest.raises(opensearchpy.RequestError, match="strict"):
        server.index(index=live.index, body={"colour": "red"})


def test_a_later_format_is_refused(store, live, server, opensearch_index):
    meta = server.indices.get_mapping(index=live.index)[live.index]["mappings"]["_meta"]
    meta["gistrank"]["record"]["format"] = FORMAT_VERSION + 1
    server.indices.put_mapping(index=live.index, body={"_meta": meta})
    with pytest.raises(MismatchError, match="upgrade gistrank"):
        OpenSearchStore(Settings(store=opensearch_index)).live()


def test_a_document_that_the_server_refuses_fails_alone(live):
    wide = entry("wide", "fox")
    rows = np.eye(4, dtype=np.float32)
    wide = replace(wide, enrichment=replace(wide.enrichment, vector=rows[0], passages=rows))
    outcomes = live.write(
        [entry("a", "fox"), wide, entry("я" * 257), entry("s", "\ud800"), entry("b", "fox")]
    )
    assert statuses(outcomes) == ["indexed", "failed", "failed", "failed", "indexed"]
    assert "dimension" in outcomes[1].cause
    assert "512 bytes" in outcomes[2].cause
    assert found(live, words("fox")) == {"a", "b"}


def test_odd_values_are_stored(live):
    odd = entry("a", "fox", 0, [[1, 0, 0], [0, 0, 0]], -62135596800.0, {"tag": ["я" * 40_000, "red"]})
    late = entry("b", "fox", 2**63 - 1, published=253402300799.5)
    assert statuses(live.write([replace(odd, url="u" * 40_000), late])) == ["indexed", "indexed"]
    assert found(live, None, Filters(since=253402300799.4999)) == {"b"}
    assert live.nearest(np.zeros(3, np.float32), NO_FILTERS, 10, floor=-1).total == 0


def test_a_five_megabyte_document_is_stored_and_found(live):
    text = " ".join(f"w{n % 50_000}" for n in range(740_000))
    angles = np.linspace(0, 1.5, 10_500)
    passages = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    outcomes = live.write([entry("a", "fox"), entry("big", text, passages=passages), entry("b", "fox")])
    assert statuses(outcomes) == ["indexed"] * 3
    pool = live.pool(words("w49999"), EAST, NO_FILTERS, 10, floor=0.5)
    assert (list(pool.semantic.ids), pool.candidates["big"].text) == (["big"], text)
    assert [len(e.enrichment.passages) for e in live.scan()] == [0, 0, 10_500]


def test_blocked_and_closed_indexes_fail_no_document(store, live, server):
    server.indices.put_settings(index=live.index, body={"index.blocks.write": True})
    with pytest.raises(UnavailableError, match="block") as blocked:
        live.write([entry("a")])
    assert not isinstance(blocked.value, StaleGenerationError)
    assert {check for check, passed, _ in store.health() if not passed} == {"write blocks"}
    server.indices.put_settings(index=live.index, body={"index.blocks.write": False})
    server.indices.close(index=live.index)
    for call in (lambda: live.write([entry("a")]), lambda: live.get(["a"]), lambda: found(live, None)):
        with pytest.raises(UnavailableError, match="closed"):
            call()


def test_a_stale_writer_reaches_no_index_that_was_made_again(store, live, server, opensearch_index):
    server.indices.delete(index=live.index)
    with pytest.raises(StaleGenerationError):
        live.write([entry("a"), tombstone("b", 1)])
    assert server.indices.get(index=f"{store.name}*") == {}
    again = OpenSearchStore(Settings(store=opensearch_index)).create(replace(RECORD, model="new"))
    with pytest.raises(StaleGenerationError):
        live.write([entry("a")])
    assert (list(again.scan()), store.live().record.model) == ([], "new")


def test_every_write_acknowledged_during_a_promotion_is_in_the_old_generation(store, live):
    successor = store.create(replace(RECORD, generation=2))

    def write_until_stale(writer):
        taken = []
        while True:
            ids = [f"{writer}-{len(taken) + n}" for n in range(20)]
            try:
                live.write([entry(id) for id in ids], refresh=False)
            except StaleGenerationError:
                return taken
            taken += ids

    with ThreadPoolExecutor(3) as threads:
        writers = [threads.submit(write_until_stale, writer) for writer in range(3)]
        while not live.get(["0-20"]):
            pass
        store.promote(successor)
        seen = {e.write.id for e in live.scan()}
    assert seen >= {id for writer in writers for id in writer.result()}
    assert all(passed for _, passed, _ in store.health())


def test_a_replaced_generation_does_not_come_back(store, live):
    store.promote(store.create(replace(RECORD, generation=2)))
    with pytest.raises(StaleGenerationError):
        store.promote(live)
    store.drop(live)
    store.drop(store.live())
    with pytest.raises(StaleGenerationError):
        store.create(RECORD)
    assert [generation.record.generation for generation in store.generations()] == [2]


def test_many_creators_at_once_agree_on_one_index(opensearch_index):
    def create(n):
        store = OpenSearchStore(Settings(store=opensearch_index, shards=2))
        generation = store.live() or store.create(replace(RECORD, model=f"model {n}"))
        assert generation.get([str(n)]) == {}
        generation.write([entry(str(n))])
        return generation

    with ThreadPoolExecutor(8) as threads:
        generations = list(threads.map(create, range(8)))
    assert len({generation.record for generation in generations}) == 1
    assert len(found(generations[0], None)) == 8


def test_a_foreign_index_is_refused_with_the_way_out_and_can_be_read(store, server, opensearch_index):
    settings = Settings(store=opensearch_index)
    with pytest.raises(NotFoundError):
        list(foreign_records(settings))
    documents = [{"_id": f"d{n}", "_source": {"body": "fox", "id": "same"}} for n in range(250)]
    opensearchpy.helpers.bulk(server, documents, index=store.name, refresh=True)
    for call in (store.live, lambda: store.create(RECORD)):
        with pytest.raises(ForeignIndexError, match="gistrank reindex --from"):
            call()
    assert list(server.indices.get(index=f"{store.name}*")) == [store.name]
    records = sorted(foreign_records(settings), key=lambda record: int(record["id"][1:]))
    assert records == [{"body": "fox", "given_id": "same", "id": f"d{n}"} for n in range(250)]


@pytest.mark.parametrize(
    "name", ["", "Portal", "_all", "a*", "a,b", "a%20b", ".x", "a" * 201, "a.gistrank-1"]
)
def test_a_bad_index_name_is_refused_before_any_request(opensearch_url, name):
    with pytest.raises(InputError, match="index"):
        OpenSearchStore(Settings(store=f"{opensearch_url}/{name}"))


def test_the_cluster_has_one_id_before_any_index_exists(store, server):
    assert store.cluster_id() == server.info()["cluster_uuid"]


def test_an_index_may_be_named_in_any_script(opensearch_index):
    store = OpenSearchStore(Settings(store=f"{opensearch_index}-новости+1/"))
    store.create(RECORD).write([entry("a", "fox")])
    assert store.name.endswith("-новости+1")
    assert found(store.live(), words("fox")) == {"a"}


def test_a_query_past_the_clause_limit_still_matches_or_names_the_limit(live):
    live.write([entry("a", "t0 t1"), entry("b", similar="t1999")])
    weights = dict.fromkeys(FIELDS, 1.0)
    terms = tuple((f"t{n}",) for n in range(2000))
    pairs = tuple((f"t{n}", f"t{n + 1}") for n in range(2000))
    assert found(live, TermQuery(terms + pairs[:128], weights, (terms,))) == {"a", "b"}
    assert found(live, None, Filters(ids=frozenset(["a", *map(str, range(70_000))]))) == {"a"}
    for query in (TermQuery(pairs, weights), TermQuery(pairs[:600], weights)):
        with pytest.raises(LimitError, match="phrases"):
            live.pool(query, EAST, NO_FILTERS, 10, floor=0)


@pytest.mark.parametrize("shards", [1, 3])
def test_facets_are_exact_past_one_page(opensearch_index, shards):
    draw = random.Random(1)
    tags = [{f"t{int(draw.paretovariate(0.15)) % 90_000}" for _ in range(200)} for _ in range(300)]
    live = OpenSearchStore(Settings(store=opensearch_index, shards=shards)).create(RECORD)
    live.write([entry(str(n), keywords={"tag": own}) for n, own in enumerate(tags)])
    counts = sorted(Counter(tag for own in tags for tag in own).items(), key=lambda item: (-item[1], item[0]))
    assert len(counts) > facets.PAGE
    for limit in (None, 20, 3000):
        assert list(live.facet("tag", limit=limit).items()) == counts[:limit]
    assert live.facet("tag", min_count=2) == {tag: count for tag, count in counts if count > 1}
    assert live.facet("tag", values=[tag for tag, _ in counts[5:]]) == dict(counts[5:])
    prefixes = tuple(f"t{n}" for n in range(1000, 3000))
    assert live.facet("tag", prefixes=prefixes) == {t: count for t, count in counts if t.startswith(prefixes)}


def test_a_facet_prefix_is_never_a_pattern(live):
    values = [f"{mark}x" for mark in [*'.?+*|{}[]()"\\#@&<>~^$- \n', "\\d", "😀", "é", "d", "1"]]
    live.write([entry("a", keywords={"tag": values})])
    for value in values:
        assert live.facet("tag", prefixes=[value]) == {value: 1}
    assert live.facet("tag", prefixes=["x" * 20_000]) == {}


@pytest.mark.parametrize("shards", [1, 3])
def test_our_bm25_is_the_server_s_score(opensearch_index, shards):
    draw = random.Random(2)

    def text(most):
        return " ".join(f"w{int(draw.paretovariate(0.4))}" for _ in range(draw.randint(0, most)))

    live = OpenSearchStore(Settings(store=opensearch_index, shards=shards)).create(RECORD)
    live.write([entry(str(n), text(900), title=text(8), keyphrases=text(20)) for n in range(300)])
    for query in ("w1", "w7 w30 unknown", "w9 w9 w2", "w" + " w".join(map(str, range(150)))):
        ours, theirs = bm25_scores(live, query.split(), WEIGHTS)
        assert len(theirs) > 20
        np.testing.assert_allclose(ours, theirs, rtol=1e-5)


def pooled(generation, filters=NO_FILTERS):
    pool = generation.pool(words("fox"), EAST, filters, 10, floor=-1)
    assert {*pool.lexical.ids, *pool.semantic.ids} == pool.candidates.keys()
    return {id_: one.title for id_, one in pool.candidates.items()}


def test_a_remembered_document_gives_way_to_another_processs_rewrite(store, live, opensearch_index):
    live.write([entry("a", "fox", title="Before"), entry("b", "fox", title="Gone")])
    assert pooled(live) == {"a": "Before", "b": "Gone"}
    with closing(OpenSearchStore(Settings(store=opensearch_index))) as other:
        other.live().write([entry("a", "fox", title="After"), tombstone("b", 2)], rewrite=True)
    assert pooled(live) == {"a": "After"}


def test_a_hit_that_leaves_the_filters_before_it_is_read_is_not_shown(live, monkeypatch):
    public, private = ({"meta": [f"access={value}"]} for value in ("public", "private"))
    live.write([replace(entry(id_, "fox", title="Open"), keywords=public) for id_ in "abc"])
    search_all = live._search_all

    def and_then_write(searches):
        answers = search_all(searches)
        live.write([replace(entry("a", "fox", title="Secret"), keywords=private)], rewrite=True)
        live.write([tombstone("b", 2)])
        return answers

    monkeypatch.setattr(live, "_search_all", and_then_write)
    assert pooled(live, NO_FILTERS.having("meta", ["access=public"])) == {"c": "Open"}


def test_only_so_many_bytes_of_cards_are_remembered_the_last_used_first():
    recent, card = cards.RecentCards(), cards.Card(None, np.zeros((0, 2)), [], cards.MOST_KEPT // 2)
    for key in "ab":
        recent.keep(key, card)
    assert recent.find({"a": "a"}) == {"a": card}
    recent.keep("c", card)
    assert list(recent.find({key: key for key in "abc"})) == ["a", "c"]
