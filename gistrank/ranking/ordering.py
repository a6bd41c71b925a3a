"""The stages that turn scores into the order in which hits are shown."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from gistrank.mmr import Scores, mmr
from gistrank.ranking.ambiguity import ambiguity, scaled
from gistrank.ranking.copies import Copies
from gistrank.ranking.coverage import Coverage, unit_rows
from gistrank.ranking.stages import Ranking, Stage
from gistrank.records import Json, Vectors

MOST_COMPARED = 2000  # the best hits, which are compared pair by pair; any others follow by relevance
NEGLIGIBLE = 0.005  # so little diversity would only swap hits that are as good as each other


def ordering(
    diversity: float,
    diversifier: str,
    count: int,
    *,
    fold: bool = True,
    query: "Vectors | None" = None,
    chance: float | None = None,
) -> list[Stage]:
    """They settle the first `count` hits of one order that does not depend on `count`.

    `query` is the query's vector, and `chance` the model's cosine for unrelated texts, where they are known.
    """
    if not diversity:
        return [by_relevance]
    if diversifier == "textbook":
        return [by_relevance, partial(textbook, diversity, count)]
    return [by_relevance, *[folded] * fold, partial(covering, diversity, count, query, chance)]


def by_relevance(ranking: Ranking) -> Ranking:
    order, relevance = np.argsort(-ranking.scores, kind="stable").tolist(), _relevance(ranking)
    return replace(ranking, order=order).noting(
        lambda row: {"relevance": float(relevance[row]), "relevance_rank": order.index(row) + 1}
    )


def folded(ranking: Ranking) -> Ranking:
    """The most relevant of some copies is the hit."""
    documents, places = ranking.documents, {row: place for place, row in enumerate(ranking.order)}
    groups = Copies([d.tokens for d in documents], [d.prints for d in documents]).groups(
        range(len(documents))
    )
    ranked = (sorted(group, key=places.__getitem__) for group in groups if len(group) > 1)
    copies = {first: rest for first, *rest in ranked}
    gone = {row for rest in copies.values() for row in rest}
    return replace(ranking, order=[row for row in ranking.order if row not in gone], copies=copies)


def covering(
    diversity: float, count: int, query: "Vectors | None", chance: float | None, ranking: Ranking
) -> Ranking:
    rows, words = list(ranking.order[:MOST_COMPARED]), ranking.query.words
    vectors = _vectors(ranking)[rows]
    doubt = ambiguity(vectors, query, chance, words)
    diversity = scaled(diversity, doubt)
    ranking = ranking.noting(lambda _: {"ambiguity": doubt, "diversity": diversity})
    if diversity < NEGLIGIBLE:
        return ranking
    coverage = Coverage(vectors)
    picks = list(islice(coverage.order(_relevance(ranking)[rows], diversity, words), count))
    support = dict(zip(rows, coverage.support.tolist(), strict=True))
    picked = _picked(ranking, [rows[pick] for pick in picks], lambda at: coverage.likeness(picks[at])[picks])
    return picked.noting(lambda row: {"support": support.get(row)})


def pinned(ids: Sequence[str], ranking: Ranking) -> Ranking:
    """These documents come first, in this order. One that was folded takes the place of its hit."""
    groups = {row: [row, *ranking.copies.get(row, ())] for row in ranking.order}
    first: dict[int, list[int]] = {}
    for row in (ranking.ids.index(id) for id in ids if id in ranking.ids):
        if (hit := next((hit for hit, group in groups.items() if row in group), None)) is not None:
            first[row] = [copy for copy in groups.pop(hit) if copy != row]
    moved = replace(ranking, order=[*first, *groups], copies={**ranking.copies, **first})
    return moved.noting(lambda row: {"pinned": row in first})


def textbook(diversity: float, count: int, ranking: Ranking) -> Ranking:
    vectors = _vectors(ranking)
    rows = textbook_mmr(_relevance(ranking), vectors, diversity, count)
    return _picked(ranking, rows, lambda at: vectors[rows] @ vectors[rows[at]])


def textbook_mmr(relevance: Scores, units: Vectors, diversity: float, count: int) -> list[int]:
    """MMR on plain cosines (Carbonell and Goldstein, 1998), kept for comparison."""
    return list(islice(mmr(relevance, lambda pick: units.dot(units[pick]), diversity), count))


def _picked(ranking: Ranking, rows: Sequence[int], likeness: Callable[[int], Scores]) -> Ranking:
    """With these rows first. `likeness` takes a place among them, and gives that hit's likeness to each."""
    places = {row: place for place, row in enumerate(rows)}

    def facts(row: int) -> Json:
        if row not in places:
            return {}
        earlier = likeness(places[row])[: places[row]]
        most = float(earlier.max(initial=0))
        return {"redundancy": most, "resembles": ranking.ids[rows[int(earlier.argmax())]] if most else None}

    return replace(ranking, order=[*rows, *(row for row in ranking.order if row not in places)]).noting(facts)


def _relevance(ranking: Ranking) -> Scores:
    """Each score's share of the best. Where some are negative, 0 stands for the lowest."""
    halves = ranking.scores / 2  # the range of finite scores may overflow
    above = halves - halves.min(initial=0)
    return np.asarray(above / best if (best := above.max()) else np.ones(len(above)))


def _vectors(ranking: Ranking) -> Vectors:
    """Hits that have none are compared by their terms, hashed into one."""
    vectors = ranking.vectors.copy()
    for row in np.flatnonzero(~vectors.any(axis=1)).tolist():
        tokens = ranking.documents[row].tokens
        for code in {zlib.crc32(term.encode()) for term in f"{tokens['title']} {tokens['text']}".split()}:
            vectors[row, (code >> 1) % vectors.shape[1]] += 1 if code & 1 else -1
    return unit_rows(vectors)
