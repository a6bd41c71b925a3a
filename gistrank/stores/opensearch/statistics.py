"""The whole index's term statistics, from the term vectors of a made-up document."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import count
from typing import Any

from gistrank.records import FIELDS, Field, Json
from gistrank.stores.protocol import FieldStatistics

MOST_TERMS = 20_000  # that are remembered


class TermStatistics:
    """Each shard answers for itself. The answers are kept while the revision stays; but not that no document
    has a term, which another process may just have written."""

    def __init__(
        self, request: Callable[..., Any], parts: Callable[[list[Json]], list[Json]], shards: int
    ) -> None:
        self._request, self._parts, self._shards = request, parts, shards
        self._kept: tuple[Hashable, dict[Field, tuple[int, int]], dict[str, dict[Field, int]]] = (
            None,
            {},
            {},
        )

    def of(
        self, terms: Sequence[str], fields: Sequence[Field], revision: Hashable
    ) -> dict[Field, FieldStatistics]:
        if self._kept[0] != revision or len(self._kept[2]) > MOST_TERMS:
            self._kept = (revision, {}, {})
        _, lengths, known = self._kept
        if (missing := [term for term in terms if term not in known]) or not lengths:
            shards = self._ask(missing)
            lengths |= {field: _length([shard[f"tokens.{field}"] for shard in shards]) for field in FIELDS}
            for term in missing:
                counts = {
                    field: sum(
                        shard[f"tokens.{field}"]["terms"].get(term, {}).get("doc_freq", 0) for shard in shards
                    )
                    for field in FIELDS
                }
                if any(counts.values()):
                    known[term] = counts
        return {
            field: FieldStatistics(
                *lengths[field], {t: n for t in terms if (n := known.get(t, {}).get(field))}
            )
            for field in fields
        }

    def _ask(self, terms: Sequence[str]) -> list[Json]:
        wanted = {
            "doc": {"tokens": dict.fromkeys(FIELDS, " ".join(terms) or "any")},
            "fields": [f"tokens.{field}" for field in FIELDS],
            "term_statistics": True,
            "positions": False,
            "offsets": False,
        }
        each_shard = {"docs": [wanted | {"routing": routing} for routing in self._routings]}
        # A real-time reading counts documents that a search does not see yet.
        answer = self._request("POST", "_mtermvectors", each_shard, realtime="false")
        return [shard["term_vectors"] for shard in self._parts(answer["docs"])]

    @cached_property
    def _routings(self) -> list[str]:
        """A routing value that leads to each shard."""
        if self._shards == 1:
            return ["0"]
        found: dict[int, str] = {}
        for routing in map(str, count()):
            ((copy, *_),) = self._request("GET", "_search_shards", routing=routing)["shards"]
            found[copy["shard"]] = routing
            if len(found) == self._shards:
                break
        return list(found.values())


def _length(shards: list[Json]) -> tuple[int, int]:
    """A field's documents and tokens."""
    totals = [shard["field_statistics"] for shard in shards]
    return sum(total["doc_count"] for total in totals), sum(total["sum_ttf"] for total in totals)
