"""The order of a pool of someone's hits, by the stages that `search` and `rerank` use."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from gistrank.encoders.embedding import embed_queries
from gistrank.encoders.protocol import Encoder
from gistrank.plugin.packing import mark_of
from gistrank.plugin.recipe import read
from gistrank.ranking.ordering import ordering
from gistrank.ranking.stages import rank
from gistrank.records import Field, Json, Vectors
from gistrank.search.parsing import parse
from gistrank.stores.protocol import Candidate
from gistrank.text.analysis import analyze
from gistrank.text.languages import identify

_COMPARED_CHARACTERS = 5000  # of a hit that has no vector
_NO_TOKENS: Mapping[Field, str] = {"title": "", "text": ""}


Content: TypeAlias = "Vectors | str | None"  # what a hit is compared by


class Meaning(NamedTuple):
    """A query's vector, which tells how ambiguous it is among the vectors of the same model."""

    mark: bytes | None = None
    vector: "Vectors | None" = None
    chance: float | None = None


def meaning_of(query: str, encoder: Encoder | None) -> Meaning:
    if not encoder or not (vector := embed_queries(encoder, [query])[0]).any():
        return Meaning()
    return Meaning(mark_of(encoder.name), vector, encoder.chance_similarity)


def prose_of(source: Json, fields: Mapping[str, str]) -> str:
    """For a hit that has no vector. Failing the usual names, any strings will do."""
    title, text = (read(source, name, fields) for name in ("title", "text"))
    text = text or " ".join(value for value in source.values() if isinstance(value, str))
    return f"{title}\n{text}"[:_COMPARED_CHARACTERS].encode(errors="replace").decode()


def picks(
    query: str,
    meaning: Meaning,
    scores: Sequence[float],
    contents: Sequence[Content],
    diversity: float,
    count: int,
) -> Sequence[int]:
    """The places of the hits, of which the first `count` are settled.

    Copies are not folded, as the cluster's total counts them all.
    """
    stages = ordering(diversity, "coverage", count, fold=False, query=meaning.vector, chance=meaning.chance)
    documents = list(map(_candidate, contents))
    return rank(parse(query, {"en": 1}), documents, [lambda pool: pool.add("given", scores), *stages]).order


def _candidate(content: Content) -> Candidate:
    if not isinstance(content, str):
        return Candidate("", "", "", None, None, {}, _NO_TOKENS, content, (), "en")
    lang = identify(content)
    tokens: dict[Field, str] = {"title": "", "text": " ".join(analyze(content, lang))}
    return Candidate("", "", content, None, None, {}, tokens, None, (), lang)
