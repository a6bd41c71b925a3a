"""The stages that say how relevant each document is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gistrank.mmr import Scores
from gistrank.ranking.lexical import LexicalScores, Statistics, own_statistics
from gistrank.ranking.scorers.protocol import Scorer
from gistrank.ranking.stages import Ranking
from gistrank.records import Field

# A hit that scores this much below the best counts 1/e as much in the feedback. Chosen on Cranfield.
FEEDBACK_WIDTH = 0.04
SPECIFIC_WORDS = 4  # from this length of query on, feedback has its full weight


@dataclass(frozen=True, slots=True)
class Words:
    """A scorer's lexical score. With no `statistics`, the documents are the whole collection."""

    scorer: Scorer
    weights: Mapping[Field, float]
    statistics: Statistics | None = None

    def __call__(self, ranking: Ranking) -> Ranking:
        query, columns = ranking.query, ranking.columns
        known = self.statistics or {
            name: own_statistics([columns[name]], query.phrases) for name in self.weights
        }
        found = LexicalScores(self.scorer, query, columns, known, self.weights)
        return ranking.add("words", found.total).noting(
            lambda row: {"lexical": float(found.total[row]), "terms": found.explain(row)}
        )


def meaning(ranking: Ranking) -> Ranking:
    """The best passage's cosine."""
    return ranking.add("meaning", np.nan_to_num(_cosines(ranking)))


@dataclass(frozen=True, slots=True)
class Blend:
    """(1 - weight) * score / the pool's best + weight * cosine / the pool's best, which beats reciprocal rank
    fusion. Where the model cannot read a document, its words alone speak for it."""

    weight: float
    chance: float = 0  # the model's cosine for unrelated texts, which counts as 0

    def __call__(self, ranking: Ranking) -> Ranking:
        cosines = _cosines(ranking) - self.chance
        weights, cosines = self.weight * ~np.isnan(cosines), np.fmax(cosines, 0)
        best_score, best_cosine = np.abs(ranking.scores[ranking.pool]).max(), cosines[ranking.pool].max()
        return ranking.add(
            "meaning", weights * cosines / (best_cosine or 1), (1 - weights) / (best_score or 1)
        )


@dataclass(frozen=True, slots=True)
class Feedback:
    """(1 - weight) * score + weight * similarity to the best hits: Rocchio (1971), with no second search.

    A short query may mean several things, and feedback would settle on one of them.
    """

    weight: float
    chance: float = 0

    def __call__(self, ranking: Ranking) -> Ranking:
        weight = self.weight * min(max(ranking.query.words - 1, 0) / (SPECIFIC_WORDS - 1), 1)
        if not weight:
            return ranking
        scores = ranking.scores[ranking.pool]
        shares = np.exp((scores - scores.max()) / FEEDBACK_WIDTH)
        leaders = (shares / shares.sum()).astype(np.float32) @ ranking.vectors[ranking.pool]
        likeness = np.maximum(np.vecdot(ranking.vectors, leaders) - self.chance, 0) / (1 - self.chance)
        weights = weight * ~np.isnan(_cosines(ranking))
        fed = ranking.add("feedback", weights * likeness, 1 - weights)
        return fed.noting(lambda row: {"feedback": float(likeness[row])})


def _cosines(ranking: Ranking) -> Scores:
    """NaN where the model cannot read the document."""
    return np.array([document.similarity for document in ranking.documents], float)
