"""BM25 (Robertson and others, 1994), as Lucene computes it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gistrank.ranking.column import Column, Counts
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.protocol import Part
from gistrank.stores.protocol import FieldStatistics

_EXACT_BELOW = 24
_KEPT_BITS = 4


def stored_lengths(lengths: Counts) -> Counts:
    """Lengths after Lucene's one-byte norm: exact up to 40, then rounded down to four binary digits."""
    excess = np.maximum(lengths - _EXACT_BELOW, 0)
    shift = np.maximum(np.frexp(excess)[1] - _KEPT_BITS, 0)
    return np.asarray(lengths - excess + (excess >> shift << shift))


@dataclass(frozen=True, slots=True)
class Bm25:
    """ln(1 + (N - df + 0.5) / (df + 0.5)) * tf / (tf + k1 * (1 - b + b * length / average length))

    Okapi's further factor (k1 + 1) changes no order, and OpenSearch 3 leaves it out.
    """

    k1: float = 1.2
    b: float = 0.75

    def score(self, query: Query, column: Column, statistics: FieldStatistics) -> Iterator[Part]:
        if not statistics.tokens:
            return
        lengths, average = stored_lengths(column.lengths), statistics.tokens / statistics.documents
        # With k1 = 0 an absent term would score 0 / 0.
        norms = np.maximum(self.k1 * (1 - self.b + self.b * lengths / average), 1e-300)
        for phrase in query.phrases:
            term, tf = " ".join(phrase), column.frequencies(phrase)
            df = min(statistics.frequencies.get(term, 0), statistics.documents)
            idf = math.log(1 + (statistics.documents - df + 0.5) / (df + 0.5))
            inputs = {"tf": tf, "df": df, "idf": idf, "length": lengths, "average_length": average}
            yield Part(term, idf * tf / (tf + norms), inputs)  # type: ignore[arg-type]
