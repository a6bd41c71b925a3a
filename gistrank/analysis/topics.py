"""Topics as biclusters of phrases and documents, by spectral co-clustering (Dhillon, 2001)."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gistrank.analysis.figures import picture
from gistrank.analysis.matrix import Matrix
from gistrank.errors import InputError
from gistrank.records import Json

_LABELLED_PHRASES = 120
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
    """At most `count`, the largest first. A phrase or a document that scores nowhere is in none."""
    from sklearn.cluster import SpectralCoclustering

    scores = matrix.scores.multiply(matrix.holders(threshold)).tocsr()
    rows, columns = (scores.sum(axis=axis).nonzero()[0] for axis in (1, 0))
    if min(len(rows), len(columns)) < 2:
        raise InputError("topics need at least two phrases that score, and two documents that they score in")
    scores = scores[rows][:, columns].astype(float)
    model = SpectralCoclustering(min(count, len(rows), len(columns)), random_state=0)
    with warnings.catch_warnings(action="ignore"):  # fewer distinct clusters than asked for are no fault
        model.fit(scores)
    topics = []
    for in_rows, in_columns in zip(model.rows_, model.columns_, strict=True):
        if in_rows.any() and in_columns.any():
            block = scores[in_rows][:, in_columns]
            topics.append(
                Topic(_best_first(rows[in_rows], block, 1), _best_first(columns[in_columns], block, 0))
            )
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


def _best_first(numbers: NDArray[np.intp], block: sparse.csr_array, axis: int) -> list[int]:
    return list(numbers[np.argsort(-block.sum(axis=axis), kind="stable")].tolist())
