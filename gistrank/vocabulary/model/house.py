"""The house tags of a new document, judged by the documents that editors have tagged.

Two documents are alike by their TF-IDF rows and their vectors. From that likeness come a kernel ridge
regression, a vote of the nearest examples, and the mean likeness to each tag's examples. A logistic
regression over (document, tag) pairs joins these with what the tag's name says. `teaching` fits it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from gistrank.records import Vectors
from gistrank.vocabulary.model.articles import Article
from gistrank.vocabulary.model.subjects import Evidence, Subjects
from gistrank.vocabulary.model.terms import Terms

MEANING = 0.2  # the vectors' share of the likeness
NEIGHBOURS = 15

# Each signal's weight before a portal's own examples speak: about what 18F's and Digital.gov's give.
PRIOR = {
    "bias": -4.0,
    "ridge": 3.6,
    "lead": 1.6,
    "vote": 1.6,
    "likeness": 4.0,
    "examples": 0.2,
    "about": 0.2,
    "title": 0.6,
    "words": 2.7,
    "passage": 2.0,
    "unnamed": 0.7,
}


class Reading(NamedTuple):
    """Of some documents, one a row: all that does not depend on the examples."""

    rows: csr_array
    vectors: Vectors
    named: Vectors  # these and the rest have one column a tag
    about: Vectors
    title: Vectors
    words: Vectors
    passage: Vectors

    def part(self, rows: slice | Sequence[int]) -> "Reading":
        return Reading(*(values[rows] for values in self))


@dataclass(frozen=True)
class Reader:
    terms: Terms
    name_rows: csr_array
    name_vectors: Vectors

    def read(self, articles: Sequence[Article], subjects: Subjects, evidence: Evidence) -> Reading:
        """The tags are the first of the subjects."""
        tags = len(self.name_vectors)
        rows = self.terms.rows((article.title_terms, article.text_terms) for article in articles)
        passage = [(article.passages @ self.name_vectors.T).max(axis=0) for article in articles]
        return Reading(
            rows,
            subjects.centred(articles),
            np.sign(evidence.counts[:, :tags]),
            evidence.about[:, :tags].copy(),
            evidence.title[:, :tags].copy(),
            np.sqrt((rows @ self.name_rows.T).toarray()),
            np.array(passage),
        )


def kernel(likeness: Vectors) -> Vectors:
    """The square lets pairs of words count, and not only each word."""
    return likeness + likeness * likeness


@dataclass(frozen=True)
class Examples:
    rows: csr_array
    vectors: Vectors
    labels: csr_array  # one column a tag
    dual: Vectors  # the ridge regression's weights, of the same shape
    named: Vectors  # for each tag, its examples that name it

    def likeness(self, reading: Reading) -> Vectors:
        alike: Vectors = (reading.rows @ self._columns).toarray()
        alike *= 1 - MEANING
        alike += (MEANING * reading.vectors) @ self.vectors.T
        return alike

    def signals(self, reading: Reading, alike: Vectors) -> Vectors:
        """By document, tag and name in `PRIOR`."""
        counts = self.counts
        ridge = kernel(alike) @ self.dual
        nearest = np.argpartition(alike, -min(NEIGHBOURS, alike.shape[1]))[:, -NEIGHBOURS:]
        votes = np.maximum(np.take_along_axis(alike, nearest, axis=1), 0) ** 2
        votes /= votes.sum(axis=1, keepdims=True) + 0.01  # distant neighbours say little
        starts = np.arange(len(alike) + 1) * nearest.shape[1]
        signals = {
            "bias": 1,
            "ridge": np.sqrt(np.maximum(ridge, 0)),
            "lead": ridge - ridge.max(axis=1, keepdims=True),
            "vote": (
                csr_array((votes.ravel(), nearest.ravel(), starts), alike.shape) @ self.labels
            ).toarray(),
            "likeness": alike @ self.labels / (counts + 1),
            "examples": np.log1p(counts),
            "about": reading.about,
            "title": reading.title,
            "words": reading.words,
            "passage": reading.passage,
            "unnamed": (1 - reading.named) * np.log((counts - self.named + 1) / (counts + 2)),
        }
        return np.stack([np.broadcast_to(signals[name], ridge.shape) for name in PRIOR], -1, dtype=np.float32)

    @cached_property
    def counts(self) -> Vectors:
        return np.asarray(self.labels.sum(axis=0), np.float32)

    @cached_property
    def _columns(self) -> csr_array:
        return self.rows.T.tocsr()


def least_chance(f1: float) -> float:
    """For calibrated chances, the best threshold is half of the best F1 (Lipton, Elkan and Naryanaswamy,
    2014). That varies less than the point where a curve happens to peak."""
    return max(f1 / 2, 0.2)


@dataclass(frozen=True)
class House:
    reader: Reader
    examples: Examples
    weights: Vectors
    f1: float  # of its forecasts
    familiar: float  # a document with no example so near, by the kernel, gets only tags that it names

    @property
    def threshold(self) -> float:
        return least_chance(self.f1) * self._ceiling

    @property
    def _ceiling(self) -> float:
        """Editors who are hard to foretell also change their habits, so no confidence is whole."""
        return 1 - (1 - self.f1) / 3

    def confidences(self, articles: Sequence[Article], subjects: Subjects, evidence: Evidence) -> Vectors:
        reading = self.reader.read(articles, subjects, evidence)
        alike = self.examples.likeness(reading)
        known = kernel(alike.max(axis=1, keepdims=True)) >= self.familiar
        chances = expit(self.examples.signals(reading, alike) @ self.weights)
        return np.asarray(self._ceiling * chances * (known | (reading.named > 0)))
