"""The portal's tags, and the editors' tools."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ConfigDict, Field

from gistrank.documents import check_source
from gistrank.records import PortalTag as StoredTag
from gistrank.search.filters import store_filters
from gistrank.vocabulary import view
from gistrank.web.parsing import parse_json, parse_model
from gistrank.web.replies import Reply
from gistrank.web.routes.paths import Slug, path_of
from gistrank.web.schemas import Document, Tag, json_body
from gistrank.web.service import Service, TheService

if TYPE_CHECKING:
    from gistrank.stores.protocol import Filters

router = APIRouter(tags=["Tags"])

_TAG = path_of("/tags", "slug", "merge", "rename", "split", "block", "unblock")
Top = Annotated[int, Query(ge=1, le=1000)]
Fence = Annotated[list[str] | None, Query(description="As in `/search`: only these documents count.")]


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
    document: str | None = Field(None, description="Of `assign` and `dismiss`.")
    query: str | None = Field(None, description="Of `pin` and `unpin`.")
    documents: list[str] | None = None


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    document: str = Field(description="Its id.", examples=["a-17"])
    tags: list[str] = Field(examples=[["heat pumps"]])


class PortalTag(BaseModel):
    label: str
    slug: str
    confidence: float
    origin: Literal["editor", "learned", "discovered"]


class PortalTags(BaseModel):
    tags: list[PortalTag]


class Pinned(BaseModel):
    model_config = ConfigDict(extra="forbid")

    query: str = Field(examples=["heat pumps"])


class Pin(Pinned):
    documents: list[str] = Field(description="Their ids, in order.", examples=[["a-17"]])


class Score(BaseModel):
    label: str
    examples: int
    true: int = Field(description="Tested documents that editors gave it to.")
    given: int = Field(description="Tested documents that the model gave it to.")
    right: int
    precision: float | None
    recall: float | None


class Learned(BaseModel):
    model: int = Field(description="Its number.")
    documents: int
    examples: int
    house: int
    discovered: int
    tested: int = Field(description="The newest examples, judged by the older ones alone.")
    precision: float | None
    recall: float | None
    scores: list[Score]
    notes: list[str]


class Rules(BaseModel):
    rules: list[Rule]


@router.get("/tags", response_model=Tags)
def list_tags(
    service: TheService,
    top: Annotated[int, Query(ge=1, le=1_000_000)] = 1000,
    min_count: Annotated[int | None, Query(ge=1, le=2**31 - 1)] = None,
    blocked: Annotated[bool, Query(description="List the blocked tags instead.")] = False,
    filter: Fence = None,
) -> Reply:
    """The published tags, commonest first."""
    vocabulary, fence = service.index.vocabulary, _fence(service, filter)
    return _listed(vocabulary.blocked(fence)[:top] if blocked else vocabulary.tags(min_count, top, fence))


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
    related = vocabulary.related(slug, top, fence)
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


@router.post("/classify", response_model=PortalTags, openapi_extra=json_body(Document))
async def classify(request: Request, service: TheService) -> Reply:
    """The portal's tags for a document that is not stored, the likeliest first."""

    def work(body: bytes) -> Reply:
        return _portal_tags(service.index.classify(check_source(parse_json(body, "body"), service.limits)))

    return await service.texts.run(request, work)


@router.post("/vocabulary/learn", response_model=Learned)
def learn(service: TheService) -> Reply:
    """Learn the portal's tags now. It answers when all documents have them."""
    return Reply(service.index.vocabulary.learn().to_json())


@router.post("/vocabulary/assign", response_model=PortalTags, openapi_extra=json_body(Correction))
async def assign(request: Request, service: TheService) -> Reply:
    """Give one document these tags. The reply has all its tags."""
    return await _correct(request, service, service.index.vocabulary.assign)


@router.post("/vocabulary/dismiss", response_model=PortalTags, openapi_extra=json_body(Correction))
async def dismiss(request: Request, service: TheService) -> Reply:
    """Keep these tags off one document. The reply has its other tags."""
    return await _correct(request, service, service.index.vocabulary.dismiss)


@router.post("/vocabulary/pin", response_model=Pin, openapi_extra=json_body(Pin))
async def pin(request: Request, service: TheService) -> Reply:
    """Put documents first for a query."""

    def work(body: bytes) -> Reply:
        asked = parse_model(Pin, body)
        return Reply(
            {"query": asked.query, "documents": service.index.vocabulary.pin(asked.query, *asked.documents)}
        )

    return await service.writes.run(request, work)


@router.post("/vocabulary/unpin", response_model=Pin, openapi_extra=json_body(Pinned))
async def unpin(request: Request, service: TheService) -> Reply:
    """Take a query's pin away. The reply has the documents that it held."""

    def work(body: bytes) -> Reply:
        query = parse_model(Pinned, body).query
        return Reply({"query": query, "documents": service.index.vocabulary.unpin(query)})

    return await service.writes.run(request, work)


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


def _fence(service: Service, conditions: list[str] | None) -> "Filters":
    return store_filters(service.index.vocabulary, (), conditions or (), None, None)


def _portal_tags(tags: Iterable[StoredTag]) -> Reply:
    return Reply({"tags": [tag._asdict() for tag in tags]})


async def _correct(request: Request, service: Service, settle: Callable[..., list[StoredTag]]) -> Reply:
    def work(body: bytes) -> Reply:
        asked = parse_model(Correction, body)
        return _portal_tags(settle(asked.document, *asked.tags))

    return await service.writes.run(request, work)


def _listed(tags: Iterable[view.Tag]) -> Reply:
    return Reply({"tags": [tag.to_json() for tag in tags]})


async def _edit(request: Request, service: Service, edit: Callable[[bytes], view.Tag]) -> Reply:
    return await service.writes.run(request, lambda body: Reply(edit(body).to_json()))
