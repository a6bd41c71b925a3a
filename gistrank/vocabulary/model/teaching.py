"""Fitting the house tags to editors' examples, and testing them on the newest.

Portals drift, so the weights and the threshold are fitted to forecasts across time. At each of several cuts,
the older examples alone foretell the newer, and the newer the known.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from gistrank.records import Vectors
from gistrank.text.analysis import analyze, is_stop_term
from gistrank.vocabulary.model.articles import BATCH, Article, batches
from gistrank.vocabulary.model.house import PRIOR, Examples, House, Reader, Reading, kernel, least_chance
from gistrank.vocabulary.model.subjects import Subjects
from gistrank.vocabulary.model.terms import Terms
from gistrank.vocabulary.report import TagScore

RIDGE = 0.7
CUTS = (0.25, 0.5, 0.75)  # shares of the examples; the forecasts after the last are reported
FORECASTS = 1000  # at most, for each cut
SHORTLIST = 40  # of a forecast's tags, the likeliest; the others teach nothing
FAMILIAR = 0.63  # of how near the loneliest tenth of the examples are to another
ALWAYS_FAMILIAR = 0.13  # where most examples have a near-copy, that share would shut out much of the portal
PRIOR_STRENGTH = 100.0  # in units of each signal's spread
_PRIOR = np.array(list(PRIOR.values()), np.float32)


class Forecasts(NamedTuple):
    """One row for each pair of a document and a tag."""

    signals: Vectors
    right: Vectors
    documents: NDArray[np.intp]
    tags: NDArray[np.intp]


def teach(
    articles: Sequence[Article], subjects: Subjects, name_vectors: Vectors, terms: Terms
) -> tuple[House, int, list[TagScore]]:
    """With the number of documents tested, and each tag's score on them. The oldest article comes first.

    The tags are the first of the subjects, one for each of `name_vectors`.
    """
    names = subjects.names[: len(name_vectors)]
    places = {name.key: place for place, name in enumerate(names)}
    articles = sorted(articles, key=lambda article: not article.tags)  # those with only corrections go last
    whole, lang = sum(bool(article.tags) for article in articles), articles[0].lang
    labels = np.zeros((len(articles), len(names)), np.float32)
    for row, article in enumerate(articles):
        labels[row, [places[key] for key in article.given if key in places]] = 1

    said = ((term for term in analyze(name.label, lang) if not is_stop_term(term, lang)) for name in names)
    reader = Reader(terms, terms.rows(("", " ".join(words)) for words in said), name_vectors)
    rows, *others = zip(
        *(reader.read(b, subjects, subjects.evidence(b)) for b in batches(articles)), strict=True
    )
    reading = Reading(vstack(rows, "csr"), *map(np.concatenate, others))
    matrix = _kernel_matrix(reading)
    nearest = np.partition(matrix[_spread(0, whole)], -2)[:, -2]  # the nearest of all is itself
    familiar = min(FAMILIAR * float(np.quantile(nearest, 0.1)), ALWAYS_FAMILIAR)

    def learned(span: slice, targets: Vectors = labels, *, last: bool = False) -> Examples:
        """The `last` to use the matrix overwrites it, and so spares a copy."""
        factor = cho_factor(matrix[span, span].T, overwrite_a=last, check_finite=False)
        dual = cho_solve(factor, targets[span], check_finite=False)
        named = (labels[span] * reading.named[span]).sum(axis=0)
        return Examples(reading.rows[span], reading.vectors[span], csr_array(labels[span]), dual, named)

    cuts = [int(share * whole) for share in CUTS]
    onward = [_forecast(learned(slice(cut)), reading, labels, _spread(cut, whole)) for cut in cuts]
    back = [_forecast(learned(slice(cut, whole)), reading, labels, _spread(0, cut)) for cut in cuts]
    weights, f1 = _fit(_joined(onward + back))

    # The test is of weights that have not seen its answers.
    tested, test, earlier = _spread(cuts[-1], whole), onward[-1], _joined(onward[:-1])
    blind, blind_f1 = _fit(Forecasts._make(values[earlier.documents < cuts[-1]] for values in earlier))
    shown = expit(test.signals @ blind) >= least_chance(blind_f1)
    given, right = (np.bincount(test.tags, counted, len(names)) for counted in (shown, shown * test.right))
    counts = zip(names, labels.sum(axis=0), labels[tested].sum(axis=0), given, right, strict=True)
    scores = [TagScore(name.label, name.slug, *map(int, numbers)) for name, *numbers in counts]

    # A correction settles one tag. For its document's other tags the target is what is expected anyway.
    targets = labels.copy()
    if whole < len(articles):
        targets[whole:] = matrix[whole:, :whole] @ learned(slice(whole)).dual
        for row in range(whole, len(articles)):
            settled = [places[name.key] for name in articles[row].settled if name.key in places]
            targets[row, settled] = labels[row, settled]
    return House(reader, learned(slice(None), targets, last=True), weights, f1, familiar), len(tested), scores


def _kernel_matrix(reading: Reading) -> Vectors:
    count = len(reading.vectors)
    nothing = np.empty(0, np.float32)
    everyone = Examples(reading.rows, reading.vectors, csr_array((0, 0)), nothing, nothing)
    matrix = np.empty((count, count), np.float32)
    for start in range(0, count, BATCH):
        matrix[start : start + BATCH] = kernel(everyone.likeness(reading.part(slice(start, start + BATCH))))
    matrix.flat[:: count + 1] += RIDGE
    return matrix


def _spread(start: int, end: int) -> list[int]:
    return list(range(start, end, 1 + (end - start) // FORECASTS))


def _joined(parts: Sequence[Sequence[Any]]) -> Forecasts:
    return Forecasts(*map(np.concatenate, zip(*parts, strict=True)))


def _forecast(known: Examples, reading: Reading, labels: Vectors, span: list[int]) -> Forecasts:
    parts: list[tuple[Any, ...]] = []
    for rows in batches(span):
        part = reading.part(rows)
        signals = known.signals(part, known.likeness(part))
        scores = np.where(known.counts > 0, signals @ _PRIOR, -np.inf)
        row, tag = np.nonzero((np.argsort(np.argsort(-scores)) < SHORTLIST) & (known.counts > 0))
        documents = np.array(rows)[row]
        parts.append((signals[row, tag], labels[documents, tag], documents, tag))
    return _joined(parts)


def _fit(forecasts: Forecasts) -> tuple[Vectors, float]:
    """Logistic regression by Newton's method, drawn towards `PRIOR`; and the best F1 that it reaches."""
    signals, right = forecasts.signals.astype(float), forecasts.right
    pull = PRIOR_STRENGTH * signals.var(axis=0) + 1
    weights = _PRIOR.astype(float)
    for _ in range(20):
        expected = expit(signals @ weights)
        slope = signals.T @ (expected - right) + pull * (weights - _PRIOR)
        step = np.linalg.solve((signals.T * (expected * (1 - expected))) @ signals + np.diag(pull), slope)
        weights -= step / max(1, np.abs(signals @ step).max() / 3)  # a long step may overshoot
    found = np.cumsum(right[np.argsort(-signals @ weights)])
    best = (2 * found / (np.arange(1, len(found) + 1) + right.sum())).max()
    return weights.astype(np.float32), float(best)
