"""The order in which scored hits are shown, for search and for reranking alike."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from gistrank.mmr import Scores
from gistrank.ranking.column import Column
from gistrank.ranking.copies import fold_copies
from gistrank.ranking.coverage import Coverage, unit_rows
from gistrank.ranking.explanation import Explanation
from gistrank.ranking.textbook import textbook_mmr
from gistrank.records import Field, Vectors

MOST_COMPARED = 2000  # the best hits, which are compared pair by pair; any others follow by relevance


def share_of_best(scores: Scores) -> Scores:
    """From 0 to 1. Where some scores are negative, 0 stands for the lowest."""
    halves = scores / 2  # the range of finite scores may overflow
    above = halves - halves.min(initial=0)
    return np.asarray(above / best if (best := above.max(initial=0)) else np.ones(len(scores)))


@dataclass(frozen=True, slots=True)
class Arrangement:
    order: list[int]  # rows, as many as were asked for
    size: int  # rows left once copies are folded
    scores: Scores
    copies: dict[int, list[int]] = field(default_factory=dict)
    diversified: int = 0  # how many of `order` a diversifier picked; the next two speak of those
    likeness: Callable[[int], Scores] | None = None  # a place -> its hit's likeness to each earlier one
    support: Scores | None = None

    def explain(self, place: int, ids: list[str]) -> Explanation:
        row = self.order[place]
        score = self.scores[row]
        rank = 1 + np.count_nonzero(self.scores > score) + np.count_nonzero(self.scores[:row] == score)
        explanation = Explanation(float(share_of_best(self.scores)[row]), int(rank))
        if self.likeness is None or place >= self.diversified:
            return explanation
        likeness = self.likeness(place)
        redundancy = float(likeness.max(initial=0))
        return replace(
            explanation,
            support=None if self.support is None else float(self.support[place]),
            redundancy=redundancy,
            resembles=ids[self.order[likeness.argmax()]] if redundancy else None,
        )


def by_relevance(scores: Scores, count: int) -> Arrangement:
    return Arrangement(np.argsort(-scores, kind="stable")[:count].tolist(), len(scores), scores)


def diversified(
    scores: Scores,
    vectors: Vectors,
    column_of: Callable[[Field], Column],
    *,
    count: int,
    diversity: float,
    diversifier: str,
    words: int,
) -> Arrangement:
    """The first `count` of one ordering that does not depend on `count`.

    `vectors` has a unit row a hit, or zeros where there is none. `words` is the query's length.
    """
    count = min(count, len(scores))
    relevance, vectors = share_of_best(scores), _filled(vectors, column_of)
    if diversifier == "textbook":
        order = textbook_mmr(relevance, vectors, diversity, count)
        picked = vectors[order]
        return Arrangement(order, len(scores), scores, {}, len(order), lambda at: picked[:at] @ picked[at])
    ranked = np.argsort(-scores, kind="stable").tolist()
    copies = fold_copies(ranked[:MOST_COMPARED], column_of("title"), column_of("text"))
    kept, rest = list(copies), ranked[MOST_COMPARED:]
    coverage = Coverage(vectors[kept])
    picks = list(islice(coverage.order(relevance[kept], diversity, words), count))
    order = [kept[pick] for pick in picks] + rest[: count - len(picks)]
    return Arrangement(
        order=order,
        size=len(kept) + len(rest),
        scores=scores,
        copies=copies,
        diversified=len(picks),
        likeness=lambda place: coverage.likeness(picks[place])[picks[:place]],
        support=coverage.support[picks],
    )


def _filled(vectors: Vectors, column_of: Callable[[Field], Column]) -> Vectors:
    """Hits that the model cannot read are compared by their terms, hashed into a vector."""
    blank = np.flatnonzero(~vectors.any(axis=1)).tolist()
    if not blank:
        return vectors
    vectors, titles, texts = vectors.copy(), column_of("title").tokens, column_of("text").tokens
    for row in blank:
        for code in {zlib.crc32(term.encode()) for term in f"{titles[row]} {texts[row]}".split()}:
            vectors[row, (code >> 1) % vectors.shape[1]] += 1 if code & 1 else -1
    return unit_rows(vectors)
