"""BM25 (Robertson and others, 1994), as Lucene computes it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gistrank.mmr import Scores
from gistrank.ranking.column import ORDERED, Column, Counts
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.protocol import Part
from gistrank.records import Field
from gistrank.stores.protocol import FieldStatistics

_EXACT_BELOW = 24
_KEPT_BITS = 4
_TINY = 1e-12  # in place of a divisor of 0, which k1 = 0 or b = 1 allows
# Saturating together with the text, a short field needs this much more weight to count as it does alone.
SHORT_FIELD_BOOST = 6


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
        norms, lengths = self._norms(column, statistics)
        for phrase in query.phrases:
            term, tf = " ".join(phrase), column.frequencies(phrase)
            df = statistics.frequencies.get(term, 0)
            rarity = idf(df, statistics.documents)
            inputs = {"tf": tf, "df": df, "idf": rarity, **lengths}
            yield Part(term, rarity * tf / np.maximum(tf + self.k1 * norms, _TINY), inputs)

    def _norms(self, column: Column, statistics: FieldStatistics) -> tuple[Scores, dict[str, ArrayLike]]:
        lengths = stored_lengths(column.lengths)
        average = statistics.tokens / statistics.documents if statistics.tokens else 1
        norms = np.maximum(1 - self.b + self.b / average * lengths, _TINY)
        return norms, {"length": lengths, "average_length": average}


@dataclass(frozen=True, slots=True)
class Bm25F(Bm25):
    """BM25 over several fields at once (Robertson, Zaragoza and Taylor, 2004): idf * x / (x + k1), where x
    sums weight * tf / (1 - b + b * length / average length) over the fields. So a word that stands in the
    title and in the text saturates once, and cannot outweigh the query's other words.
    """

    def score_fields(
        self,
        query: Query,
        columns: Mapping[Field, Column],
        statistics: Mapping[Field, FieldStatistics],
        weights: Mapping[Field, float],
    ) -> dict[Field, list[Part]]:
        """Each field's share of each term's score, before the field's weight."""
        documents = max(of.documents for of in statistics.values())
        fields = [name for name in weights if any(statistics[name].frequencies.values())]
        norms = {name: self._norms(columns[name], statistics[name]) for name in fields}
        worth = {name: (1 if name == "text" else SHORT_FIELD_BOOST) / norms[name][0] for name in fields}
        parts: dict[Field, list[Part]] = {name: [] for name in weights}
        dfs = {
            phrase: max(of.frequencies.get(" ".join(phrase), 0) for of in statistics.values())
            for phrase in query.phrases
        }
        commonest = max((df for phrase, df in dfs.items() if phrase not in query.other_names), default=0)
        respelt = [word.forms for word in query.typed if word.respelt]
        alone = [(phrase,) for phrase in query.phrases if not any(phrase in forms for forms in respelt)]
        for forms in alone + respelt:  # the spellings of one word count as that word
            # A rare other name must not outweigh the word that was typed.
            df = max(*(dfs[form] for form in forms), commonest if forms[0] in query.other_names else 0)
            tfs = {
                (name, " ".join(form)): columns[name].frequencies(form)
                for name in fields
                for form in forms
                if (len(form) == 1 or name in ORDERED) and statistics[name].frequencies.get(" ".join(form))
            }
            rarity = idf(df, documents)
            together = sum(weights[name] * tf * worth[name] for (name, _), tf in tfs.items())
            scale = rarity / (together + max(self.k1, _TINY))
            for (name, term), tf in tfs.items():
                inputs = {"tf": tf, "df": df, "idf": rarity, **norms[name][1]}
                parts[name].append(Part(term, tf * worth[name] * scale, inputs))
        return parts


def idf(df: int, documents: int) -> float:
    return math.log(1 + (max(documents - df, 0) + 0.5) / (df + 0.5))
