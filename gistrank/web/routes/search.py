"""Searching, completing, related documents, and rankers side by side."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from gistrank.evaluation.comparison import DEFAULT_RANKERS, compare
from gistrank.search.request import DEFAULT_SCORER
from gistrank.web.replies import Reply
from gistrank.web.routes.paths import Id, path_of
from gistrank.web.schemas import Completions, Hit, Page
from gistrank.web.service import TheService

router = APIRouter(tags=["Search"])


_SHOW = "Metadata keys whose values each hit is to carry."


class Narrowed(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter would silently widen the search

    top: int = Field(10, ge=0)
    tag: list[str] = Field([], description="Only documents with all these tags.")
    filter: list[str] = Field([], description="`KEY=VALUE`, or with `!=`, `>`, `>=`, `<` or `<=`.")
    since: str | None = Field(None, description="Published then or later.")
    until: str | None = Field(None, description="Published then or earlier.")

    def options(self) -> dict[str, Any]:
        named = self.model_dump(exclude={"q", "tag", "filter", "ranker"})
        return named | {"tags": self.tag, "filters": self.filter}


class Typed(Narrowed):
    q: str = Field(examples=["jag"])


class Related(Narrowed):
    show: list[str] = Field([], description=_SHOW)


class Search(Narrowed):
    q: str = Field(
        "",
        description='Words, "exact phrases" and -unwanted words. Empty, it lists what passes.',
        examples=["jaguar"],
    )
    mode: Literal["hybrid", "lexical", "semantic"] = "hybrid"
    scorer: str = Field(DEFAULT_SCORER, description="One of the `scorers` of `/status`.")
    diversity: float | None = Field(None, ge=0, le=1, description="From 0 (relevance only) to 1.")
    diversifier: Literal["coverage", "textbook"] = "coverage"
    page: int = Field(1, ge=1)
    sort: str = Field(
        "relevance", description="`relevance`, `date` (newest first), `KEY`, or `-KEY` to descend."
    )
    fresh: float | None = Field(None, description="Favour new documents. The boost halves in so many days.")
    as_typed: bool = Field(False, description="Search no near spellings or completions.")
    facets: int = Field(0, ge=0, le=1000, description="How many of the matches' commonest tags to give.")
    facet_by: list[str] = Field([], description="Metadata keys whose commonest values to count.")
    show: list[str] = Field([], description=_SHOW)
    explain: bool = False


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


class FacetKeys(BaseModel):
    keys: list[str]


class Comparison(BaseModel):
    query: str
    rankers: list[Ranker]


@router.get("/search", response_model=Page)
def search(asked: Annotated[Search, Query()], service: TheService) -> Reply:
    """Hits that cover what the query may mean."""
    return Reply(service.index.search(asked.q, **asked.options()).to_json())


@router.get("/suggest", response_model=Completions)
def suggest(asked: Annotated[Typed, Query()], service: TheService) -> Reply:
    """Tags and titles for what has been typed so far."""
    return Reply(
        service.index.searching(lambda searcher: searcher.suggest(asked.q, **asked.options()).to_json())
    )


@router.get("/facets", response_model=FacetKeys)
def facet_keys(asked: Annotated[Narrowed, Query()], service: TheService) -> Reply:
    """The metadata keys that are worth a `facet_by`."""
    return Reply(service.index.searching(lambda searcher: {"keys": searcher.facet_keys(**asked.options())}))


@router.get(path_of("/documents", "id", "related", "enrichment") + "/related", response_model=Page)
def related_documents(id: Id, asked: Annotated[Related, Query()], service: TheService) -> Reply:
    """The documents most like this one, without its copies."""
    return Reply(service.index.related(id, **asked.options()).to_json())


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
