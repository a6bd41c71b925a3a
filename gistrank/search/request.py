"""One search, as asked for."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real

from gistrank.checks import check_choice, check_count
from gistrank.errors import InputError, LimitError
from gistrank.search.metadata import LONGEST_KEY, plain_key
from gistrank.stores.protocol import MAX_DEPTH, NEWEST_FIRST, NO_FILTERS, Filters, Sort

MODES = ("hybrid", "lexical", "semantic")
DIVERSIFIERS = ("coverage", "textbook")
DEFAULT_SCORER = "bm25f"
NATIVE = "native"  # in place of a scorer: the store's own lexical scores
MOST_FACETS, MOST_KEYS = 1000, 50


@dataclass(frozen=True, slots=True)
class SearchRequest:
    """An empty query with `filters` or a `sort` lists what passes, by default newest first."""

    query: str
    mode: str = "hybrid"
    scorer: str = DEFAULT_SCORER
    diversity: float | None = None  # None: the `search_diversity` setting
    top: int = 10
    page: int = 1
    sort: str = "relevance"  # or "date" for the newest first, a key, or "-" and a key for descending
    explain: bool = False
    filters: Filters = NO_FILTERS
    facets: int = 0  # how many of the matches' commonest tags to give
    diversifier: str = "coverage"
    snippets: bool = True  # and passages
    facet_by: Sequence[str] = ()  # keys whose commonest values to give: `facets` of each, or else ten
    show: Sequence[str] = ()  # keys whose values each hit is to carry
    fresh: float | None = None  # days after which a document has lost half of its boost for freshness
    as_typed: bool = False  # no near spellings or completions, and quotes hold even if nothing matches

    def __post_init__(self) -> None:
        check_query(self.query)
        check_choice("mode", self.mode, MODES)
        _check_keys("sort", [self.sort.removeprefix("-") if isinstance(self.sort, str) else self.sort])
        for name in ("facet_by", "show"):
            object.__setattr__(self, name, _check_keys(name, getattr(self, name)))
        self._check_fresh()
        check_choice("diversifier", self.diversifier, DIVERSIFIERS)
        check_diversity(self.diversity)
        check_count("top", self.top)
        check_count("page", self.page, least=1)
        check_count("facets", self.facets)
        if self.facets > MOST_FACETS:
            raise LimitError(f"facets must be {MOST_FACETS:,} at most")
        if self.start >= MAX_DEPTH:
            raise LimitError(f"page {self.page} is past the first {MAX_DEPTH:,} hits; narrow the search")

    @property
    def start(self) -> int:
        return (self.page - 1) * self.top

    @property
    def stop(self) -> int:
        return min(self.page * self.top, MAX_DEPTH)

    @property
    def order(self) -> Sort | None:
        """None for relevance."""
        key, descending = plain_key(self.sort.removeprefix("-")), self.sort.startswith("-")
        if key == "date":
            return NEWEST_FIRST
        return None if self.sort == "relevance" else Sort(None if key == "published" else key, descending)

    def _check_fresh(self) -> None:
        if self.fresh is None:
            return
        if isinstance(self.fresh, bool) or not isinstance(self.fresh, Real) or not 0 < self.fresh < math.inf:
            raise InputError(f"fresh must be a number of days above 0, not {self.fresh!r:.60}")
        if self.order:
            raise InputError("fresh changes the order by relevance, so it cannot go with sort")


def _check_keys(name: str, keys: object) -> tuple[str, ...]:
    listed = (
        list(keys) if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys] if keys else []
    )
    if len(listed) > MOST_KEYS:
        raise LimitError(f"{name} takes {MOST_KEYS} keys at most")
    for key in listed:
        if not (isinstance(key, str) and key.strip() and key.isprintable() and len(key) <= LONGEST_KEY):
            raise InputError(f"{name} needs a key of the documents' metadata, not {key!a:.60}")
    return tuple(dict.fromkeys(map(str, listed)))


def check_query(query: object) -> None:
    if not isinstance(query, str):
        raise InputError(f"query must be a string, not {query!r:.60}")
    try:
        query.encode()
    except UnicodeEncodeError:
        raise InputError(f"query {query!a:.60} is not valid Unicode text") from None


def check_diversity(value: object) -> None:
    if value is not None and not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise InputError(f"diversity must be a number from 0 to 1, not {value!r:.60}")
