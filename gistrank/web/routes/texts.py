"""Keyphrases and vectors of a text, and reranking of any engine's hits. Nothing is stored."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from gistrank.configuration import Configuration
from gistrank.documents import check_source, parse
from gistrank.errors import InputError
from gistrank.ingest.api import enrich_under, vector_under
from gistrank.records import Json
from gistrank.search.rerank import rerank
from gistrank.tagging.settings import Method
from gistrank.web.parsing import check_count, parse_model, records
from gistrank.web.replies import Reply
from gistrank.web.schemas import Document, Keyphrase, json_body
from gistrank.web.service import TheService

router = APIRouter(tags=["Texts"])

_BATCH = 16  # documents that one process enriches at a time
# What is no document gets an `error` in its place, so the schema refuses nothing.
_ANY_JSON = {
    "required": True,
    "content": {"application/json": {"schema": {}, "example": Document.model_json_schema()["examples"][0]}},
}
_TEXT: Json = {"text": "Heat pumps save money. A heat pump is quiet.", "top": 5}
_HITS: Json = {
    "query": "jaguar",
    "hits": [{"id": "a", "text": "Jaguars hunt at night."}, {"id": "b", "text": "Jaguar makes cars."}],
}


class Text(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", json_schema_extra={"examples": [_TEXT]})

    text: str
    title: str | None = None
    top: int | None = Field(None, ge=0, le=1000)
    diversity: float | None = Field(None, ge=0, le=1)
    method: Method | None = None
    lang: str | None = None
    format: Literal["text", "html", "markdown"] | None = None
    spans: bool = Field(False, description="Also tell where each keyphrase stands in the reply's `text`.")


class Keyphrases(BaseModel):
    keyphrases: list[Keyphrase]
    lang: str | None = Field(None, description="With `spans`: the language that the text was read in.")
    text: str | None = Field(None, description="With `spans`: the text without its markup.")


class Enriched(BaseModel):
    documents: list[Json] = Field(
        description="Each has `lang`, `keyphrases`, `key_sentences` and `vector`; or an `error`."
    )


class Vector(BaseModel):
    vector: list[float] = Field(description="All zeros if the model cannot read the query.")


class Hits(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", json_schema_extra={"examples": [_HITS]})

    query: str
    hits: list[Json | str] = Field(
        description="Each a text, or an object with `text`, and optionally `id`, `title`, `score`, `vector`."
    )
    diversity: float | None = Field(None, ge=0, le=1)
    top: int = Field(10, ge=0, le=1_000_000)
    scorer: str | None = Field(
        None, description="Score the hits anew: by a scorer's name, `semantic` or `hybrid`."
    )
    fields: dict[str, str] | None = Field(
        None, description='The hits\' own keys, such as `{"text": "story"}`.'
    )
    query_vector: list[float] | None = Field(None, description="Of the model that made the hits' vectors.")
    diversifier: Literal["coverage", "textbook"] = "coverage"
    explain: bool = False


class Reranked(BaseModel):
    query: str
    hits: list[Json] = Field(description="Each as it came, with its `rank` and `score`.")


@router.post("/keyphrases", response_model=Keyphrases, openapi_extra=json_body(Text))
async def keyphrases(request: Request, service: TheService) -> Reply:
    """The keyphrases of a text, in the order picked."""

    def work(body: bytes) -> Reply:
        asked = parse_model(Text, body)
        document = parse(
            check_source(asked.model_dump(include={"title", "text", "lang", "format"}), service.limits)
        )
        settings = service.index.settings_in_force().updated(
            keyphrase_count=asked.top, keyphrase_diversity=asked.diversity, keyphrase_method=asked.method
        )
        [[made]] = service.run(partial(enrich_under, settings, only="keyphrases"), [[document]], len(body))
        if isinstance(made, InputError):
            raise made
        found = [one.to_json() | ({"spans": one.spans} if asked.spans else {}) for one in made.keyphrases]
        return Reply({"keyphrases": found} | ({"lang": made.lang, "text": made.text} if asked.spans else {}))

    return await service.texts.run(request, work)


@router.post("/enrich", response_model=Enriched, openapi_extra={"requestBody": _ANY_JSON})
async def enrich(request: Request, service: TheService) -> Reply:
    """Keyphrases, key sentences and the vector of one document, an array or JSON Lines, in their order."""

    def work(body: bytes) -> Reply:
        given = []
        for _, record in records(body):
            given.append(record)
            check_count(len(given), service.settings.max_request_documents)
        batches = [given[start : start + _BATCH] for start in range(0, len(given), _BATCH)]
        results = service.run(partial(_enrich, service.index.settings_in_force()), batches, len(body))
        return Reply({"documents": [made for batch in results for made in batch]})

    return await service.texts.run(request, work)


@router.get("/vector", response_model=Vector)
def query_vector(
    q: Annotated[str, Query(max_length=4000, examples=["home heating"])], service: TheService
) -> Reply:
    """A query's vector, to search the vectors of `/enrich` with."""
    return Reply({"vector": vector_under(service.index.settings_in_force(), q).tolist()})


@router.post("/rerank", response_model=Reranked, openapi_extra=json_body(Hits))
async def rerank_hits(request: Request, service: TheService) -> Reply:
    """Diversify, or score anew, hits from any engine."""

    def work(body: bytes) -> Reply:
        asked = parse_model(Hits, body)
        job = partial(_rerank, service.index.settings_in_force())
        return Reply({"query": asked.query, "hits": service.run(job, [dict(asked)], len(body))[0]})

    return await service.texts.run(request, work)


def _enrich(settings: Configuration, given: list[Any]) -> list[Json]:
    results = enrich_under(settings, given)
    return [{"error": str(made)} if isinstance(made, InputError) else made.to_json() for made in results]


def _rerank(settings: Configuration, asked: Json) -> list[Json]:
    return rerank(**asked, settings=settings)
