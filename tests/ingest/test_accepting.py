"""No write is lost in silence, and the tally is true."""

import json
import time
from types import SimpleNamespace

import pytest

from gistrank import Index
from gistrank.ingest import report as reporting
from gistrank.records import Rejection, Write

HOUR = 3600 * 10**6


@pytest.fixture
def index(location):
    with Index(location) as index:
        index.create()
        yield index


def write_from_the_future(index, id):
    index.writer.apply([Write(id, time.time_ns() // 1000 + HOUR, False, {"id": id, "text": "old"})])


def test_a_later_write_wins_over_one_from_a_clock_that_is_ahead(index):
    for id in "ab":
        write_from_the_future(index, id)
    report = index.ingest({"id": "a", "text": f"new {n}"} for n in range(70))
    assert (report.superseded, index.get("a")["text"]) == (0, "new 69")
    assert (index.delete("b").deleted, index.get("b")) == (1, None)


def test_a_delete_of_an_unknown_id_is_no_delete_and_keeps_out_no_versioned_write(index):
    late = Write("b", time.time_ns() // 1000, False, {"id": "b", "text": "late"})
    report = index.delete("b")
    assert (report.deleted, report.missing) == (0, 1)
    assert index.writer.apply([late])[0].status == "superseded"
    sent = [index.ingest([{"id": "b", "text": f"v{n}", "version": n}]) for n in (2, 1, 3)]
    assert [(one.indexed, one.superseded) for one in sent] == [(1, 0), (0, 1), (1, 0)]
    assert index.delete("b", version=4).deleted == 1
    assert index.ingest([{"id": "b", "text": "v3", "version": 3}]).superseded == 1


def test_the_tally_tells_new_from_replaced(cli):
    cli("ingest", "-", stdin='{"id": 1, "text": "Owls."}')
    done = cli("ingest", "-", stdin='{"id": 1, "text": "Voles."}\n{"id": 2, "text": "Mice."}')
    assert "2 indexed (1 new, 1 replaced)" in done.stdout
    assert cli("delete", "site/*").stdout.strip() == "1 not found"


def test_one_id_for_two_documents_is_refused_with_both_origins(cli, tmp_path):
    (tmp_path / "site").mkdir()
    for name, rows in {
        "a.csv": "id,text\n1,Owls hunt.\n2,Voles hide.\n",
        "b.csv": "id,text\n1,Bread rises.\n2,Voles hide.\n3,Leek soup.\n3,Pea soup.\n",
        "c.jsonl": '{"id": 4, "text": "first"}\n{"id": 4, "text": "second"}\n',
        "d.csv": "id,version,text\n5,1,first\n5,2,second\n",
    }.items():
        (tmp_path / "site" / name).write_text(rows)
    done = cli("ingest", "site", "--json", status=1)
    clashes = [
        (one["origin"], one["cause"].split(" at ")[1].split(";")[0]) for one in done.records[0]["rejected"]
    ]
    assert clashes == [("site/b.csv:2", "site/a.csv:2"), ("site/b.csv:5", "site/b.csv:4")]
    assert "site/c.jsonl:2 replaces site/c.jsonl:1" in done.stderr
    stored = [document["text"] for document in cli("export").records]
    assert stored == ["Owls hunt.", "Voles hide.", "Leek soup.", "second", "second"]


def test_a_flood_of_rejections_is_counted_whole_and_listed_in_part(tmp_path, monkeypatch):
    monkeypatch.setattr(reporting, "MOST_LISTED", 100)
    told = []
    rejections = (Rejection(f"line {n}", "broken") for n in range(1000))
    report = Index(tmp_path / "a.db").ingest(rejections, lambda part: told.extend(part.rejected))
    assert (len(report.rejected), report.unlisted, len(told)) == (100, 900, 1000)
    assert json.dumps(report.to_json())


def test_strings_and_langchain_documents_are_taken(index):
    wrapped = SimpleNamespace(id="w", page_content="Voles hide.", metadata={"desk": "farm"})
    assert index.ingest(["Owls hunt.", wrapped]).indexed == 2
    assert [hit.id for hit in index.search("voles", filters={"desk": "farm"}).hits] == ["w"]
