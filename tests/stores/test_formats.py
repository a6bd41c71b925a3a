"""What a released version stored opens whole. The files in `formats/` were made by those versions: add to
them, and never make them again."""

import gzip
import json
from pathlib import Path

import httpx
import pytest
import redis

from benchmarks.faults import Worker, until
from gistrank import Index
from gistrank.errors import MismatchError
from gistrank.stores.protocol import FORMAT_VERSION
from gistrank.workers.queue import Queue
from tests.third_party import install_processor

FORMATS = Path(__file__).parent / "formats"
REDACTOR = """
import re

def redact(draft):
    draft.text = re.sub(r"\\d{16}", "[card]", draft.text)
"""
THEIR_SETTINGS = {"GISTRANK_KEYPHRASE_COUNT": "4", "GISTRANK_PROCESSORS": "redact,vectors,keyphrases"}


def restore(number, location):
    kind = "opensearch" if "://" in location else "sqlite"
    saved = gzip.decompress((FORMATS / f"{number}.{kind}.gz").read_bytes())
    if kind == "sqlite":
        Path(location).write_bytes(saved)
        return
    server, _, name = location.rpartition("/")
    renamed = saved.decode().replace('"released', f'"{name}')
    with httpx.Client(base_url=server, timeout=60) as client:
        for index, part in json.loads(renamed).items():
            client.put(f"/{index}", json=part["definition"]).raise_for_status()
            for hit in part["documents"]:
                url = f"/{index}/_doc/{hit['_id']}?version={hit['_version']}&version_type=external&refresh"
                client.put(url, json=hit["_source"]).raise_for_status()


@pytest.mark.parametrize("number", [1, 2])
def test_documents_versions_deletes_and_rules_are_all_there(number, location):
    restore(number, location)
    with Index(location) as index:
        assert sorted(document["id"] for document in index.export()) == ["a", "b"]
        assert index.get("a")["desk"] == {"name": "home"}
        if number < FORMAT_VERSION:
            index.reindex()
        late = [{"id": "a", "text": "old", "version": 2}, {"id": "gone", "text": "old", "version": 4}]
        assert index.ingest(late).superseded == 2
        [hit] = index.search("boiler", mode="lexical", filters={"desk.name": "home"}, since="2024").hits
        assert hit.id == "a" and "gas boilers" in [phrase["text"] for phrase in index.get("a")["keyphrases"]]
        assert index.search("", tags=["gas boilers"]).hits[0].id == "a"
        assert index.search("owl", mode="semantic", tags=["birds"]).hits[0].tags[0] == "Wildlife"


def test_settings_corrections_pins_and_the_tag_model_of_format_2_are_there(location):
    restore(2, location)
    with Index(location) as index:
        assert index.settings_in_force().keyphrase_count == 7
        assert [tag["label"] for tag in index.get("a")["portal_tags"]] == ["Energy", "gas boilers"]
        assert index.search("night").hits[0].pinned
        assert index.vocabulary.model()["house"] == 1


@pytest.fixture
def redactor(tmp_path):
    """The environment in which the processor of the `1-edited` files is installed."""
    return install_processor(tmp_path, "redact", REDACTOR)


def tagged(index, tag):
    return [hit.id for hit in index.search("", tags=[tag]).hits]


def test_other_settings_stop_the_upgrade_and_the_right_ones_bring_all_over(location, cli, redactor, tmp_path):
    restore("1-edited", location)
    for options in (["--store", location], ["--from", location, "--store", "moved.db"]):
        stopped = cli("reindex", *options, status=2).stderr
        assert "3 of the 3 documents" in stopped and "GISTRANK_PROCESSORS" in stopped and "--force" in stopped
    assert not (tmp_path / "moved.db").exists()
    with Index(location) as index:
        assert len(index.store.generations()) == 1
        with pytest.raises(MismatchError, match="gistrank reindex"):
            index.ingest(["Voles."])
    cli("reindex", "--store", location, env=redactor | THEIR_SETTINGS)
    with Index(location) as index:
        assert index.settings_in_force().processors == ("redact", "vectors", "keyphrases")
        assert index.search("4111111111111111", mode="lexical").total == 0
        assert [rule["kind"] for rule in index.vocabulary.history()] == ["list", "rename", "merge", "block"]
        assert [tagged(index, tag) for tag in ("CMOS chips", "cmos", "Wetlands", "Birds", "Night")] == [
            *(["chip"], ["chip"], ["owl"], ["owl"], [])
        ]
        assert index.vocabulary.get("BIOS").label == "Firmware"
        assert index.search("sensor").hits[0].tags[0] == "CMOS chips"


def test_force_upgrades_under_the_present_settings(tmp_path):
    restore("1-edited", str(tmp_path / "portal.db"))
    with Index(tmp_path / "portal.db") as index:
        assert index.reindex(force=True).indexed == 3
        assert index.settings_in_force().keyphrase_count == 10


def test_queued_work_of_format_1_waits_for_the_upgrade_and_is_then_done(tmp_path, own_redis, cli, redactor):
    restore("1-edited", store := str(tmp_path / "portal.db"))
    with Index(store, broker=own_redis.url) as index, Queue(index) as queue:
        client = redis.Redis.from_url(own_redis.url)
        for key, held in json.loads((FORMATS / "1.ledger.json").read_text()).items():
            name = queue.ledger.prefix + key
            client.hset(name, mapping=held["hash"]) if "hash" in held else client.zadd(name, held["zset"])
        with Worker(store, own_redis.url, "--concurrency", "1", env=redactor):
            until(lambda: any("gistrank reindex" in worker.trouble for worker in queue.workers()))
            assert queue.status().backlog == 3
            cli("reindex", "--store", store, env=redactor | THEIR_SETTINGS)
            until(lambda: not queue.status().backlog)
        assert sorted(document["id"] for document in index.export()) == ["boot", "chip", "numbered", "queued"]
        assert "[card]" in index.entry("queued").enrichment.text
