"""Diversifying a caller's own `_search`, in two requests.

The first runs the search for a pool of hits, and reads only their scores and vectors. It also gives the
total and the aggregations. The second fetches the page's hits as the caller wants them, highlights and all.
"""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from gistrank.encoders.protocol import Encoder
from gistrank.errors import InputError
from gistrank.plugin import rawjson
from gistrank.plugin.asked import Asked
from gistrank.plugin.filter_path import filtered
from gistrank.plugin.packing import unpack
from gistrank.plugin.picking import Content, Meaning, meaning_of, picks, prose_of
from gistrank.plugin.served import Served
from gistrank.plugin.upstream import Answer, Call, Upstream
from gistrank.records import Json

# Names in the body or among the parameters. These shape each hit, and are left out of the first request.
_OF_HITS = frozenset(
    "_source _source_includes _source_excludes stored_fields docvalue_fields fields script_fields highlight "
    "explain version seq_no_primary_term".split()
)
# These concern all matches, and are left out of the second.
_OF_ALL = frozenset(
    "aggs aggregations suggest suggest_field suggest_text suggest_mode suggest_size profile terminate_after "
    "min_score track_total_hits rest_total_hits_as_int".split()
)
_OURS = frozenset(("from", "size", "filter_path", "pretty"))  # the proxy applies them itself
_TRIES = 3  # as a hit may be deleted or changed between the two requests

_Key = tuple[str, str, str | None]


class _ClusterError(Exception):
    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def plan(served: Served, call: Call, asked: Asked, indexes: Sequence[str], accept: str) -> "Call | Search":
    """The search to diversify, or the call to pass on."""
    if asked.options is None:
        has_query = "q" in asked.parameters or asked.body.keys() & {"query", "knn"}
        if not (served.diversity and has_query and all(map(served.has, indexes))) or asked.obstacle(accept):
            return call
    diversity = asked.diversity(served.diversity or served.settings.search_diversity)
    pool = asked.pool(served.settings.pool)
    if diversity and (obstacle := asked.obstacle(accept)):
        raise InputError(f"a search with {obstacle} cannot be diversified; leave out that or the diversity")
    if diversity and asked.page():
        return Search(served, call, asked, diversity, pool)
    if asked.options is None:
        return call
    body = rawjson.joined(asked.parts).encode() if call.body else b""
    return replace(call.carrying(body), query=urlencode(asked.parameters))


