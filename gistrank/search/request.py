"""One search, as asked for."""

from dataclasses import dataclass
from numbers import Real

from gistrank.checks import check_choice, check_count
from gistrank.errors import InputError, LimitError
from gistrank.stores.protocol import MAX_DEPTH, NO_FILTERS, Filters

MODES = ("hybrid", "lexical", "semantic")
SORTS = ("relevance", "date")
DIVERSIFIERS = ("coverage", "textbook")
DEFAULT_SCORER = "bm25f"
NATIVE = "native"  # in place of a scorer: the store's own lexical scores


@dataclass(frozen=True, slots=True)
class SearchRequest:
    """An empty query with `filters` or `sort="date"` browses, newest first."""

    query: str
    mode: str = "hybrid"
    scorer: str = DEFAULT_SCORER
    diversity: float | None = None  # None: the `search_diversity` setting
    top: int = 10
    page: int = 1
    sort: str = "relevance"
    explain: bool = False
    filters: Filters = NO_FILTERS
    facets: int = 0  # how many of the matches' commonest tags to give
    diversifier: str = "coverage"
    snippets: bool = True

    def __post_init__(self) -> None:
        check_query(self.query)
        check_choice("mode", self.mode, MODES)
        check_choice("sort", self.sort, SORTS)
        check_choice("diversifier", self.diversifier, DIVERSIFIERS)
        check_diversity(self.diversity)
        check_count("top", self.top)
        check_count("page", self.page, least=1)
        check_count("facets", self.facets)
        if self.start >= MAX_DEPTH:
            raise LimitError(f"page {self.page} is past the first {MAX_DEPTH:,} hits; narrow the search")

    @property
    def start(self) -> int:
        return (self.page - 1) * self.top

    @property
    def stop(self) -> int:
        return min(self.page * self.top, MAX_DEPTH)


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
