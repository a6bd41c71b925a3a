"""One generation's documents: writes, and the answers that ranking asks for."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from gistrank.errors import GistrankError, StaleGenerationError, StoreError, UnavailableError
from gistrank.records import Entry, Facet, Field, Json, Outcome, Vectors
from gistrank.stores import format_one
from gistrank.stores.opensearch import queries
from gistrank.stores.opensearch.bulk import BulkWrite
from gistrank.stores.opensearch.cards import Card, RecentCards, to_candidates, unpack
from gistrank.stores.opensearch.client import WRITE_SECONDS, Client, RefusedError, encode
from gistrank.stores.opensearch.entries import ENTRY_FIELDS, to_entry
from gistrank.stores.opensearch.facets import FacetCount
from gistrank.stores.opensearch.recent import Recent
from gistrank.stores.opensearch.rules import RuleList
from gistrank.stores.opensearch.statistics import TermStatistics
from gistrank.stores.protocol import (
    MAX_DEPTH,
    NO_FILTERS,
    Candidate,
    FieldStatistics,
    Filters,
    IndexRecord,
    Pool,
    Ranked,
    Sort,
    TermQuery,
)

_EXPENSIVE = "search.allow_expensive_queries"
_PAGE = 500  # entries read at a time
_PAGE_SIZE = 8_000_000  # or fewer, once they hold this many characters


class OpenSearchGeneration:
    is_remote = True

    def __init__(
        self,
        client: Client,
        index: str,
        record: IndexRecord,
        meta: Json,
        shards: int,
        rules: RuleList,
        recent: RecentCards,
        on_stale: Callable[[], None],
        replicas_lag: bool,
    ) -> None:
        self.index = index
        self.record = record
        self.has_vector_search: bool = meta["knn"]
        # Unique to this generation, and removed when it is replaced: a stale writer cannot write.
        self.write_alias: str = meta["write_alias"]
        self._client, self._shards, self._rules, self._on_stale = client, shards, rules, on_stale
        self._recent = recent
        # Under segment replication a refresh reaches only the primaries.
        self._freshest: Json = {"preference": "_primary"} if replicas_lag else {}
        self._revision = Recent(self._read_revision)
        self._statistics = TermStatistics(self._request, self._parts, shards)

    def write(
        self, entries: Sequence[Entry], *, rewrite: bool = False, refresh: bool = True
    ) -> list[Outcome]:
        bulk = BulkWrite(self._client, self.write_alias, knn=self.has_vector_search, rewrite=rewrite)
        try:
            with self._current():
                outcomes = bulk.run(entries)
                if offsets := self._offsets(entries, outcomes):
                    again = iter(bulk.run([entry for entry in entries if entry.write.id in offsets], offsets))
                    outcomes = [next(again) if outcome.id in offsets else outcome for outcome in outcomes]
        except UnavailableError as error:
            # A write that was under way during a promotion meets the block that follows it.
            if "cluster_block" in str(error) and not self._takes_writes():
                raise self._stale() from None
            raise
        finally:
            self._revision.forget()
        if refresh and entries:
            self.refresh()
        return outcomes

    def refresh(self) -> None:
        self._check_shards(self._request("POST", "_refresh", timeout=WRITE_SECONDS))
        self._revision.forget()

    def get(self, ids: Sequence[str]) -> dict[str, Entry]:
        if self.record.format == 1:
            hits = self._fetch(ids, format_one.OPENSEARCH_FIELDS)
            return {hit["_id"]: format_one.opensearch_entry(hit["_id"], hit["_source"]) for hit in hits}
        hits, dimension = self._fetch(ids, ENTRY_FIELDS), self.record.dimension
        return {hit["_id"]: to_entry(hit["_id"], hit["_source"], dimension) for hit in hits}

    def clock_versions(self, ids: Sequence[str]) -> dict[str, int]:
        stored = {hit["_id"]: hit["_source"] for hit in self._fetch(ids, "version,sender_versioned")}
        return {id_: found["version"] for id_, found in stored.items() if not found["sender_versioned"]}

    def checkpoint(self) -> int:
        """The lowest sequence number that some shard has not finished. Each shard counts its own writes."""
        answer = self._request("GET", "_stats/docs", level="shards")
        shards = answer["indices"].get(self.index, {}).get("shards", {})
        if len(shards) < self._shards:
            raise UnavailableError(f"{self._client.server}: some shards of {self.index} are not ready")
        return 1 + min(
            int(copy["seq_no"]["local_checkpoint"]) for copies in shards.values() for copy in copies
        )

    def scan(self, since: int | None = None) -> Iterator[Entry]:
        for hits in self._pages(since):
            ids, size = [], 0
            for hit in hits:
                ids.append(hit["sort"][0])
                size += hit.get("fields", {}).get("size", [0])[0]
                if size > _PAGE_SIZE or hit is hits[-1]:
                    yield from self.get(ids).values()
                    ids, size = [], 0

    def ids(self) -> Iterator[str]:
        return (hit["sort"][0] for hits in self._pages(None) for hit in hits)

    def revision(self) -> Hashable:
        return self._revision.get(), len(self._rules)

    def match(
        self, query: TermQuery | None, filters: Filters, limit: int, *, sort: Sort | None = None
    ) -> Ranked:
        return queries.lexical_hits(
            self._search(queries.lexical_search(query, filters, limit, sort), scored=True)
        )

    def nearest(self, vector: Vectors, filters: Filters, limit: int, *, floor: float) -> Ranked:
        if not self.has_vector_search:
            raise StoreError(
                f"semantic search needs OpenSearch's k-NN plugin, which {self._client.server} lacked when "
                "the index was made; install it and run `gistrank reindex`, or search in another mode"
            )
        search = queries.vector_search(vector, filters, limit, floor, self._client.dialect)
        return queries.vector_hits(self._search(search))

    def candidates(self, ids: Sequence[str], vector: "Vectors | None" = None) -> dict[str, Candidate]:
        return to_candidates(self._read_cards(ids, NO_FILTERS), vector)

    def pool(
        self, query: TermQuery | None, vector: "Vectors | None", filters: Filters, size: int, *, floor: float
    ) -> Pool:
        searches = {}
        if query is not None:
            searches["lexical"] = queries.lexical_search(query, filters, size) | queries.STAMPS
        if vector is not None and self.has_vector_search:
            searches["semantic"] = (
                queries.vector_search(vector, filters, size, floor, self._client.dialect) | queries.STAMPS
            )
        refusal = ""
        try:
            answers = self._search_all(searches)
        except RefusedError as error:
            if _EXPENSIVE not in str(error) or not searches.pop("semantic", None):
                raise
            answers, refusal = self._search_all(searches), f"the cluster's {_EXPENSIVE} is off"
        found = to_candidates(self._cards(answers.values(), filters), vector)
        return Pool(
            queries.lexical_hits(answers["lexical"], found) if "lexical" in answers else Ranked(),
            queries.vector_hits(answers["semantic"], found) if "semantic" in answers else Ranked(),
            found,
            refusal,
        )

    def statistics(self, terms: Sequence[str], fields: Sequence[Field]) -> dict[Field, FieldStatistics]:
        return self._statistics.of(terms, fields, self._revision.get())

    def words(self, near: Sequence[str] = (), prefix: str = "", *, any_start: bool = False) -> dict[str, int]:
        answer = self._search(queries.word_search(near, prefix, any_start))
        options = (
            o for found in answer.get("suggest", {}).values() for word in found for o in word["options"]
        )
        buckets = answer["aggregations"]["words"]["buckets"] if prefix else []
        return {o["text"]: o["freq"] for o in options} | {b["key"]: b["doc_count"] for b in buckets}

    def facet(
        self,
        name: Facet,
        *,
        query: TermQuery | None = None,
        filters: Filters = NO_FILTERS,
        prefixes: Sequence[str] | None = None,
        values: Sequence[str] | None = None,
        min_count: int = 1,
        limit: int | None = None,
    ) -> dict[str, int]:
        counting = FacetCount(self._search, f"facets.{name}", self._shards, max(min_count, 1), limit, True)
        selection = queries.selection(query, filters)
        try:
            return counting.among(selection, prefixes, values)
        except RefusedError as error:
            if _EXPENSIVE not in str(error):
                raise
            return replace(counting, takes_expensive=False).among(selection, prefixes, values)

    def _pages(self, since: int | None) -> Iterator[list[Json]]:
        """In the order of ids, with no cursor on the server, which a slow reader or a restart would lose."""
        self.refresh()
        query = {"match_all": {}} if since is None else {"range": {"_seq_no": {"gte": since}}}
        search: Json = {"query": query, "sort": ["id"], "size": _PAGE, "track_total_hits": False}
        search |= {"stored_fields": "_none_", "docvalue_fields": ["size"]}
        while hits := self._search(search)["hits"]["hits"]:
            yield hits
            search["search_after"] = hits[-1]["sort"]

    def _offsets(self, entries: Sequence[Entry], outcomes: Sequence[Outcome]) -> dict[str, int]:
        """The server's version of an id cannot fall. So where a sender's versions follow a tombstone that
        has the time for its version, they count on from that."""
        pairs = zip(entries, outcomes, strict=True)
        lost = [e.write.id for e, ended in pairs if ended.status == "superseded" and e.write.sender_versioned]
        offsets = {}
        for hit in self._fetch(lost, "version,sender_versioned,deleted"):
            stored = hit["_source"]
            if stored["sender_versioned"]:
                offsets[hit["_id"]] = hit["_version"] - stored["version"]
            elif stored["deleted"]:
                offsets[hit["_id"]] = hit["_version"] + 1
        return {id_: offset for id_, offset in offsets.items() if offset}

    def _fetch(self, ids: Sequence[str], fields: str) -> Iterator[Json]:
        for start in range(0, len(ids), _PAGE):
            page = {"ids": list(ids[start : start + _PAGE])}
            answer = self._request(
                "POST", "_mget", page, _source_includes=fields, timeout=WRITE_SECONDS, **self._freshest
            )
            yield from (hit for hit in self._parts(answer["docs"]) if hit["found"])

    def _read_revision(self) -> Hashable:
        totals = self._request("GET", "_stats/indexing,refresh")["_all"]["total"]
        if not totals:
            raise UnavailableError(f"{self._client.server}: the shards of {self.index} are not ready")
        return totals["indexing"]["index_total"], totals["refresh"]["external_total"]

    def _takes_writes(self) -> bool:
        return self.write_alias in self._request("GET", "_alias")[self.index]["aliases"]

    def _cards(self, answers: Collection[Json], filters: Filters) -> dict[str, Card]:
        """Of the answers' hits. One that was deleted since, or has left the filters, is no hit any more."""
        keys = {hit["sort"][1]: self._key(hit) for answer in answers for hit in answer["hits"]["hits"]}
        cards = self._recent.find(keys)
        cards |= self._read_cards([id_ for id_ in keys if id_ not in cards], filters)
        for answer in answers if len(cards) < len(keys) else ():
            answer["hits"]["hits"] = [hit for hit in answer["hits"]["hits"] if hit["sort"][1] in cards]
        return {id_: cards[id_] for id_ in keys if id_ in cards}

    def _read_cards(self, ids: Sequence[str], filters: Filters) -> dict[str, Card]:
        cards = {}
        for start in range(0, len(ids), MAX_DEPTH):
            page = frozenset(ids[start : start + MAX_DEPTH])
            search = queries.lexical_search(None, replace(filters, ids=page), len(page)) | queries.CARDS
            for hit in self._search(search)["hits"]["hits"]:
                card = unpack(hit["fields"]["card"][0], self.record.dimension)
                cards[hit["sort"][1]] = self._recent.keep(self._key(hit), card)
        return cards

    def _key(self, hit: Json) -> Hashable:
        return self.write_alias, hit["sort"][1], hit["_primary_term"], hit["_seq_no"]

    def _options(self, scored: bool) -> Json:
        # By default each shard scores by its own statistics, and one that fails is left out in silence.
        whole = {"search_type": "dfs_query_then_fetch"} if scored and self._shards > 1 else {}
        return whole | self._freshest | {"allow_partial_search_results": "false"}

    def _search(self, search: Json, scored: bool = False) -> Any:
        return self._request("POST", "_search", search, **self._options(scored))

    def _search_all(self, searches: dict[str, Json]) -> dict[str, Json]:
        if len(searches) < 2:
            return {name: self._search(search, name == "lexical") for name, search in searches.items()}
        lines = [
            part for name, search in searches.items() for part in (self._options(name == "lexical"), search)
        ]
        answer = self._request("POST", "_msearch", b"".join(encode(line) + b"\n" for line in lines))
        return dict(zip(searches, self._parts(answer["responses"]), strict=True))

    def _request(self, method: str, action: str, body: Json | bytes | None = None, **options: Any) -> Any:
        with self._current():
            return self._client.request(method, f"/{self.index}/{action}", body, **options)

    def _parts(self, parts: list[Json]) -> list[Json]:
        """The answers within one reply, which fail one by one, and not always with a status."""
        for part in parts:
            if error := part.get("error"):
                missing = error.get("type") == "index_not_found_exception"
                raise self._stale() if missing else self._client.failure(part.get("status", 503), error)
        return parts

    def _check_shards(self, answer: Json) -> None:
        if answer["_shards"]["failed"] or answer["_shards"]["successful"] < self._shards:
            raise UnavailableError(f"{self._client.server}: some shards of {self.index} are not ready")

    @contextmanager
    def _current(self) -> Iterator[None]:
        try:
            yield
        except RefusedError as error:
            if error.kind == "index_not_found_exception":
                raise self._stale() from None
            raise

    def _stale(self) -> GistrankError:
        self._on_stale()
        client = self._client
        return StaleGenerationError(
            f"{client.server}/{client.address.index} was reindexed or removed meanwhile"
        )
