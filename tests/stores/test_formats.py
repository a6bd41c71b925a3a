"""What a released version stored opens whole. The files in `formats/` were made by those versions: add to
them, and never make them again."""

import gzip
import json
from pathlib import Path

import httpx
import pytest

from gistrank import Index
from gistrank.stores.protocol import FORMAT_VERSION


def restore(number, location):
    kind = "opensearch" if "://" in location else "sqlite"
    saved = gzip.decompress((Path(__file__).parent / f"formats/{number}.{kind}.gz").read_bytes())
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


@pytest.mark.parametrize("number", [1])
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
        assert hit.id == "a" and "gas boilers" in hit.tags
        assert index.search("owl", mode="semantic", tags=["birds"]).hits[0].tags[0] == "Wildlife"
