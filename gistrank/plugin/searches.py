"""Diversifying a caller's own `_search`, in two requests.

The first runs the search for a pool of hits, and reads only their ids, scores and vectors. It also gives the
total and the aggregations. The second fetches the page's hits as the caller wants them, highlights and all.
"""

import asyncio
import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from gistrank.encoders.embedding import embed_queries
from gistrank.encoders.protocol import Encoder
from gistrank.errors import InputError
from gistrank.plugin import rawjson
from gistrank.plugin.asked import Asked
from gistrank.plugin.filter_path import filtered
from gistrank.plugin.packing import mark_of, unpack
from gistrank.plugin.recipe import read
from gistrank.plugin.served import Served
from gistrank.plugin.upstream import Answer, Call, Upstream
from gistrank.records import Json, Vectors
from gistrank.search.rerank import rerank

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
_COMPARED_CHARACTERS = 5000  # of a hit that has no vector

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
        self._packed = f"{served.into}.packed"
        # Copies of a shard score a little differently, so all pages must ask the same ones.
        searched = json.dumps([asked.given(name) for name in ("q", "query", "knn")])
        self._preference = hashlib.blake2b(searched.encode(), digest_size=8).hexdigest()

    async def run(self, upstream: Upstream, encoder: Encoder | None) -> Answer:
        """The query's vector tells how ambiguous it is. It is made while the cluster searches."""
        meaning = asyncio.get_running_loop().run_in_executor(None, self._meaning, encoder)
        try:
            for _ in range(_TRIES):
                bare = {"_source": "false", "docvalue_fields": json.dumps([self._packed])}
                answer = await self._ask(upstream, _OF_HITS, bare)
                found = json.loads(answer.body)
                page = (await self._ordered(upstream, found["hits"]["hits"], await meaning))[
                    self._page.start : self._page.stop
                ]
                hits = await self._fetched(upstream, page, found) if page else []
                if len(hits) == len(page):
                    break
        except _ClusterError as error:
            return error.answer
        return answer._replace(body=self._printed(found, hits))

    def _meaning(self, encoder: Encoder | None) -> dict[bytes | None, Vectors]:
        """The query's vector, under the mark of the model that it goes with."""
        if (
            encoder
            and (words := self._asked.words())
            and (vector := embed_queries(encoder, [words])[0]).any()
        ):
            return {mark_of(encoder.name): vector}
        return {}

    async def _ordered(
        self, upstream: Upstream, hits: list[Json], meaning: dict[bytes | None, Vectors]
    ) -> list[Json]:
        """The pool diversified, and any further hits in the cluster's order."""
        pool, rest = hits[: self._pool], hits[self._pool :]
        if self._page.start >= len(pool):
            return hits
        given: list[Json] = [{"id": place, "score": hit["_score"] or 0.0} for place, hit in enumerate(pool)]
        packed = {
            n: held[0] for n, hit in enumerate(pool) if (held := hit.get("fields", {}).get(self._packed))
        }
        mark, vectors = unpack(list(packed.values())) or (None, ())
        for place, vector in zip(packed, vectors, strict=False):
            given[place]["vector"] = vector
        if blank := [one["id"] for one in given if "vector" not in one]:
            words = await self._words(upstream, [pool[place] for place in blank])
            for place in blank:
                given[place] |= words.get(_key(pool[place]), {})
        picked = rerank(
            self._asked.words(),
            given,
            self._diversity,
            min(self._page.stop, len(pool)),
            encode=False,
            fold=False,
            query_vector=meaning.get(mark),
            settings=self._served.settings,
        )
        return [pool[one["id"]] for one in picked] + rest

    async def _words(self, upstream: Upstream, hits: list[Json]) -> dict[_Key, Json]:
        """The title and text of hits that have no vector. Failing the usual names, any strings will do."""
        answer = await self._ask(upstream, _OF_HITS | _OF_ALL, self._narrowed(hits) | {"_source": "true"})
        words = {}
        for hit in json.loads(answer.body)["hits"]["hits"]:
            source = hit.get("_source", {})
            title, text = (read(source, name, self._served.fields) for name in ("title", "text"))
            text = text or " ".join(value for value in source.values() if isinstance(value, str))
            words[_key(hit)] = {"title": title[:_COMPARED_CHARACTERS], "text": text[:_COMPARED_CHARACTERS]}
        return words

    async def _fetched(self, upstream: Upstream, page: list[Json], found: Json) -> list[str]:
        """The text of each of the page's hits. `found` takes on this request's time and failures."""
        answer = await self._ask(upstream, _OF_ALL, self._narrowed(page))
        parts = rawjson.members(answer.body.decode(errors="surrogatepass"))
        found["took"] += int(parts["took"])
        found["timed_out"] |= parts["timed_out"] == "true"
        if (shards := json.loads(parts["_shards"]))["failed"]:
            found["_shards"] = shards
        fetched = {}
        for hit in map(rawjson.members, rawjson.elements(rawjson.members(parts["hits"])["hits"])):
            fetched[
                _key({name: json.loads(hit[name]) for name in hit.keys() & {"_index", "_id", "_routing"}})
            ] = hit
        # Among fewer hits, a rescoring reaches others.
        return [
            rawjson.joined(fetched[_key(hit)] | {"_score": json.dumps(hit["_score"])})
            for hit in page
            if _key(hit) in fetched
        ]

    def _narrowed(self, hits: Iterable[Json]) -> dict[str, str]:
        """The members that keep the search to these hits."""
        parts, query = self._asked.parts, self._asked.body.get("query")
        ids = json.dumps({"ids": {"values": [hit["_id"] for hit in hits]}})
        filters = ",".join([ids, *([parts["post_filter"]] if "post_filter" in parts else [])])
        narrowed = {"post_filter": f'{{"bool":{{"filter":[{filters}]}}}}', "track_total_hits": "false"}
        # Within the query, the filter spares scoring all other matches. But `hybrid` must stay outermost.
        if isinstance(query, dict) and "hybrid" not in query:
            narrowed["query"] = f'{{"bool":{{"must":{parts["query"]},"filter":{ids}}}}}'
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
