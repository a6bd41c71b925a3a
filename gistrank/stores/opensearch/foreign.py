"""The documents of an index that gistrank did not make, for `reindex --from`."""

from collections.abc import Iterator
from contextlib import closing, suppress

from gistrank.documents import parse, plain_name
from gistrank.errors import GistrankError, InputError, NotFoundError, StoreError
from gistrank.records import Json
from gistrank.settings import Settings
from gistrank.stores.opensearch.client import WRITE_SECONDS, Client

_OPTIONAL = ("version", "published", "tags", "url", "lang")
# From ten hits on, a scroll over derived vectors leaves an index of OpenSearch 3.5.0 unreadable.
_PAGE = 9
_KEEP_OPEN = "2h"  # between two pages, each of which the reader enriches


def foreign_records(settings: Settings) -> Iterator[Json]:
    """Each document as the index held it when the reading began, with its `_id` as `id`."""
    with closing(Client(settings)) as client:
        location = f"{client.server}/{client.address.index}"
        if len(behind := sorted(client.find("GET", f"/{client.address.index}/_alias") or {})) > 1:
            raise StoreError(
                f"{location} stands for several indexes ({', '.join(behind):.200}), whose documents may "
                "share ids; take them in one at a time, last the one whose documents should win"
            )
        search = {"size": _PAGE, "sort": ["_doc"]}
        page = client.find("POST", f"/{client.address.index}/_search", search, scroll=_KEEP_OPEN)
        if page is None:
            raise NotFoundError(f"there is no index at {location}")
        try:
            while True:
                if page["_shards"]["successful"] < page["_shards"]["total"]:
                    raise client.failure(503, f"some shards of {client.address.index} did not answer")
                if not page["hits"]["hits"]:
                    return
                yield from (_record(hit, location) for hit in page["hits"]["hits"])
                cursor = {"scroll": _KEEP_OPEN, "scroll_id": page["_scroll_id"]}
                page = client.request("POST", "/_search/scroll", cursor, timeout=WRITE_SECONDS)
        finally:
            with suppress(GistrankError):
                client.request("DELETE", "/_search/scroll", {"scroll_id": page.get("_scroll_id", "")})


def _record(hit: Json, location: str) -> Json:
    if "_source" not in hit:
        raise StoreError(f"{location} does not keep its documents' `_source`, so they cannot be read back")
    source, id_ = hit["_source"], hit["_id"]
    # Only `_id` is sure to be unique. An `id` of the document's own that differs stays, as metadata.
    differs = "id" in source and str(source["id"]) != id_
    record = {f"given_{key}" if _means_otherwise(key, value) else key: value for key, value in source.items()}
    return {**record, **({"given_id": source["id"]} if differs else {}), "id": id_}


def _means_otherwise(key: str, value: object) -> bool:
    """A field that has one of our names but cannot be ours, such as `"version": "2.1"`, is metadata."""
    if plain_name(key) in _OPTIONAL:
        try:
            parse({key: value})
        except InputError:
            return True
    return False
