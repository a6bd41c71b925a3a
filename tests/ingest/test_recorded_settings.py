"""An index remembers the settings that shape it."""

import ast
from pathlib import Path

import pytest

import gistrank
from gistrank import Index
from gistrank.errors import InputError

TEXT = "Heat pumps outsell gas boilers. An energy subsidy covers a third of the price in rural districts."
DOCUMENTS = [{"id": n, "text": TEXT, "version": 1} for n in range(3)]


def counts(index):
    return {len(document["keyphrases"]) for document in index.export()}


def test_a_setting_that_is_not_given_follows_the_record(location, caplog):
    Index(location, keyphrase_count=1).ingest(DOCUMENTS)
    with Index(location) as plain:
        assert plain.ingest([*DOCUMENTS, {"id": "new", "text": TEXT}]).unchanged == 3
        plain.reindex()
        assert counts(plain) == {1}
    assert "changes" not in caplog.text


def test_a_setting_that_is_given_changes_the_record_for_all_and_says_so(location, caplog):
    with Index(location, keyphrase_count=1) as first:
        first.ingest(DOCUMENTS)
        assert Index(location, keyphrase_count=2).ingest(DOCUMENTS).indexed == 3
        assert "GISTRANK_KEYPHRASE_COUNT changes from 1 to 2" in caplog.text
        first.ingest([{"id": "new", "text": TEXT}])
        assert counts(first) == {2}


@pytest.mark.parametrize(("resumed", "expected"), [({}, 1), ({"keyphrase_count": 2}, 2)])
def test_a_reindex_that_is_cut_off_ends_with_one_set_of_settings(location, monkeypatch, resumed, expected):
    Index(location).ingest(DOCUMENTS)
    with Index(location, keyphrase_count=1) as cut_off, pytest.raises(ZeroDivisionError):
        monkeypatch.setattr(cut_off.store, "promote", lambda _: 1 / 0)
        cut_off.reindex()
    with Index(location, **resumed) as index:
        index.ingest([{"id": "new", "text": TEXT}])
        index.reindex()
        assert counts(index) == {expected}


def test_a_copy_of_an_index_inherits_its_settings(location, tmp_path):
    Index(location, keyphrase_count=1).ingest(DOCUMENTS)
    with Index(tmp_path / "copy.db") as copy:
        copy.reindex(source=location)
        assert counts(copy) == {1}


def test_a_wrong_processor_is_not_recorded(tmp_path):
    Index(tmp_path / "a.db").create()
    with pytest.raises(InputError, match="no processor 'nope'"):
        Index(tmp_path / "a.db", processors="vectors,nope").ingest(DOCUMENTS)
    assert Index(tmp_path / "a.db").ingest(DOCUMENTS).indexed == 3


def test_each_index_has_its_own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("GISTRANK_KEYPHRASE_COUNT", "1")
    one = Index(tmp_path / "one.db", pool=200)
    monkeypatch.setenv("GISTRANK_KEYPHRASE_COUNT", "2")
    two = Index(tmp_path / "two.db")
    for index in (one, two):
        index.ingest(DOCUMENTS)
    assert (counts(one), counts(two)) == ({1}, {2})
    assert (one.searcher.settings.pool, two.searcher.settings.pool) == (200, 100)
    with pytest.raises(InputError, match="no setting 'poool'"):
        Index(tmp_path / "one.db", poool=200)


def test_only_entry_points_read_the_environment():
    package = Path(gistrank.__file__).parent
    readers = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute)
        and node.attr == "load"
        and getattr(node.value, "id", "").endswith(("Settings", "Configuration"))
    }
    inner = {name for name in readers if not name.startswith(("cli/", "evaluation/"))}
    assert inner == {"index.py", "ingest/api.py", "search/rerank.py"}
