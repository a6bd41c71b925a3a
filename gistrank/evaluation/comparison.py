"""Rankers side by side on one query."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gistrank.errors import InputError, LimitError
from gistrank.ranking.scorers.registry import BUILT_IN, scorer_names
from gistrank.records import Json
from gistrank.search.request import DIVERSIFIERS, MODES, NATIVE, SearchRequest
from gistrank.search.results import Page
from gistrank.search.searcher import Searcher

DEFAULT_RANKERS = (NATIVE, "lexical:0", "hybrid:0", "hybrid")
MOST_RANKERS = 20


@dataclass(frozen=True, slots=True)
class Comparison:
    """The first ranker is the baseline."""

    query: str
    pages: dict[str, Page]

    def to_json(self) -> Json:
        baseline = {hit.id: hit.rank for hit in next(iter(self.pages.values())).hits}
        rankers = []
        for name, page in self.pages.items():
            hits = []
            for hit in page.hits:
                before = baseline.get(hit.id)
                movement = None if before is None else before - hit.rank
                hits.append(hit.to_json() | {"baseline_rank": before, "movement": movement})
            shared = sum(hit.id in baseline for hit in page.hits)
            overlap = shared / len(baseline) if baseline else float(not page.hits)
            rankers.append(page.to_json() | {"name": name, "overlap": overlap, "hits": hits})
        return {"query": self.query, "rankers": rankers}


def compare(
    searcher: Searcher, request: SearchRequest, rankers: Sequence[str] = DEFAULT_RANKERS
) -> Comparison:
    pages = {name: searcher.search(asked) for name, asked in requests_of(rankers, request).items()}
    return Comparison(request.query, pages)


def requests_of(rankers: Sequence[str], request: SearchRequest) -> dict[str, SearchRequest]:
    if not rankers:
        raise InputError("name at least one ranker")
    if len(rankers) > MOST_RANKERS:
        raise LimitError(f"at most {MOST_RANKERS} rankers can be compared at once")
    return {name: replace(request, **_options(name)) for name in rankers}


def _options(ranker: str) -> dict[str, Any]:
    """A ranker's name is a mode, a scorer, a diversifier and a diversity, joined by colons, in any order.

    The request gives what it leaves out. But a scorer with no mode is lexical, and `native` has diversity 0.
    """
    options: dict[str, Any] = {}
    for part in map(str.strip, ranker.split(":")):
        name, value = _option(part, ranker)
        if name in options:
            raise InputError(f"ranker {ranker!r:.60} names more than one {name}")
        options[name] = value
    implied: dict[str, Any] = {"mode": "lexical"} if "scorer" in options else {}
    if options.get("scorer") == NATIVE:
        implied["diversity"] = 0
    return implied | options


def _option(part: str, ranker: str) -> tuple[str, str | float]:
    for name, choices in (("mode", MODES), ("diversifier", DIVERSIFIERS), ("scorer", (NATIVE, *BUILT_IN))):
        if part in choices:
            return name, part
    try:
        return "diversity", float(part)
    except ValueError:
        if part in scorer_names():
            return "scorer", part
    known = ", ".join([*MODES, NATIVE, *scorer_names(), *DIVERSIFIERS])
    raise InputError(f"ranker {ranker!r:.60}: {part!r:.40} is neither a diversity nor one of {known}")
