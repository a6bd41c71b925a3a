"""Lexical scores: the sum over the fields of weight * the scorer's parts."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from gistrank.errors import InputError
from gistrank.ranking.column import PROSE, Column
from gistrank.ranking.explanation import TermScore
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.bm25 import Bm25F
from gistrank.ranking.scorers.protocol import Part, Scorer
from gistrank.records import Field
from gistrank.stores.protocol import Candidate, FieldStatistics, Phrase


def columns_of(documents: Sequence[Candidate], fields: Sequence[Field]) -> dict[Field, Column]:
    langs = [document.lang for document in documents]
    columns = {}
    for name in fields:
        tokens = [document.tokens.get(name, "") for document in documents]
        texts = [getattr(document, name) for document in documents] if name in PROSE else tokens
        columns[name] = Column(tokens, texts, langs)
    return columns


def own_statistics(columns: Sequence[Column], phrases: Sequence[Phrase]) -> FieldStatistics:
    """The statistics of a collection that is just these columns' documents."""
    return FieldStatistics(
        documents=sum(int(np.count_nonzero(column.lengths)) for column in columns),
        tokens=sum(int(column.lengths.sum()) for column in columns),
        frequencies={
            " ".join(phrase): sum(int(np.count_nonzero(column.frequencies(phrase))) for column in columns)
            for phrase in set(phrases)
        },
    )


def total_of(parts: Sequence[Part], size: int) -> NDArray[np.float64]:
    total = np.zeros(size)
    try:
        for part in parts:
            total += np.asarray(part.scores)
        return np.asarray_chkfinite(total)
    except (TypeError, ValueError):
        raise InputError("the scorer did not give one finite number for each document") from None


class LexicalScores:
    def __init__(
        self,
        scorer: Scorer,
        query: Query,
        columns: Mapping[Field, Column],
        statistics: Mapping[Field, FieldStatistics],
        weights: Mapping[Field, float],
    ) -> None:
        self._weights = weights
        if isinstance(scorer, Bm25F):
            self._parts = scorer.score_together(query, columns, statistics, weights)
        else:
            self._parts = {
                name: list(
                    scorer.score(query if name in PROSE else query.words_only(), column, statistics[name])
                )
                for name, column in columns.items()
            }
        size = len(next(iter(columns.values())))
        self.total = np.sum(
            [weights[name] * total_of(parts, size) for name, parts in self._parts.items()], axis=0
        )

    def explain(self, row: int) -> tuple[TermScore, ...]:
        """The addends of one document's total, the largest first."""

        def value(values: object) -> float:
            array = np.asarray(values)
            return float(array[row] if array.ndim else array)

        terms = []
        for name, parts in self._parts.items():
            weight = self._weights[name]
            for part in parts:
                if score := weight * value(part.scores):
                    inputs = {key: value(values) for key, values in part.inputs.items()}
                    terms.append(TermScore(part.term, name, weight, score, inputs))
        return tuple(sorted(terms, key=lambda term: -term.score))
