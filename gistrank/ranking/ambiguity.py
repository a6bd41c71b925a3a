"""How many things a query seems to mean, and so how much its hits are diversified."""

import numpy as np

from gistrank.ranking.coverage import unit_rows
from gistrank.records import Vectors

HITS = 30
# The lower quartile of the best hits' cosines, once the query's direction is taken out of them, is about 0.1
# for AMBIENT's queries and 0.35 for 18F's topics. With no query vector to take out, all cosines are higher.
AMBIGUOUS, CLEAR, NO_QUERY = 0.15, 0.3, 0.15
SHORT_QUERY = 3  # words; each further one says more of what is meant
STEEPNESS = 5  # a clear query's diversity of 0.4 becomes 0.004, and one of 0.8 becomes 0.26


def ambiguity(vectors: Vectors, query: "Vectors | None", chance: float | None, words: int) -> float:
    """From 0 to 1. `vectors` are the hits', the best first. `chance` is the cosine that their model gives
    unrelated texts; None for a model that is not known, whose cosines tell nothing."""
    brevity = min(SHORT_QUERY / max(words, 1), 1)
    best = vectors[:HITS]
    if chance is None or len(best) < 2:
        return brevity
    if query is not None:
        best, chance = unit_rows(best - np.outer(best @ query, query)), chance / (1 + chance)
    cosines = np.sort((best @ best.T)[np.tri(len(best), k=-1, dtype=bool)])
    cohesion = (float(cosines[len(cosines) // 4]) - chance) / (1 - chance) - NO_QUERY * (query is None)
    few = 1 - (len(best) / HITS) ** 2  # a few hits cannot show that a query is clear
    return brevity * min(max((CLEAR - cohesion) / (CLEAR - AMBIGUOUS), few), 1)


def scaled(diversity: float, ambiguity: float) -> float:
    """An ambiguous query gets all the diversity that was asked for. For any query, more asked is more."""
    return float(diversity ** (1 + STEEPNESS * (1 - ambiguity)))
