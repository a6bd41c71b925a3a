import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.documents import Document, check_source, exported, parse
from gistrank.errors import InputError
from gistrank.settings import Settings

SETTINGS = Settings(max_document_bytes=1000)
KEYPHRASES = [{"text": "tide " * 50, "relevance": 1.0, "aliases": []}]


def document(**record):
    return parse(check_source(record, SETTINGS))


def test_usual_names_are_recognised_in_any_case():
    found = document(_ID=7, Headline="Tides", BODY="Ebb.", Link="/a", **{"Published At": "2024-03-15"})
    assert (found.id, found.title, found.text) == ("7", "Tides", "Ebb.")
    assert (found.url, found.published) == ("/a", "2024-03-15")


def test_a_usual_name_with_another_meaning_is_metadata():
    found = document(text="Ebb.", published=True, date="soon", link={"href": "/a"}, format="video")
    assert (found.published, found.url, found.format) == (None, None, None)
    assert found.metadata == {"published": True, "date": "soon", "link": {"href": "/a"}, "format": "video"}


@pytest.mark.parametrize(
    "tags",
    [
        ["sea", "tide  mills", None],
        "sea, tide mills",
        "sea|tide mills",
        "['sea', \"tide mills\"]",
        [{"name": "sea"}, "tide mills"],
    ],
)
def test_tags_are_read_as_systems_export_them(tags):
    assert document(text="", tags=tags).tags == ("sea", "tide mills")


def test_without_an_id_equal_content_has_an_equal_id():
    assert (
        document(title="a", text="b").id
        == document(text="b", title="a", version=2).id
        != document(text="b").id
    )
    assert check_source(Document(text="b"), SETTINGS)["id"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"story": "Ebb."}, "no text or title"),
        ({"text": ["Ebb."]}, "text must be a string"),
        ({"content": {"rendered": "Ebb."}, "title": "Tides"}, "text must be a string"),
        ({"text": "", "id": 1.5}, "id must be"),
        ({"text": "", "id": "я" * 257}, "GISTRANK_MAX_ID_BYTES"),
        ({"text": "", "version": -1}, "version must be"),
        ({"text": "", "published": "soon"}, "not a date"),
        ({"text": "", "date": "01/02/2024"}, "day or the month"),
        ({"text": "", "score": float("nan")}, "not valid JSON"),
        ({"text": "\ud800"}, "surrogate"),
        ({"text": "я" * 500}, "GISTRANK_MAX_DOCUMENT_BYTES"),
        ({"text": "", "deep": json.loads("[" * 21 + "]" * 21)}, "GISTRANK_MAX_METADATA_DEPTH"),
    ],
)
def test_a_wrong_document_is_refused_with_its_cause(record, cause):
    with pytest.raises(InputError, match=cause):
        check_source(record, SETTINGS)


def test_the_export_of_a_document_at_the_limit_reads_back():
    source = check_source({"text": "a" * 988}, SETTINGS)
    assert check_source(exported(source, KEYPHRASES), SETTINGS) == source


VALUES = st.sampled_from([None, "", "tide", 3, [], ["tide"], {"a": 1}])


@given(
    st.dictionaries(st.sampled_from(["keyphrases", "given_keyphrases", "Title", "note"]), st.just("tide")),
    VALUES,
)
def test_an_export_reads_back_unchanged(record, own):
    for extra in ({}, {"keyphrases": own}):
        source = check_source({"text": "Ebb."} | record | extra, SETTINGS)
        for keyphrases in ([], KEYPHRASES):
            assert check_source(exported(source, keyphrases), SETTINGS) == source


@pytest.mark.parametrize("own", [{}, {"keyphrases": []}, {"keyphrases": ["sea"]}, {"portal_tags": []}])
@pytest.mark.parametrize("found", [[], [{"text": "tide", "relevance": 1, "aliases": []}]])
@pytest.mark.parametrize(
    "tags", [None, [], [{"label": "A", "slug": "a", "confidence": 1, "origin": "editor"}]]
)
def test_an_export_reads_back_with_the_documents_own_keys_and_without_ours(own, found, tags):
    source = {"id": "a", "text": "Tide."} | own
    assert check_source(source, Settings()) == source
    assert check_source(exported(source, found, tags), Settings()) == source
