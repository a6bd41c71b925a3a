"""Hybrid scores: a weighted sum of scaled scores, which beats reciprocal rank fusion."""

from dataclasses import dataclass

import numpy as np

from gistrank.mmr import Scores


@dataclass(frozen=True, slots=True)
class Fusion:
    """(1 - weight) * lexical / the pool's best + weight * cosine / the pool's best"""

    best_lexical: float
    best_cosine: float
    weight: float

    @classmethod
    def of_pool(cls, lexical: Scores, cosines: Scores, weight: float) -> "Fusion":
        return cls(
            float(np.abs(lexical).max()) or 1, float(np.nan_to_num(cosines).max(initial=0)) or 1, weight
        )

    def scores(self, lexical: Scores, cosines: Scores) -> Scores:
        """A document that the model cannot read has NaN for a cosine, and its words alone speak for it."""
        words = lexical / self.best_lexical
        meaning = np.where(np.isnan(cosines), words, np.maximum(cosines, 0) / self.best_cosine)
        return (1 - self.weight) * words + self.weight * meaning
