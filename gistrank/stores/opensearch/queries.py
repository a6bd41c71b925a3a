"""Queries and filters as OpenSearch's JSON. Users' words travel only as values, never as syntax."""

from collections.abc import Iterable

from gistrank.records import Field, Json, Vectors
from gistrank.stores.opensearch.dialect import Dialect
from gistrank.stores.opensearch.entries import whole_numbers
from gistrank.stores.opensearch.mapping import LIVE
from gistrank.stores.protocol import MAX_DEPTH, Filters, Phrase, TermQuery

EVERYTHING: Json = {"bool": {"filter": [LIVE]}}
_NOTHING: Json = {"match_none": {}}
_MAX_CLAUSES = 1000  # a server takes 1,024 by default; the rest are for what a search adds
_MIN_NEIGHBOURS = 100  # HNSW explores as many nodes as it is asked for, and asked for few it misses some
_PHRASE_FIELDS: tuple[Field, ...] = ("text", "title")
_SCORED_FIRST: tuple[Field, ...] = (*_PHRASE_FIELDS, "keyphrases", "aliases", "similar", "aside")

# A hit's id comes with its sort values, so that the server reads no stored field.
_BARE: Json = {"stored_fields": "_none_"}
CARDS: Json = {"docvalue_fields": ["card"]}


def lexical_search(query: TermQuery | None, filters: Filters, limit: int, newest_first: bool = False) -> Json:
    order = {"timestamp": {"order": "desc", "missing": "_last"}} if newest_first else "_score"
    return _BARE | {
        "query": selection(query, filters),
        "size": min(limit, MAX_DEPTH),
        "sort": [order, "id"],
        "track_total_hits": True,
    }


def vector_search(vector: Vectors, filters: Filters, limit: int, floor: float, dialect: Dialect) -> Json:
    size = min(limit, MAX_DEPTH)
    # Beside the clause, a filter would only thin out the k found.
    among = {"bool": {"filter": clauses}} if (clauses := _filter_clauses(filters)) else None
    knn = dialect.knn_query("passages.vector", whole_numbers(vector), max(size, _MIN_NEIGHBOURS), among)
    nested = {"path": "passages", "score_mode": "max", "query": knn}
    return _BARE | {
        "query": {"nested": nested} if vector.any() else _NOTHING,
        "size": size,
        "sort": ["_score", "id"],
        "min_score": max((1 + floor) / 2, 0),
    }


def cosine(score: float) -> float:
    return 2 * score - 1


def selection(query: TermQuery | None, filters: Filters) -> Json:
    """The live documents that match and pass. A tombstone has no tokens, so no query matches it."""
    passing = _filter_clauses(filters)
    if query is None:
        return {"bool": {"filter": [LIVE, *passing]}} if passing else EVERYTHING
    weights = {field: weight for field in _SCORED_FIRST if (weight := query.weights.get(field, 0)) > 0}
    required = [_any_of(group, weights) for group in query.required]
    scored = _scored(query.phrases, weights, _MAX_CLAUSES - len(passing) - sum(map(len, required)))
    if not all(required) or not (required or scored):
        return _NOTHING
    passing += [{"bool": {"should": group}} for group in required]
    return {"bool": {"should": scored, "filter": passing, "minimum_should_match": 0 if required else 1}}


def _filter_clauses(filters: Filters) -> list[Json]:
    clauses: list[Json] = [{"terms": {f"facets.{facet}": sorted(any_)}} for facet, any_ in filters.keywords]
    if filters.since is not None or filters.until is not None:
        clauses.append({"range": {"timestamp": {"gte": filters.since, "lte": filters.until}}})
    if filters.ids is not None:
        clauses.append({"terms": {"id": sorted(filters.ids)}})
    return clauses


def _any_of(phrases: tuple[Phrase, ...], weights: dict[Field, float]) -> list[Json]:
    terms = _terms(phrases)
    return _phrase_clauses(phrases, weights) + [_unscored(field, terms) for field in weights if terms]


def _scored(phrases: tuple[Phrase, ...], weights: dict[Field, float], room: int) -> list[Json]:
    """Each term in each field is a clause. Those past `room` still match, but add nothing to the score."""
    clauses, terms = _phrase_clauses(phrases, weights), _terms(phrases)
    room -= len(clauses) + len(weights)
    for field, weight in weights.items():
        fit = max(room, 0)
        if terms[:fit]:
            clauses.append({"match": {f"tokens.{field}": {"query": " ".join(terms[:fit]), "boost": weight}}})
        if terms[fit:]:
            clauses.append(_unscored(field, terms[fit:]))
        room -= len(terms)
    return clauses


def _phrase_clauses(phrases: Iterable[Phrase], weights: dict[Field, float]) -> list[Json]:
    return [
        {"match_phrase": {f"tokens.{field}": {"query": " ".join(phrase), "boost": weights.get(field, 0)}}}
        for phrase in phrases
        if len(phrase) > 1
        for field in _PHRASE_FIELDS
    ]


def _terms(phrases: Iterable[Phrase]) -> list[str]:
    return [phrase[0] for phrase in phrases if len(phrase) == 1]


def _unscored(field: Field, terms: list[str]) -> Json:
    return {"terms": {f"tokens.{field}": terms, "boost": 0}}
