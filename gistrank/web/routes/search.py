"""Searching, and rankers side by side."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from gistrank.evaluation.comparison import DEFAULT_RANKERS, compare
from gistrank.search.request import DEFAULT_SCORER
from gistrank.web.replies import Reply
from gistrank.web.schemas import Hit, Page
from gistrank.web.service import TheService

router = APIRouter(tags=["Search"])


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter would silently widen the search

    q: str = Field("", description='Words, and "exact phrases". Empty, it lists what the filters pass.')
    mode: Literal["hybrid", "lexical", "semantic"] = "hybrid"
    scorer: str = Field(DEFAULT_SCORER, description="One of the `scorers` of `/status`.")
    diversity: float | None = Field(None, ge=0, le=1, description="From 0 (relevance only) to 1.")
    diversifier: Literal["coverage", "textbook"] = "coverage"
    top: int = Field(10, ge=0)
    page: int = Field(1, ge=1)
    tag: list[str] = Field([], description="Only documents with all these tags.")
    filter: list[str] = Field([], description="`KEY=VALUE`: only those with this metadata.")
    since: str | None = Field(None, description="Published then or later.")
    until: str | None = Field(None, description="Published then or earlier.")
    sort: Literal["relevance", "date"] = "relevance"
    facets: int = Field(0, ge=0, le=1000, description="How many of the matches' commonest tags to give.")
    explain: bool = False

    def options(self) -> dict[str, Any]:
        return self.model_dump(exclude={"q", "tag", "filter", "ranker"}) | {
            "tags": self.tag,
            "filters": self.filter,
        }


class Compare(Search):
    ranker: list[str] = Field(
        list(DEFAULT_RANKERS),
        description="Such as `native`, `hybrid:0` or `hybrid:textbook:0.5`. The first is the baseline.",
    )


class MovedHit(Hit):
    baseline_rank: int | None
    movement: int | None = Field(description="Places gained on the baseline.")


class Ranker(Page):
    name: str
    overlap: float = Field(description="The share of the baseline's hits that it has too.")
    hits: list[MovedHit]  # type: ignore[assignment]


class Comparison(BaseModel):
    query: str
    rankers: list[Ranker]


@router.get("/search", response_model=Page)
def search(asked: Annotated[Search, Query()], service: TheService) -> Reply:
    """Hits that cover what the query may mean."""
    return Reply(service.index.search(asked.q, **asked.options()).to_json())


@router.get("/compare", response_model=Comparison)
def compare_rankers(asked: Annotated[Compare, Query()], service: TheService) -> Reply:
    """Rankers side by side, with each hit's movement."""
    return Reply(
        service.index.searching(
            lambda searcher: compare(
                searcher, searcher.request(asked.q, **asked.options()), asked.ranker
            ).to_json()
        )
    )
