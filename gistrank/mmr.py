"""Maximal marginal relevance (Carbonell and Goldstein, 1998), for keyphrases, sentences and hits."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating[Any]]


def mmr(relevance: Scores, similarity_to: Callable[[int], Scores], diversity: float) -> Iterator[int]:
    """Yield every index, in the order picked. Take as many as you need: each costs one column.

    The first pick is the most relevant. Each next one maximises
    (1 - diversity) * relevance[i] - diversity * max of similarity_to(j)[i] over the picked j.
    Ties go to the lower index. Both inputs must be finite, and the caller scales them.
    """
    if not len(relevance):
        return
    if diversity == 0:
        yield from np.argsort(-relevance, kind="stable").tolist()
        return
    # Dividing all by the diversity changes no order, and spares each column a multiplication.
    gain = relevance * ((1 - diversity) / max(diversity, 1e-12))
    pick = int(relevance.argmax())
    marginal = None
    for _ in range(len(relevance) - 1):
        yield pick
        beside_pick = gain - similarity_to(pick)
        marginal = beside_pick if marginal is None else np.minimum(marginal, beside_pick, out=marginal)
        marginal[pick] = -np.inf
        pick = int(marginal.argmax())
    yield pick
