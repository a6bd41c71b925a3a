"""Exact counts of a keyword field's values, on any number of shards."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gistrank.records import Json
from gistrank.stores.opensearch.queries import EVERYTHING, escaped

PAGE = 10_000  # values in one answer; a server allows 65,535
_MAX_PATTERN = 2000  # characters; Lucene refuses to compile a pattern of about 10,000

Counts = Iterable[tuple[str, int]]


@dataclass(frozen=True, slots=True)
class FacetCount:
    search: Callable[[Json], Any]
    field: str
    shards: int
    min_count: int
    limit: int | None
    takes_expensive: bool  # the cluster allows the queries that it calls so

    def among(
        self, query: Json, prefixes: Sequence[str] | None, values: Sequence[str] | None
    ) -> dict[str, int]:
        counts: dict[str, int] = {}
        if values is not None:
            for start in range(0, len(values), PAGE):
                some = set(values[start : start + PAGE])
                counts.update(item for item in self._count(query, "terms", sorted(some)) if item[0] in some)
        elif prefixes is None or "" in prefixes:
            counts.update(self._count(query))
        else:
            for group in _groups(prefixes):
                starts = "|".join(escaped(prefix[:_MAX_PATTERN]) for prefix in group)
                found = self._count(query, "regexp", f"({starts}).*")
                counts.update(item for item in found if item[0].startswith(group))
        order = sorted((-count, value) for value, count in counts.items() if count >= self.min_count)
        return {value: -count for count, value in order[: self.limit]}

    def _count(self, query: Json, kind: str = "", include: list[str] | str = "") -> Counts:
        """At least the values wanted. The quick way is tried first; it shows when it may have erred."""
        size = min(self.limit or PAGE, PAGE)
        terms: Json = {"field": self.field, "size": size, "min_doc_count": self.min_count}
        if include:
            terms["include"] = include
            if query == EVERYTHING and (
                kind == "terms" or self.takes_expensive
            ):  # spares a pass over all documents
                query = {kind: {self.field: include}}
        if self.shards > 1:  # each shard reports only its own commonest
            terms |= {"shard_size": size + 2000, "show_term_doc_count_error": True}
        found = self._aggregate(query, {"terms": terms})
        buckets = found["buckets"]
        full = len(buckets) == size
        if (
            (full and size != self.limit)
            or any(bucket.get("doc_count_error_upper_bound") for bucket in buckets)
            or found["doc_count_error_upper_bound"] >= (buckets[-1]["doc_count"] if full else self.min_count)
        ):
            return self._every(query)
        return [(bucket["key"], bucket["doc_count"]) for bucket in buckets]

    def _every(self, query: Json) -> Counts:
        composite: Json = {"size": PAGE, "sources": [{"value": {"terms": {"field": self.field}}}]}
        while True:
            found = self._aggregate(query, {"composite": composite})
            yield from ((bucket["key"]["value"], bucket["doc_count"]) for bucket in found["buckets"])
            if len(found["buckets"]) < PAGE:
                return
            composite["after"] = found["after_key"]

    def _aggregate(self, query: Json, aggregation: Json) -> Any:
        search = {"size": 0, "track_total_hits": False, "query": query, "aggs": {"values": aggregation}}
        return self.search(search)["aggregations"]["values"]


def _groups(prefixes: Sequence[str]) -> Iterator[tuple[str, ...]]:
    group: list[str] = []
    length = 0
    for prefix in sorted(set(prefixes)):
        if group and length + len(prefix) > _MAX_PATTERN:
            yield tuple(group)
            group, length = [], 0
        group.append(prefix)
        length += len(prefix)
    if group:
        yield tuple(group)