class Search:
    def __init__(self, served: Served, call: Call, asked: Asked, diversity: float, pool: int) -> None:
        self._served, self._call, self._asked = served, call, asked
        self._diversity, self._pool, self._page = diversity, pool, asked.page()
        self._size = str(max(pool, self._page.stop))
        self._packed, self._fingerprint = f"{served.into}.packed", f"{served.into}.fingerprint"
        self._words = asked.words()
        # Copies of a shard score a little differently, so all pages must ask the same ones.
        searched = json.dumps([asked.given(name) for name in ("q", "query", "knn")])
        self._preference = hashlib.blake2b(searched.encode(), digest_size=8).hexdigest()

    async def run(self, upstream: Upstream, encoder: Encoder | None) -> Answer:
        # The query is encoded while the cluster searches.
        meaning = asyncio.get_running_loop().run_in_executor(None, meaning_of, self._words, encoder)
        try:
            return await self._without_ids(upstream, meaning) or await self._by_ids(upstream, meaning)
        except _ClusterError as error:
            return error.answer

    async def _without_ids(self, upstream: Upstream, meaning: Awaitable[Meaning]) -> Answer | None:
        """To read a hit's id, the server unpacks its stored fields, which is most of a pool's cost. A
        fingerprint with a sequence number nearly always does as well. None where it does not."""
        bare = {"stored_fields": '"_none_"', "seq_no_primary_term": "true"}
        try:
            answer, found, pool = await self._pooled(upstream, bare, self._fingerprint)
        except _ClusterError as error:
            if error.answer.status in (400, 500):  # some searches, as those with `inner_hits`, need ids
                return None
            raise
        mark, contents = self._vectors(pool)
        prints = [_value(hit, self._fingerprint) for hit in pool]
        if not all(prints) or any(content is None for content in contents):
            return None
        page = self._places(pool, contents, mark, await meaning)
        marks = {"_seq_no": [pool[n]["_seq_no"] for n in page], self._fingerprint: [prints[n] for n in page]}
        among = {"bool": {"filter": [{"terms": {name: values}} for name, values in marks.items()]}}
        fetched = await self._fetched(upstream, among, found) if page else []
        # If they are the page's hits and no others, they come in the pool's order.
        if [hit["_score"] for _, hit in fetched] != [pool[place]["_score"] for place in sorted(page)]:
            return None
        texts = {place: text for place, (text, _) in zip(sorted(page), fetched, strict=True)}
        return answer._replace(body=self._printed(found, [texts[place] for place in page]))

    async def _by_ids(self, upstream: Upstream, meaning: Awaitable[Meaning]) -> Answer:
        for _ in range(_TRIES):
            answer, found, pool = await self._pooled(upstream, {"_source": "false"})
            mark, contents = self._vectors(pool)
            if blank := {_key(pool[place]): place for place, one in enumerate(contents) if one is None}:
                search = self._narrowed(_among(pool[place] for place in blank.values())) | {"_source": "true"}
                for hit in json.loads((await self._ask(upstream, _OF_HITS | _OF_ALL, search)).body)["hits"][
                    "hits"
                ]:
                    if _key(hit) in blank:
                        contents[blank[_key(hit)]] = prose_of(hit.get("_source", {}), self._served.fields)
            page = [pool[place] for place in self._places(pool, contents, mark, await meaning)]
            fetched = await self._fetched(upstream, _among(page), found) if page else []
            texts = {_key(hit): (text, hit["_score"]) for text, hit in fetched}
            hits = [_scored(*texts[_key(hit)], hit["_score"]) for hit in page if _key(hit) in texts]
            if len(hits) == len(page):
                break
        return answer._replace(body=self._printed(found, hits))

    async def _pooled(
        self, upstream: Upstream, bare: dict[str, str], *fields: str
    ) -> tuple[Answer, Json, list[Json]]:
        """The first request: its answer, the same parsed, and its hits."""
        wanted = [*fields, self._packed] if self._page.start < self._pool else fields
        answer = await self._ask(upstream, _OF_HITS, bare | {"docvalue_fields": json.dumps(wanted)})
        found = json.loads(answer.body)
        return answer, found, found["hits"]["hits"]

    def _vectors(self, hits: list[Json]) -> tuple[bytes | None, list[Content]]:
        """The mark of their model, and the vector, if any, of each hit that is to be diversified."""
        pool = hits[: self._pool] if self._page.start < min(self._pool, len(hits)) else []
        packed = {place: value for place, hit in enumerate(pool) if (value := _value(hit, self._packed))}
        mark, vectors = unpack(list(packed.values())) or (None, ())
        by_place = dict(zip(packed, vectors, strict=False))
        return mark, [by_place.get(place) for place in range(len(pool))]

    def _places(
        self, hits: list[Json], contents: list[Content], mark: bytes | None, meaning: Meaning
    ) -> list[int]:
        """Of the page's hits. Those past the pool follow in the cluster's order."""
        scores = [hit["_score"] or 0.0 for hit in hits[: len(contents)]]
        meaning = meaning if meaning.mark == mark else Meaning()
        order = picks(self._words, meaning, scores, contents, self._diversity, self._page.stop)
        return [*order, *range(len(contents), len(hits))][self._page.start : self._page.stop]

    async def _fetched(self, upstream: Upstream, among: Json, found: Json) -> list[tuple[str, Json]]:
        """The second request: each hit, as text and parsed. `found` takes on its time and failures."""
        answer = await self._ask(upstream, _OF_ALL, self._narrowed(among))
        text = answer.body.decode(errors="surrogatepass")
        start = rawjson.find(text, "hits", "hits")
        before = json.loads(text[:start] + "[]}}")
        found["took"] += before["took"]
        found["timed_out"] |= before["timed_out"]
        if before["_shards"]["failed"]:
            found["_shards"] = before["_shards"]
        return list(rawjson.elements(text, start))

    def _narrowed(self, among: Json) -> dict[str, str]:
        """The members that keep the search to the hits that pass this filter."""
        parts, query, ours = self._asked.parts, self._asked.body.get("query"), json.dumps(among)
        filters = ",".join([ours, *([parts["post_filter"]] if "post_filter" in parts else [])])
        narrowed = {"post_filter": f'{{"bool":{{"filter":[{filters}]}}}}', "track_total_hits": "false"}
        # Within the query, the filter spares scoring all other matches. But `hybrid` must stay outermost.
        if isinstance(query, dict) and "hybrid" not in query:
            narrowed["query"] = f'{{"bool":{{"must":{parts["query"]},"filter":{ours}}}}}'
        return narrowed

    async def _ask(self, upstream: Upstream, left_out: frozenset[str], members: dict[str, str]) -> Answer:
        left_out |= _OURS
        parameters = {name: value for name, value in self._asked.parameters.items() if name not in left_out}
        parts = {name: value for name, value in self._asked.parts.items() if name not in left_out}
        body = rawjson.joined(parts | members | {"size": self._size}).encode()
        query = urlencode({"preference": self._preference} | parameters)
        answer = await upstream.fetch(self._call.asking(self._call.path, query, body))
        if answer.status != 200:
            raise _ClusterError(answer)
        return answer

    def _printed(self, found: Json, hits: list[str]) -> bytes:
        parameters = self._asked.parameters
        about = {name: json.dumps(value) for name, value in found["hits"].items() if name != "hits"}
        page = rawjson.joined(about | {"hits": f"[{','.join(hits)}]"})
        text = rawjson.joined(
            {name: page if name == "hits" else json.dumps(one) for name, one in found.items()}
        )
        pretty = parameters.get("pretty", "false") != "false"
        if pretty or "filter_path" in parameters:
            answer = filtered(json.loads(text), parameters.get("filter_path", ""))
            text = json.dumps(answer, ensure_ascii=False, indent=2 if pretty else None) + "\n" * pretty
        return text.encode(errors="backslashreplace")


def _key(hit: Json) -> _Key:
    return hit["_index"], hit["_id"], hit.get("_routing")


def _scored(hit: str, has: float | None, score: float | None) -> str:
    """With its score in the pool: among fewer hits, a rescoring reaches others."""
    return hit if has == score else rawjson.with_member(hit, "_score", json.dumps(score))


def _among(hits: Iterable[Json]) -> Json:
    return {"ids": {"values": [hit["_id"] for hit in hits]}}


def _value(hit: Json, field: str) -> str | None:
    value: str | None = hit.get("fields", {}).get(field, [None])[0]
    return value
