"""Signs that a page is the one meant, beyond how often it holds the words. Each runs from 0 to 1.

The weights were chosen on 18F's topic queries and look-ups.
"""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gistrank.mmr import Scores
from gistrank.ranking.column import Column, Counts
from gistrank.ranking.lexical import Statistics, documents_with
from gistrank.ranking.query import Query, Word
from gistrank.ranking.scorers.bm25 import idf
from gistrank.ranking.stages import Ranking
from gistrank.text.analysis import written_words

TITLE, PHRASE, OPENING, TAG, IDENTIFIER, FRESH = 0.5, 0.2, 0.15, 0.1, 1.5, 0.5
SHORT_QUERY = 3  # words; a longer query is seldom a title or a phrase, and its boosts fade
LONGEST_QUERY = 24  # typed words; past it they are not worth their time
LOOSE = 0.95  # what a title's word counts for if it only completes the typed one, or is one slip from it
STOP_WORD = 0.4  # one weighs this much for each letter, in place of its idf: "without" says more than "of"
OPENING_WORDS = 50  # a word that first stands so far into the text counts half
NEAR, NEARBY = 4, 0.3  # two words within so many positions count this much of two that are side by side
_DAY = 86400

Signal = Callable[[Ranking], Scores]


@dataclass(frozen=True, slots=True)
class Boosts:
    """Adds weight * signal * the pool's best score, for each. If `bounded`, scores stay within 1."""

    signals: Mapping[str, tuple[float, Signal]]
    bounded: bool

    def __call__(self, ranking: Ranking) -> Ranking:
        keep = 1 / (1 + sum(weight for weight, _ in self.signals.values())) if self.bounded else 1
        before, unit = ranking, keep * (np.abs(ranking.scores[ranking.pool]).max() or 1)
        for name, (weight, signal) in self.signals.items():
            ranking, keep = ranking.add(name, weight * unit * signal(before), keep), 1
        return ranking


def signals_of(
    query: Query, statistics: Statistics, tags: Collection[str]
) -> dict[str, tuple[float, Signal]]:
    """`tags` are the keys of the tag that the query names."""
    typed = query.typed
    if not typed or len(typed) > LONGEST_QUERY:
        return {}
    documents = max(of.documents for of in statistics.values())
    holders = [max(documents_with(" ".join(form), statistics) for form in word.forms) for word in typed]
    weights = np.where(
        [word.idle for word in typed],
        [STOP_WORD * len(word.written) for word in typed],
        [idf(count, documents) for count in holders],
    )
    fade, shares = min(SHORT_QUERY / max(query.words, 1), 1), weights / weights.sum()
    signals: dict[str, tuple[float, Signal]] = {
        "title": (TITLE * fade * ("title" in statistics), lambda ranking: _title(ranking, shares)),
        "opening": (OPENING * fade * ("text" in statistics), lambda ranking: _opening(ranking, shares)),
        "phrase": (PHRASE * fade * ("text" in statistics and len(typed) > 1), _phrase),
        "tag": (TAG * bool(tags), lambda ranking: _tagged(ranking, tags)),
        "identifier": (IDENTIFIER * fade * ("aside" in statistics and bool(query.identifiers)), _identifier),
    }
    return {name: (weight, signal) for name, (weight, signal) in signals.items() if weight}


def fresh(days: float, now: float) -> Signal:
    """The document's share of the best score, halved for every `days` that it is older than the pool's
    newest. So a fresh document gains nothing unless it is relevant, and an archive has fresh ones too."""

    def signal(ranking: Ranking) -> Scores:
        dates = np.array(
            [-math.inf if d.published is None else min(d.published, now) for d in ranking.documents]
        )
        ages = np.maximum(dates[ranking.pool].max(initial=-1e18) - dates, 0) / _DAY
        return np.asarray(
            0.5 ** (ages / days) * ranking.scores / (np.abs(ranking.scores[ranking.pool]).max() or 1)
        )

    return signal


def _title(ranking: Ranking, shares: Scores) -> Scores:
    """The square of the share of the query that the title holds."""
    titles, typed = ranking.columns["title"], ranking.query.typed
    held = np.array([titles.per_document(_places(titles, word)) > 0 for word in typed], float)
    if ranking.query.forgiving and len(typed) > 1:
        # A word that the index has may be half typed or mistyped all the same: "questions port".
        for row in np.flatnonzero(held.sum(axis=0) == len(typed) - 1).tolist():
            at = int(held[:, row].argmin())
            if shares[at] < 1 and _is_loosely_in(typed[at].written, titles.texts[row], at == len(typed) - 1):
                held[at, row] = LOOSE
    return np.asarray((shares @ held) ** 2)


def _is_loosely_in(word: str, title: str, last: bool) -> bool:
    if word[:2] not in (title := title.lower()) and word[-2:] not in title:  # one slip spares one end
        return False
    from rapidfuzz.distance import OSA

    return any(
        (last and len(word) > 1 and other.startswith(word))
        or (len(word) > 4 and OSA.distance(word, other) == 1)
        for other in written_words(title)
    )


def _opening(ranking: Ranking, shares: Scores) -> Scores:
    """How early the text comes to each word."""
    texts, early = ranking.columns["text"], np.zeros((len(shares), len(ranking.documents)))
    starts = np.concatenate(([0], texts.ends[:-1]))
    for at, word in enumerate(ranking.query.typed):
        if not word.idle:
            firsts = np.append(places := _places(texts, word), texts.ends[-1])[places.searchsorted(starts)]
            early[at] = (firsts < texts.ends) * OPENING_WORDS / (OPENING_WORDS + firsts - starts)
    return np.asarray(shares @ early)


def _phrase(ranking: Ranking) -> Scores:
    """How often neighbours in the query are neighbours in the text, or near, saturating as in BM25."""
    texts, typed = ranking.columns["text"], ranking.query.typed
    norms = 0.3 + 0.9 * texts.lengths / max(texts.lengths[ranking.pool].mean(), 1)
    counts = [np.zeros(len(texts))]
    for (at, word), (later, other) in pairwise(
        (at, word) for at, word in enumerate(typed) if not word.idle or len(typed) <= SHORT_QUERY
    ):
        ones, others = _places(texts, word), _places(texts, other)
        beside = others.searchsorted(ones + later - at, "right") > others.searchsorted(ones)
        near = others.searchsorted(ones + NEAR, "right") > others.searchsorted(ones - NEAR)
        counts.append(NEARBY * texts.per_document(ones[near & ~beside]) + texts.per_document(ones[beside]))
    return np.asarray(sum(count / (count + norms) for count in counts) / max(len(counts) - 1, 1))


def _tagged(ranking: Ranking, keys: Collection[str]) -> Scores:
    return np.array([any(key in document.tags for key in keys) for document in ranking.documents], float)


def _identifier(ranking: Ranking) -> Scores:
    """The share of the query's identifiers that the document holds as they were typed."""
    aside = ranking.columns["aside"]
    return np.asarray(np.mean([aside.frequencies(name) > 0 for name in ranking.query.identifiers], axis=0))


def _places(column: Column, word: Word) -> Counts:
    found = [column.occurrences(form) for form in word.forms]
    return found[0] if len(found) == 1 else np.sort(np.concatenate(found))
