"""Why a hit is where it is."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike

from gistrank.records import Json


@dataclass(frozen=True, slots=True)
class TermScore:
    """What one word or phrase of the query earned in one field."""

    term: str
    field: str
    weight: float  # the field's
    score: float  # with the weight; a hit's term scores add up to its lexical score
    inputs: Mapping[str, float]  # of the scorer's formula, such as `tf` and `idf`


@dataclass(frozen=True, slots=True)
class Step:
    """What one stage added to the score."""

    name: str
    score: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a hit is where it is. None stands for a step that did not run."""

    steps: tuple[Step, ...] = ()  # they add up to the hit's score
    relevance: float | None = None  # the score scaled from 0 to 1, as diversification takes it
    relevance_rank: int | None = None  # the rank at diversity 0
    lexical: float | None = None
    terms: tuple[TermScore, ...] = ()
    similarity: float | None = None  # of the best passage to the query
    feedback: float | None = None  # the similarity to the best hits, in a hybrid score
    ambiguity: float | None = None  # how many things the query seems to mean, from 0 to 1
    diversity: float | None = None  # as applied: what was asked for, less where the query is clear
    support: float | None = None  # how well the other hits bear this one out
    redundancy: float | None = None  # the highest likeness to an earlier hit
    resembles: str | None = None  # that hit's id
    pinned: bool = False  # an editor put it first

    def to_json(self) -> Json:
        return asdict(self) | {name: list(map(asdict, getattr(self, name))) for name in ("steps", "terms")}


def value_at(values: ArrayLike, row: int) -> float:
    """Of one number for all documents, or one for each."""
    array = np.asarray(values)
    return float(array[row] if array.ndim else array)
