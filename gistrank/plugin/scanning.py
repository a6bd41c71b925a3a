"""Finding the documents that lack our field or have changed, in the order of each shard's writes.

It holds no cursor on the server, and keeps nothing between runs: a document's fingerprint tells.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gistrank.errors import InputError, UnavailableError
from gistrank.ingest.batching import BATCH_CHARACTERS, BATCH_DOCUMENTS
from gistrank.ingest.report import Progress, Report
from gistrank.plugin.recipe import Recipe
from gistrank.plugin.rewriting import Pointer
from gistrank.plugin.target import Target
from gistrank.records import Json, Rejection

_PAGE = 128


@dataclass(frozen=True, slots=True)
class Shard:
    index: str
    uuid: str  # an index that is made anew counts its writes from 0 again
    number: int


class Mark(NamedTuple):
    """Sequence numbers of a shard's writes."""

    complete: int  # all up to this one are done on every copy
    last: int


def marks(target: Target) -> dict[Shard, Mark]:
    answer = target.client.request("GET", f"/{target.name}/_stats/docs", level="shards")
    return {
        Shard(index, about["uuid"], int(number)): Mark(
            copy["seq_no"]["global_checkpoint"], copy["seq_no"]["max_seq_no"]
        )
        for index, about in answer["indices"].items()
        for number, copies in about["shards"].items()
        for copy in copies
        if copy["routing"]["primary"]
    }


def check_complete(found: dict[Shard, Mark], described: dict[str, Json]) -> None:
    for index, description in described.items():
        wanted = int(description["settings"]["index"]["number_of_shards"])
        if sum(shard.index == index for shard in found) < wanted:
            raise UnavailableError(f"some shards of {index} are not ready")


def stale(
    target: Target, recipe: Recipe, spans: dict[Shard, range], progress: Progress
) -> Iterator[list[Pointer]]:
    """Batches of the documents to rewrite, of those last written in `spans`. `progress` gets the rest."""
    batch: list[Pointer] = []
    size = 0
    for hits in (page for shard, span in spans.items() for page in _pages(target, shard, span)):
        others = Report()
        for hit in hits:
            source, length = hit.get("_source", {}), 0
            try:
                document = recipe.document(source)
                length = len(document.text)
                if recipe.is_current(source, document):
                    others.unchanged += 1
                    continue
            except InputError as error:
                if not source.get(recipe.into) or not recipe.is_ours(source[recipe.into]):
                    others.rejected.append(Rejection(hit["_id"], str(error), hit["_id"]))
                    continue
            batch.append(Pointer(hit["_index"], hit["_id"], hit.get("_routing")))
            size += length
            if len(batch) == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        progress(others)
    if batch:
        yield batch


def _pages(target: Target, shard: Shard, span: range) -> Iterator[list[Json]]:
    # By the target's own name, so that an alias's filter holds.
    options = target.client.dialect.freshest(shard.number) | {"allow_partial_search_results": "false"}
    unread = [
        f"{target.into}.{part}" for part in ("vector", "packed", "key_sentences", "keyphrases", "aliases")
    ]
    search = {"size": _PAGE, "sort": ["_seq_no"], "_source": {"excludes": unread}, "track_total_hits": False}
    start = span.start
    while start < span.stop:
        among = [{"term": {"_index": shard.index}}, {"range": {"_seq_no": {"gte": start, "lt": span.stop}}}]
        body = search | {"query": {"bool": {"filter": among}}}
        answer = json.loads(target.client.text("POST", f"/{target.name}/_search", body, **options))
        hits = answer["hits"]["hits"]
        yield hits
        start = hits[-1]["sort"][0] + 1 if len(hits) == _PAGE else span.stop
