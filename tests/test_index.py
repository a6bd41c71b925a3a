"""The Python interface, on each store."""

import sqlite3
from dataclasses import replace
from datetime import date

import pytest

from gistrank import Document, Index
from gistrank.encoders.onnx import OnnxEncoder
from gistrank.errors import InputError, MismatchError, NotFoundError, StoreError
from gistrank.ingest.pipeline import Enricher

PUMPS = "Heat pumps outsell gas boilers. A new energy subsidy covers a third of the price of a heat pump."


@pytest.fixture
def index(location):
    with Index(location) as index:
        yield index


@pytest.fixture
def enriched(monkeypatch):
    """The ids that reach the real enricher."""
    seen, enrich = [], Enricher.enrich
    monkeypatch.setattr(
        Enricher, "enrich", lambda self, docs: seen.extend(d.id for d in docs) or enrich(self, docs)
    )
    return seen


def ids(page):
    return sorted(hit.id for hit in page.hits)


def test_a_document_is_tagged_searchable_at_once_and_can_be_deleted(index):
    report = index.ingest(
        [{"id": "a", "text": PUMPS}, Document(id="b", title="Owls", text="Barn owls hunt mice.")]
    )
    assert (report.indexed, report.rejected) == (2, [])
    assert "gas boilers" in [keyphrase["text"] for keyphrase in index.get("a")["keyphrases"]]
    assert ids(index.search("boiler")) == ["a"]
    assert index.delete("a").deleted == 1
    assert (index.get("a"), ids(index.search("boiler"))) == (None, [])


def test_a_bad_document_fails_alone_and_an_empty_one_is_stored(index):
    documents = [{"id": f"d{n}", "text": "tide"} for n in range(99)]
    documents[50:50] = [{"id": "big", "text": "x" * 6_000_000}, 7, {"id": "empty", "text": ""}]
    report = index.ingest(documents)
    assert report.indexed == 100
    assert [(r.origin, r.id) for r in report.rejected] == [("document 51", "big"), ("document 52", None)]
    assert "GISTRANK_MAX_DOCUMENT_BYTES" in report.rejected[0].cause
    assert index.get("empty") == {"id": "empty", "text": "", "keyphrases": [], "portal_tags": []}


def test_an_unchanged_document_is_not_enriched_again_but_its_version_advances(index, enriched):
    index.ingest([{"id": "a", "text": PUMPS, "version": 1}, {"id": "b", "text": "Owls."}])
    again = index.ingest([{"id": "a", "text": PUMPS, "version": 5}, {"id": "b", "text": "Owls."}])
    late = index.ingest([{"id": "a", "text": "Late.", "version": 3}])
    assert (again.unchanged, late.superseded, enriched) == (2, 1, ["a", "b"])
    assert index.get("a")["version"] == 5


def test_the_last_of_several_writes_in_one_stream_wins(index):
    index.ingest([{"id": "a", "text": "one"}])
    index.ingest({"id": "a", "text": text} for text in ["two", "one", "three", "one"])
    assert index.get("a")["text"] == "one"
    assert ids(index.search("two three", mode="lexical")) == []


def test_a_write_that_versions_would_make_vanish_is_reported(index):
    index.ingest([{"id": "sender", "text": "one", "version": 2}, {"id": "clock", "text": "one"}])
    report = index.ingest(
        [
            {"id": "sender", "text": "two"},
            {"id": "clock", "text": "two", "version": 9},
            {"id": "sender", "text": "two", "version": 2},
        ]
    )
    assert [r.id for r in report.rejected] == ["sender", "clock"]
    assert "other content" in report.conflicts[0].cause
    assert "give this write a version" in index.delete("sender").rejected[0].cause
    assert {document["text"] for document in index.export()} == {"one"}


def test_a_delete_keeps_out_an_older_write_that_comes_late(index):
    index.create()
    index.delete("a", version=2)
    assert index.ingest([{"id": "a", "text": "late", "version": 1}]).superseded == 1
    assert list(index.export()) == []


