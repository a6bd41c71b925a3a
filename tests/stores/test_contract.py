"""What every store promises, whatever it runs on."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from gistrank.errors import GistrankError, StaleGenerationError
from gistrank.records import FIELDS, Alias, Enrichment, Entry, Keyphrase, Write
from gistrank.settings import Settings
from gistrank.stores.opening import open_store
from gistrank.stores.protocol import NEWEST_FIRST, NO_FILTERS, Filters, IndexRecord, Sort, TermQuery

RECORD = IndexRecord(generation=1, model="a-model", dimension=3, analysis=1)
WEIGHTS = {"title": 2.0, "text": 1.0, "keyphrases": 1.0}
EAST = np.array([1, 0, 0], np.float32)


@pytest.fixture(
    params=["sqlite", "one-shard", "three-shards", "no-knn", "secured_opensearch", "elasticsearch"]
)
def settings(request, tmp_path):
    if request.param == "sqlite":
        return Settings(store=str(tmp_path / "portal.db"))
    if request.param in ("secured_opensearch", "elasticsearch"):
        url = request.getfixturevalue(f"{request.param}_index")
        return Settings(store=url, ca_file=request.getfixturevalue("ca_file"))
    url = request.getfixturevalue(
        "plain_opensearch_index" if request.param == "no-knn" else "opensearch_index"
    )
    return Settings(store=url, shards=3 if request.param == "three-shards" else 1)


@pytest.fixture
def store(settings):
    store = open_store(settings)
    yield store
    store.close()


@pytest.fixture
def live(store):
    return store.create(RECORD)


def entry(id, text="", version=1, passages=(), published=None, keywords=None, **fields):
    rows = np.array(passages, np.float32).reshape(-1, 3)
    tokens = dict.fromkeys(FIELDS, "") | {"text": text} | fields
    keyphrases = (Keyphrase("red fox", 0.5, (Alias("red foxes", "variant"),)),)
    vector = rows[0] if len(rows) else None
    enrichment = Enrichment(
        tokens["title"], text, "en", keyphrases, ("One.",), tokens, vector, rows, {"n": 1}
    )
    write = Write(id, version, True, {"id": id, "text": text})
    return Entry(write, enrichment, f"hash of {text}", "u", published, {"z": "Z", "a": "A"}, keywords or {})


def tombstone(id, version):
    return Entry(Write(id, version, True, None))


def words(text, **more):
    return TermQuery(tuple((word,) for word in text.split()), WEIGHTS, **more)


def found(generation, query, filters=NO_FILTERS):
    return set(generation.match(query, filters, 100).ids)


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def test_an_index_exists_once_it_is_created_and_keeps_its_first_record(settings, store):
    assert (store.live(), store.generations(), store.rules()) == (None, [], [])
    store.create(RECORD)
    assert store.create(replace(RECORD, model="another")).record == RECORD
    assert open_store(settings).live().record == RECORD


def test_an_entry_comes_back_whole(live):
    source = {
        "id": "é/1 ?#",
        "": 1,
        "a.b": {"a": [1, "x", None]},
        "big": 10**30,
        "version": 7,
        "t": "\0\u2028",
    }
    sent = entry("é/1 ?#", "c++ fox", passages=[[0.6, 0.8, 0], [0, 0, 1]], published=-86400.5, title="red")
    sent = replace(
        sent, write=Write("é/1 ?#", 2**62, False, source), keywords={"tag": ["a"], "meta": ["k=v"]}
    )
    live.write([sent], refresh=False)
    got = live.get(["é/1 ?#", "unknown"])
    assert list(got) == ["é/1 ?#"]
    back = got["é/1 ?#"]
    assert (back.write, back.fingerprint, back.url, back.published) == (
        sent.write,
        "hash of c++ fox",
        "u",
        -86400.5,
    )
    assert list(back.tags.items()) == [("z", "Z"), ("a", "A")]
    assert {facet: list(values) for facet, values in back.keywords.items() if values} == sent.keywords
    no_vectors = {"vector": None, "passages": None}
    assert replace(back.enrichment, **no_vectors) == replace(sent.enrichment, **no_vectors)
    np.testing.assert_allclose(back.enrichment.passages, sent.enrichment.passages, atol=1e-3)
    np.testing.assert_allclose(back.enrichment.vector, sent.enrichment.vector, atol=1e-3)


def test_the_newest_version_wins_and_a_delete_is_a_version(live):
    outcomes = live.write(
        [entry("a", "five", 5), entry("a", "same", 5), entry("a", "four", 4), entry("a", "six", 6)]
    )
    assert statuses(outcomes) == ["indexed", "superseded", "superseded", "indexed"]
    assert found(live, words("five same four")) == set()
    assert statuses(live.write([entry("a", "again", 6), entry("a", "old", 5)], rewrite=True)) == [
        "indexed",
        "superseded",
    ]
    assert found(live, words("again")) == {"a"}
    late = [tombstone("a", 8), entry("a", "late", 7), tombstone("b", 3), entry("b", "late", 2)]
    assert statuses(live.write(late)) == ["deleted", "superseded", "deleted", "superseded"]
    assert live.get(["a"])["a"] == tombstone("a", 8)
    assert (found(live, None), live.candidates(["a", "b"])) == (set(), {})
    live.write([entry("a", "again", 9)])
    assert found(live, words("again")) == {"a"}


def test_an_unchanged_document_advances_its_version(live):
    live.write([entry("a", "fox", 1), entry("a", "fox", 3)])
    assert statuses(live.write([entry("a", "hen", 2)])) == ["superseded"]
    assert found(live, words("fox")) == {"a"}


def test_concurrent_writers_leave_each_id_at_its_newest_version(settings):
    def writer(version):
        store = open_store(settings)
        store.create(RECORD).write([entry(f"d{n}", f"v{version}", version) for n in range(20)])
        store.add_rule({"by": version})

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(writer, [2, 4, 1, 3]))
    store = open_store(settings)
    assert len(found(store.live(), words("v4"))) == 20
    assert sorted(rule["by"] for rule in store.rules()) == [1, 2, 3, 4]


def test_scan_gives_every_entry_once_and_all_changes_since_a_checkpoint(live):
    live.write([entry(f"d{n}", "fox") for n in range(1200)] + [tombstone("gone", 1)])
    mark = live.checkpoint()
    live.write([entry("d7", "fox", 2), tombstone("d8", 2), entry("new")], refresh=False)
    assert sorted(e.write.id for e in live.scan()) == sorted(["gone", "new", *(f"d{n}" for n in range(1200))])
    assert sorted(live.ids()) == sorted(e.write.id for e in live.scan())
    changes = {e.write.id: e.write.version for e in live.scan(mark)}
    assert changes.items() >= {"d7": 2, "d8": 2, "new": 1}.items()


def test_terms_and_phrases_match_exactly_and_are_never_syntax(live):
    texts = {"a": "red fox run", "b": "fox red", "c": "c++ c# u.s. a\"b o'k", "d": "c or near * ёж 电动"}
    live.write(
        [entry(id, text) for id, text in texts.items()] + [entry("e", keyphrases="red fox", similar="jay")]
    )
    assert found(live, words("fox")) == {"a", "b", "e"}
    assert found(live, words("jay")) == set()
    assert found(live, TermQuery((("red", "fox"),), WEIGHTS)) == {"a"}
    assert found(live, words("run c", required=((("red", "fox"), ("fox", "red")),))) == {"a", "b"}
    assert found(live, words("", required=((("fox",),), (("run",),)))) == {"a"}
    assert found(live, words("")) == set()
    for id in "cd":
        for term in texts[id].split():
            assert found(live, words(term)) == {id}, term


def test_native_order_totals_and_dates(live):
    live.write(
        [entry(f"d{n}", "fox " * n + "hen " * (9 - n) + "x", published=n % 3 or None) for n in range(1, 9)]
    )
    live.write([entry(f"other{n}", "jay") for n in range(12)])
    best = live.match(words("fox"), NO_FILTERS, 3)
    assert (list(best.ids), best.total) == (["d8", "d7", "d6"], 8)
    assert best.scores[0] > best.scores[2] > 0
    assert live.match(words("fox"), NO_FILTERS, 0).total == 8
    newest = list(live.match(words("fox"), NO_FILTERS, 8, sort=NEWEST_FIRST).ids)
    assert (set(newest[:3]), set(newest[6:])) == ({"d2", "d5", "d8"}, {"d3", "d6"})
    tied = [list(live.match(words("jay"), NO_FILTERS, limit).ids) for limit in (4, 12)]
    assert tied[0] == tied[1][:4]


@pytest.fixture
def tagged(live):
    live.write(
        [
            entry("a", "fox", 1, [[0, 1, 0], [0.8, 0.6, 0]], 10, {"tag": ["red", "big"], "meta": ["k=v"]}),
            entry("b", "fox", 1, [[0.6, 0.8, 0]], 20, {"tag": ["red", "re.d|*"]}),
            entry("c", "hen", 1, [[1, 0, 0]], None, {"tag": ["blue"], "meta": ["k=v"]}),
            entry("far", "fox", 1, [[0, 0, 1]]),
            entry("unreadable", "fox"),
            entry("gone", "fox", 1, [[1, 0, 0]], 10, {"tag": ["red"]}),
            tombstone("gone", 2),
        ]
    )
    return live


def test_filters_hold_for_terms_and_for_vectors(tagged):
    red_or_blue = ("tag", frozenset({"red", "blue", "big"}))
    for filters, expected in [
        (Filters((red_or_blue,)), {"a", "b", "c"}),
        (Filters((red_or_blue, ("meta", frozenset({"k=v"})))), {"a", "c"}),
        (Filters((("tag", frozenset()),)), set()),
        (Filters(since=10, until=10), {"a"}),
        (Filters(since=11), {"b"}),
        (Filters(until=20), {"a", "b"}),
        (Filters(ids=frozenset({"b", "gone"})), {"b"}),
        (Filters(ids=frozenset()), set()),
    ]:
        assert found(tagged, None, filters) == expected
        assert tagged.match(None, filters, 0).total == len(expected)
        assert found(tagged, words("fox"), filters) == expected - {"c"}
        if tagged.has_vector_search:
            assert set(tagged.nearest(EAST, filters, 10, floor=0.1).ids) == expected


def test_vectors_rank_by_the_best_passage_and_follow_changes(tagged):
    if not tagged.has_vector_search:
        with pytest.raises(GistrankError, match="k-NN"):
            tagged.nearest(EAST, NO_FILTERS, 10, floor=0.1)
        return
    near = tagged.nearest(EAST, NO_FILTERS, 10, floor=0.1)
    assert list(near.ids) == ["c", "a", "b"]
    assert list(near.scores) == pytest.approx([1, 0.8, 0.6], abs=1e-3)
    tagged.write([tombstone("c", 2), entry("b", "moved", 2, [[1, 0, 0]]), entry("a", "blank", 2)])
    assert list(tagged.nearest(EAST, NO_FILTERS, 10, floor=0.1).ids) == ["b"]


def test_a_pool_holds_both_lists_with_their_candidates(tagged):
    pool = tagged.pool(words("fox"), EAST, NO_FILTERS, 10, floor=0.7)
    assert (set(pool.lexical.ids), pool.lexical.total) == ({"a", "b", "far", "unreadable"}, 4)
    assert list(pool.semantic.ids) == (["c", "a"] if tagged.has_vector_search else [])
    assert set(pool.candidates) == {*pool.lexical.ids, *pool.semantic.ids}
    a = pool.candidates["a"]
    assert (a.text, a.tokens["text"], a.url, a.published, list(a.tags)) == ("fox", "fox", "u", 10, ["z", "a"])
    assert (a.similarity, pool.candidates["b"].similarity) == pytest.approx((0.8, 0.6), abs=1e-3)
    assert (pool.candidates["unreadable"].similarity, pool.candidates["unreadable"].vector) == (None, None)
    assert (tagged.candidates(["a"])["a"].similarity, a.lang) == (None, "en")


def test_facets_count_live_documents(tagged):
    assert list(tagged.facet("tag").items()) == [("red", 2), ("big", 1), ("blue", 1), ("re.d|*", 1)]
    assert tagged.facet("tag", min_count=2) == tagged.facet("tag", limit=1) == {"red": 2}
    assert tagged.facet("tag", prefixes=["re.", "bl"]) == {"blue": 1, "re.d|*": 1}
    assert tagged.facet("tag", prefixes=[]) == tagged.facet("tag", values=[]) == {}
    assert tagged.facet("tag", values=["re", "red", "blue"]) == {"red": 2, "blue": 1}
    assert tagged.facet("tag", query=words("fox"), values=["red", "blue"]) == {"red": 2}
    assert tagged.facet("tag", query=words("fox"), prefixes=["b"]) == {"big": 1}
    assert tagged.facet("tag", query=words("hen")) == {"blue": 1}
    assert tagged.facet("meta", filters=Filters(until=15)) == {"k=v": 1}


def test_statistics_are_the_whole_index_s_and_follow_writes(live):
    assert live.statistics(["red"], ["text"])["text"].documents == 0
    before = live.revision()
    live.write(
        [entry("empty"), entry("a", "red fox red", title="red"), *(entry(n, "red hen") for n in "bcdef")]
    )
    assert live.revision() != before
    statistics = live.statistics(["red", "fox", "jay"], ["text", "title"])
    assert [(s.documents, s.tokens) for s in (statistics["text"], statistics["title"])] == [(6, 13), (1, 1)]
    assert [statistics["text"].frequencies.get(term, 0) for term in ("red", "fox", "jay")] == [6, 1, 0]


def test_words_are_near_or_longer_and_follow_writes(live):
    live.write([entry("a", "Jaguar jagger"), entry("b", "jaguar jacket", title="Jaguars")])
    assert live.words(["jagaur", "xylophone"]) == {"jaguar": 2, "jaguars": 1, "jagger": 1}
    assert live.words(["kacket"]) == {} != live.words(["kacket"], any_start=True)
    assert live.words(prefix="jagu") == {"jaguar": 2, "jaguars": 1}
    live.write([tombstone("b", 2)])
    assert live.words(prefix="jag") == {"jaguar": 1, "jagger": 1}


def test_ranges_exclusions_and_sorting(live):
    orders = {"a": ["k\t2", "j\t9"], "b": ["k\t1", "k\t4"], "c": ["k\t3"], "d": []}
    live.write([entry(id, f"fox {id} den", 1, [EAST], keywords={"order": of}) for id, of in orders.items()])
    for filters, expected in [
        (Filters(ranges=((("k\t2", "k\t3"),),)), "ac"),
        (Filters(ranges=((("k\t1", "k\t1"), ("k\t3", "k\t9")), (("k\t4", "k\t5"),))), "b"),
        (Filters(without=(("order", frozenset({"k\t1", "k\t2"})),)), "cd"),
        (Filters(unwanted=(("a",), ("b", "den"), ("den", "c"))), "cd"),
    ]:
        assert found(live, None, filters) == found(live, words("fox"), filters) == set(expected)
        assert not live.has_vector_search or set(live.nearest(EAST, filters, 9, floor=0).ids) == set(expected)
    assert "".join(live.match(None, NO_FILTERS, 9, sort=Sort("k", descending=False)).ids) == "bacd"
    assert "".join(live.match(words("fox"), NO_FILTERS, 9, sort=Sort("k", descending=True)).ids) == "bcad"


def test_named_documents_match_too_titles_are_favoured_and_identical_texts_counted(live):
    texts = {"a": "fox fox", "b": "fox fox", "c": "fox hen", "d": "hen", "e": "hen"}
    live.write(
        [entry(id, text, keywords={"text": [text]}, title=f"red {id}ish") for id, text in texts.items()]
    )
    also = words("fox", also=frozenset({"d", "unknown"}))
    ranked = live.match(also, NO_FILTERS, 9)
    assert (set(ranked.ids), ranked.distinct, ranked.repeated) == (set("abcd"), 3, {"fox fox": 2})
    assert ranked.texts["a"] == "fox fox"
    assert live.facet("text", query=also, filters=Filters(ids=frozenset("de"))) == {"hen": 1}
    for last, unfinished in (("cish", ""), ("ci", "ci")):
        favouring = words("fox", favoured=(frozenset({"red"}), frozenset({last})), unfinished=unfinished)
        assert list(live.match(favouring, NO_FILTERS, 9).ids) == ["c", "a", "b"]


def test_a_promoted_generation_takes_over_and_the_old_one_takes_no_writes(settings, store, live):
    live.write([entry("a", "fox")])
    store.add_rule({"kind": "first"})
    store.add_rule({"kind": "second", "text": "ёж"})
    elsewhere = open_store(settings)
    stale = elsewhere.live()
    successor = store.create(replace(RECORD, generation=2, model="new"))
    successor.write([entry("a", "hen")])
    stale.write([entry("late", "jay")], refresh=False)
    assert store.live().record == RECORD
    store.promote(successor)
    store.promote(successor)
    assert [generation.record.generation for generation in store.generations()] == [1, 2]
    assert {e.write.id for e in live.scan()} == {"a", "late"}
    with pytest.raises(StaleGenerationError):
        stale.write([entry("b")])
    store.drop(live)
    with pytest.raises(StaleGenerationError):
        stale.write([tombstone("a", 9)])
    with pytest.raises(StaleGenerationError):
        found(stale, words("fox"))
    assert found(elsewhere.live(), words("hen")) == {"a"}
    assert [generation.record.model for generation in store.generations()] == ["new"]
    assert elsewhere.rules() == [{"kind": "first"}, {"kind": "second", "text": "ёж"}]
