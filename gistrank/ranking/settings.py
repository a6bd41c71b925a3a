"""Settings of search and reranking."""

import json
from typing import Annotated

from pydantic import Field, field_validator

from gistrank import records
from gistrank.settings import Section

# Chosen on Cranfield and SciFact. Keyphrases repeat the text's words, so they need little weight.
FIELD_WEIGHTS: dict[records.Field, float] = {
    "title": 0.5,
    "text": 1.0,
    "keyphrases": 0.05,
    "aliases": 0.05,
    "similar": 0.01,
    "aside": 0.1,
}


class RankingSettings(Section):
    """How hits are found, scored and diversified."""

    search_diversity: float = Field(0.4, ge=0, le=1)  # of `search` and `rerank`, where none is given
    pool: int = Field(100, ge=1, le=1000)  # hits taken from each of the lexical and the vector index
    bm25_k1: float = Field(1.2, ge=0)  # how slowly a term's repeats saturate
    bm25_b: float = Field(0.75, ge=0, le=1)  # how much a field's length counts against it
    # A JSON object of the weights to change; 0 leaves a field out of lexical search.
    field_weights: dict[records.Field, Annotated[float, Field(ge=0)]] = Field(
        default_factory=FIELD_WEIGHTS.copy
    )
    semantic_weight: float = Field(0.5, ge=0, le=1)  # the cosine's share of a hybrid score
    feedback_weight: float = Field(0.25, ge=0, le=1)  # how much a hybrid hit gains by resembling the best
    min_similarity: float = Field(0.3, ge=-1, le=1)  # the cosine from which meaning alone is a match
    max_query_terms: int = Field(1024, ge=1)  # a longer query is refused
    max_top: int = Field(1000, ge=1)  # hits in one page
    max_rerank_hits: int = Field(10_000, ge=1)  # hits of one query given to `rerank`

    @field_validator("field_weights", mode="before")
    @classmethod
    def _parse(cls, given: object) -> object:
        return json.loads(given) if isinstance(given, str) else given

    @field_validator("field_weights")
    @classmethod
    def _complete(cls, given: dict[records.Field, float]) -> dict[records.Field, float]:
        weights = {name: weight for name, weight in (FIELD_WEIGHTS | given).items() if weight}
        if not weights.keys() & {"title", "text"}:
            raise ValueError("title or text must have a weight above 0")
        return weights
