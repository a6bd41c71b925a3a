"""OpenSearch's `multi_match` and Meilisearch, each given a portal's titles and texts as they came."""

import asyncio
import json
import shutil
import time
import urllib.request
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from opensearchpy import OpenSearch, helpers

from scripts.process import Server
from scripts.programs import ROOT, installing

Search = Callable[[str], list[str]]  # a query -> the ids of its first ten hits


@contextmanager
def scratch_index(url: str) -> Iterator[str]:
    """An unused name. Every index that starts with it is deleted afterwards."""
    name = f"bench-{uuid.uuid4().hex[:12]}"
    try:
        yield name
    finally:
        with OpenSearch(url, timeout=120) as client:
            client.indices.delete(index=f"{name}*")


@contextmanager
def multi_match(url: str, documents: list[dict]) -> Iterator[Search]:
    """The English analyser, and a title that counts double: what most sites set up."""
    english = {"type": "text", "analyzer": "english"}
    definition = {
        "settings": {"number_of_replicas": 0},
        "mappings": {"properties": {"title": english, "text": english}},
    }
    with scratch_index(url) as name, OpenSearch(url, timeout=120) as client:

        def search(query: str) -> list[str]:
            asked = {
                "query": {"multi_match": {"query": query, "fields": ["title^2", "text"]}},
                "_source": False,
            }
            return [hit["_id"] for hit in client.search(index=name, body=asked)["hits"]["hits"]]

        client.indices.create(index=name, body=definition)
        helpers.bulk(
            client,
            ({"_index": name, "_id": d["id"], "title": d["title"], "text": d["text"]} for d in documents),
        )
        client.indices.refresh(index=name)
        yield search


class Meilisearch(Server):
    """At its default settings, with the title as the first attribute."""

    name = "Meilisearch"

    def __init__(self) -> None:
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"

    def index(self, name: str, documents: list[dict]) -> Search:
        self._call("PATCH", f"/indexes/{name}/settings", {"searchableAttributes": ["title", "text"]})
        rows = [{"id": row, "title": d["title"], "text": d["text"]} for row, d in enumerate(documents)]
        task = self._call("POST", f"/indexes/{name}/documents?primaryKey=id", rows)["taskUid"]
        while (state := self._call("GET", f"/tasks/{task}"))["status"] in ("enqueued", "processing"):
            time.sleep(0.2)
        if state["status"] != "succeeded":
            raise RuntimeError(f"Meilisearch did not index {name}: {state['error']}")

        def search(query: str) -> list[str]:
            asked = {"q": query, "limit": 10, "attributesToRetrieve": ["id"]}
            return [
                documents[hit["id"]]["id"]
                for hit in self._call("POST", f"/indexes/{name}/search", asked)["hits"]
            ]

        return search

    def _call(self, method: str, path: str, body: object = None) -> dict:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            self.url + path, data, {"Content-Type": "application/json"}, method=method
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as reply:
            return json.load(reply)

    def _prepare(self) -> tuple[list, dict]:
        places = ["--db-path", self.folder / "data", "--dump-dir", self.folder / "dumps"]
        return [_program(), "--no-analytics", "--http-addr", f"127.0.0.1:{self.port}", *places], {}

    def _answers(self) -> bool:
        try:
            return self._call("GET", "/health")["status"] == "available"
        except OSError:
            return False


def _program() -> Path:
    """conda-forge's build, installed once."""
    prefix = ROOT / "meilisearch"

    async def fetch() -> None:
        import rattler

        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], ["meilisearch ==1.5.1"], virtual_packages=machine)
        await rattler.install(records, prefix, cache_dir=prefix / "downloads", show_progress=False)

    with installing():
        if not (prefix / "bin/meilisearch").exists():
            asyncio.run(fetch())
            shutil.rmtree(prefix / "downloads")
    return prefix / "bin/meilisearch"
