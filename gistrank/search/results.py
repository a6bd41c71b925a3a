"""What a search gives back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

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
        } | ({"explanation": self.explanation.to_json()} if self.explanation else {})


@dataclass(frozen=True, slots=True)
class Page:
    hits: tuple[Hit, ...] = ()
    total: int = 0  # hits on all pages; a hit and its copies count once
    suggestion: str | None = None  # the query with its unknown words respelt
    notes: tuple[str, ...] = ()  # where the search differs from what was asked for
    facets: tuple["Tag", ...] = ()
    more: bool = False  # there is a next page

    def to_json(self) -> Json:
        return {
            "hits": [hit.to_json() for hit in self.hits],
            "total": self.total,
            "suggestion": self.suggestion,
            "notes": list(self.notes),
            "facets": [tag.to_json() for tag in self.facets],
            "more": self.more,
        }
