"""Scoring and diversifying hits from any engine."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gistrank.checks import check_choice, check_count
from gistrank.configuration import Configuration
from gistrank.documents import FIELD_NAMES
from gistrank.errors import InputError, LimitError
from gistrank.mmr import Scores
from gistrank.ranking import scoring
from gistrank.ranking.column import PROSE
from gistrank.ranking.copies import prints_of
from gistrank.ranking.coverage import unit_rows
from gistrank.ranking.ordering import ordering
from gistrank.ranking.scorers.registry import load_scorer, scorer_names
from gistrank.ranking.stages import Ranking, Stage, rank
from gistrank.records import Json, Vectors
from gistrank.search.metadata import chosen
from gistrank.search.parsing import check_length, parse
from gistrank.search.request import DEFAULT_SCORER, DIVERSIFIERS, check_diversity, check_query
from gistrank.search.results import Hit
from gistrank.stores.protocol import Candidate
from gistrank.text.analysis import analyze
from gistrank.text.languages import identify

BY_MEANING = ("semantic", "hybrid")  # scorers of `rerank` alone, named after the modes of a search
RANK_DECAY = 0.15  # hits with no scores get (1 + place / 10) ^ -this: the order, and little else
_QUERY_SAMPLE = 2000  # characters: enough to tell that a query is long
_NAMES = {
    "id": FIELD_NAMES["id"],
    "title": FIELD_NAMES["title"],
    "text": (*FIELD_NAMES["text"], "page_content", "passage", "snippet"),
    "score": ("score", "_score"),
    "vector": ("vector", "embedding"),
}


def rerank(
    query: str,
    hits: Iterable[Any],
    diversity: float | None = None,
    top: int = 10,
    scorer: str | None = None,
    model: str | None = None,
    *,
    diversifier: str = "coverage",
    explain: bool = False,
    fields: Mapping[str, str] | None = None,
    fold: bool = True,
    encode: bool = True,
    query_vector: ArrayLike | None = None,
    settings: Configuration | None = None,
) -> list[Json]:
    """The best `top` hits, each with its own keys plus `rank`, `score` and, where some were folded into it,
    the ids of its `copies`.

    A hit is a mapping, a string, a LangChain document, or OpenSearch's with its `_source`. `fields` names
    the key of its `id`, `title`, `text`, `score` or `vector`, where that is unusual. Relevance is the
    `scorer`'s, else the hits' own `score` (higher is better), else their order. Hits that bring no `vector`
    are encoded by `model`, or without `encode` compared by their words. `query_vector` goes with theirs.
    """
    settings = (
        (settings.updated(model=model) if model else settings)
        if settings
        else Configuration.load(model=model)
    )
    check_query(query)
    check_diversity(diversity)
    check_count("top", top)
    check_choice("diversifier", diversifier, DIVERSIFIERS)
    stages = [] if scorer is None else _rescoring(query, scorer, settings)
    if unknown := set(fields or ()) - _NAMES.keys():
        raise InputError(f"fields are {', '.join(_NAMES)}; not {min(unknown)!r:.60}")
    given = _records(hits, settings.max_rerank_hits)
    known = [read_hit(hit, number, fields) for number, hit in enumerate(given, 1)]
    stages = stages or [partial(_given, _given_scores(known))]
    diversity = settings.search_diversity if diversity is None else diversity
    vectors = _given_vectors(known, partly=not encode)
    if given and encode and (scorer or vectors is None) and not any(hit["titled"] for hit in known):
        keys = ", ".join(map(str, _flat(given[0])))
        raise InputError(
            f"no hit has a text or a title among its keys ({keys:.200}); name it: --field text=KEY"
        )
    asked = None if query_vector is None or vectors is None else _units([query_vector], len(vectors[0]))[0]
    chance = None if asked is None else 0.0
    compared = diversity and top and len(given) > 1 and vectors is None
    if given and encode and (compared or (scorer in BY_MEANING and asked is None)):
        vectors, asked, chance = _encoded(query[:_QUERY_SAMPLE], known, settings)
    elif given and scorer in BY_MEANING and asked is None:
        raise InputError(f"without encoding, the scorer {scorer} needs the hits' vectors and a query_vector")
    rows = [None] * len(known) if vectors is None else vectors
    documents = [
        _candidate(hit, row, asked, fold and bool(diversity)) for hit, row in zip(known, rows, strict=True)
    ]
    parsed = parse(
        query if scorer else query[:_QUERY_SAMPLE], Counter(document.lang for document in documents)
    )
    stages += ordering(diversity, diversifier, top, fold=fold, query=asked, chance=chance)
    ranking = rank(parsed, documents, stages)
    reranked = []
    for place, row in enumerate(ranking.order[:top], 1):
        hit = {**given[row], "rank": place, "score": float(ranking.scores[row])}
        if copies := ranking.copies.get(row):
            hit["copies"] = [ranking.ids[copy] for copy in copies]
        if explain:
            hit["explanation"] = ranking.explain(row).to_json()
        reranked.append(hit)
    return reranked


def read_hit(hit: Mapping[str, Any], number: int, fields: Mapping[str, str] | None = None) -> Json:
    """The hit under our names. With no id, its place in the list stands for one."""
    flat = _flat(hit)
    known = {str(key).lower(): value for key, value in flat.items() if value is not None}
    found = {
        ours: next((known[name] for name in usual if name in known), None) for ours, usual in _NAMES.items()
    }
    found |= {ours: chosen(known, [theirs]).get(theirs) for ours, theirs in (fields or {}).items()}
    found["titled"] = found["title"] is not None or found["text"] is not None
    for name in PROSE:
        if not isinstance(found[name], str | int | float | None):
            raise InputError(f"hit {number}: {name} must be a string, not {found[name]!r:.60}")
        found[name] = "" if found[name] is None else str(found[name]).encode(errors="replace").decode()
    return found | {"id": number if found["id"] is None else found["id"]}


def _flat(hit: Mapping[str, Any]) -> Mapping[str, Any]:
    inner = hit.get("_source", hit.get("metadata") if "page_content" in hit else None)
    return {**inner, **hit} if isinstance(inner, Mapping) else hit


def _records(hits: object, limit: int) -> list[Mapping[str, Any]]:
    if isinstance(hits, str | bytes | Mapping) or not isinstance(hits, Iterable):
        raise InputError(f"hits must be a list of objects or strings, not {hits!r:.60}")
    records = []
    for number, hit in enumerate(hits, 1):
        if number > limit:
            raise LimitError(f"there are over {limit:,} hits (GISTRANK_MAX_RERANK_HITS)")
        if isinstance(hit, Hit):
            hit = hit.to_json()
        elif isinstance(hit, str):
            hit = {"id": number, "text": hit}
        elif hasattr(hit, "page_content"):
            names = ("id", "page_content", "metadata")
            hit = {name: value for name in names if (value := getattr(hit, name, None)) is not None}
        elif not isinstance(hit, Mapping):
            raise InputError(f"hit {number} must be a string or an object with a text, not {hit!r:.60}")
        records.append(hit)
    return records


def _rescoring(query: str, scorer: str, settings: Configuration) -> list[Stage]:
    check_choice("scorer", scorer, [*BY_MEANING, *scorer_names()])
    check_length(query, settings.max_query_terms)
    if scorer == "semantic":
        return [scoring.meaning]
    weights = {name: weight for name, weight in settings.field_weights.items() if name in PROSE}
    words = scoring.Words(load_scorer(DEFAULT_SCORER if scorer == "hybrid" else scorer, settings), weights)
    return [words, scoring.Blend(settings.semantic_weight)] if scorer == "hybrid" else [words]


def _given(scores: Scores, ranking: Ranking) -> Ranking:
    return ranking.add("given", scores)


def _candidate(hit: Json, vector: "Vectors | None", asked: "Vectors | None", fold: bool) -> Candidate:
    title, text = hit["title"], hit["text"]
    lang = identify(f"{title}\n{text}") if title or text else "en"
    tokens = {name: " ".join(analyze(hit[name], lang)) if hit[name] else "" for name in PROSE}
    cosines = () if vector is None or asked is None or not vector.any() else [float(vector @ asked)]
    prints = prints_of(tokens) if fold else ()
    return Candidate(hit["id"], title, text, None, None, {}, tokens, vector, cosines, lang, prints)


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


def _given_vectors(hits: Sequence[Json], *, partly: bool) -> "Vectors | None":
    """Zeros for a hit that has none, if only some need have one."""
    given = (
        [hit["vector"] for hit in hits if hit["vector"] is not None]
        if partly
        else _all_or_none(hits, "vector")
    )
    if not given:
        return None
    units = _units(given)
    vectors = np.zeros((len(hits), units.shape[1]), np.float32)
    vectors[[hit["vector"] is not None for hit in hits]] = units
    return vectors


def _units(given: Sequence[Any], length: int | None = None) -> Vectors:
    try:
        with np.errstate(over="ignore"):
            vectors = np.asarray_chkfinite(given, np.float32)
    except (TypeError, ValueError, OverflowError):
        vectors = np.empty(0, np.float32)
    if vectors.ndim != 2 or not vectors.size or length not in (None, vectors.shape[1]):
        raise InputError("every vector must be a list of finite numbers, and all of one length")
    return unit_rows(vectors)


def _encoded(
    query: str, hits: Sequence[Json], settings: Configuration
) -> tuple[Vectors, Vectors, float | None]:
    """The hits' vectors, the query's and, if the model can read that, its cosine for unrelated texts."""
    from gistrank.encoders.embedding import embed_queries, embed_texts
    from gistrank.encoders.loading import load_encoder

    encoder = load_encoder(settings.model, settings.device)
    vectors = embed_texts(encoder, [f"{hit['title']}\n{hit['text']}".strip() for hit in hits])
    asked = embed_queries(encoder, [query])[0]
    return vectors, asked, encoder.chance_similarity if asked.any() else None
