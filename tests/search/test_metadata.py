import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.errors import InputError
from gistrank.index import Index
from gistrank.search.metadata import coded, leaves

POSTS = [
    {"id": "a", "views": 90, "desk": "Sport", "updated": "2023-12-31", "by": {"Name": "Ada"}, "lang": "nb"},
    {"id": "b", "views": "300", "desk": "Sport", "updated": "2024-01-31T18:00", "lang": "German"},
    {"id": "c", "views": [-2.5, 1000], "desk": ["News", "arts"], "updated": "3 March 2024", "lang": "sw"},
    {"id": "d", "lang": "pt-BR"},
]


@pytest.fixture
def index(location):
    with Index(location) as index:
        dates = ({"published": f"2020-0{month}-01"} for month in (1, 2, 3, 9))
        index.ingest(
            post | next(dates) | {"title": f"Heat {post['id']}", "text": "Heat rose."} for post in POSTS
        )
        yield index


def ids(page):
    return "".join(hit.id for hit in page.hits)


def test_filters_take_ranges_and_exclusions(index):
    for filters, expected in [
        ("views>=300", "bc"),
        ("views > 300", "c"),
        ("views<0", "c"),
        (["views>=0", "views<300"], "a"),
        ({"views": {"gte": 90, "lte": 300}}, "ab"),
        ("updated>=2024", "bc"),
        ("updated<=2024-01-31", "ab"),
        ("updated>2024-01", "c"),
        ("published<2020-03-01", "ab"),
        ("desk!=sport", "cd"),
        ({"desk": {"not": ["news", "x"]}, "by.name": "ADA"}, "a"),
        *(("lang=nb", "a"), ("lang=German", "b"), ("lang=de", "b"), ("lang=sw", "c"), ("lang=pt", "d")),
    ]:
        for query in ("heat", ""):
            assert "".join(sorted(ids(index.search(query, filters=filters)))) == expected, filters
    for wrong in (
        "views",
        ">3",
        "views>=many",
        "views=>3",
        "views>",
        "views<>3",
        "id>3",
        {"views": {"over": 3}},
    ):
        with pytest.raises(InputError, match="filter"):
            index.search("heat", filters=wrong)


def test_hits_are_sorted_counted_and_shown_by_any_key(index):
    for sort, expected in {
        "views": "cabd",
        "-views": "cbad",
        "-updated": "cbad",
        "desk": "cabd",
        "-title": "dcba",
    }.items():
        assert ids(index.search("heat", sort=sort)) == expected, sort
    assert (ids(index.search("", sort="published")), ids(index.search("", sort="date"))) == ("abcd", "dcba")
    page = index.search("heat", facet_by=["desk"], show=["by.name", "Views"], sort="published")
    assert [(one.value, one.count) for one in page.facet_by["desk"]] == [
        ("Sport", 2),
        ("arts", 1),
        ("News", 1),
    ]
    assert [hit.metadata for hit in page.hits[::3]] == [{"by.name": "Ada", "Views": 90}, {}]
    assert page.notes == ()
    for option in (
        {"filters": "dsk=a"},
        {"filters": "dsk>1"},
        {"filters": "dsk!=a"},
        {"sort": "dsk"},
        {"show": "dsk"},
        {"facet_by": "dsk"},
    ):
        assert "“dsk”" in index.search("heat", **option).notes[0]
    assert index.search("heat", filters="desk=weather").notes == ()


def test_freshness_and_pins_reorder_hits(index):
    assert ids(index.search("heat", fresh=30))[0] == "d" != ids(index.search("heat"))[0]
    index.ingest([{"id": "e", "text": "Unrelated.", "desk": "News"}])
    index.vocabulary.pin("Heat", "e", "b")
    page = index.search("heat ", top=3)
    assert (ids(page)[:2], [hit.pinned for hit in page.hits], page.total) == ("eb", [True, True, False], 5)
    assert ids(index.search("heat", filters="desk=sport")) == "ba"


def test_a_resent_text_is_found_by_its_new_version(index):
    for version in (1, 2):
        index.ingest([{"id": "v", "text": "The same text.", "version": version}])
    assert [ids(index.search("", filters=f"version={version}")) for version in (1, 2)] == ["", "v"]


@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_codes_sort_as_their_numbers(one, other):
    assert (coded("k", "n", one) < coded("k", "n", other)) == (one < other)


def test_an_embedding_is_not_filed_value_by_value_but_a_long_list_of_ids_is():
    metadata = {
        "embedding": [n / 2000 for n in range(1536)],
        "groups": list(range(500)),
        "k" * 10**6: [1] * 1000,
    }
    assert list(leaves(metadata)) == [("groups", n) for n in range(500)]
