import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from opensearchpy import OpenSearch

from gistrank.errors import InputError, LimitError, NotFoundError, StoreError
from gistrank.index import Index
from gistrank.ranking.scorers.registry import BUILT_IN
from gistrank.search import planning
from gistrank.search.request import SearchRequest
from gistrank.search.searcher import Searcher

STORY = (
    "The harbour authority closed the northern quay on Monday after a storm tore two cranes from their "
    "rails. Ships were sent to the southern basin while engineers inspected the damage."
)
FOLLOW_UP = (
    "The harbour authority reopened the northern quay on Friday, four days after a storm tore two cranes "
    "from their rails. Engineers found little damage, and ships have returned from the southern basin."
)
PORTAL = [
    {
        "id": "car1",
        "title": "Jaguar saloon",
        "text": "The new Jaguar car has a V8 engine. Jaguar sells it now.",
    },
    {"id": "car2", "title": "Jaguar coupe", "text": "Jaguar builds a sports car with a quick Jaguar engine."},
    {"id": "car3", "title": "Jaguar dealers", "text": "Jaguar dealers sold more luxury cars, Jaguar said."},
    {
        "id": "cat1",
        "title": "Jaguar habitat",
        "text": "The jaguar is a big cat that hunts in the rainforest.",
    },
    {"id": "cat2", "title": "Jaguar cubs", "text": "A wild jaguar raises its cubs in the Amazon jungle."},
    {"id": "storm", "title": "Storm shuts quay", "text": STORY, "published": "2024-03-04"},
    {"id": "storm-copy", "title": "Cranes toppled at the port", "text": STORY, "published": "2024-03-05"},
    {"id": "storm-later", "title": "Storm-hit quay opens", "text": FOLLOW_UP, "published": "2024-03-08"},
    {"id": "battery", "title": "Home batteries", "text": "A lithium battery stores power from solar panels."},
    {"id": "panel", "title": "Expert panel", "text": "A panel met to discuss solar eclipses."},
    {"id": "c++", "text": "Templates in C++ are checked when compiled."},
    {"id": "c#", "text": "Records in C# are compared by value."},
    {"id": "us", "text": "Exports from the U.S. rose."},
    {"id": "it", "text": "The IT department replaced its servers."},
    {"id": "ru", "title": "Кошки", "text": "Домашние кошки любят спать на тёплых подоконниках весь день."},
]


@pytest.fixture
def index(location):
    with Index(location) as index:
        yield index


@pytest.fixture
def portal(index):
    index.ingest([document | {"desk": document["id"][:3]} for document in PORTAL])
    return index


def ids(page):
    return [hit.id for hit in page.hits]


def test_an_empty_document_changes_no_score(index):
    index.ingest([{"id": "0", "text": ""}, {"id": "1", "text": "red fox"}, {"id": "2", "text": "red hen"}])
    for scorer in ("bm25", "tfidf", "count", "frequency"):
        first, second = index.search("red", mode="lexical", scorer=scorer).hits
        assert (first.id, second.id, first.score) == ("1", "2", second.score)


def test_scores_do_not_depend_on_how_documents_arrived(index, tmp_path):
    documents = [{"id": text, "text": text} for text in ("red fox", "red hen runs far", "blue jay")]
    index.ingest(documents[:2])
    index.search("red")
    index.ingest(documents[2:])
    with Index(tmp_path / "at-once.db") as at_once:
        at_once.ingest(documents)
        assert index.search("red", mode="lexical").hits == at_once.search("red", mode="lexical").hits


def test_three_copies_leave_room_for_a_distinct_match(index):
    index.ingest([*({"id": id, "text": "red fox"} for id in "abc"), {"id": "d", "text": "red paint dries"}])
    page = index.search("red", mode="lexical", top=2)
    assert [(hit.id, hit.copies) for hit in page.hits] == [("a", ("b", "c")), ("d", ())]
    assert page.total == 2
    assert ids(index.search("red", mode="lexical", diversity=0)) == list("abcd")


