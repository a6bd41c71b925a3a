"""The portal's tags, and editors' rules over them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from gistrank.records import Json
from gistrank.search.filters import store_filters
from gistrank.vocabulary import view
from gistrank.vocabulary.listing import Origin, described, look_up, splittable
from gistrank.web import schemas
from gistrank.web.parsing import parse_model
from gistrank.web.replies import Reply
from gistrank.web.routes import learning
from gistrank.web.routes.edits import Body, Made, Top, edit
from gistrank.web.routes.paths import Slug, path_of
from gistrank.web.schemas import json_body
from gistrank.web.service import Service, TheService

if TYPE_CHECKING:
    from gistrank.stores.protocol import Filters

router = APIRouter(tags=["Tags"])
router.include_router(learning.router)

_TAG = path_of("/tags", "slug", "merge", "rename", "split", "block", "unblock")
Fence = Annotated[list[str] | None, Query(description="As in `/search`: only these documents count.")]
Revision = Annotated[
    str | None, Query(description="The tag's, as you saw it. If it has changed since, the answer is 409.")
]


class Tag(schemas.Tag):
    origin: Origin
    revision: str = Field(description="Changes with its names, its label and its being blocked.")


class Tags(BaseModel):
    tags: list[Tag]
    total: int


class RelatedTag(Tag):
    splittable: list[str] = Field(description="The aliases that can be split off.")
    related: list[Tag]


class EditedTag(Tag, Made):
    pass


class Merge(Body):
    into: str = Field(description="The tag that stays.", examples=["Big cats"])


class Rename(Body):
    label: str = Field(examples=["Heating by heat pump"])


class Pair(Body):
    tags: list[str] = Field(min_length=2, max_length=2, examples=[["Big cats", "Conservation"]])


class Pinned(Body):
    query: str = Field(examples=["jaguar"])


class Pin(Pinned):
    documents: list[str] = Field(description="Their ids, in order.", examples=[["jaguar-range"]])


class MadePin(Pin, Made):
    pass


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
    document: str | None = Field(None, description="Of `assign` and `dismiss`.")
    query: str | None = Field(None, description="Of `pin` and `unpin`.")
    documents: list[str] | None = None


class Rules(BaseModel):
    rules: list[Rule]


@router.get("/tags", response_model=Tags)
def list_tags(
    service: TheService,
    q: Annotated[str, Query(max_length=200, description="Each word starts a word of the tag's names.")] = "",
    top: Annotated[int, Query(ge=1, le=1_000_000)] = 1000,
    offset: Annotated[int, Query(ge=0)] = 0,
    min_count: Annotated[int | None, Query(ge=1, le=2**31 - 1)] = None,
    origin: Origin | None = None,
    blocked: Annotated[bool, Query(description="List the blocked tags instead.")] = False,
    filter: Fence = None,
) -> Reply:
    """The published tags, commonest first."""
    vocabulary, fence = service.index.vocabulary, _fence(service, filter)
    found = look_up(vocabulary, q, origin, min_count, blocked, fence)
    return Reply({"tags": described(vocabulary, found[offset:][:top], fence), "total": len(found)})


@router.get(
    _TAG,
    response_model=RelatedTag,
    responses={301: {"description": "An old slug, a label or an alias leads to the tag's slug."}},
)
def get_tag(
    slug: Slug, request: Request, service: TheService, top: Top = 10, filter: Fence = None
) -> Response:
    """One tag, with its related tags."""
    vocabulary, fence = service.index.vocabulary, _fence(service, filter)
    tag = vocabulary.get(slug, fence)
    if tag.slug != slug:
        query = f"?{request.query_params}" if request.query_params else ""
        return RedirectResponse(f"/tags/{quote(tag.slug, safe='')}{query}", 301)
    found, *related = described(vocabulary, [tag, *vocabulary.related(slug, top, fence)], fence)
    return Reply(found | {"splittable": splittable(vocabulary, tag), "related": related})


@router.post(f"{_TAG}/merge", response_model=EditedTag, openapi_extra=json_body(Merge))
async def merge(
    slug: Slug,
    request: Request,
    service: TheService,
    revision: Revision = None,
    into_revision: Revision = None,
) -> Reply:
    """Make this tag part of another."""

    def work(body: bytes) -> view.Tag:
        into = parse_model(Merge, body).into
        service.index.vocabulary.expect(into, into_revision)
        return service.index.vocabulary.merge(slug, into=into)

    return await _edit_tag(request, service, slug, revision, work)


@router.post(f"{_TAG}/rename", response_model=EditedTag, openapi_extra=json_body(Rename))
async def rename(slug: Slug, request: Request, service: TheService, revision: Revision = None) -> Reply:
    """Give a tag a new label. Its old slug still leads to it."""

    def work(body: bytes) -> view.Tag:
        return service.index.vocabulary.rename(slug, parse_model(Rename, body).label)

    return await _edit_tag(request, service, slug, revision, work)


@router.post(f"{_TAG}/split", response_model=EditedTag)
async def split(slug: Slug, request: Request, service: TheService, revision: Revision = None) -> Reply:
    """Take a name out of a merged tag; or given the tag's own name, all its other names."""
    return await _edit_tag(request, service, slug, revision, lambda _: service.index.vocabulary.split(slug))


