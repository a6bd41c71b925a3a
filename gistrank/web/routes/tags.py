"""The portal's tags, and the editors' tools."""

from collections.abc import Callable, Iterable
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from gistrank.vocabulary import view
from gistrank.web.parsing import parse_model
from gistrank.web.replies import Reply
from gistrank.web.routes.paths import Slug, path_of
from gistrank.web.schemas import Tag, json_body
from gistrank.web.service import Service, TheService

router = APIRouter(tags=["Tags"])

_TAG = path_of("/tags", "slug", "merge", "rename", "split", "block", "unblock")
Top = Annotated[int, Query(ge=1, le=1000)]


class Tags(BaseModel):
    tags: list[Tag]


class RelatedTag(Tag):
    related: list[Tag]


class Merge(BaseModel):
    into: str = Field(description="The tag that stays.")


class Rename(BaseModel):
    label: str


class Suggestion(BaseModel):
    tag: Tag
    into: Tag
    documents: int = Field(description="In so many, one was a `similar` alias of the other.")


class Suggestions(BaseModel):
    suggestions: list[Suggestion]


class Rule(BaseModel):
    id: str
    at: str
    kind: str
    tags: list[str]


class Rules(BaseModel):
    rules: list[Rule]


@router.get("/tags", response_model=Tags)
def list_tags(
    service: TheService,
    top: Annotated[int, Query(ge=1, le=1_000_000)] = 1000,
    min_count: Annotated[int | None, Query(ge=1, le=2**31 - 1)] = None,
    blocked: Annotated[bool, Query(description="List the blocked tags instead.")] = False,
) -> Reply:
    """The published tags, commonest first."""
    vocabulary = service.index.vocabulary
    return _listed(vocabulary.blocked()[:top] if blocked else vocabulary.tags(min_count, top))


@router.get("/suggest", response_model=Tags)
def complete_tag(service: TheService, q: Annotated[str, Query(max_length=200)], top: Top = 10) -> Reply:
    """Published tags that start as typed."""
    return _listed(service.index.vocabulary.complete(q, top))


@router.get(
    _TAG,
    response_model=RelatedTag,
    responses={301: {"description": "An old slug, a label or an alias leads to the tag's slug."}},
)
def get_tag(slug: Slug, request: Request, service: TheService, top: Top = 10) -> Response:
    """One tag, with its related tags."""
    vocabulary = service.index.vocabulary
    tag = vocabulary.get(slug)
    if tag.slug != slug:
        query = f"?{request.query_params}" if request.query_params else ""
        return RedirectResponse(f"/tags/{quote(tag.slug, safe='')}{query}", 301)
    related = vocabulary.related(slug, top)
    return Reply(tag.to_json() | {"related": [other.to_json() for other in related]})


@router.post(f"{_TAG}/merge", response_model=Tag, openapi_extra=json_body(Merge))
async def merge(slug: Slug, request: Request, service: TheService) -> Reply:
    """Make this tag part of another."""
    return await _edit(
        request,
        service,
        lambda body: service.index.vocabulary.merge(slug, into=parse_model(Merge, body).into),
    )


@router.post(f"{_TAG}/rename", response_model=Tag, openapi_extra=json_body(Rename))
async def rename(slug: Slug, request: Request, service: TheService) -> Reply:
    """Give a tag a new label. Its old slug still leads to it."""
    return await _edit(
        request, service, lambda body: service.index.vocabulary.rename(slug, parse_model(Rename, body).label)
    )


@router.post(f"{_TAG}/split", response_model=Tag)
async def split(slug: Slug, request: Request, service: TheService) -> Reply:
    """Take a name out of a merged tag; or given the tag's own name, all its other names."""
    return await _edit(request, service, lambda _: service.index.vocabulary.split(slug))


@router.post(f"{_TAG}/block", response_model=Tag)
async def block(slug: Slug, request: Request, service: TheService) -> Reply:
    """Hide a tag everywhere."""
    return await _edit(request, service, lambda _: service.index.vocabulary.block(slug))


@router.post(f"{_TAG}/unblock", response_model=Tag)
async def unblock(slug: Slug, request: Request, service: TheService) -> Reply:
    """Show a blocked tag again."""
    return await _edit(request, service, lambda _: service.index.vocabulary.unblock(slug))


@router.get("/vocabulary/suggestions", response_model=Suggestions)
def suggest_merges(service: TheService, top: Top = 20) -> Reply:
    """Merges to consider: tags that the model finds similar."""
    suggestions = service.index.vocabulary.suggestions(top)
    return Reply({"suggestions": [suggestion.to_json() for suggestion in suggestions]})


@router.get("/vocabulary/rules", response_model=Rules)
def list_rules(service: TheService) -> Reply:
    """The editors' rules in force, oldest first."""
    return Reply({"rules": service.index.vocabulary.history()})


@router.delete("/vocabulary/rules/{id}", response_model=Rule)
async def undo(id: str, request: Request, service: TheService) -> Reply:
    """Take back a rule."""
    return await service.writes.run(request, lambda _: Reply(service.index.vocabulary.undo(id)))


def _listed(tags: Iterable[view.Tag]) -> Reply:
    return Reply({"tags": [tag.to_json() for tag in tags]})


async def _edit(request: Request, service: Service, edit: Callable[[bytes], view.Tag]) -> Reply:
    return await service.writes.run(request, lambda body: Reply(edit(body).to_json()))
