"""Settings of tagging and enrichment."""

from typing import Literal, get_args

from pydantic import Field

from gistrank.settings import Names, Section

Method = Literal["attention", "fast", "embedrank"]
METHODS: tuple[Method, ...] = get_args(Method)


class EnrichmentSettings(Section):
    # The steps that each document goes through, in order.
    processors: Names = ("vectors", "keyphrases", "sentences")
    keyphrase_method: Method = "attention"
    # At most so many keyphrases a document: EmbedRank's N.
    keyphrase_count: int = Field(10, ge=0)
    # From 0 (relevance only) to 1. EmbedRank's beta is 1 minus this, and its paper's is 0.65.
    keyphrase_diversity: float = Field(0.35, ge=0, le=1)
    # The least cosine between a keyphrase and a `similar` alias.
    alias_threshold: float = Field(0.8, gt=0, le=1)
    # `embedrank` embeds a document from its nouns and adjectives only.
    use_filtered: bool = True
    # At most so many key sentences a document.
    sentence_count: int = Field(3, ge=0)
    # As `keyphrase_diversity`, for key sentences.
    sentence_diversity: float = Field(0.3, ge=0, le=1)
