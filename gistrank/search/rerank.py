"""Scoring and diversifying hits from any engine."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gistrank.checks import check_choice, check_count
from gistrank.configuration import Configuration
from gistrank.documents import FIELD_NAMES
from gistrank.errors import InputError, LimitError
from gistrank.mmr import Scores
from gistrank.ranking.column import PROSE
from gistrank.ranking.coverage import unit_rows
from gistrank.ranking.ordering import ordering
from gistrank.ranking.scorers.registry import load_scorer
from gistrank.ranking.scoring import Words
from gistrank.ranking.stages import Stage, rank
from gistrank.records import Json, Vectors
from gistrank.search.parsing import check_length, parse
from gistrank.search.request import DIVERSIFIERS, check_diversity, check_query
from gistrank.search.results import Hit
from gistrank.stores.protocol import Candidate
from gistrank.text.analysis import analyze
from gistrank.text.languages import identify

RANK_DECAY = 0.15  # hits with no scores get (1 + place / 10) ^ -this: the order, and little else
_QUERY_SAMPLE = 2000  # characters: enough to tell that a query is long
_NAMES = {
    "id": FIELD_NAMES["id"],
    "title": FIELD_NAMES["title"],
    "text": (*FIELD_NAMES["text"], "snippet"),
    "score": ("score", "_score"),
    "vector": ("vector", "embedding"),
}


def rerank(
    query: str,
    hits: Iterable[Mapping[str, Any] | Hit],
    diversity: float | None = None,
    top: int = 10,
    scorer: str | None = None,
    model: str | None = None,
    *,
    diversifier: str = "coverage",
    explain: bool = False,
    settings: Configuration | None = None,
) -> list[Json]:
    """The best `top` hits, each with its own keys plus `rank`, `score` and, where some were folded into it,
    the ids of its `copies`.

    Relevance is the `scorer`'s, else the hits' own `score` (higher is better), else their order. Hits that
    bring no `vector` are encoded by `model`. OpenSearch's hits, with their `_source`, are read as they are.
    """
    settings = settings.updated(model=model) if settings else Configuration.load(model=model)
    check_query(query)
    check_diversity(diversity)
    check_count("top", top)
    check_choice("diversifier", diversifier, DIVERSIFIERS)
    given = _records(hits, settings.max_rerank_hits)
    fields = [read_hit(hit, number) for number, hit in enumerate(given, 1)]
    diversity = settings.search_diversity if diversity is None else diversity
    vectors = _vectors(fields, settings) if diversity and top and len(given) > 1 else [None] * len(given)
    documents = list(map(_candidate, fields, vectors))
    if scorer is None:
        scores, query = _given_scores(fields), query[:_QUERY_SAMPLE]
        first: Stage = lambda ranking: ranking.add("given", scores)  # noqa: E731
    else:
        check_length(query, settings.max_query_terms)
        weights = {name: weight for name, weight in settings.field_weights.items() if name in PROSE}
        first = Words(load_scorer(scorer, settings), weights)
    parsed = parse(query, Counter(document.lang for document in documents))
    ranked = rank(parsed, documents, [first, *ordering(diversity, diversifier, top)])
    reranked = []
    for place, row in enumerate(ranked.order[:top], 1):
        hit = {**given[row], "rank": place, "score": float(ranked.scores[row])}
        if copies := ranked.copies.get(row):
            hit["copies"] = [ranked.ids[copy] for copy in copies]
        if explain:
            hit["explanation"] = ranked.explain(row).to_json()
        reranked.append(hit)
    return reranked


def _records(hits: object, limit: int) -> list[Mapping[str, Any]]:
    if isinstance(hits, str | bytes | Mapping) or not isinstance(hits, Iterable):
        raise InputError(f"hits must be a list of objects, not {hits!r:.60}")
    records = []
    for number, hit in enumerate(hits, 1):
        if number > limit:
            raise LimitError(f"there are over {limit:,} hits (GISTRANK_MAX_RERANK_HITS)")
        if not isinstance(hit, Mapping | Hit):
            raise InputError(f"hit {number} must be an object with a text, not {hit!r:.60}")
        records.append(hit.to_json() if isinstance(hit, Hit) else hit)
    return records


def read_hit(hit: Mapping[str, Any], number: int) -> Json:
    """The hit under our names. With no id, its place in the list stands for one."""
    source = hit.get("_source")
    flat = {**source, **hit} if isinstance(source, Mapping) else hit
    known = {str(key).lower(): value for key, value in flat.items() if value is not None}
    fields = {
        ours: next((known[name] for name in usual if name in known), None) for ours, usual in _NAMES.items()
    }
    for name in PROSE:
        if not isinstance(fields[name], str | int | float | None):
            raise InputError(f"hit {number}: {name} must be a string, not {fields[name]!r:.60}")
        fields[name] = "" if fields[name] is None else str(fields[name]).encode(errors="replace").decode()
    return fields | {"id": number if fields["id"] is None else fields["id"]}


def _candidate(hit: Json, vector: "Vectors | None") -> Candidate:
    lang = identify(f"{hit['title']}\n{hit['text']}")
    tokens = {name: " ".join(analyze(hit[name], lang)) for name in PROSE}
    return Candidate(hit["id"], hit["title"], hit["text"], None, None, {}, tokens, vector, None, lang)


def _all_or_none(fields: Sequence[Json], name: str) -> list[Any]:
    values = [hit[name] for hit in fields if hit[name] is not None]
    if values and len(values) < len(fields):
        number = next(number for number, hit in enumerate(fields, 1) if hit[name] is None)
        raise InputError(f"hit {number} has no {name}, though others have: give one to every hit, or to none")
    return values


def _given_scores(fields: Sequence[Json]) -> Scores:
    scores = _all_or_none(fields, "score")
    for number, score in enumerate(scores, 1):
        is_number = isinstance(score, int | float | np.number) and not isinstance(score, bool)
        if not is_number or not abs(score) <= sys.float_info.max:
            raise InputError(f"hit {number}: score must be a finite number, not {score!r:.60}")
    return np.array(scores, float) if scores else (1 + np.arange(len(fields)) / 10) ** -RANK_DECAY


def _vectors(fields: Sequence[Json], settings: Configuration) -> Vectors:
    if given := _all_or_none(fields, "vector"):
        try:
            with np.errstate(over="ignore"):
                vectors = np.asarray_chkfinite(given, np.float32)
        except (TypeError, ValueError, OverflowError):
            vectors = np.empty(0, np.float32)
        if vectors.ndim != 2 or not vectors.size:
            raise InputError("every hit's vector must be a list of finite numbers, and all of one length")
        return unit_rows(vectors)
    from gistrank.encoders.embedding import embed_texts
    from gistrank.encoders.loading import load_encoder

    encoder = load_encoder(settings.model, settings.device)
    return embed_texts(encoder, [f"{hit['title']}\n{hit['text']}".strip() for hit in fields])
