"""Queries and filters as OpenSearch's JSON. Users' words travel only as values, never as syntax."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from gistrank.records import Field, Json, Vectors
from gistrank.stores.opensearch.dialect import Dialect
from gistrank.stores.opensearch.entries import whole_numbers
from gistrank.stores.opensearch.mapping import LIVE
from gistrank.stores.protocol import (
    COMPLETIONS,
    FAVOUR,
    MAX_DEPTH,
    Candidate,
    Filters,
    Phrase,
    Ranked,
    Sort,
    TermQuery,
)

EVERYTHING: Json = {"bool": {"filter": [LIVE]}}
_NOTHING: Json = {"match_none": {}}
_MAX_CLAUSES = 1000  # a server takes 1,024 by default; the rest are for what a search adds
_MIN_NEIGHBOURS = 100  # HNSW explores as many nodes as it is asked for, and asked for few it misses some
_PHRASE_FIELDS: tuple[Field, ...] = ("text", "title", "aside")
_SCORED_FIRST: tuple[Field, ...] = (*_PHRASE_FIELDS, "keyphrases", "aliases", "similar")

# A hit's id comes with its sort values, so that the server reads no stored field.
_BARE: Json = {"stored_fields": "_none_"}
STAMPS: Json = {"seq_no_primary_term": True, "sort": ["_score", "id"]}  # which write of each hit was found
CARDS: Json = STAMPS | {"docvalue_fields": ["card"]}
# A hit's sort values are its score or the like, its id, and its `text` keyword unless a card has that.
_RANKED = ["_score", "id", "facets.text"]
# Exact while no shard has more different texts among the matches than `shard_size`.
_REPEATED = {"field": "facets.text", "min_doc_count": 2, "size": 10_000, "shard_size": 30_000}


def lexical_search(query: TermQuery | None, filters: Filters, limit: int, sort: Sort | None = None) -> Json:
    search = _BARE | {
        "query": selection(query, filters),
        "size": min(limit, MAX_DEPTH),
        "track_total_hits": True,
    }
    if query and limit and not sort:
        repeated = {"terms": _REPEATED | {"execution_hint": "map"}}
        return search | {"sort": _RANKED, "aggs": {"repeated": repeated}}
    return search | {"sort": [_sorting(sort) if sort else "_score", "id"]}


def word_search(near: Iterable[str], prefix: str, any_start: bool) -> Json:
    """Neither part is one of the queries that a cluster may forbid as expensive."""
    options = {"field": "words", "size": 100, "suggest_mode": "always", "min_word_length": 1}
    options |= {"prefix_length": int(not any_start), "accuracy": 0, "max_term_freq": 10**9}
    search: Json = {"size": 0, "track_total_hits": False}
    if suggest := {str(number): {"text": word, "term": options} for number, word in enumerate(near)}:
        search["suggest"] = suggest
    if prefix:
        search["query"] = {"bool": {"filter": {"prefix": {"words.start": prefix[:3]}}}}
        search["aggs"] = {
            "words": {"terms": {"field": "words", "include": f"{escaped(prefix)}.*", "size": COMPLETIONS}}
        }
    return search


def escaped(prefix: str) -> str:
    """In a Lucene pattern, a backslash before anything but a letter makes it plain."""
    return re.sub(r"\W", r"\\\g<0>", prefix)


def _sorting(sort: Sort) -> Json:
    order = {"order": "desc" if sort.descending else "asc", "missing": "_last"}
    if sort.key is None:
        return {"timestamp": order}
    return {
        "orders.value": order | {"nested": {"path": "orders", "filter": {"term": {"orders.key": sort.key}}}}
    }


def vector_search(vector: Vectors, filters: Filters, limit: int, floor: float, dialect: Dialect) -> Json:
    size = min(limit, MAX_DEPTH)
    # Beside the clause, a filter would only thin out the k found.
    # By `LIVE`, OpenSearch 2 tells that a range or an exclusion concerns documents, and not their passages.
    among = {"bool": {"filter": [LIVE, *clauses]}} if (clauses := _filter_clauses(filters)) else None
    knn = dialect.knn_query("passages.vector", whole_numbers(vector), max(size, _MIN_NEIGHBOURS), among)
    nested = {"path": "passages", "score_mode": "max", "query": knn}
    return _BARE | {
        "query": {"nested": nested} if vector.any() else _NOTHING,
        "size": size,
        "sort": _RANKED,
        "min_score": max((1 + floor) / 2, 0),
    }


def lexical_hits(answer: Json, cards: Mapping[str, Candidate] | None = None) -> Ranked:
    orders, total = [hit["sort"] for hit in answer["hits"]["hits"]], answer["hits"]["total"]["value"]
    ids = [order[1] for order in orders]
    if "aggregations" not in answer:
        return Ranked(ids, [0.0] * len(orders), total)
    repeated = {
        bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["repeated"]["buckets"]
    }
    return Ranked(ids, [order[0] for order in orders], total, _texts(orders, cards), repeated)


def vector_hits(answer: Json, cards: Mapping[str, Candidate] | None = None) -> Ranked:
    orders = [hit["sort"] for hit in answer["hits"]["hits"]]
    ids, texts = [order[1] for order in orders], _texts(orders, cards)
    repeated = {text: count for text, count in Counter(texts.values()).items() if count > 1}
    return Ranked(ids, [2 * order[0] - 1 for order in orders], len(orders), texts, repeated)


def _texts(orders: list[Any], cards: Mapping[str, Candidate] | None) -> dict[str, str]:
    return {
        id_: text for _, id_, *rest in orders for text in (cards[id_].prints if cards else rest)[:1] if text
    }


def selection(query: TermQuery | None, filters: Filters) -> Json:
    """The live documents that match and pass. A tombstone has no tokens, so no query matches it."""
    passing = _filter_clauses(filters)
    if query is None:
        return {"bool": {"filter": [LIVE, *passing]}} if passing else EVERYTHING
    weights = {field: weight for field in _SCORED_FIRST if (weight := query.weights.get(field, 0)) > 0}
    room = _MAX_CLAUSES - 2 * len(passing) - len(filters.without) - 3 * len(filters.unwanted)
    room -= len(query.favoured)
    required = [_any_of(group, weights) for group in query.required]
    scored = _scored(query.phrases, weights, room - sum(map(len, required)))
    matching = _NOTHING
    if all(required) and (required or scored):
        groups = [{"bool": {"should": group}} for group in required]
        matching = {
            "bool": {"should": scored, "filter": groups, "minimum_should_match": 0 if required else 1}
        }
    if query.also:
        also = {"bool": {"filter": [LIVE, {"terms": {"id": sorted(query.also)}}]}}
        matching = {"bool": {"should": [matching, also]}}
    return {
        "bool": {"must": matching, "filter": passing, "should": [_favoured(query)] if query.favoured else []}
    }


def _favoured(query: TermQuery) -> Json:
    groups = [[_unscored("title", sorted(group))] for group in query.favoured]
    groups[-1] += [{"prefix": {"tokens.title": query.unfinished}}] if query.unfinished else []
    held = {"bool": {"filter": [{"bool": {"should": group}} for group in groups]}}
    return {"constant_score": {"filter": held, "boost": FAVOUR}}


def _filter_clauses(filters: Filters) -> list[Json]:
    clauses: list[Json] = [{"terms": {f"facets.{facet}": sorted(any_)}} for facet, any_ in filters.keywords]
    if filters.since is not None or filters.until is not None:
        clauses.append({"range": {"timestamp": {"gte": filters.since, "lte": filters.until}}})
    if filters.ids is not None:
        clauses.append({"terms": {"id": sorted(filters.ids)}})
    for ranges in filters.ranges:
        either = [{"range": {"facets.order": {"gte": low, "lte": high}}} for low, high in ranges]
        clauses.append({"bool": {"should": either}})
    barred = [{"terms": {f"facets.{facet}": sorted(any_)}} for facet, any_ in filters.without]
    if barred := barred + _any_of(filters.unwanted, dict.fromkeys(_PHRASE_FIELDS, 1)):
        clauses.append({"bool": {"must_not": barred}})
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
        if field != "aside" or field in weights
    ]


def _terms(phrases: Iterable[Phrase]) -> list[str]:
    return [phrase[0] for phrase in phrases if len(phrase) == 1]


def _unscored(field: Field, terms: list[str]) -> Json:
    return {"terms": {f"tokens.{field}": terms, "boost": 0}}
