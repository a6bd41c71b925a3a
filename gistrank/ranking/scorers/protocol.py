"""What a scorer is. A package adds one through the entry point group `gistrank.scorers`, as a callable
that takes the `RankingSettings` and returns a `Scorer`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from numpy.typing import ArrayLike

from gistrank.ranking.column import Column
from gistrank.ranking.query import Query
from gistrank.stores.protocol import FieldStatistics


@dataclass(frozen=True, slots=True)
class Part:
    """One addend of the documents' scores. An explanation is a document's row of each part."""

    term: str
    scores: ArrayLike  # one finite number for each document
    inputs: Mapping[str, ArrayLike] = field(default_factory=dict)  # one number, or one for each document


class Scorer(Protocol):
    """A scorer with a true attribute `forgives_spelling` is also given documents that hold only near
    spellings of the query's words. One with `score_fields`, like `Bm25F`, sees all fields at once."""

    def score(self, query: Query, column: Column, statistics: FieldStatistics) -> Iterable[Part]:
        """Score one field. `statistics` are the whole index's, and know a phrase as its terms joined by
        spaces. Called from several threads."""
