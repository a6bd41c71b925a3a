"""The tag model: learning it, asking it about a draft, and correcting it."""

from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from gistrank import records
from gistrank.documents import check_source
from gistrank.web.parsing import parse_json, parse_model
from gistrank.web.replies import Reply
from gistrank.web.routes.edits import Body, Made, Top, edit
from gistrank.web.schemas import Document, json_body
from gistrank.web.service import Service, TheService

router = APIRouter()


class PortalTag(BaseModel):
    label: str
    slug: str
    confidence: float
    origin: Literal["editor", "learned", "discovered"]


class PortalTags(BaseModel):
    tags: list[PortalTag]


class Correction(Body):
    document: str = Field(description="Its id.", examples=["jaguar-range"])
    tags: list[str] = Field(examples=[["Conservation"]])


class Corrected(PortalTags, Made):
    pass


class Score(BaseModel):
    label: str
    slug: str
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


class Model(Learned):
    corrections: int = Field(description="Made since it was learned.")


class Assignment(PortalTag):
    document: str
    title: str
    excerpt: str


class Assignments(BaseModel):
    assignments: list[Assignment]


@router.post("/classify", response_model=PortalTags, openapi_extra=json_body(Document))
async def classify(request: Request, service: TheService) -> Reply:
    """The portal's tags for a document that is not stored, the likeliest first."""

    def work(body: bytes) -> Reply:
        tags = service.index.classify(check_source(parse_json(body, "body"), service.limits))
        return Reply({"tags": [tag._asdict() for tag in tags]})

    return await service.texts.run(request, work)


@router.post("/vocabulary/learn", response_model=Learned)
def learn(service: TheService) -> Reply:
    """Learn the portal's tags now. It answers when all documents have them."""
    return Reply(service.index.vocabulary.learn().to_json())


@router.get("/vocabulary/model", response_model=Model)
def get_model(service: TheService) -> Reply:
    """What was learned last, and how well."""
    return Reply(service.index.vocabulary.model())


@router.get("/vocabulary/review", response_model=Assignments)
def review(service: TheService, top: Top = 20) -> Reply:
    """The tags of new documents that the model is least sure of, to assign or dismiss."""
    return Reply({"assignments": service.index.vocabulary.doubtful(top)})


@router.post("/vocabulary/assign", response_model=Corrected, openapi_extra=json_body(Correction))
async def assign(request: Request, service: TheService) -> Reply:
    """Give one document these tags. The reply has all its tags."""
    return await _correct(request, service, service.index.vocabulary.assign)


@router.post("/vocabulary/dismiss", response_model=Corrected, openapi_extra=json_body(Correction))
async def dismiss(request: Request, service: TheService) -> Reply:
    """Keep these tags off one document. The reply has its other tags."""
    return await _correct(request, service, service.index.vocabulary.dismiss)


async def _correct(
    request: Request, service: Service, settle: Callable[..., list[records.PortalTag]]
) -> Reply:
    def work(body: bytes) -> records.Json:
        asked = parse_model(Correction, body)
        return {"tags": [tag._asdict() for tag in settle(asked.document, *asked.tags)]}

    return await edit(request, service, work)
