"""Ordering hits so that the first ones cover what the query may mean."""

from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from gistrank.mmr import Scores, mmr
from gistrank.ranking.copies import Terms, fold_copies
from gistrank.ranking.results import Explanation
from gistrank.ranking.textbook import textbook_mmr
from gistrank.records import Vectors


def unit_rows(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-12)[:, None])


def spread(scores: Scores) -> Scores:
    """From 0 for the lowest to 1 for the highest; 1 where all are equal."""
    halves = scores / 2  # the range of finite scores may overflow
    width = np.ptp(halves) if len(scores) else 0
    return (halves - halves.min()) / width if width else np.ones(len(scores))


def share_of_best(scores: Scores) -> Scores:
    return scores / scores.max() if len(scores) and scores.min() >= 0 < scores.max() else spread(scores)


@dataclass(frozen=True, slots=True)
class Arrangement:
    """Rows of the pool, in the order to show them."""

    order: list[int]  # as many as were asked for
    size: int  # rows left once copies are folded
    scores: Scores
    relevance: Scores
    copies: dict[int, list[int]] = field(default_factory=dict)
    vectors: "Vectors | None" = None  # unit rows, as the diversifier compared them
    support: Scores | None = None

    def explain(self, place: int, ids: list[str]) -> Explanation:
        row, earlier = self.order[place], self.order[:place]
        score = self.scores[row]
        rank = 1 + np.count_nonzero(self.scores > score) + np.count_nonzero(self.scores[:row] == score)
        support = None if self.support is None else float(self.support[row])
        explanation = Explanation(float(self.relevance[row]), int(rank), support=support)
        if self.vectors is None or not earlier:
            return explanation
        similarities = self.vectors[earlier] @ self.vectors[row]
        nearest = int(similarities.argmax())
        redundancy = float(similarities[nearest])
        resembles = ids[earlier[nearest]] if redundancy > 0 else None
        return replace(explanation, redundancy=max(redundancy, 0.0), resembles=resembles)


def by_relevance(scores: Scores, count: int) -> Arrangement:
    return Arrangement(
        np.argsort(-scores, kind="stable")[:count].tolist(), len(scores), scores, spread(scores)
    )


def diversified(
    scores: Scores, vectors: Vectors, terms_of: Terms, *, count: int, diversity: float, diversifier: str
) -> Arrangement:
    """The first `count` of one ordering that does not depend on `count`. `vectors` has unit or zero rows."""
    if diversifier == "textbook":
        relevance = share_of_best(scores)
        order = textbook_mmr(relevance, vectors, diversity, count)
        return Arrangement(order, len(scores), scores, relevance, vectors=vectors)
    copies = fold_copies(np.argsort(-scores, kind="stable").tolist(), vectors, terms_of)
    kept = list(copies)
    relevance = spread(scores)
    centred = unit_rows(vectors - vectors[kept].mean(axis=0))
    own = centred[kept]
    picks = mmr(relevance[kept], lambda pick: own @ own[pick], diversity)
    return Arrangement(
        [kept[pick] for pick in islice(picks, count)], len(kept), scores, relevance, copies, centred
    )