@router.post(f"{_TAG}/block", response_model=EditedTag)
async def block(slug: Slug, request: Request, service: TheService, revision: Revision = None) -> Reply:
    """Hide a tag everywhere."""
    return await _edit_tag(request, service, slug, revision, lambda _: service.index.vocabulary.block(slug))


@router.post(f"{_TAG}/unblock", response_model=EditedTag)
async def unblock(slug: Slug, request: Request, service: TheService, revision: Revision = None) -> Reply:
    """Show a blocked tag again."""
    return await _edit_tag(request, service, slug, revision, lambda _: service.index.vocabulary.unblock(slug))


@router.get("/vocabulary/suggestions", response_model=Suggestions)
def suggest_merges(service: TheService, top: Top = 20) -> Reply:
    """Merges to consider: tags that the model finds similar."""
    vocabulary = service.index.vocabulary
    found = vocabulary.suggestions(top)
    tags = iter(described(vocabulary, [tag for one in found for tag in (one.tag, one.into)]))
    return Reply({"suggestions": [one.to_json() | {"tag": next(tags), "into": next(tags)} for one in found]})


@router.post("/vocabulary/suggestions/dismiss", response_model=Made, openapi_extra=json_body(Pair))
async def keep_apart(request: Request, service: TheService) -> Reply:
    """Stop suggesting that two tags be merged."""

    def work(body: bytes) -> Json:
        service.index.vocabulary.keep_apart(*parse_model(Pair, body).tags)
        return {}

    return await edit(request, service, work)


@router.get("/vocabulary/pin", response_model=Pin)
def get_pin(query: Annotated[str, Query(examples=["jaguar"])], service: TheService) -> Reply:
    """The documents that are pinned for a query; none if it has no pin."""
    return Reply({"query": query, "documents": service.index.vocabulary.pinned(query)})


@router.post("/vocabulary/pin", response_model=MadePin, openapi_extra=json_body(Pin))
async def pin(request: Request, service: TheService) -> Reply:
    """Put documents first for a query."""

    def work(body: bytes) -> Json:
        asked = parse_model(Pin, body)
        return {
            "query": asked.query,
            "documents": service.index.vocabulary.pin(asked.query, *asked.documents),
        }

    return await edit(request, service, work)


@router.post("/vocabulary/unpin", response_model=MadePin, openapi_extra=json_body(Pinned))
async def unpin(request: Request, service: TheService) -> Reply:
    """Take a query's pin away. The reply has the documents that it held."""

    def work(body: bytes) -> Json:
        query = parse_model(Pinned, body).query
        return {"query": query, "documents": service.index.vocabulary.unpin(query)}

    return await edit(request, service, work)


@router.get("/vocabulary/rules", response_model=Rules)
def list_rules(service: TheService) -> Reply:
    """The editors' rules in force, oldest first."""
    return Reply({"rules": service.index.vocabulary.history()})


@router.delete("/vocabulary/rules/{id}", response_model=Rule)
async def undo(
    id: Annotated[str, Path(examples=["3fa85f64"])], request: Request, service: TheService
) -> Reply:
    """Take back a rule, by the `id` that `/vocabulary/rules` gives."""

    def work(_: bytes) -> Reply:
        with service.index.vocabulary.edit():
            return Reply(service.index.vocabulary.undo(id))

    return await service.writes.run(request, work)


async def _edit_tag(
    request: Request, service: Service, name: str, revision: str | None, change: Callable[[bytes], view.Tag]
) -> Reply:
    def work(body: bytes) -> Json:
        service.index.vocabulary.expect(name, revision)
        return described(service.index.vocabulary, [change(body)])[0]

    return await edit(request, service, work)


def _fence(service: Service, conditions: list[str] | None) -> "Filters":
    return store_filters(service.index.vocabulary, (), conditions or (), None, None)
