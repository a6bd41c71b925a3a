"""A backup holds all of an index, and restores to either store."""

import threading
from itertools import count

import httpx
import pytest

from benchmarks.faults import Worker, until
from gistrank import Index
from gistrank.errors import InputError, NotFoundError, StoreError
from gistrank.ingest import backup
from gistrank.ingest.pipeline import Enricher
from gistrank.readers.paths import read
from gistrank.records import Write
from gistrank.workers.queue import Queue

SAMPLE = backup.__file__.replace("ingest/backup.py", "sample/articles.jsonl")


def seen_by_users(index):
    return {
        "export": sorted(index.export(), key=lambda document: document["id"]),
        "tags": index.vocabulary.tags(),
        "rules": index.vocabulary.history(),
        "hits": [(hit.id, hit.tags) for hit in index.search("jaguar", diversity=0, top=5).hits],
        "settings": index.settings_in_force().keyphrase_count,
        "shelves": [index.store.shelf(name).read() for name in backup.SHELVES],
    }


@pytest.fixture
def small(tmp_path):
    with Index(tmp_path / "small.db") as index:
        index.ingest([{"id": "a", "text": "Owls hunt."}])
        index.vocabulary.block("owls")
        yield index


def test_a_backup_under_writes_restores_to_the_other_store(location, opensearch_index, tmp_path, monkeypatch):
    other = opensearch_index + "-restored" if location.endswith(".db") else tmp_path / "restored.db"
    with Index(location, keyphrase_count=7) as index:
        index.ingest(read([SAMPLE]))
        index.ingest([{"id": "gone", "text": "Secret.", "version": 1}])
        index.delete("gone", version=3)
        index.vocabulary.rename("jaguar", "Jaguars")
        acknowledged, stop = [], threading.Event()

        def write():
            for version in count(1):
                index.writer.apply([accept({"id": "busy", "text": f"Tide {version}.", "version": version})])
                acknowledged.append(version)
                if stop.is_set():
                    return

        def accept(document):
            return Write(document["id"], document["version"], True, document)

        (writer := threading.Thread(target=write)).start()
        until(lambda: acknowledged)
        before = acknowledged[-1]
        assert index.backup(tmp_path / "night.backup") == 61
        stop.set()
        writer.join()

        with Index(other) as restored, monkeypatch.context() as patch:
            patch.setattr(Enricher, "enrich", None)
            assert restored.restore(tmp_path / "night.backup") == 61
            busy = restored.get("busy")
            assert busy["version"] >= before and busy["text"] == f"Tide {busy['version']}."
            assert restored.ingest([{"id": "gone", "text": "Late.", "version": 2}]).superseded == 1
            for one in (index, restored):
                one.delete("busy", version=10**6)
            assert seen_by_users(restored) == seen_by_users(index)


def test_restore_never_overwrites_and_backup_replaces_only_a_backup(small, location, tmp_path, cli):
    assert cli("backup", "b.backup", "--store", small.location, "--json").records[0]["documents"] == 1
    small.backup(tmp_path / "b.backup")
    assert "1 document copied" in cli("restore", "b.backup", "--store", location).stdout
    assert "an index at" in cli("restore", "b.backup", "--store", location, status=2).stderr
    (tmp_path / "notes.txt").write_text("notes " * 100)
    Index(tmp_path / "b.backup").ingest([{"text": "It is in use now."}])
    for taken in ("notes.txt", "small.db", "b.backup"):
        with pytest.raises(InputError, match="name another file"):
            small.backup(tmp_path / taken)
    with pytest.raises(NotFoundError, match="no index or backup"):
        Index(tmp_path / "new.db").restore(tmp_path / "absent")


def test_a_restore_that_is_cut_off_leaves_no_index_and_can_be_run_again(
    small, location, tmp_path, monkeypatch
):
    small.backup(tmp_path / "b.backup")
    with Index(location) as index:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(index.store, "promote", lambda _: 1 / 0)
            index.restore(tmp_path / "b.backup")
        assert not index.exists()
        with pytest.raises(StoreError, match="restore"):
            index.ingest([{"text": "Voles."}])
        assert index.restore(tmp_path / "b.backup") == 1
        assert len(index.vocabulary.history()) == 1


def test_queued_writes_reach_an_index_that_is_restored_to_its_address(location, own_redis, tmp_path):
    with Index(location, broker=own_redis.url) as index, Queue(index) as queue:
        index.ingest([{"id": "early", "text": "Owls hunt."}])
        index.backup(tmp_path / "nightly")
        queue.ingest([{"id": "late", "text": "Voles hide."}])
    if "://" in location:
        httpx.delete(f"{location}.gistrank-*", timeout=60).raise_for_status()
    for file in tmp_path.glob("portal.db*"):
        file.unlink()
    with Index(location, broker=own_redis.url) as index, Queue(index) as queue:
        assert index.restore(tmp_path / "nightly") == 1
        with Worker(location, own_redis.url, "--concurrency", "1"):
            until(lambda: not queue.status().backlog)
        assert sorted(document["id"] for document in index.export()) == ["early", "late"]
