"""Ranking is a list of stages. Each takes a `Ranking` and gives the next."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gistrank.mmr import Scores
from gistrank.ranking.column import PROSE, Column
from gistrank.ranking.explanation import Explanation, Step
from gistrank.ranking.query import Query
from gistrank.records import Field, Vectors
from gistrank.stores.protocol import Candidate

Facts = Callable[[int], Mapping[str, Any]]  # a row -> fields of its `Explanation`
Stage = Callable[["Ranking"], "Ranking"]
_NO_MODEL = 512  # dimensions, where no document has a vector


class Columns(dict[Field, Column]):
    """The documents' fields, each laid out when it is first asked for."""

    def __init__(self, documents: Sequence[Candidate]) -> None:
        self._documents = documents

    def __missing__(self, name: Field) -> Column:
        tokens = [document.tokens.get(name, "") for document in self._documents]
        texts = [getattr(document, name) for document in self._documents] if name in PROSE else tokens
        return self.setdefault(name, Column(tokens, texts, [document.lang for document in self._documents]))


@dataclass(frozen=True)
class Ranking:
    """A pool of documents, and what the stages have made of it so far. A row is a document's number."""

    query: Query
    documents: Sequence[Candidate]
    columns: Columns
    vectors: Vectors  # unit rows; zeros where a document has none
    pool: slice  # the rows that set the scale of scores; any others are hits of a later page
    lines: Mapping[str, Scores] = field(default_factory=dict)  # stage -> its part of each score
    facts: tuple[Facts, ...] = ()
    order: Sequence[int] = ()  # the hits' rows
    copies: Mapping[int, Sequence[int]] = field(default_factory=dict)  # a hit -> those folded into it

    @cached_property
    def ids(self) -> list[str]:
        return [document.id for document in self.documents]

    @cached_property
    def scores(self) -> Scores:
        return sum(self.lines.values(), np.zeros(len(self.documents)))

    def add(self, name: str, scores: ArrayLike, keep: "Scores | float" = 1) -> "Ranking":
        """With one more line. The earlier ones are multiplied by `keep`."""
        lines = {earlier: line * keep for earlier, line in self.lines.items()}
        return replace(self, lines=lines | {name: np.asarray(scores, float)})

    def noting(self, facts: Facts) -> "Ranking":
        return replace(self, facts=(*self.facts, facts))

    def explain(self, row: int) -> Explanation:
        steps = tuple(Step(name, float(line[row])) for name, line in self.lines.items())
        noted = {name: value for facts in self.facts for name, value in facts(row).items()}
        return Explanation(steps, similarity=self.documents[row].similarity, **noted)


def rank(query: Query, documents: Sequence[Candidate], stages: Iterable[Stage], pool: int = 0) -> Ranking:
    """With `pool`, only so many of the first documents set the scale."""
    blank = np.zeros(next((len(d.vector) for d in documents if d.vector is not None), _NO_MODEL), np.float32)
    vectors = np.array([blank if document.vector is None else document.vector for document in documents])
    ranking = Ranking(query, documents, Columns(documents), vectors, slice(pool or None))
    for stage in stages if documents else ():
        ranking = stage(ranking)
    return ranking
