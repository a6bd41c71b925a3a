"""Reading a `_search`: whether it asks for diversity, and whether it can have it."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gistrank.errors import InputError
from gistrank.plugin import rawjson
from gistrank.records import Json

MAX_POOL = 1000

# These fix the order of the hits, or page through it in a way of their own.
_ORDERING = ("scroll", "pit", "slice", "search_after", "retriever", "rank", "sub_searches")
_BY_SCORE = ("_score", "_score:desc", {"_score": "desc"}, {"_score": {"order": "desc"}})
_QUERY_TEXTS = ("query", "query_text", "model_text")
_SYNTAX = re.compile(r"(?<![\w.])[\w.]+:(?=\S)|\b(?:AND|OR|NOT)\b")  # of `query_string`
_QUERY_CHARACTERS = 1000  # enough to tell that a query is long
_MATCHES = ("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix")


@dataclass(slots=True)
class Asked:
    """A search with our own options taken out of it."""

    parameters: dict[str, str]
    parts: dict[str, str]  # the text of each of the body's members
    body: Json
    options: Json | None  # None: it does not mention gistrank

    @classmethod
    def read(cls, parameters: Mapping[str, str], body: bytes) -> "Asked | None":
        """None for a body that is no JSON object, which is the cluster's to answer."""
        try:
            text = body.decode().strip() or "{}"
            parsed = json.loads(text)
        except (ValueError, RecursionError):
            return None
        if not isinstance(parsed, dict):
            return None
        asked = cls(dict(parameters), rawjson.members(text), parsed, None)
        if isinstance(ext := parsed.get("ext"), dict) and "gistrank" in ext:
            asked.options = ext.pop("gistrank")
            if not isinstance(asked.options, dict) or asked.options.keys() - {"diversity", "pool"}:
                raise InputError('ext.gistrank takes `diversity` and `pool`, as in {"diversity": 0.4}')
            asked.parts["ext"] = rawjson.with_member(asked.parts["ext"], "gistrank", None)
            if not ext:
                del asked.parts["ext"]
        if "diversity" in asked.parameters:
            asked.options = (asked.options or {}) | {"diversity": asked.parameters.pop("diversity")}
        return asked

    def diversity(self, default: float) -> float:
        given = (self.options or {}).get("diversity", default)
        if (diversity := _number(given, float)) is None or not 0 <= diversity <= 1:
            raise InputError(f"diversity must be a number from 0 to 1, not {given!r:.40}")
        return float(diversity)

    def pool(self, default: int) -> int:
        given = (self.options or {}).get("pool", default)
        if (pool := _number(given, int)) is None or not 1 <= pool <= MAX_POOL:
            raise InputError(
                f"ext.gistrank.pool must be a whole number from 1 to {MAX_POOL}, not {given!r:.40}"
            )
        return int(pool)

    def page(self) -> range:
        """Empty where no hits are asked for, or in a way that the cluster will refuse."""
        start, size = (
            _number(self.given(name, default), int) for name, default in (("from", 0), ("size", 10))
        )
        return range(0) if start is None or size is None or start < 0 else range(start, start + size)

    def given(self, name: str, default: Any = None) -> Any:
        return self.parameters.get(name, self.body.get(name, default))

    def obstacle(self, accept: str) -> str | None:
        """What keeps it from being diversified."""
        for name in _ORDERING:
            if self.given(name) is not None:
                return f"`{name}`"
        sort, collapse, ext = self.given("sort") or [], self.body.get("collapse"), self.body.get("ext")
        # A caller that sorts by score unasked may page on by `search_after`, in the cluster's order.
        if sort and (self.options is None or any(key not in _BY_SCORE for key in _listed(sort))):
            return "`sort`"
        if isinstance(collapse, dict) and "inner_hits" in collapse:
            return "`collapse` with `inner_hits`"
        if isinstance(ext, dict) and (other := {"mmr", "rerank"} & ext.keys()):
            return f"`ext.{min(other)}`"
        if '"completion"' in self.parts.get("suggest", ""):  # its options are fetched as hits are
            return "a completion suggester"
        if "_none_" in _listed(self.given("stored_fields")):
            return "`stored_fields=_none_`, which hides the ids"
        if "source" in self.parameters:
            return "its body in the parameter `source`"
        wanted = self.parameters.get("format", accept)
        return (
            f"an answer in {kind}"
            if (kind := next((k for k in ("yaml", "cbor", "smile") if k in wanted), ""))
            else None
        )

    def words(self) -> str:
        """The longest text that is searched for: a longer query is less ambiguous."""
        text = self.parameters.get("q") or max(_texts(self.body.get("query")), key=len, default="")
        return _SYNTAX.sub(" ", text[:_QUERY_CHARACTERS]).encode(errors="replace").decode().strip()


def _texts(query: Any) -> Iterator[str]:
    if isinstance(query, list):
        for clause in query:
            yield from _texts(clause)
    elif isinstance(query, dict):
        for name, value in query.items():
            if name in _QUERY_TEXTS and isinstance(value, str):
                yield value
            elif name in _MATCHES and isinstance(value, dict):
                yield from (text for text in value.values() if isinstance(text, str))
            if name not in ("filter", "must_not"):
                yield from _texts(value)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _number(value: Any, kind: type[int] | type[float]) -> Any:
    """As the servers do, it takes a number in a string."""
    try:
        return None if isinstance(value, bool) else kind(value)
    except (TypeError, ValueError, OverflowError):
        return None
