"""The editors' rules: a numbered list in an index of their own, which a reindex leaves alone."""

import json
from itertools import count

from gistrank.records import Json
from gistrank.settings import Settings
from gistrank.stores.opensearch.client import WRITE_SECONDS, Client, RefusedError
from gistrank.stores.opensearch.mapping import rules_definition
from gistrank.stores.opensearch.recent import Recent
from gistrank.stores.protocol import MAX_DEPTH


class RuleList:
    def __init__(self, client: Client, index: str, settings: Settings) -> None:
        self._client, self._index, self._settings = client, index, settings
        self._known: tuple[str | None, list[Json]] = (None, [])  # the index's uuid, and its first rules
        self._recent = Recent(self._read)

    def all(self) -> list[Json]:
        return list(self._recent.get())

    def __len__(self) -> int:
        return len(self._recent.get())

    def append(self, rule: Json) -> None:
        """Take the first free position. The server lets only one writer create a document of that id."""
        known = self._read()
        if not known:
            self._client.create_index(self._index, rules_definition(self._settings))
        for position in count(len(known)):
            document = {"position": position, "rule": json.dumps(rule)}
            path = f"/{self._index}/_create/{position}"
            try:
                self._client.request("PUT", path, document, timeout=WRITE_SECONDS, refresh="true")
                break
            except RefusedError as error:
                if error.status != 409:
                    raise
        self._recent.forget()

    def _read(self) -> list[Json]:
        """Rules are only ever added, so only the new ones are fetched."""
        found = self._client.find("GET", f"/{self._index}/_settings/index.uuid")
        if not found:
            return []
        uuid = found[self._index]["settings"]["index"]["uuid"]
        known_uuid, rules = self._known
        if uuid != known_uuid:
            self._client.await_shards(self._index, 1)
            rules = []
        while True:
            search = {"query": {"range": {"position": {"gte": len(rules)}}}, "sort": ["position"]}
            hits = self._client.request("POST", f"/{self._index}/_search", search, size=MAX_DEPTH)["hits"][
                "hits"
            ]
            rules = rules + [json.loads(hit["_source"]["rule"]) for hit in hits]
            if len(hits) < MAX_DEPTH:
                self._known = (uuid, rules)
                return rules
