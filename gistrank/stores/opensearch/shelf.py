"""Numbered values, each a document beside the editors' rules. Its number is its external version."""

from pybase64 import b64decode, b64encode_as_string

from gistrank.settings import Settings
from gistrank.stores.opensearch.client import WRITE_SECONDS, Client, RefusedError
from gistrank.stores.opensearch.mapping import rules_definition
from gistrank.stores.opensearch.recent import Recent


class OpenSearchShelf:
    def __init__(self, client: Client, index: str, name: str, settings: Settings) -> None:
        self._client, self._index, self._name, self._settings = client, index, name, settings
        self._number = Recent(lambda: self._fetch(with_value=False)[0])

    def number(self) -> int:
        return self._number.get()

    def read(self) -> tuple[int, bytes]:
        self._number.forget()
        return self._fetch(with_value=True)

    def publish(self, number: int, value: bytes) -> bool:
        self._client.create_index(self._index, rules_definition(self._settings))
        path, document = f"/{self._index}/_doc/{self._name}", {"rule": b64encode_as_string(value)}
        try:
            self._client.request(
                "PUT", path, document, timeout=WRITE_SECONDS, version=number, version_type="external"
            )
        except RefusedError as error:
            if error.status != 409:
                raise
            return False
        finally:
            self._number.forget()
        return True

    def _fetch(self, *, with_value: bool) -> tuple[int, bytes]:
        wanted = {"docs": [{"_id": self._name, "_source": with_value}]}
        (found,) = self._client.request("POST", f"/{self._index}/_mget", wanted, timeout=WRITE_SECONDS)[
            "docs"
        ]
        error = found.get("error")
        if error and error["type"] != "index_not_found_exception":
            self._client.await_shards(self._index, 1)
            (found,) = self._client.request("POST", f"/{self._index}/_mget", wanted)["docs"]
            if error := found.get("error"):
                raise self._client.failure(503, error)
        return found.get("_version", 0), b64decode(found.get("_source", {}).get("rule", ""))
