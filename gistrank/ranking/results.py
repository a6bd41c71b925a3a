"""What a search gives back."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from gistrank.dates import iso
from gistrank.records import Json

if TYPE_CHECKING:
    from gistrank.vocabulary.view import Tag

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class TermScore:
    """What one word or phrase of the query earned in one field."""

    term: str
    field: str
    weight: float  # the field's
    score: float  # with the weight; a hit's term scores add up to its lexical score
    inputs: Mapping[str, float]  # of the scorer's formula, such as `tf` and `idf`


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a hit is where it is. None stands for a step that did not run."""

    relevance: float | None = None  # the score scaled from 0 to 1, as diversification takes it
    relevance_rank: int | None = None  # the rank at diversity 0
    lexical: float | None = None
    terms: tuple[TermScore, ...] = ()
    similarity: float | None = None  # of the best passage to the query
    feedback: float | None = None  # the similarity to the best hits, in a hybrid score
    support: float | None = None  # how well the other hits bear this one out
    redundancy: float | None = None  # the highest likeness to an earlier hit
    resembles: str | None = None  # that hit's id

    def to_json(self) -> Json:
        return asdict(self) | {"terms": [asdict(term) for term in self.terms]}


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
