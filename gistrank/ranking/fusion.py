"""Hybrid scores: a weighted sum of scaled scores, which beats reciprocal rank fusion, with feedback."""

from dataclasses import dataclass, replace

import numpy as np

from gistrank.mmr import Scores
from gistrank.ranking.settings import RankingSettings
from gistrank.records import Vectors

# A hit that scores this much below the best counts 1/e as much in the feedback. Chosen on Cranfield.
FEEDBACK_WIDTH = 0.04
SPECIFIC_WORDS = 4  # from this length of query on, feedback has its full weight


@dataclass(frozen=True, slots=True)
class Fusion:
    """blend = (1 - semantic_weight) * lexical / the pool's best + semantic_weight * cosine / the pool's best
    score = (1 - feedback_weight) * blend + feedback_weight * similarity to the hits with the best blends

    The feedback is Rocchio's (1971), with no second search. A document that the model cannot read has NaN
    for a cosine, and its words alone speak for it.
    """

    semantic_weight: float
    feedback_weight: float
    best_lexical: float = 1
    best_cosine: float = 1
    leaders: "Vectors | None" = None  # their mean

    @classmethod
    def for_query(cls, settings: RankingSettings, words: int) -> "Fusion":
        """A short query may mean several things, and feedback would settle on one of them."""
        trust = min(max(words - 1, 0) / (SPECIFIC_WORDS - 1), 1)
        return cls(settings.semantic_weight, settings.feedback_weight * trust)

    def fitted(self, lexical: Scores, cosines: Scores, vectors: Vectors) -> "Fusion":
        """With the scales and the leaders of this pool, which then serve for the hits past it too."""
        best_lexical, best_cosine = np.abs(lexical).max(), np.nan_to_num(cosines).max(initial=0)
        scaled = replace(self, best_lexical=best_lexical or 1, best_cosine=best_cosine or 1)
        blend = scaled._blend(lexical, cosines)
        shares = np.exp((blend - blend.max()) / FEEDBACK_WIDTH)
        return replace(scaled, leaders=(shares / shares.sum()).astype(np.float32) @ vectors)

    def feedback(self, vectors: Vectors) -> Scores:
        assert self.leaders is not None
        return np.asarray(np.maximum(np.vecdot(vectors, self.leaders), 0))

    def scores(self, lexical: Scores, cosines: Scores, vectors: Vectors) -> Scores:
        blend = self._blend(lexical, cosines)
        return np.where(
            np.isnan(cosines), blend, blend + self.feedback_weight * (self.feedback(vectors) - blend)
        )

    def _blend(self, lexical: Scores, cosines: Scores) -> Scores:
        words = lexical / self.best_lexical
        meaning = np.where(np.isnan(cosines), words, np.maximum(cosines, 0) / self.best_cosine)
        return (1 - self.semantic_weight) * words + self.semantic_weight * meaning
