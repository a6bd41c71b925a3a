"""Fitting the house tags to editors' examples, and testing them on the newest.

Portals drift, so the weights and the threshold are fitted to forecasts: the older examples alone, up to each
of several cuts, predict the next. One Cholesky factor serves all cuts, as its leading block is theirs.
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
from gistrank.vocabulary.articles import BATCH, Article, batches
from gistrank.vocabulary.house import PRIOR, Examples, House, Reader, Reading
from gistrank.vocabulary.report import TagScore
from gistrank.vocabulary.subjects import Subjects
from gistrank.vocabulary.terms import Terms

RIDGE = 1.0
CUTS = (0.3, 0.45, 0.6, 0.75, 0.9)  # shares of the examples; each forecasts a third as many again
TESTED = 0.75  # the cut whose forecasts are reported
FORECASTS = 1000  # at most, for each cut
SHORTLIST = 40  # of a forecast's tags, the likeliest; the others teach nothing
PRIOR_STRENGTH = 30.0  # in units of each signal's spread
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
    factor = _factor(reading)

    def first(count: int, targets: Vectors = labels) -> Examples:
        dual = cho_solve((factor[:count, :count], True), targets[:count], check_finite=False)
        named = (labels[:count] * reading.named[:count]).sum(axis=0)
        return Examples(reading.rows[:count], reading.vectors[:count], csr_array(labels[:count]), dual, named)

    spans = {cut: _span(cut, whole) for cut in CUTS}
    forecasts = {cut: _forecast(first(int(cut * whole)), reading, labels, spans[cut]) for cut in CUTS}
    pooled = Forecasts(*map(np.concatenate, zip(*forecasts.values(), strict=True)))
    weights, threshold = _fit(pooled)

    # The test is of weights that have not seen its answers.
    tested = spans[TESTED]
    blind, cutoff = _fit(Forecasts._make(values[pooled.documents < tested[0]] for values in pooled))
    test = forecasts[TESTED]
    shown = expit(test.signals @ blind) >= cutoff
    given, right = (np.bincount(test.tags, counted, len(names)) for counted in (shown, shown * test.right))
    counts = zip(names, labels.sum(axis=0), labels[tested].sum(axis=0), given, right, strict=True)
    scores = [TagScore(name.label, *map(int, numbers)) for name, *numbers in counts]

    # A correction settles one tag. For its document's other tags the target is what is expected anyway.
    targets = labels.copy()
    if whole < len(articles):
        older = first(whole)
        for rows in batches(range(whole, len(articles))):
            targets[rows] = older.likeness(reading.part(rows)) @ older.dual
        for row in range(whole, len(articles)):
            settled = [places[name.key] for name in articles[row].settled if name.key in places]
            targets[row, settled] = labels[row, settled]
    return House(reader, first(len(articles), targets), weights, threshold), len(tested), scores


def _factor(reading: Reading) -> Vectors:
    count = len(reading.vectors)
    nothing = np.empty(0, np.float32)
    everyone = Examples(reading.rows, reading.vectors, csr_array((0, 0)), nothing, nothing)
    kernel = np.empty((count, count), np.float32)
    for start in range(0, count, BATCH):
        kernel[start : start + BATCH] = everyone.likeness(reading.part(slice(start, start + BATCH)))
    kernel.flat[:: count + 1] += RIDGE
    factor: Vectors = cho_factor(kernel.T, lower=True, overwrite_a=True, check_finite=False)[0]
    return factor


def _span(cut: float, whole: int) -> list[int]:
    later = range(int(cut * whole), min(whole, round(cut * whole * 4 / 3)))
    return list(later[:: 1 + len(later) // FORECASTS])


def _forecast(older: Examples, reading: Reading, labels: Vectors, span: list[int]) -> Forecasts:
    parts: list[tuple[Any, ...]] = []
    for rows in batches(span):
        signals = older.signals(reading.part(rows))
        scores = np.where(older.counts > 0, signals @ _PRIOR, -np.inf)
        row, tag = np.nonzero((np.argsort(np.argsort(-scores)) < SHORTLIST) & (older.counts > 0))
        documents = np.array(rows)[row]
        parts.append((signals[row, tag], labels[documents, tag], documents, tag))
    return Forecasts(*map(np.concatenate, zip(*parts, strict=True)))


def _fit(forecasts: Forecasts) -> tuple[Vectors, float]:
    """Logistic regression by Newton's method, drawn towards `PRIOR`; and the threshold for the best F1.

    For calibrated confidences that is half of the best F1 (Lipton, Elkan and Naryanaswamy, 2014), which
    varies less than the point where a curve happens to peak.
    """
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
    return weights.astype(np.float32), max(float(best) / 2, 0.2)
