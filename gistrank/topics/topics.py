"""Topics as biclusters of phrases and documents, by non-negative matrix factorisation (Xu, Liu and Gong,
2003): each phrase and each document goes to the factor that weighs most in it.

Spectral co-clustering spends its clusters on outliers: on Reuters it left four stories in five in two.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gistrank.errors import InputError
from gistrank.records import Json
from gistrank.topics.figures import picture
from gistrank.topics.matrix import Matrix

_ZERO = 1e-9
_LABELLED_PHRASES = 80
_PICTURE_COLUMNS = 600


@dataclass(frozen=True, slots=True)
class Topic:
    """Rows and columns of the matrix, the most typical first."""

    phrases: list[int]
    documents: list[int]

    def to_json(self, matrix: Matrix) -> Json:
        return {
            "phrases": [matrix.phrases[row] for row in self.phrases],
            "documents": [matrix.ids[column] for column in self.documents],
        }


def find_topics(matrix: Matrix, threshold: float, count: int) -> list[Topic]:
    """At most `count`, the largest first. A phrase or a document that no factor holds is in none."""
    from sklearn.decomposition import NMF
    from sklearn.preprocessing import normalize

    scores = matrix.scores.multiply(matrix.holders(threshold)).tocsr().astype(float)
    held = min(np.count_nonzero(scores.sum(axis=axis)) for axis in (0, 1))
    if held < 2:
        raise InputError("topics need at least two phrases that score, and two documents that they score in")
    model = NMF(min(count, held), init="nndsvd", random_state=0)
    with warnings.catch_warnings(action="ignore"):  # the topics settle long before the factors converge
        phrases = model.fit_transform(normalize(scores, axis=0))
    sizes = np.maximum(np.linalg.norm(phrases, axis=0), _ZERO)
    members = zip(_members(phrases / sizes), _members(model.components_.T * sizes), strict=True)
    topics = [Topic(rows, columns) for rows, columns in members if rows and columns]
    return sorted(topics, key=lambda topic: -len(topic.documents))


def plot_topics(path: Path, matrix: Matrix, topics: Sequence[Topic]) -> None:
    """A heat map in which each topic is a block on the diagonal."""
    shown = [topic.phrases[: max(_LABELLED_PHRASES // len(topics), 1)] for topic in topics]
    width = max(_PICTURE_COLUMNS // len(topics), 1)
    samples = [topic.documents[:: -(-len(topic.documents) // width)] for topic in topics]
    rows = [row for phrases in shown for row in phrases]
    cells = matrix.scores[rows][:, [column for sample in samples for column in sample]].toarray()
    with picture(path, 11, 1.5 + 0.15 * len(rows)) as axes:
        image = axes.imshow(
            cells,
            aspect="auto",
            cmap="Blues",
            interpolation="nearest",
            vmax=np.quantile(cells[cells > 0], 0.9),
        )
        axes.figure.colorbar(image, label="Score", fraction=0.03, extend="max")
        top, left, middles = -0.5, -0.5, []
        for phrases, sample in zip(shown, samples, strict=True):
            axes.bar(left, len(phrases), len(sample), top, align="edge", fill=False, edgecolor="crimson")
            middles.append(left + len(sample) / 2)
            top, left = top + len(phrases), left + len(sample)
        axes.set_xticks(middles, [str(number) for number in range(1, len(topics) + 1)])
        axes.set_yticks(range(len(rows)), [matrix.phrases[row][:40] for row in rows], size=8)
        axes.set(xlim=(-0.5, left), ylim=(top, -0.5), xlabel="Documents by topic (a sample of a large one)")


def _members(weights: NDArray[np.float64]) -> list[list[int]]:
    """For each factor, the rows in which it weighs most, the heaviest first."""
    heaviest, factors = weights.max(axis=1), weights.argmax(axis=1)
    order = np.argsort(-heaviest, kind="stable")[: np.count_nonzero(heaviest > _ZERO)]
    return [order[factors[order] == factor].tolist() for factor in range(weights.shape[1])]
