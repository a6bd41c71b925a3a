"""Scoring by characters, which forgives misspelling and inflection."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from gistrank.ranking.column import Column
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.protocol import Part
from gistrank.stores.protocol import FieldStatistics


@dataclass(frozen=True, slots=True)
class Ast:
    """The whole query against each text's annotated suffix tree; `suffix_tree` has the formula."""

    normalised: bool = True
    forgives_spelling: ClassVar[bool] = True

    def score(self, query: Query, column: Column, statistics: FieldStatistics) -> Iterator[Part]:
        yield Part(query.text, column.suffix_tree.score(query.text, normalised=self.normalised))