def test_queries_find_their_documents(portal):
    for query, id in {"C++": "c++", "C#": "c#", "U.S.": "us", "IT": "it", "кошка": "ru"}.items():
        assert ids(portal.search(query, mode="lexical")) == [id]
        assert ids(portal.search(query))[0] == id
    assert ids(portal.search("electricity storage", mode="lexical")) == []
    for mode in ("hybrid", "semantic"):
        assert ids(portal.search("electricity storage", mode=mode))[0] == "battery"
    for scorer in BUILT_IN:
        assert ids(portal.search("lithium battery", scorer=scorer))[0] == "battery"
    assert set(ids(portal.search("solar panel", mode="lexical"))) == {"battery", "panel"}
    assert ids(portal.search('"solar panel"')) == ["battery"]


def test_diversity_brings_up_the_other_meaning_and_obeys_filters(portal):
    assert {id[:3] for id in ids(portal.search("jaguar", mode="lexical", diversity=0, top=3))} == {"car"}
    for mode in ("lexical", "semantic", "hybrid"):
        assert {id[:3] for id in ids(portal.search("jaguar", mode=mode, top=3))} == {"car", "cat"}
        assert set(ids(portal.search("jaguar", mode=mode, filters={"desk": "cat"}))) == {"cat1", "cat2"}


def test_a_copy_under_a_new_headline_folds_and_a_follow_up_does_not(portal):
    hits = portal.search("harbour storm", mode="lexical").hits
    assert sorted(sorted([hit.id, *hit.copies]) for hit in hits) == [["storm", "storm-copy"], ["storm-later"]]
    assert ids(portal.related("storm-copy", top=1)) == ["storm-later"]
    with pytest.raises(NotFoundError):
        portal.related("nobody")


def test_an_explanation_adds_up_and_names_an_earlier_hit(portal):
    hits = portal.search("jaguar engine", mode="lexical", explain=True).hits
    for hit in hits:
        assert sum(term.score for term in hit.explanation.terms) == pytest.approx(
            hit.explanation.steps[0].score
        )
        assert sum(step.score for step in hit.explanation.steps) == pytest.approx(hit.score)
    assert {("jaguar", "title"), ("engin", "text")} <= {(t.term, t.field) for t in hits[0].explanation.terms}
    for hit in portal.search("jaguar engine power", explain=True, fresh=30).hits:
        assert {"words", "meaning", "feedback", "title", "fresh"} <= {
            step.name for step in hit.explanation.steps
        }
        assert 0 < hit.score <= 1
        assert sum(step.score for step in hit.explanation.steps) == pytest.approx(hit.score)
    first_cat, second_cat = (hit for hit in hits if hit.id.startswith("cat"))
    assert second_cat.explanation.resembles == first_cat.id
    assert second_cat.explanation.redundancy > 0


def test_ast_reaches_near_spellings_even_as_typed(portal):
    assert ids(portal.search("litium batery", mode="lexical", scorer="ast", as_typed=True))[0] == "battery"


def test_odd_queries_give_an_empty_page_or_a_clear_message(portal):
    for query in ("", "  ", '"', '""', "?!", "xqzv wkjh", "medieval choral music", "title:* NEAR(", "\0"):
        page = portal.search(query)
        assert (page.hits, page.total) == ((), 0), query
    assert portal.search("jaguar", top=0).total == portal.search("jaguar", page=9).total == 5
    with pytest.raises(LimitError, match="GISTRANK_MAX_TOP"):
        portal.search("jaguar", top=1001)
    with pytest.raises(InputError, match="scorer"):
        portal.search("jaguar", scorer="best")
    assert ids(portal.search(" ".join(f"w{n}" for n in range(1000)) + " lithium", mode="lexical")) == [
        "battery"
    ]


def test_a_stem_of_another_language_does_not_find_unrelated_words(index):
    english = [{"id": number, "text": f"Train {number} did not stop.", "lang": "en"} for number in range(5)]
    german = {"id": "de", "text": "Die Häuser sind alt.", "lang": "de"}
    index.ingest([*english, german, {"id": "en", "text": "A note was left.", "lang": "en"}])
    assert ids(index.search("note", mode="lexical")) == ids(index.search('"note"', mode="lexical")) == ["en"]
    assert ids(index.search("Häusern", mode="lexical")) == ["de"]


def test_in_a_large_index_unknown_words_must_come_nearer(portal, monkeypatch):
    (hit,) = portal.search("electricity storage", mode="semantic", top=1).hits
    settings = portal.settings.updated(min_similarity=hit.score - 0.03)
    searcher = Searcher(portal.generation, portal.searcher._encoder, portal.vocabulary, settings)
    requests = [
        SearchRequest("electricity storage", mode, sort=sort)
        for mode in ("hybrid", "semantic")
        for sort in ("relevance", "date")
    ]
    assert all(searcher.search(request).total for request in requests)
    monkeypatch.setattr(planning, "SMALL_INDEX", 1)
    assert not any(searcher.search(request).total for request in requests)


