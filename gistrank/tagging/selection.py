"""Choose among scored candidates: the likeliest first, but no near-repeats, and nothing weak."""

from collections.abc import Iterator

import numpy as np

from gistrank.mmr import Scores
from gistrank.records import Vectors
from gistrank.tagging.candidates import Candidates
from gistrank.tagging.embedrank import Pick
from gistrank.tagging.pieces import Pieces

# All were chosen on the English sets, for F1 at a redundancy under 0.1.
_SHORTLIST = 30  # MMR over all candidates would pick junk, which is what is least like the rest
# The log odds that a cosine of 1 to the other candidates adds: in a short text, and in an article of so many
# words, which strays more. Russian articles scored worse with the second, so it is for English alone.
_CENTRALITY, _ARTICLE_CENTRALITY, _ARTICLE = 3.0, 8.0, 500
_WEAK = 0.22  # of the third best likelihood, since the first may stand far above all others
_WORDS_A_SUBJECT = 500  # for each so many, the next best sets that bar: a long text has more subjects
_HOPELESS = 0.15  # of the same: centrality would not lift these above weak, so they need no vectors
_TABLE_SHORTFALL = 0.05  # at this much less by the token table, half of all pairs reach 0.8 when encoded
_UNRELATED, _REDUNDANT = 0.6, 0.8  # cosines between which two tags turn into near-repeats


def select(
    found: Candidates, odds: Scores, pieces: Pieces | None, diversity: float, threshold: float
) -> Iterator[Pick]:
    """Picks in order, for as long as they are asked for. With no `pieces`, phrases compare by their words."""
    order = (-odds).argsort(kind="stable")
    likely, size = _logistic(odds), len(found.words.roles)
    leading = min(3 + size // _WORDS_A_SUBJECT, _SHORTLIST // 2)
    hopeful = np.count_nonzero(likely >= _HOPELESS * likely[order[:leading][-1]])
    short, rest = order[: min(hopeful, _SHORTLIST)], order[_SHORTLIST:hopeful]
    spans = [slice(*found.spans(index)[0]) for index in short.tolist()]
    keys = [found.words.keys[span] for span in spans]
    vectors = pieces.vectors([found.words.plain[span] for span in spans]) if pieces else _bags(keys)
    products = vectors @ vectors.T
    lengths = np.sqrt(products.diagonal() + 1e-12)
    cosines = products / (lengths * lengths[:, None])

    likely = likely[short]
    centrality = (cosines @ likely - likely) / likely.sum()
    strays = min(size / _ARTICLE, 1) ** 2 if found.words.lang == "en" else 0
    worth = _CENTRALITY + (_ARTICLE_CENTRALITY - _CENTRALITY) * strays
    likely = _logistic(odds[short] + worth * (centrality - centrality.max()))
    relevance, numbers = (likely / likely.max()).tolist(), short.tolist()
    weak = _WEAK * sorted(relevance)[-leading:][0]
    spaced = [f" {' '.join(phrase)} " for phrase in keys]
    used, near = bytearray(size), threshold - _TABLE_SHORTFALL
    # Each one's marginal relevance, as in `mmr`, less that of a weak one. Only what is shown penalises.
    gains = {at: (1 - diversity) * (share - weak) for at, share in enumerate(relevance) if share >= weak}
    left = dict(sorted(gains.items(), key=lambda item: -relevance[item[0]]))
    while left and left[at := max(left, key=left.__getitem__)] >= 0:
        del left[at]
        if not _take(found, numbers[at], used):
            continue
        own, row = spaced[at], cosines[at].tolist()
        similar = sorted(
            [(-cosine, other) for other, cosine in enumerate(row) if cosine >= near and other != at]
        )
        yield Pick(
            numbers[at], relevance[at], [numbers[o] for _, o in similar if found.stands_alone[numbers[o]]]
        )
        for other in left:
            if (nested := own in spaced[other] or spaced[other] in own) or row[other] > _UNRELATED:
                repeat = 1 if nested else min((row[other] - _UNRELATED) / (_REDUNDANT - _UNRELATED), 1)
                left[other] = min(left[other], gains[other] - diversity * repeat)

    shares = np.minimum(_logistic(odds[rest]) / likely.max(), min(relevance))
    for index, share in zip(rest[shares >= weak].tolist(), shares.tolist(), strict=False):
        if _take(found, index, used):
            yield Pick(index, share, [])


def _take(found: Candidates, index: int, used: bytearray) -> bool:
    """Mark a pick's words as used. False for a fragment that occurs only where earlier picks do."""
    spans = found.spans(index)
    if not found.stands_alone[index] and all(any(used[first:last]) for first, last in spans):
        return False
    for first, last in spans:
        used[first:last] = b"\1" * (last - first)
    return True


def _logistic(odds: Scores) -> Scores:
    likely: Scores = 1 / (1 + np.exp(np.minimum(-odds, 50)))
    return likely


def _bags(phrases: list[list[str]]) -> Vectors:
    columns = {
        key: column for column, key in enumerate(dict.fromkeys(key for keys in phrases for key in keys))
    }
    bags = np.zeros((len(phrases), len(columns)), np.float32)
    for row, keys in enumerate(phrases):
        bags[row, [columns[key] for key in keys]] = 1
    return bags
