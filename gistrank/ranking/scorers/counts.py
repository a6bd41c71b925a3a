"""Scorers that grow in step with a word's or phrase's occurrences."""

import math
from collections.abc import Iterator

import numpy as np

from gistrank.ranking.column import Column
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.protocol import Part
from gistrank.stores.protocol import FieldStatistics


class Count:
    """tf"""

    def score(self, query: Query, column: Column, statistics: FieldStatistics) -> Iterator[Part]:
        for phrase in query.phrases:
            tf = column.frequencies(phrase)
            yield Part(" ".join(phrase), tf, {"tf": tf})


class Frequency:
    """tf / the length without stop words, which is taken as at least 1"""

    def score(self, query: Query, column: Column, statistics: FieldStatistics) -> Iterator[Part]:
        lengths = np.maximum(column.content_lengths, 1)
        for phrase in query.phrases:
            tf = column.frequencies(phrase)
            yield Part(" ".join(phrase), tf / lengths, {"tf": tf, "length": lengths})


class TfIdf:
    """tf * ln(N / df) (Salton and Buckley, 1988)"""

    def score(self, query: Query, column: Column, statistics: FieldStatistics) -> Iterator[Part]:
        for phrase in query.phrases:
            term, tf = " ".join(phrase), column.frequencies(phrase)
            df = max(statistics.frequencies.get(term, 0), 1)
            idf = math.log(max(statistics.documents / df, 1))
            yield Part(term, tf * idf, {"tf": tf, "df": df, "idf": idf})
