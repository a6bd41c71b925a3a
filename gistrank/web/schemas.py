"""The shapes of the replies, for the OpenAPI document. Records make the JSON; a test holds it to these."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gistrank import records
from gistrank.records import Json
from gistrank.search.results import FacetValue, Title


class Cause(BaseModel):
    type: str
    reason: str = Field(description="Names the field, the cause and the way out.")


class Error(BaseModel):
    error: Cause
    status: int


class Tag(BaseModel):
    slug: str
    label: str
    count: int
    aliases: list[str]
    blocked: bool
    exact: bool = Field(description="If false, `count` is a lower bound.")


class Hit(BaseModel):
    rank: int
    id: str
    title: str
    score: float = Field(description="Relevance alone: diversification may put a lower score first.")
    snippet: str = Field(description="Plain text.")
    highlights: list[tuple[int, int]] = Field(description="Start and end in `snippet`, in code points.")
    tags: list[str]
    url: str | None
    published: str | None
    copies: list[str] = Field(description="Ids of the documents folded into this hit.")
    passage: str = Field(description="The part of the document that answers best, in whole sentences.")
    metadata: Json = Field(description="Those of the keys in `show` that the document has.")
    pinned: bool
    explanation: Json | None = None


class Page(BaseModel):
    hits: list[Hit]
    total: int
    exact: bool = Field(description="If false, `total` is a lower bound.")
    more: bool = Field(description="There is a next page.")
    facets: list[Tag]
    facet_by: dict[str, list[FacetValue]]
    suggestion: str | None = Field(description="What was searched, where a word was respelt or completed.")
    notes: list[str]


class Completions(BaseModel):
    tags: list[Tag]
    titles: list[Title]


class Keyphrase(BaseModel):
    text: str
    relevance: float
    aliases: list[records.Alias]
    spans: list[tuple[int, int]] | None = Field(None, description="Start and end in `text`, in code points.")


class Document(BaseModel):
    """Other keys are metadata: kept whole, and filterable."""

    model_config = ConfigDict(
        extra="allow",
        json_schema_extra={"examples": [{"title": "Heat pumps", "text": "A heat pump saves money."}]},
    )

    id: str | int | None = Field(None, description="By default a hash of the content.")
    title: Any = None
    text: Any = Field(None, description="Plain text, HTML or Markdown. A text or a title is needed.")
    url: Any = None
    lang: Any = None
    format: Any = Field(None, description="`text`, `html` or `markdown`.")
    published: Any = Field(None, description="A date.")
    tags: Any = Field(None, description="Editors' tags.")
    version: Any = Field(None, description="A whole number. An older version never replaces a newer one.")


class Job(BaseModel):
    """Accepted, durably. `/jobs/{id}` tells how far the workers are."""

    job: str
    status: Literal["queued"]
    ids: list[str]
    rejected: list[records.Rejection]


ERRORS: dict[int | str, Json] = {
    "4XX": {"model": Error, "description": "The request is refused."},
    503: {"model": Error, "description": "The store or the broker is down. Nothing is acknowledged."},
}


def json_body(model: type[BaseModel]) -> Json:
    """Describes a body that the route reads itself, once the request is admitted."""
    content = {"application/json": {"schema": model.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}
