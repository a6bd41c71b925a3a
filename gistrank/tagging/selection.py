"""Choose among scored candidates: the likeliest first, but no near-repeats, and nothing weak."""

from collections.abc import Iterator

import numpy as np

from gistrank.mmr import Scores, mmr
from gistrank.records import Vectors
from gistrank.tagging.candidates import Candidates
from gistrank.tagging.embedrank import Pick, nearest
from gistrank.tagging.pieces import Pieces

# All were chosen on the English sets, for F1 at a redundancy under 0.1.
_SHORTLIST = 30  # MMR over all candidates would pick junk, which is what is least like the rest
# The log odds that a cosine of 1 to the other candidates adds: in a short text, and in an article, which strays.
_CENTRALITY, _ARTICLE_CENTRALITY, _ARTICLE = 3.0, 8.0, 500
_WEAK = 0.22  # of the third best likelihood, since the first may stand far above all others
_WORDS_A_SUBJECT = (
    500  # so many more words, and the next best sets that bar, since a long text has more subjects
)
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
    places = found.earliest[short]
    spans = list(map(slice, found.first[places].tolist(), found.last[places].tolist()))
    keys = [found.words.keys[span] for span in spans]
    vectors = pieces.vectors([found.words.plain[span] for span in spans]) if pieces else _bags(keys)
    products = vectors @ vectors.T
    lengths = np.sqrt(products.diagonal() + 1e-12)
    cosines = products / (lengths * lengths[:, None])

    likely = likely[short]
    centrality = (cosines @ likely - likely) / likely.sum()
    worth = _CENTRALITY + (_ARTICLE_CENTRALITY - _CENTRALITY) * min(size / _ARTICLE, 1) ** 2
    likely = _logistic(odds[short] + worth * (centrality - centrality.max()))
    relevance = likely / likely.max()
    weak = _WEAK * sorted(relevance.tolist())[-leading:][0]
    redundancy = np.minimum((cosines - _UNRELATED) / (_REDUNDANT - _UNRELATED), 1)
    spaced = [f" {' '.join(phrase)} " for phrase in keys]
    threshold -= _TABLE_SHORTFALL
    near_ones = (cosines >= threshold).sum(axis=1).tolist()
    used = _UsedWords(found)
    # Each one's greatest redundancy with what is shown. It stands in for MMR's column, so that a pick which
    # is passed over penalises nothing.
    repeats = np.zeros(len(short))
    ranked = list(zip(short.tolist(), relevance.tolist(), strict=True))
    for at in mmr(relevance, lambda _: repeats, diversity):
        index, share = ranked[at]
        if (1 - diversity) * (share - weak) < diversity * repeats[at]:
            break
        if share < weak or not used.take(index):
            continue
        similar = short[nearest(cosines[at], at, threshold)].tolist() if near_ones[at] > 1 else []
        yield Pick(index, share, [other for other in similar if found.stands_alone[other]])
        np.maximum(repeats, redundancy[at], out=repeats)
        own = spaced[at]
        for other in [other for other, phrase in enumerate(spaced) if own in phrase or phrase in own]:
            repeats[other] = 1

    shares = np.minimum(_logistic(odds[rest]) / likely.max(), relevance.min())
    for index, share in zip(rest[shares >= weak].tolist(), shares.tolist(), strict=False):
        if used.take(index):
            yield Pick(index, share, [])


class _UsedWords:
    def __init__(self, found: Candidates) -> None:
        self._found, self._used = found, bytearray(len(found.words.roles))

    def take(self, index: int) -> bool:
        """False for a fragment that occurs only where earlier picks do."""
        spans, used = self._found.spans(index), self._used
        if not self._found.stands_alone[index] and all(any(used[first:last]) for first, last in spans):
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
