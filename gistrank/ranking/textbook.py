"""MMR on plain cosines (Carbonell and Goldstein, 1998), kept for comparison."""

from itertools import islice

import numpy as np

from gistrank.mmr import Scores, mmr
from gistrank.records import Vectors

# These change the speed only: how many picks are made among all hits, and how many hits a pick stay in after.
_OPENING, _SHORTLIST = 4, 12


def textbook_mmr(relevance: Scores, vectors: Vectors, diversity: float, count: int) -> list[int]:
    """The first `count` picks. `vectors` may have any length."""
    inverse = np.maximum(np.vecdot(vectors, vectors), 1e-24) ** -0.5
    size = _SHORTLIST * count
    if not diversity or count <= _OPENING or len(vectors) < 3 * size:
        return _picks(relevance, vectors * inverse[:, None], diversity, count)
    redundancy = np.full_like(inverse, -1)

    def cosines(pick: int) -> Scores:
        column: Scores = vectors.dot(vectors[pick] * inverse[pick]) * inverse
        np.maximum(redundancy, column, out=redundancy)
        return column

    among_all = mmr(relevance, cosines, diversity)
    opening = list(islice(among_all, _OPENING))
    # A marginal score only falls. So the shortlist's picks are the true ones, if the last of them still
    # scores as much as the best hit outside the shortlist does now.
    bounds = (1 - diversity) * relevance - diversity * redundancy
    bounds[opening] = np.inf
    cut = np.partition(bounds, -size)[-size]
    rows = (bounds >= cut).nonzero()[0]
    units = vectors[rows] * inverse[rows, None]
    *earlier, last = picks = _picks(relevance[rows], units, diversity, count)
    if (1 - diversity) * relevance[rows[last]] - diversity * units[earlier].dot(units[last]).max() >= cut:
        return list(rows[picks].tolist())
    return opening + list(islice(among_all, count - _OPENING))


def _picks(relevance: Scores, units: Vectors, diversity: float, count: int) -> list[int]:
    return list(islice(mmr(relevance, lambda pick: units.dot(units[pick]), diversity), count))
