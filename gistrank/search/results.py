"""What a search gives back."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from gistrank.dates import iso
from gistrank.ranking.explanation import Explanation
from gistrank.records import Json, Span

if TYPE_CHECKING:
    from gistrank.vocabulary.view import Tag


@dataclass(frozen=True, slots=True)
class Hit:
    rank: int
    id: str
    title: str
    score: float  # relevance alone: diversification may put a lower score first
    snippet: str  # plain text
    tags: tuple[str, ...] = ()
    url: str | None = None
    published: float | None = None  # seconds since 1970, UTC
    highlights: tuple[Span, ...] = ()  # where the query's words stand in `snippet`, in code points
    copies: tuple[str, ...] = ()  # ids of the documents folded into this hit
    explanation: Explanation | None = None
    passage: str = ""  # the part of the document that answers best, in whole sentences
    metadata: Mapping[str, Any] = field(default_factory=dict)  # those of the keys asked for that it has
    pinned: bool = False  # an editor put it first

    def to_json(self) -> Json:
        return {
            "rank": self.rank,
            "id": self.id,
            "title": self.title,
            "score": self.score,
            "snippet": self.snippet,
            "tags": list(self.tags),
            "url": self.url,
            "published": None if self.published is None else iso(self.published),
            "highlights": [list(span) for span in self.highlights],
            "copies": list(self.copies),
            "passage": self.passage,
            "metadata": dict(self.metadata),
            "pinned": self.pinned,
        } | ({"explanation": self.explanation.to_json()} if self.explanation else {})


@dataclass(frozen=True, slots=True)
class FacetValue:
    value: str
    count: int  # the total that follows from choosing it
    exact: bool = True  # False: at least so many


@dataclass(frozen=True, slots=True)
class Page:
    hits: tuple[Hit, ...] = ()
    total: int = 0  # hits on all pages; a hit and its copies count once
    suggestion: str | None = None  # what was searched, where a word was respelt or completed
    notes: tuple[str, ...] = ()  # where the search differs from what was asked for
    facets: tuple["Tag", ...] = ()
    more: bool = False  # there is a next page
    exact: bool = True  # False: `total` is a lower bound
    facet_by: Mapping[str, tuple[FacetValue, ...]] = field(default_factory=dict)

    def to_json(self) -> Json:
        return {
            "hits": [hit.to_json() for hit in self.hits],
            "total": self.total,
            "exact": self.exact,
            "suggestion": self.suggestion,
            "notes": list(self.notes),
            "facets": [tag.to_json() for tag in self.facets],
            "more": self.more,
            "facet_by": {key: list(map(asdict, values)) for key, values in self.facet_by.items()},
        }


@dataclass(frozen=True, slots=True)
class Title:
    id: str
    title: str
    url: str | None


@dataclass(frozen=True, slots=True)
class Completions:
    tags: tuple["Tag", ...]
    titles: tuple[Title, ...]

    def to_json(self) -> Json:
        return {"tags": [tag.to_json() for tag in self.tags], "titles": list(map(asdict, self.titles))}