def test_a_suggestion_prefers_a_common_word_to_another_misspelling(index):
    texts = ["The goverment fell.", *(f"Government statement {number}." for number in range(70))]
    index.ingest({"text": text} for text in texts)
    assert index.search("govermen", mode="lexical").suggestion == "government"


def test_sorting_by_date_and_browsing(portal):
    newest = ["storm-later", "storm-copy", "storm"]
    for mode in ("lexical", "semantic", "hybrid"):
        page = portal.search("storm at the harbour", mode=mode, sort="date")
        assert (ids(page), page.total) == (newest, 3)
    assert ids(portal.search("", since="2024-03-05")) == newest[:2]
    assert ids(portal.search("", sort="date", top=2, page=2))[0] == "storm"


def test_pages_are_slices_of_one_ordering_past_the_pool(location):
    index = Index(location, pool=8)
    pick = random.Random(1).choices
    words = ["harvest", "wheat", "barley", "price", "farm", "rain", "export", "field"]
    texts = [" ".join(pick(words, k=6)) + (" grain" if n % 3 else "") for n in range(40)]
    index.ingest(
        {"id": n, "text": text, "published": f"2024-01-0{n % 5 + 1}"} for n, text in enumerate(texts * 2)
    )
    for mode in ("lexical", "semantic", "hybrid"):
        for options in ({}, {"diversity": 0}, {"diversifier": "textbook"}, {"sort": "date"}):
            whole = index.search("grain", mode=mode, top=100, **options)
            pages = [index.search("grain", mode=mode, top=7, page=n, **options) for n in range(1, 13)]
            hits = [hit for page in pages for hit in page.hits]
            assert [hit.id for hit in hits] == ids(whole)
            assert [hit.rank for hit in hits] == list(range(1, whole.total + 1))
            shown = [id for hit in hits for id in (hit.id, *hit.copies)]
            assert len(shown) == len(set(shown)) >= 52
            assert [page.more for page in pages[:-1]] == [bool(page.hits) for page in pages[1:]]
            assert mode == "semantic" or {page.total for page in pages} == {whole.total}


def test_lexical_search_loads_no_model_and_threads_share_a_searcher(portal):
    searcher = Searcher(
        portal.generation, lambda: pytest.fail("the model was loaded"), portal.vocabulary, portal.settings
    )
    requests = [SearchRequest(query, mode="lexical") for query in ("jaguar", "storm", "solar")] * 5
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(searcher.search, requests)) == list(map(searcher.search, requests))


def test_a_cluster_with_no_knn_plugin_says_what_it_cannot_do(plain_opensearch_index):
    with Index(plain_opensearch_index) as index:
        index.ingest(PORTAL)
        assert {id[:3] for id in ids(index.search("jaguar", mode="lexical", top=3))} == {"car", "cat"}
        page = index.search("jaguar predator", explain=True, diversity=0)
        assert "k-NN" in page.notes[0]
        assert page.hits[0].id.startswith("cat")
        assert page.hits[0].explanation.similarity > 0.3
        assert ids(index.related("storm"))[0] == "storm-later"
        with pytest.raises(StoreError, match="k-NN plugin"):
            index.search("jaguar", mode="semantic")


def test_a_cluster_that_forbids_expensive_queries_is_searched_all_the_same(opensearch_url, opensearch_index):
    with Index(opensearch_index) as index, OpenSearch(opensearch_url) as client:
        index.ingest([*PORTAL, {"text": "The World Health Organization (WHO) met."}])
        client.cluster.put_settings(body={"transient": {"search.allow_expensive_queries": False}})
        try:
            for options in ({"facets": 5, "facet_by": "lang"}, {"sort": "-title"}):
                page = index.search("jagaur habi", **options)
                assert (page.total, page.suggestion) == (5, "jaguar habitat")
                assert "allow_expensive_queries" in page.notes[0]
            with pytest.raises(StoreError, match="allow_expensive_queries"):
                index.search("jaguar", mode="semantic")
        finally:
            client.cluster.put_settings(body={"transient": {"search.allow_expensive_queries": None}})
