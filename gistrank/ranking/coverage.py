"""MMR that covers what a query may mean. With d for the diversity, each pick has the highest

    relevance ^ exponent * ((1 - sqrt(d)) * prior + sqrt(d) * support) * product of (1 - d * likeness)

over the earlier picks. The first is the most relevant hit. docs/ranking.md gives the reasons.
The constants were chosen on AMBIENT, Cranfield and SciFact, each from a range of values that did as well.
"""

from collections.abc import Iterator

import numpy as np

from gistrank.mmr import Scores, mmr
from gistrank.records import Vectors

NEIGHBOURS = 3  # whose similarity is a hit's support
PRIOR_RANKS = 10  # the prior is 1 / sqrt(1 + rank / this)
EXPONENT_A_WORD = 5  # the exponent is this * (1 - d) * (the query's words - 2/3)
FULL_POOL = 50  # among fewer hits even a common meaning may stand alone, so support counts for less
FEW = 25  # the mean of fewer hits is their commonest subject and not the query's, so plain cosines take over
_TINY = 1e-6


def unit_rows(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), _TINY)[:, None])


class Coverage:
    """`vectors` are the hits' unit rows, the most relevant first."""

    def __init__(self, vectors: Vectors) -> None:
        # All hits share the query's topic; what is left without it tells their subjects apart.
        centred = unit_rows(vectors - vectors.mean(axis=0))
        similarity = np.maximum(centred @ centred.T, 0)
        # A hit's subject is the mean of its neighbourhood, which is steadier than its own wording.
        self._subjects = unit_rows(np.square(similarity) @ centred)
        self._plain = _stretched_cosines(vectors) if 1 < len(vectors) < FEW else None
        near = np.sort(similarity, axis=1)[:, -NEIGHBOURS - 1 : -1].sum(axis=1, dtype=float)
        lack = (near.max() - near) / max(np.ptp(near), _TINY)
        self.support: Scores = 1 - lack * min(len(vectors) / FULL_POOL, 1)

    def likeness(self, row: int) -> Scores:
        """Of every hit to this one, from 0 to 1."""
        likeness = np.maximum(self._subjects.dot(self._subjects[row]), 0)
        if self._plain is not None:
            likeness += (1 - (len(likeness) / FEW) ** 2) * (self._plain[row] - likeness)
        return np.asarray(np.minimum(likeness, 1 - _TINY), float)

    def order(self, relevance: Scores, diversity: float, words: int) -> Iterator[int]:
        """`relevance` falls from 1. In logarithms, the product is MMR's difference."""
        prior = (1 + np.arange(len(relevance)) / PRIOR_RANKS) ** -0.5
        standing = prior + diversity**0.5 * (self.support - prior)
        exponent = EXPONENT_A_WORD * (1 - diversity) * (max(words, 1) - 2 / 3)
        worth = exponent * np.log(np.maximum(relevance, _TINY)) + np.log(np.maximum(standing, _TINY))
        worth[0] = 1
        lost = np.zeros(len(relevance))

        def lost_after(pick: int) -> Scores:
            lost[:] -= np.log1p(-diversity * self.likeness(pick))
            return lost

        return mmr(worth, lost_after, 0.5)


def _stretched_cosines(vectors: Vectors) -> Vectors:
    """0 for the pair that is least alike, and 1 for the pair that is most."""
    cosines = vectors @ vectors.T
    pairs = cosines[np.triu_indices(len(vectors), 1)]
    low, width = (pairs.min(), np.ptp(pairs)) if np.ptp(pairs) > _TINY else (0, 1)
    return np.asarray(np.clip((cosines - low) / width, 0, 1))
