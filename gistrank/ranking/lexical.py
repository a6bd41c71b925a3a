"""Lexical scores: the sum over the fields of weight * the scorer's parts."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gistrank.errors import InputError
from gistrank.ranking.column import ORDERED, Column
from gistrank.ranking.explanation import TermScore, value_at
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.protocol import Part, Scorer
from gistrank.records import Field
from gistrank.stores.protocol import FieldStatistics, Phrase

Statistics = Mapping[Field, FieldStatistics]


def documents_with(term: str, statistics: Statistics) -> int:
    """In the field where it is commonest."""
    return max((field.frequencies.get(term, 0) for field in statistics.values()), default=0)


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


def _field_by_field(
    scorer: Scorer,
    query: Query,
    columns: Mapping[Field, Column],
    statistics: Statistics,
    fields: Iterable[Field],
) -> dict[Field, list[Part]]:
    return {
        name: list(
            scorer.score(query if name in ORDERED else query.words_only(), columns[name], statistics[name])
        )
        for name in fields
    }


class LexicalScores:
    def __init__(
        self,
        scorer: Scorer,
        query: Query,
        columns: Mapping[Field, Column],
        statistics: Statistics,
        weights: Mapping[Field, float],
    ) -> None:
        self._weights = weights
        score_fields = getattr(scorer, "score_fields", partial(_field_by_field, scorer))
        self._parts: Mapping[Field, Sequence[Part]] = score_fields(query, columns, statistics, weights)
        size = len(columns[next(iter(weights))])
        self.total = np.sum(
            [weights[name] * total_of(parts, size) for name, parts in self._parts.items()], axis=0
        )

    def explain(self, row: int) -> tuple[TermScore, ...]:
        """The addends of one document's total, the largest first."""
        terms = []
        for name, parts in self._parts.items():
            weight = self._weights[name]
            for part in parts:
                if score := weight * value_at(part.scores, row):
                    inputs = {key: value_at(values, row) for key, values in part.inputs.items()}
                    terms.append(TermScore(part.term, name, weight, score, inputs))
        return tuple(sorted(terms, key=lambda term: -term.score))