def test_export_gives_documents_as_they_came_and_reads_back(index, tmp_path):
    sent = [
        {"id": 7, "Headline": "Pumps", "body": PUMPS, "published": "3 May 2024", "deep": {"a": [1, None]}},
        {"id": "own", "text": PUMPS, "keyphrases": ["given by the author"], "tags": ["Energy"], "version": 3},
    ]
    index.ingest(sent)
    exported = sorted(index.export(), key=lambda document: str(document["id"]))
    assert exported[0] == sent[0] | {ours: exported[0][ours] for ours in ("keyphrases", "portal_tags")}
    assert exported[1]["given_keyphrases"] == ["given by the author"]
    assert index.ingest(exported).unchanged == 2
    with Index(tmp_path / "copy.db") as copy:
        copy.ingest(exported)
        assert list(copy.export()) == exported


def test_filters_on_tags_metadata_and_dates(index):
    index.ingest(
        [
            {
                "id": "a",
                "text": PUMPS,
                "published": "2024-05-03T23:30:00",
                "desk": "Home",
                "n": {"price": 2.5},
            },
            {
                "id": "b",
                "text": "Pumps lift water.",
                "published": date(2024, 5, 4),
                "desk": ["farm", "world"],
            },
            {"id": "c", "text": "Bicycle pumps leak.", "tags": ["Road Bikes"], "free": True},
        ]
    )
    for options, expected in [
        ({"tags": ["Heat Pump"]}, ["a"]),
        ({"tags": ["road-bike"]}, ["c"]),
        ({"tags": ["heat pump", "road bikes"]}, []),
        ({"tags": ["nothing"]}, []),
        ({"filters": {"desk": "home"}}, ["a"]),
        ({"filters": ["desk=world", "desk=home"]}, ["a", "b"]),
        ({"filters": ["desk=home", "n.price=2.50"]}, ["a"]),
        ({"filters": ["free=true", "lang=EN", "id=c"]}, ["c"]),
        ({"until": "2024-05-03"}, ["a"]),
        ({"since": date(2024, 5, 4)}, ["b"]),
    ]:
        assert ids(index.search("pumps", **options)) == expected, options
    with pytest.raises(InputError, match="KEY=VALUE"):
        index.search("pumps", filters=["desk"])


def test_documents_may_come_from_a_cursor_and_what_came_before_an_error_is_stored(index):
    def rows():
        yield from (
            {"id": id, "text": "tide"} for (id,) in sqlite3.connect(":memory:").execute("VALUES (1), (2)")
        )
        raise ConnectionError

    with pytest.raises(ConnectionError):
        index.ingest(rows())
    assert index.get(1) and index.get(2)
    with pytest.raises(InputError, match="iterable of documents"):
        index.ingest({"text": "one document"})


def test_another_model_or_analysis_is_refused_with_the_way_out(index, location):
    with pytest.raises(NotFoundError, match="no index"):
        index.search("tide")
    index.store.create(replace(index.writer.new_record(1, None), analysis=0))
    with pytest.raises(MismatchError, match="reindex --model someone/other"):
        Index(location, model="someone/other").ingest([{"text": "tide"}])
    with pytest.raises(MismatchError, match="gistrank reindex"):
        index.search("tide")
    assert list(index.export()) == []
    index.reindex()
    assert index.search("tide").total == 0


def test_a_file_that_is_no_index_is_left_alone(tmp_path):
    (tmp_path / "notes.db").write_text("notes " * 100)
    sqlite3.connect(tmp_path / "shop.db").execute("CREATE TABLE orders (id)")
    for name, cause in [("notes.db", "not a database"), ("shop.db", "another program's")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=cause):
            Index(tmp_path / name).ingest([{"text": "tide"}])
        assert (tmp_path / name).read_bytes() == before


def test_with_no_vectors_nothing_is_encoded_and_search_is_lexical_and_diversified(location, monkeypatch):
    monkeypatch.setattr(OnnxEncoder, "_session", None)
    cars = [
        f"The Jaguar car has a new {part}, dealers said." for part in ("engine", "gearbox", "roof", "door")
    ]
    with Index(location, processors="keyphrases", keyphrase_method="fast") as index:
        assert (
            index.ingest([*cars, "A wild jaguar hunts caimans along the slow rivers of the south."]).indexed
            == 5
        )
    with Index(location) as index:
        assert all(document["keyphrases"] for document in index.export())
        plain, diverse = (index.search("jaguar", diversity=d, top=2) for d in (0, 0.8))
        assert ["caimans" in page.hits[1].snippet for page in (plain, diverse)] == [False, True]
        assert diverse.notes == ()
        with pytest.raises(InputError, match="vectors"):
            index.search("jaguar", mode="semantic")
