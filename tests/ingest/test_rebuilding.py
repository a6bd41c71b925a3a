import httpx
import pytest

from gistrank import Index
from gistrank.configuration import Configuration
from gistrank.errors import InputError, StoreError
from gistrank.ingest.rebuilding import _source_settings

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture
def index(location):
    with Index(location) as index:
        index.ingest(
            {"id": f"d{n}", "text": f"Barn owls hunt mice in field {n}.", "version": 1} for n in range(5)
        )
        index.delete("d0", version=4)
        index.vocabulary.block("mice")
        yield index


def texts(index):
    return {document["id"]: document["text"] for document in index.export()}


def before_the_switch(index, monkeypatch, action, then=lambda: None):
    promote = index.store.promote
    monkeypatch.setattr(index.store, "promote", lambda new: (action(), promote(new), then()))


def test_a_new_model_takes_over_and_other_users_of_the_index_follow(index, location, monkeypatch):
    other = Index(location, model="all-MiniLM-L6-v2")
    assert other.search("owl").total

    def write():
        other.ingest([{"id": "late", "text": "Heat pumps save money."}])
        other.delete("d1", version=2)

    before_the_switch(index, monkeypatch, write)
    assert index.reindex(model=MULTILINGUAL).indexed == 4
    other.ingest(
        [{"id": "after", "text": "Port strikes delay ships."}, {"id": "d0", "text": "x", "version": 3}]
    )
    assert sorted(texts(other)) == ["after", "d2", "d3", "d4", "late"]
    assert [generation.record.model for generation in index.store.generations()] == [MULTILINGUAL]
    assert other.search("Hafenstreik verspätet Schiffe", mode="semantic").hits[0].id == "after"
    assert other.vocabulary.get("mice").blocked


def test_a_reindex_that_was_cut_off_resumes_without_enriching_twice(index, monkeypatch):
    before = texts(index)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        before_the_switch(index, patch, lambda: 1 / 0)
        index.reindex()
    assert texts(index) == before
    report = index.reindex()
    assert (report.indexed, report.unchanged, texts(index)) == (0, 4, before)


def test_a_reindex_cut_off_after_its_switch_loses_no_write(index, location, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        before_the_switch(
            index, patch, lambda: Index(location).ingest([{"id": "late", "text": "x"}]), lambda: 1 / 0
        )
        index.reindex()
    index.reindex()
    assert "late" in texts(index)
    assert len(index.store.generations()) == 1


def test_an_index_moves_to_another_store_and_back_with_its_versions_and_rules(index, location, tmp_path):
    with Index(tmp_path / "moved.db") as moved:
        assert moved.reindex(source=location).indexed == 4
        assert texts(moved) == texts(index)
        assert (
            moved.ingest([{"id": "d0", "text": "x", "version": 3}, {"id": "new", "text": "y"}]).superseded
            == 1
        )
        assert moved.vocabulary.get("mice").blocked
    assert index.reindex(source=tmp_path / "moved.db").indexed == 1
    assert len(index.vocabulary.history()) == 1
    with pytest.raises(InputError, match="itself"):
        index.reindex(source=location)


def test_an_index_that_gistrank_did_not_make_is_taken_in(opensearch_index, tmp_path):
    httpx.put(
        f"{opensearch_index}/_doc/a?refresh", json={"headline": "Owls", "body": "Barn owls hunt.", "n": 1}
    )
    with Index(tmp_path / "new.db") as index:
        assert index.reindex(source=opensearch_index).indexed == 1
        assert [hit.title for hit in index.search("barn", filters={"n": 1}).hits] == ["Owls"]


def test_the_password_of_one_server_is_not_sent_to_another():
    settings = Configuration(store="https://new.example/news", store_user="admin", store_password="secret")
    assert _source_settings(settings, "https://old.example/news").store_password is None
    assert _source_settings(settings, "https://new.example/old").store_password == settings.store_password


def test_an_alias_of_several_indexes_is_refused_as_their_ids_may_clash(opensearch_index, tmp_path):
    name = opensearch_index.rpartition("/")[2]
    for year in ("-2023", "-2024"):
        httpx.put(opensearch_index + year, json={"aliases": {name: {}}}).raise_for_status()
    with pytest.raises(StoreError, match=f"{name}-2023, {name}-2024"):
        Index(tmp_path / "new.db").reindex(source=opensearch_index)


def test_a_delete_just_before_the_switch_stays_in_force_through_a_kill(index, location, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        before_the_switch(index, patch, lambda: Index(location).delete("d1", version=2), lambda: 1 / 0)
        index.reindex()
    assert sorted(texts(Index(location))) == ["d2", "d3", "d4"]


def test_an_export_goes_on_across_the_end_of_a_reindex(location):
    with Index(location) as index, Index(location) as other:
        index.ingest({"id": n, "text": ""} for n in range(600))
        export = index.export()
        ids = [next(export)["id"]]
        other.reindex()
        assert sorted(ids + [document["id"] for document in export]) == list(range(600))
